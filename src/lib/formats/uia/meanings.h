/* What the standard events stand for. Builds number them freely, so they are known by name. */
#ifndef TRACELOOM_UIA_MEANINGS_H
#define TRACELOOM_UIA_MEANINGS_H

#include <stddef.h>
#include <stdint.h>

typedef enum tl_uia_action {
    TL_UIA_BEGIN,
    TL_UIA_END,
    TL_UIA_SWITCH, /* ends one task's span, and begins another's */
    TL_UIA_SIGNED,
    TL_UIA_UNSIGNED,
    TL_UIA_SHARE, /* the value and the argument after it, as a percentage */
    TL_UIA_SYNC,
    TL_UIA_GLOBAL_RATE,
    TL_UIA_TEXT_SNAPSHOT,
} tl_uia_action;

typedef struct tl_uia_meaning {
    const char *event; /* the end of its name */
    /* Formats for the arguments, in which %_ passes over one and %$A names a function. */
    const char *name; /* of the span or counter */
    const char *key;  /* what pairs a span's ends; of a switch, the old task */
    uint8_t action;   /* a tl_uia_action */
    uint8_t flags;    /* TL_NOTE_ bits */
    uint8_t value;    /* the argument with a counter's value, or a switch's new task */
} tl_uia_meaning;

/* The parts of a name may be joined by dots or underscores. NULL if it is only a message. */
const tl_uia_meaning *tl_uia_meaning_of(const char *event, size_t length);

#endif
