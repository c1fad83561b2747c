#include "commands/commands.h"
#include "output/contents.h"
#include "output/counts.h"
#include "table.h"

#include <inttypes.h>

static void add_source_text(tl_text *out, const tl_source *source)
{
    const tl_decoder_options *options = source->options;
    tl_text_format(out, "    ID 0x%x  %s  ", source->id, options->protocol->name);
    tl_text_add_shown(out, source->name);
    if (source->core_name) {
        tl_text_add(out, " on ");
        tl_text_add_shown(out, source->core_name);
    }
    for (size_t i = 0; i < options->register_count; i++)
        tl_text_format(out, "%s%s=0x%" PRIx64, i ? " " : "\n      ", options->registers[i].name,
                       options->registers[i].value);
    tl_text_add(out, "\n");
}

enum { MOST_RANGES = 3 };

/* All the mappings of one binary. */
typedef struct code_row {
    const tl_code_file *first[MOST_RANGES];
    size_t count;
    bool is_needless; /* It is missing, but nothing was seen to run in it. */
} code_row;

static void add_code_row(tl_text *out, const code_row *row, bool shows_addresses)
{
    const tl_code_file *code = row->first[0];
    tl_text_add(out, "  code ");
    for (size_t i = 0; shows_addresses && i < TL_MIN(row->count, MOST_RANGES); i++)
        tl_text_format(out, "0x%" PRIx64 "-0x%" PRIx64 "%s", row->first[i]->address,
                       row->first[i]->address + row->first[i]->length,
                       i + 1 == row->count ? "  " : ", ");
    tl_text_add(out, shows_addresses && row->count > MOST_RANGES ? "...  " : "");
    if (!shows_addresses && !code->problem && strcmp(code->binary, code->path) != 0) {
        tl_text_add_shown(out, code->binary);
        tl_text_add(out, "  from ");
    }
    tl_text_add_shown(out, code->path);
    if (row->count > (shows_addresses ? MOST_RANGES : 1))
        tl_text_format(out, "  %zu mappings", row->count);
    if (row->count == 1 && code->offset && shows_addresses)
        tl_text_format(out, " from offset 0x%" PRIx64, code->offset);
    if (code->problem) {
        tl_text_add(out, row->is_needless ? "  not needed: " : "  missing: ");
        tl_text_add_shown(out, code->problem);
    }
    tl_text_add(out, "\n");
}

static void add_code_text(tl_text *out, const cli_contents *contents)
{
    TL_VECTOR(code_row) rows = {0};
    tl_table places = {0};
    tl_text key = {0};
    const tl_code_file *code;
    for (size_t i = 0; (code = tl_capture_code_file(contents->input->capture, i)); i++) {
        key.size = 0;
        tl_text_format(&key, "%s\n%s", code->binary, code->path);
        tl_table_slot *place =
            tl_table_slot_for(&places, TL_TEXT_KEY(tl_text_string(&key), !code->problem));
        if (place && !place->number && tl_vector_add(&rows, (code_row){0}))
            place->number = rows.count;
        if (!place || !place->number) {
            out->failed = true;
            break;
        }
        code_row *row = &rows.items[place->number - 1];
        if (!row->count && code->problem && contents->analysis)
            row->is_needless = !cli_contents_need(contents, code);
        if (row->count < MOST_RANGES)
            row->first[row->count] = code;
        row->count++;
    }
    /* Each process maps a binary at an address of its own, so their addresses are not shown. */
    for (int needless = 0; needless < 2; needless++)
        for (size_t i = 0; i < rows.count; i++)
            if (rows.items[i].is_needless == needless)
                add_code_row(out, &rows.items[i], !contents->analysis);
    tl_text_release(&key);
    tl_table_release(&places);
    tl_vector_release(&rows);
}

static void add_order_text(tl_text *out, const tl_buffer *buffer)
{
    if (buffer->order == TL_ORDER_WRAPPED)
        tl_text_format(out,
                       "    wrapped: its oldest byte was saved at 0x%" PRIx64
                       ", and offsets count from there\n",
                       buffer->oldest);
    else if (buffer->order == TL_ORDER_UNKNOWN)
        tl_text_add(out, "    order unknown: it may have wrapped, and is read as it was saved\n");
}

static void add_text(tl_text *out, const cli_input *input, const cli_contents *contents)
{
    const tl_buffer *buffer;
    const tl_source *source;
    tl_text_add_shown(out, input->path);
    tl_text_add(out, "\n");
    cli_contents_add_text(out, contents);
    cli_counts_add_text(out, input->capture);
    for (size_t i = 0; (buffer = tl_capture_buffer(input->capture, i)); i++) {
        tl_text_add(out, "  buffer ");
        tl_text_add_shown(out, buffer->name);
        if (buffer->length != UINT64_MAX)
            tl_text_format(out, "  %" PRIu64 " bytes", buffer->length);
        tl_text_format(out, "  framing %s  ", tl_framing_name(buffer->framing));
        tl_text_add_shown(out, buffer->path);
        tl_text_add(out, "\n");
        add_order_text(out, buffer);
        for (size_t k = 0; (source = tl_capture_source(input->capture, k)); k++)
            if (source->buffer == buffer)
                add_source_text(out, source);
    }
    add_code_text(out, contents);
    const char *flags;
    for (size_t i = 0; (flags = tl_capture_assumption(input->capture, i)); i++) {
        tl_text_add(out, "  assumed ");
        tl_text_add_shown(out, flags);
        tl_text_add(out, "\n");
    }
}

