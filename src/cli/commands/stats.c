#include "commands/commands.h"

#include <inttypes.h>

static const char *const fate_names[TL_BYTE_FATES] = {
    [TL_BYTES_DECODED] = "decoded",         [TL_BYTES_PADDING] = "padding",
    [TL_BYTES_BEFORE_SYNC] = "before_sync", [TL_BYTES_LOST] = "lost",
    [TL_BYTES_UNKNOWN_ID] = "unknown_id",
};

static uint64_t bytes_of(const tl_buffer *buffer)
{
    return buffer->bytes_read + buffer->outside_padding + buffer->outside_lost;
}

static void add_source_json(tl_json *json, const cli_input *input, const tl_source *source)
{
    const tl_totals *totals = source->totals;
    char digest[17];
    snprintf(digest, sizeof digest, "%016" PRIx64, totals->path_digest);
    tl_json_open(json, NULL, "{");
    tl_json_number(json, "id", source->id);
    tl_json_string(json, "protocol", source->options->protocol->name);
    tl_json_string(json, "name", source->name);
    tl_json_string(json, "capture", input->path);
    tl_json_string(json, "buffer", source->buffer->name);
    if (source->cpu >= 0)
        tl_json_signed(json, "cpu", source->cpu);
    tl_json_number(json, "bytes", source->bytes);
    tl_json_number(json, "instructions", totals->instructions);
    tl_json_number(json, "ranges", totals->elements[TL_ELEMENT_RANGE]);
    tl_json_number(json, "exceptions", totals->elements[TL_ELEMENT_EXCEPTION]);
    tl_json_string(json, "path_digest", digest);
    tl_json_open(json, "elements", "{");
    for (unsigned kind = 0; kind < TL_KIND_COUNT; kind++)
        if (totals->elements[kind] && kind != TL_ELEMENT_TEXT)
            tl_json_number(json, tl_element_kind_name(kind), totals->elements[kind]);
    tl_json_close(json, "}");
    tl_json_open(json, "gaps", "{");
    for (unsigned reason = 0; reason < TL_GAP_REASON_COUNT; reason++)
        if (totals->gaps[reason])
            tl_json_number(json, tl_gap_reason_name(reason), totals->gaps[reason]);
    tl_json_close(json, "}");
    tl_json_close(json, "}");
}

static void add_buffer_json(tl_json *json, const tl_buffer *buffer)
{
    tl_json_open(json, NULL, "{");
    tl_json_string(json, "name", buffer->name);
    tl_json_number(json, "bytes", bytes_of(buffer));
    for (size_t i = 0; i < TL_BYTE_FATES; i++)
        tl_json_number(json, fate_names[i], buffer->fates[i]);
    tl_json_close(json, "}");
}

static void print_json(cli_run *run)
{
    tl_json json = {.text = &run->out};
    const tl_source *source;
    const tl_buffer *buffer;
    tl_json_open(&json, NULL, "{");
    tl_json_open(&json, "sources", "[");
    for (size_t i = 0; i < run->input_count; i++)
        for (size_t k = 0; (source = tl_capture_source(run->inputs[i].capture, k)); k++)
            add_source_json(&json, &run->inputs[i], source);
    tl_json_close(&json, "]");
    tl_json_open(&json, "buffers", "[");
    for (size_t i = 0; i < run->input_count; i++)
        for (size_t k = 0; (buffer = tl_capture_buffer(run->inputs[i].capture, k)); k++)
            add_buffer_json(&json, buffer);
    tl_json_close(&json, "]");
    cli_run_end_json(run, &json);
}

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
    tl_text_format(out, ": %" PRIu64 " bytes\n", bytes_of(buffer));
    for (size_t i = 0; i < TL_BYTE_FATES; i++)
        tl_text_format(out, "  %-24s %16" PRIu64 "\n", fate_names[i], buffer->fates[i]);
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
    (run->request->json ? print_json : print_text)(run);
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
