/* One run of a command: its open captures, its output, and what it has warned about. */
#ifndef TRACELOOM_CLI_RUN_H
#define TRACELOOM_CLI_RUN_H

#include "hints.h"
#include "output/streams.h"
#include "report_json.h"
#include "request.h"
#include "vector.h"

typedef struct cli_input {
    const char *path;
    tl_capture *capture;
    size_t source_count;
    size_t warnings_given;
    bool has_told_empty;
    bool is_followed; /* It is a pipe, whose lines are written as they come. */
} cli_input;

typedef struct cli_warning {
    const char *code;
    char *message; /* This includes the hint. */
} cli_warning;

typedef struct cli_run {
    const cli_request *request;
    cli_input *inputs;
    tl_capture **captures; /* These are the inputs' captures, as the library takes several. */
    size_t input_count;
    tl_text out;
    TL_VECTOR(cli_warning) warnings;
    bool misused;
    bool lossy;
    bool empty; /* Nothing could be decoded. */
    bool failed;
    bool has_regressed;
} cli_run;

/* Opens the captures of its request. Returns an exit status, having said what is wrong. Close the
 * run either way. */
int cli_run_open(cli_run *run);
void cli_run_close(cli_run *run);

/* Says a warning, and keeps it for the output. Its code must outlive the run. */
void cli_warn(cli_run *run, const tl_warning *warning);

/* Says why a call of the library's failed, and sets the run's exit status. */
void cli_fail(cli_run *run, const tl_error *error);

/* Decodes one capture for a visitor, or with NULL for its sources' totals. Returns false if it
 * stopped early, having said why. */
bool cli_input_decode(cli_run *run, const cli_input *input, const tl_visitor *visitor);

/* The same for every capture in turn. */
bool cli_run_decode(cli_run *run, const tl_visitor *visitor);

/* The same on this thread, for a consumer that stops it by returning false. */
typedef bool cli_consumer(void *user, const tl_origin *origin, const tl_element *elements,
                          size_t count);
bool cli_run_read(cli_run *run, cli_consumer *consumer, void *user);

/* Says the warnings that the captures have gained by being read. */
void cli_run_warn(cli_run *run);

/* The same, and if the captures gave nothing it says why. */
void cli_run_report(cli_run *run);

/* Says that no `things` were found, and what each buffer and source held. */
void cli_explain_empty(cli_run *run, const char *things);

/* Prints one of the library's reports and frees it; or with NULL, says why it failed. */
void cli_print_report(cli_run *run, char *report, const tl_error *error);

/* Ends a JSON object with the warnings. */
void cli_run_end_json(cli_run *run, tl_json *json);

#endif
