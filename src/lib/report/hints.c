/* The traceloom program's advice for each remedy. No message of the library's has it. */
#include "array.h"

#include <string.h>
#include <traceloom/report.h>

static const struct {
    const char *remedy;
    const char *hint;
} hints[] = {
    {"align_captures", "see --rate and --offset"},
    {"check_filters", "traceloom info shows the times, CPUs, processes and binaries"},
    {"check_protocol", "check the protocol (--source) and --framing"},
    {"choose_buffer", "choose it with --buffer"},
    {"dump_bytes", "give the file that it was made from, or the text of hexdump -C"},
    {"dump_in_hex", "print it with x/COUNTxw, or save the bytes with dump binary memory"},
    {"export_bytes", "add an Async Serial analyzer, and export its table"},
    {"give_as_code", "give it with --elf"},
    {"give_base", "give its address with --elf FILE@BASE"},
    {"give_bytes", "give plain bytes with --bin FILE@ADDRESS"},
    {"give_code", "give it with --elf or --symfs"},
    {"give_kernel", "give the kernel's vmlinux with --elf"},
    {"give_metadata",
     "give the build's uia.xml or rta.xml with --meta, and its program with --elf"},
    {"give_module", "give the module's .ko with --elf or --symfs, or use perf record --kcore"},
    {"give_pointer",
     "give the sink's pointer with --write-pointer, which is 0 if the oldest byte is first"},
    {"give_rate", "give it with --rate HERTZ"},
    {"give_symfs", "give the folder that holds the recorded machine's files with --symfs"},
    {"list_sources", "traceloom info lists the sources that --id and --cpu can choose"},
    {"open_trace_file", "give its trace file to use --source"},
    {"place_code",
     "give the code that ran with --elf, --bin or --symfs, and check where it is placed"},
    {"read_from_start", "--plain follows the stacks from the start, which takes longer"},
    {"record_jitdump",
     "have the runtime write a jitdump, as node --perf-prof does, and record again"},
    {"record_kcore", "a kernel patches its own code, which perf record --kcore captures"},
    {"state_anyway", "if it is trace, say what it is with --source and --framing"},
    {"state_framing", "say which is right with --framing"},
    {"state_id", "give its ID with id=N, and check --framing"},
    {"state_source", "say which is right with --source"},
    {"stay_offline", "unset DEBUGINFOD_URLS to ask no server"},
    {"unpack", "unpack it, and give the capture that it holds"},
    {"wait_longer", "raise DEBUGINFOD_TIMEOUT and DEBUGINFOD_MAXTIME, which are in seconds"},
    {"watch_task_pointer",
     "a DWT watch on the kernel's current task, or context IDs, would settle it"},
};

const char *tl_report_hint(const char *remedy)
{
    for (size_t i = 0; remedy && i < TL_COUNT(hints); i++)
        if (!strcmp(hints[i].remedy, remedy))
            return hints[i].hint;
    return NULL;
}
