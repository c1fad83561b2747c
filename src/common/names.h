/* Names that people type, which match in any letter case and in every locale. */
#ifndef TRACELOOM_COMMON_NAMES_H
#define TRACELOOM_COMMON_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static inline int tl_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* What follows `prefix` in `name`, or NULL if it does not start so. */
static inline const char *tl_name_after(const char *name, const char *prefix)
{
    for (; *prefix; name++, prefix++)
        if (tl_lower(*name) != tl_lower(*prefix))
            return NULL;
    return name;
}

static inline bool tl_name_is(const char *name, const char *wanted)
{
    const char *rest = tl_name_after(name, wanted);
    return rest && !*rest;
}

/* Chooses between two names in a way that does not depend on their order. Either may be NULL. */
static inline const char *tl_later_name(const char *one, const char *other)
{
    return !one || (other && strcmp(other, one) > 0) ? other : one;
}

#endif
