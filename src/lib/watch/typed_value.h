/* A value of up to 32 bits, by its type. The type may be NULL, and it is then unsigned. */
#ifndef TRACELOOM_WATCH_TYPED_VALUE_H
#define TRACELOOM_WATCH_TYPED_VALUE_H

#include "code/variables.h"

enum { TL_VALUE_TEXT_SIZE = 40 };

double tl_typed_number(const tl_type *type, uint32_t bits);

/* Returns an enumerator, or the word for a boolean or for a float that is no number; or NULL. */
const char *tl_typed_word(const tl_type *type, double number);

/* Returns that word, or else digits that it has written in `room`. It takes any number. */
const char *tl_typed_text(const tl_type *type, double number, char room[TL_VALUE_TEXT_SIZE]);

#endif
