/* A command that has a debugger print memory. It shows whether the first or last lines are missing.
 */
#ifndef TRACELOOM_DUMPS_COMMAND_H
#define TRACELOOM_DUMPS_COMMAND_H

#include <stdbool.h>
#include <stdint.h>

typedef struct tl_dump_command {
    bool is_hexadecimal; /* This is false if it asks for another format. */
    bool has_address;
    uint64_t address;
    uint64_t count;
    bool counts_bytes; /* Otherwise it counts values. */
} tl_dump_command;

/* Returns whether the line is such a command. */
bool tl_dump_command_parse(tl_dump_command *command, const char *text);

#endif