/* Starts an item of an array, with the capture that it belongs to. */
static void start_item(tl_json *json, const cli_input *input, const char *key, const char *value)
{
    tl_json_open(json, NULL, "{");
    tl_json_string(json, "capture", input->path);
    tl_json_string(json, key, value);
}

static void add_buffers_json(tl_json *json, const cli_input *input)
{
    static const char *const orders[] = {[TL_ORDER_AS_SAVED] = "as_saved",
                                         [TL_ORDER_WRAPPED] = "wrapped",
                                         [TL_ORDER_UNKNOWN] = "unknown"};
    const tl_buffer *buffer;
    for (size_t i = 0; (buffer = tl_capture_buffer(input->capture, i)); i++) {
        start_item(json, input, "name", buffer->name);
        tl_json_string(json, "path", buffer->path);
        if (buffer->length != UINT64_MAX)
            tl_json_number(json, "bytes", buffer->length);
        tl_json_string(json, "framing", tl_framing_name(buffer->framing));
        tl_json_string(json, "order", orders[buffer->order]);
        tl_json_number(json, "oldest", buffer->oldest);
        tl_json_close(json, "}");
    }
}

static void add_sources_json(tl_json *json, const cli_input *input)
{
    const tl_source *source;
    for (size_t i = 0; (source = tl_capture_source(input->capture, i)); i++) {
        const tl_decoder_options *options = source->options;
        start_item(json, input, "name", source->name);
        tl_json_number(json, "id", source->id);
        tl_json_string(json, "protocol", options->protocol->name);
        tl_json_string(json, "buffer", source->buffer->name);
        if (source->core_name)
            tl_json_string(json, "core", source->core_name);
        if (source->cpu >= 0)
            tl_json_signed(json, "cpu", source->cpu);
        tl_json_open(json, "registers", "{");
        for (size_t k = 0; k < options->register_count; k++)
            tl_json_address(json, options->registers[k].name, options->registers[k].value);
        tl_json_close(json, "}");
        tl_json_close(json, "}");
    }
}

static void add_code_json(tl_json *json, const cli_input *input)
{
    const tl_code_file *code;
    for (size_t i = 0; (code = tl_capture_code_file(input->capture, i)); i++) {
        start_item(json, input, "path", code->path);
        tl_json_string(json, "binary", code->binary);
        if (code->problem)
            tl_json_string(json, "problem", code->problem);
        tl_json_address(json, "address", code->address);
        tl_json_number(json, "offset", code->offset);
        tl_json_number(json, "bytes", code->length);
        tl_json_close(json, "}");
    }
}

static void add_assumptions_json(tl_json *json, const cli_input *input)
{
    const char *flags;
    for (size_t i = 0; (flags = tl_capture_assumption(input->capture, i)); i++) {
        start_item(json, input, "flags", flags);
        tl_json_close(json, "}");
    }
}

static void print_json(cli_run *run, const cli_contents *contents)
{
    static const struct {
        const char *key;
        void (*add)(tl_json *json, const cli_input *input);
    } arrays[] = {{"buffers", add_buffers_json},
                  {"sources", add_sources_json},
                  {"images", add_code_json},
                  {"assumptions", add_assumptions_json}};

    tl_json json = {.text = &run->out};
    tl_json_open(&json, NULL, "{");
    tl_json_open(&json, "captures", "[");
    for (size_t i = 0; i < run->input_count; i++)
        cli_contents_add_json(&json, &contents[i]);
    tl_json_close(&json, "]");
    for (size_t k = 0; k < TL_COUNT(arrays); k++) {
        tl_json_open(&json, arrays[k].key, "[");
        for (size_t i = 0; i < run->input_count; i++)
            arrays[k].add(&json, &run->inputs[i]);
        tl_json_close(&json, "]");
    }
    cli_run_end_json(run, &json);
}

static void execute(cli_run *run)
{
    cli_contents *contents = calloc(run->input_count, sizeof *contents);
    if (!contents) {
        run->out.failed = true;
        return;
    }
    for (size_t i = 0; i < run->input_count; i++)
        cli_contents_read(&contents[i], run, &run->inputs[i]);
    if (run->request->json)
        print_json(run, contents);
    for (size_t i = 0; i < run->input_count; i++) {
        if (!run->request->json)
            add_text(&run->out, &run->inputs[i], &contents[i]);
        cli_contents_release(&contents[i]);
    }
    free(contents);
}

const cli_command cli_info = {
    "info",
    "what a capture holds, what was assumed, and what is missing",
    "It decodes the trace to find its span of time, its CPUs and processes, and the binaries that\n"
    "ran but were not found. Then it lists the buffers, the sources and the code.\n",
    "  traceloom info perf.data --symfs root/\n"
    "  traceloom info snapshot/ --json\n",
    .execute = execute,
};
