/* The tables of a profile. Text and JSON share their rows. */
#ifndef TRACELOOM_REPORT_PROFILE_H
#define TRACELOOM_REPORT_PROFILE_H

#include "report/cells.h"
#include "vector.h"

#include <traceloom/analysis.h>

/* What one source line cost, in all the functions that it is in. */
typedef struct tl_line_cost {
    const tl_coverage *costliest; /* This is the line in the function where it cost most. */
    uint64_t instructions;
    uint64_t count;
    size_t functions;
} tl_line_cost;

typedef struct tl_profile_report {
    const tl_analysis *analysis;
    const tl_summary *summary;
    size_t binary_width; /* This is 0 if all the functions are in one binary. */
    bool has_firmware;   /* Some threads are its tasks or handlers. */
    bool has_guesses;
    TL_VECTOR(tl_line_cost) lines;
} tl_profile_report;

void tl_profile_start_row(tl_cells to, const tl_summary *summary, uint64_t instructions,
                          uint64_t samples);

/* Each of these adds one row of a table, or returns false past the last. */
bool tl_profile_handler_row(tl_cells to, const tl_profile_report *self, size_t index);
bool tl_profile_thread_row(tl_cells to, const tl_profile_report *self, size_t index);
bool tl_profile_process_row(tl_cells to, const tl_profile_report *self, size_t index);
bool tl_profile_binary_row(tl_cells to, const tl_profile_report *self, size_t index);
bool tl_profile_line_row(tl_cells to, const tl_profile_report *self, size_t index);

void tl_profile_sum_lines(tl_profile_report *self);
void tl_profile_add_sleep(tl_text *out, const tl_summary *summary);

#endif
