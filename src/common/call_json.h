/* Threads, calls and their costs as JSON. */
#ifndef TRACELOOM_COMMON_CALL_JSON_H
#define TRACELOOM_COMMON_CALL_JSON_H

#include "json.h"

#include <traceloom/calls.h>

/* Returns what JSON calls a unit, such as "ns". */
static inline const char *tl_unit_key(tl_time_unit unit)
{
    static const char *const keys[] = {[TL_TIME_NANOSECONDS] = "ns",
                                       [TL_TIME_TICKS] = "ticks",
                                       [TL_TIME_CYCLES] = "cycles",
                                       [TL_TIME_INSTRUCTIONS] = "instructions"};
    return keys[unit];
}

/* The thread's name goes under `key`. */
static inline void tl_json_thread(tl_json *json, const char *key, const tl_call_thread *thread)
{
    tl_json_string(json, key, thread->name);
    tl_json_number(json, "thread_id", thread->id);
    if (thread->process)
        tl_json_number(json, "process", thread->process);
}

static inline void tl_json_cost(tl_json *json, tl_time_unit unit, uint64_t own, uint64_t elapsed)
{
    char key[32];
    *tl_put(tl_put(key, "elapsed_"), tl_unit_key(unit)) = '\0';
    tl_json_number(json, tl_unit_key(unit), own);
    tl_json_number(json, key, elapsed);
}

/* Adds the call's costs, and those of its flags that are set. */
static inline void tl_json_call(tl_json *json, const tl_call *call)
{
    const struct {
        const char *key;
        bool is_set;
    } flags[] = {{"extrapolated", call->is_extrapolated},
                 {"spans_loss", call->spans_loss},
                 {"partial", call->is_partial},
                 {"moved", call->has_moved},
                 {"guessed", call->is_guessed}};
    tl_json_cost(json, TL_TIME_INSTRUCTIONS, call->own.instructions, call->elapsed.instructions);
    if (call->has_cycles) {
        tl_json_cost(json, TL_TIME_CYCLES, call->own.cycles, call->elapsed.cycles);
        tl_json_number(json, "cycle_resolution", call->cycle_resolution);
    }
    if (call->unit != TL_TIME_INSTRUCTIONS) {
        tl_json_cost(json, call->unit, call->own.time, call->elapsed.time);
        tl_json_number(json, "resolution", call->time_resolution);
    }
    for (size_t i = 0; i < TL_COUNT(flags); i++)
        if (flags[i].is_set)
            tl_json_flag(json, flags[i].key, true);
}

/* It adds nothing if no call has a cost in the unit. */
static inline void tl_json_spread(tl_json *json, const char *prefix, tl_time_unit unit,
                                  const tl_spread *spread)
{
    char key[32];
    *tl_put(tl_put(key, prefix), tl_unit_key(unit)) = '\0';
    if (!spread->count)
        return;
    tl_json_open(json, key, "{");
    tl_json_number(json, "count", spread->count);
    tl_json_number(json, "minimum", spread->minimum);
    tl_json_number(json, "median", spread->median);
    tl_json_number(json, "p99", spread->p99);
    tl_json_number(json, "maximum", spread->maximum);
    tl_json_number(json, "total", spread->total);
    tl_json_close(json, "}");
}

#endif
