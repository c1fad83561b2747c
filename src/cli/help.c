#include "help.h"

static const char common[] =
    "A CAPTURE is a snapshot folder, a perf.data, a dump (binary, or a debugger's text), a UIA "
    "log,\n"
    "an Arm NN stream, a file of counts, or - for standard input. Its content says which.\n"
    "\n"
    "Code:\n"
    "  --elf FILE[@BASE]    a program; may be repeated\n"
    "  --bin FILE@ADDRESS   plain bytes; Intel HEX and S-records need no address; may be repeated\n"
    "  --symfs DIR          where the files that a perf.data names are\n"
    "  --buildid-dir DIR    perf's build-ID cache; default ~/.debug\n"
    "  --source-map OLD=NEW sources that were built under OLD are under NEW; may be repeated\n"
    "  --meta FILE          a UIA build's uia.xml or rta.xml\n"
    "  --memory FILE[@ADDRESS]\n"
    "                       a RAM dump or a core file, for stacks and the names of tasks\n"
    "  With several captures, CAPTURE=FILE gives one of these files to that one alone.\n"
    "\n"
    "What a raw dump does not say; `info` shows what was worked out:\n"
    "  --source PROTOCOL[,id=N][,REGISTER=VALUE]...\n"
    "                       etmv4, ete, etmv3, ptm, mtb, itm or stm; may be repeated\n"
    "  --core NAME          such as Cortex-M33\n"
    "  --framing F          none, frames, frames,offset=N, tpiu or dstream\n"
    "  --write-pointer N    where a circular buffer's oldest byte is, or an MTB's POSITION\n"
    "\n"
    "Time:\n"
    "  --rate [CAPTURE=]HZ     of a clock whose rate the capture does not give\n"
    "  --offset [CAPTURE=]NS   puts a capture on the timeline of the others\n"
    "\n"
    "Other options:\n"
    "  --json               print JSON\n"
    "  --buffer NAME        only this buffer\n"
    "  --id N               only this trace ID; may be repeated\n"
    "  --threads N          default: every core; the output never depends on it\n"
    "  --strict             exit 3 if any trace was lost or disagreed with the code\n"
    "  --plain              use no fast path, to check that the result is the same\n"
    "  --help, --version\n"
    "\n"
    "Exit status: 0 decoded, 1 nothing could be decoded or matched the filters, 2 wrong usage,\n"
    "3 see --strict, 4 see diff --fail-above.\n";

void cli_print_help(const cli_command *command, FILE *to)
{
    if (command) {
        fprintf(to, "Usage: traceloom %s [OPTION]... %s\nShows %s.\n\n%s\n", command->name,
                command->takes_address ? "ADDRESS" : "CAPTURE...", command->summary, command->help);
        if (command->print_choices)
            command->print_choices(to);
        cli_print_filters(command->filters, to);
        fprintf(to, "Examples:\n%s\n%s", command->examples, common);
        return;
    }
    fputs("Usage: traceloom COMMAND [OPTION]... CAPTURE...\n"
          "Turns a chip's trace into what ran, when, and where the time went.\n\nCommands:\n",
          to);
    for (size_t i = 0; (command = cli_command_at(i)); i++)
        fprintf(to, "  %-9s %s\n", command->name, command->summary);
    fprintf(to,
            "\nExamples:\n"
            "  traceloom backtrace dump.bin --elf firmware.elf --memory ram.bin@0x20000000\n"
            "  traceloom decode dump.bin --elf firmware.elf --instructions --last 50\n"
            "  traceloom profile perf.data --symfs root/\n"
            "  traceloom profile perf.data --symfs root/ --process nginx --by thread\n"
            "  traceloom calls perf.data --symfs root/ --function parse\n"
            "  traceloom view perf.data --symfs root/\n"
            "  traceloom export snapshot/ --format html -o report.html\n\n"
            "traceloom COMMAND --help lists a command's own options and its filters.\n\n%s",
            common);
}
