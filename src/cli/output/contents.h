/* What `info` says that a capture holds: its time, CPUs and processes, and the code that it lacks.
 */
#ifndef TRACELOOM_CLI_CONTENTS_H
#define TRACELOOM_CLI_CONTENTS_H

#include "run.h"

/* The first and last time on one clock, as --from and --to take them. */
typedef struct cli_time_span {
    const tl_clock *clock;
    uint64_t from;
    uint64_t to;
} cli_time_span;

/* It starts zeroed. */
typedef struct cli_contents {
    const cli_input *input;
    tl_analysis *analysis; /* This is NULL unless the capture can have processes. */
    uint64_t instructions;
    uint64_t samples;
    TL_VECTOR(cli_time_span) spans;
    TL_VECTOR(int32_t) cpus; /* These are in order. */
} cli_contents;

/* Decodes a capture. If that fails, it says why and keeps what is known. */
void cli_contents_read(cli_contents *contents, cli_run *run, const cli_input *input);
void cli_contents_release(cli_contents *contents);

/* Whether the trace or a sample leads into a file that is missing. It needs the analysis. */
bool cli_contents_need(const cli_contents *contents, const tl_code_file *file);

void cli_contents_add_text(tl_text *out, const cli_contents *contents);
void cli_contents_add_json(tl_json *json, const cli_contents *contents);

#endif
