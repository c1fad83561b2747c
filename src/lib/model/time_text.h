/* Times as people type them. */
#ifndef TRACELOOM_MODEL_TIME_TEXT_H
#define TRACELOOM_MODEL_TIME_TEXT_H

#include <traceloom/timing.h>

typedef enum tl_time_origin { TL_FROM_ZERO, TL_FROM_START, TL_FROM_END } tl_time_origin;

typedef struct tl_typed_time {
    tl_time_origin origin;
    bool has_unit; /* Otherwise it is in the unit of the capture. */
    tl_time amount;
} tl_typed_time;

/* Reads the forms that tl_time_parse() lists. Returns a tl_status. */
int tl_typed_time_read(const char *text, tl_typed_time *typed, tl_error *error);

#endif
