#include "commands/commands.h"

const cli_command *cli_command_at(size_t index)
{
    static const cli_command *const commands[] = {
        /* clang-format off */
        &cli_info,
        &cli_packets,
        &cli_decode,
        &cli_log_command,
        &cli_stats,
        &cli_profile,
        &cli_calls,
        &cli_backtrace,
        &cli_diff,
        &cli_export,
        &cli_view,
        &cli_listen,
        &cli_top,
        /* clang-format on */
    };
    return index < TL_COUNT(commands) ? commands[index] : NULL;
}

const cli_command *cli_command_find(const char *name)
{
    const cli_command *command;
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        if (!strcmp(command->name, name))
            break;
    return command;
}
