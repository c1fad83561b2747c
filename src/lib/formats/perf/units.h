/* A recording's trace units: one for each CPU, from its cs_etm header and hardware ID records. */
#ifndef TRACELOOM_PERF_UNITS_H
#define TRACELOOM_PERF_UNITS_H

#include "formats/perf/events.h"

typedef struct tl_perf_unit {
    uint32_t cpu;
    unsigned id;
    bool has_id;
    bool is_announced; /* A record gives its ID, which the header only supposes. */
    uint32_t sink;
    bool counts_perf_time; /* its timestamps are the counter that perf's clock runs on */
    uint8_t thread_field;  /* a tl_thread_field */
    tl_decoder_options options;
    tl_register registers[6];
} tl_perf_unit;

/* It starts zeroed, but for the capture. */
typedef struct tl_perf_units {
    tl_capture *capture;
    TL_VECTOR(tl_perf_unit *) all;
    tl_table by_cpu;
    bool snapshots;
    tl_anchor conversion; /* to perf's clock; its count is 0 if there is none */
} tl_perf_units;

/* Takes any record. */
void tl_perf_units_add(tl_perf_units *units, const tl_perf_record *record,
                       const tl_perf_stamp *stamp);

void tl_perf_units_add_source(tl_perf_units *units, const tl_perf_unit *unit,
                              tl_buffer_entry *buffer, const tl_clock *perf_clock);

#endif
