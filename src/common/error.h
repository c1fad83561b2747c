/* Filling in a tl_error. */
#ifndef TRACELOOM_COMMON_ERROR_H
#define TRACELOOM_COMMON_ERROR_H

#include <stdarg.h>
#include <stdio.h>
#include <traceloom/base.h>

/* A tl_error cannot grow, so its remedy lies in the last bytes of its text. */
enum { TL_REMEDY_SIZE = 24, TL_REMEDY_PLACE = sizeof((tl_error *)0)->text - TL_REMEDY_SIZE };

/* Returns `status`, so that a failure is one statement. `error` may be NULL. */
__attribute__((format(printf, 3, 4))) static inline int tl_fail(tl_error *error, int status,
                                                                const char *format, ...)
{
    if (error) {
        va_list arguments;
        va_start(arguments, format);
        error->status = status;
        vsnprintf(error->text, TL_REMEDY_PLACE, format, arguments);
        error->text[TL_REMEDY_PLACE] = '\0';
        va_end(arguments);
    }
    return status;
}

/* Adds a remedy to the failure that tl_fail() has just written, and returns `status`. */
static inline int tl_suggest(tl_error *error, const char *remedy, int status)
{
    if (error)
        snprintf(error->text + TL_REMEDY_PLACE, TL_REMEDY_SIZE, "%s", remedy);
    return status;
}

/* Hands a failure on with its remedy, and returns its status. */
static inline int tl_pass_on(tl_error *error, const tl_error *cause)
{
    if (error)
        *error = *cause;
    return cause->status;
}

static inline int tl_fail_memory(tl_error *error)
{
    tl_fail(error, TL_ERROR_MEMORY, "out of memory");
    return TL_ERROR_MEMORY;
}

#endif
