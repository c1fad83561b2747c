/* The protocol that turns a CPU's copied samples into elements. */
#ifndef TRACELOOM_PERF_SAMPLE_PROTOCOL_H
#define TRACELOOM_PERF_SAMPLE_PROTOCOL_H

#include "model/tasks.h"

#include <traceloom/protocol.h>

typedef struct tl_copied_sample {
    uint64_t position; /* of its record */
    uint64_t time;
    uint64_t task_time;
    uint64_t address;
    uint64_t period;
    uint32_t thread;
    uint16_t event;
    bool has_time;
    bool in_kernel;
    bool in_guest;
    bool is_caller; /* It is a frame of the call chain of the sample before it. */
    uint8_t unused[6];
} tl_copied_sample;

/* The protocol's data. */
typedef struct tl_sample_setting {
    const tl_tasks *tasks;
    const char **names; /* by event */
    size_t event_count;
} tl_sample_setting;

extern const tl_protocol tl_sample_protocol;

#endif
