/* Saying how finely a capture is timed, so that nobody takes an estimate for a measurement. Each
 * function goes by the latest reading, and adds nothing if that has no estimated times. */
#ifndef TRACELOOM_COMMON_RESOLUTION_H
#define TRACELOOM_COMMON_RESOLUTION_H

#include "json.h"

#include <traceloom/timing.h>

static inline void tl_text_add_resolution(tl_text *out, const char *prefix,
                                          const tl_capture *capture)
{
    tl_resolution resolution = tl_capture_resolution(capture);
    if (!resolution.is_known)
        return;
    tl_text_format(out, "%sresolution of %s on average", prefix,
                   tl_duration_format(resolution.readings).text);
    if (resolution.readings.value < resolution.timestamps.value)
        tl_text_format(out, " by cycle counts, and %s by timestamps",
                       tl_duration_format(resolution.timestamps).text);
    else
        tl_text_add(out, " by timestamps");
    tl_text_add(out, "; times in between are estimates\n");
}

static inline void tl_json_resolution(tl_json *json, const tl_capture *capture)
{
    tl_resolution resolution = tl_capture_resolution(capture);
    if (!resolution.is_known)
        return;
    tl_json_open(json, "resolution", "{");
    tl_json_number(json, "timestamps", resolution.timestamps.value);
    tl_json_number(json, "readings", resolution.readings.value);
    tl_json_string(json, "unit", resolution.readings.unit == TL_TIME_TICKS ? "ticks" : "ns");
    tl_json_close(json, "}");
}

#endif
