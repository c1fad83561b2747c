/* The commands. Each is defined in a file of its own. */
#ifndef TRACELOOM_CLI_COMMANDS_H
#define TRACELOOM_CLI_COMMANDS_H

#include "run.h"

typedef struct cli_command {
    const char *name;
    const char *summary;
    const char *help; /* It lists the command's own options, and no others are accepted. */
    const char *examples;
    void (*print_choices)(FILE *to); /* Optional: adds help that comes from the library. */
    void (*execute)(cli_run *run);
    unsigned filters;       /* CLI_FILTER_ bits */
    bool takes_address;     /* It takes an address in place of captures. */
    bool ignores_code;      /* as in tl_capture_options */
    bool shows_whole_calls; /* They and their stacks may reach far outside a window of time. */
    bool compares_runs;     /* Each capture then has its own start and end. */
} cli_command;

extern const cli_command cli_info;
extern const cli_command cli_packets;
extern const cli_command cli_decode;
extern const cli_command cli_log_command;
extern const cli_command cli_stats;
extern const cli_command cli_profile;
extern const cli_command cli_calls;
extern const cli_command cli_backtrace;
extern const cli_command cli_diff;
extern const cli_command cli_export;
extern const cli_command cli_view;
extern const cli_command cli_listen;
extern const cli_command cli_top;

/* Decodes every capture into a finished analysis; or gives NULL, having said why. */
tl_analysis *cli_analyse(cli_run *run, const char *format, unsigned gathers);

/* These return NULL if there is none. */
const cli_command *cli_command_at(size_t index);
const cli_command *cli_command_find(const char *name);

#endif
