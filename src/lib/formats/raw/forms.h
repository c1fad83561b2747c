/* Files that hold trace in a form that is not read, or that are plainly something else. */
#ifndef TRACELOOM_RAW_FORMS_H
#define TRACELOOM_RAW_FORMS_H

#include "detect/sample.h"

/* A form is known by either `signature` or `line`. */
typedef struct tl_form {
    const char *name; /* This completes "the file is". */
    const char *remedy;
    const char *signature;
    size_t signature_place;
    const char *line; /* Most lines match this extended regular expression, in either case. */
} tl_form;

/* Returns the form of a file that starts with these bytes, or NULL. */
const tl_form *tl_form_find(tl_bytes head);

#endif
