#include "commands/commands.h"
#include "fates.h"

#include <inttypes.h>

static void add_source_text(tl_text *out, const tl_source *source)
{
    const tl_totals *totals = source->totals;
    tl_text_format(out, "ID 0x%x  %s  ", source->id, source->options->protocol->name);
    tl_text_add_shown(out, source->name);
    tl_text_add(out, " in ");
    tl_text_add_shown(out, source->buffer->path);
    tl_text_format(out, "\n  %-24s %16" PRIu64 "\n", "bytes", source->bytes);
    if (totals->instructions)
        tl_text_format(out, "  %-24s %16" PRIu64 "\n  %-24s %016" PRIx64 "\n", "instructions",
                       totals->instructions, "path digest", totals->path_digest);
    for (unsigned kind = 0; kind < TL_KIND_COUNT; kind++)
        if (totals->elements[kind] && kind != TL_ELEMENT_GAP && kind != TL_ELEMENT_TEXT)
            tl_text_format(out, "  %-24s %16" PRIu64 "\n", tl_element_kind_name(kind),
                           totals->elements[kind]);
    for (unsigned reason = 0; reason < TL_GAP_REASON_COUNT; reason++)
        if (totals->gaps[reason])
            tl_text_format(out, "  gap: %-19s %16" PRIu64 "\n", tl_gap_reason_name(reason),
                           totals->gaps[reason]);
}

static void add_buffer_text(tl_text *out, const tl_buffer *buffer)
{
    tl_text_add(out, "\nBuffer ");
    tl_text_add_shown(out, buffer->name);
    tl_text_format(out, ": %" PRIu64 " bytes\n", tl_buffer_bytes_met(buffer));
    for (size_t i = 0; i < TL_BYTE_FATES; i++)
        tl_text_format(out, "  %-24s %16" PRIu64 "\n", tl_byte_fate_name(i), buffer->fates[i]);
}

static void print_text(cli_run *run)
{
    const tl_source *source;
    const tl_buffer *buffer;
    for (size_t i = 0; i < run->input_count; i++) {
        for (size_t k = 0; (source = tl_capture_source(run->inputs[i].capture, k)); k++) {
            tl_text_add(&run->out, run->out.size ? "\n" : "");
            add_source_text(&run->out, source);
        }
    }
    for (size_t i = 0; i < run->input_count; i++)
        for (size_t k = 0; (buffer = tl_capture_buffer(run->inputs[i].capture, k)); k++)
            add_buffer_text(&run->out, buffer);
}

static void execute(cli_run *run)
{
    if (!cli_run_decode(run, NULL))
        return;
    cli_run_report(run);
    tl_error error;
    if (run->request->json)
        cli_print_report(
            run, tl_report_health(run->captures, run->input_count, run->request->paths, &error),
            &error);
    else
        print_text(run);
}

const cli_command cli_stats = {
    "stats",
    "totals per source",
    "Two runs that took the same path have the same path digest.\n",
    "  traceloom stats snapshot/\n"
    "  traceloom stats snapshot/ --json --strict\n",
    .execute = execute,
    .filters = CLI_ALL_FILTERS,
};
