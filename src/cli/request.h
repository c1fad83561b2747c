/* What the command line asks for. */
#ifndef TRACELOOM_CLI_REQUEST_H
#define TRACELOOM_CLI_REQUEST_H

#include "filters.h"
#include "piped_files.h"

#include <traceloom.h>

enum { EXIT_DECODED, EXIT_NOTHING, EXIT_USAGE, EXIT_LOSSY, EXIT_REGRESSED };

typedef struct cli_request {
    const struct cli_command *command;
    const char **paths;
    size_t path_count;
    tl_capture_options capture;
    uint8_t ids[TL_ID_COUNT];

    char *build_id_cache;
    int port; /* or -1 */
    const char **rates;
    const char **offsets;
    const char **chosen; /* room for one capture's lists of files */
    cli_copies copies;
    uint64_t command_options; /* a bit for each that was given */
    const char *format;
    const char *output;
    const char *function;
    uint64_t last;
    uint64_t write_pointer;
    const char *by;
    const char *order;
    const char *at;
    const char *fail_above;
    const char *reconnect;
    unsigned http_port; /* 0 is any port. */
    cli_filters filters;
    uint32_t *cpus;
    const char *from;
    const char *to;
    bool instructions;
    bool calls;
    bool json;
    bool strict;
} cli_request;

/* Returns -1 to go on, or an exit status once it has printed help or what is wrong. Release the
 * request either way. */
int cli_request_parse(cli_request *request, int count, char **words);
void cli_request_release(cli_request *request);

/* Gives the options of one capture, which point to `shift` and last until the next call. Returns
 * false, having said what is wrong. */
bool cli_request_options(const cli_request *request, const char *path, tl_capture_options *options,
                         int64_t *shift);

#endif
