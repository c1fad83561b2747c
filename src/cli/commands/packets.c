#include "commands/commands.h"
#include "line.h"

enum { BATCH = 256 };

static void add_field(tl_line line, const tl_field *field)
{
    if (field->format == TL_FIELD_HEX)
        tl_line_hex(line, field->name, field->value);
    else if (field->format == TL_FIELD_FLAG)
        tl_line_flag(line, field->name, field->value);
    else if (field->format == TL_FIELD_TEXT)
        tl_line_text(line, field->name, field->text);
    else
        tl_line_number(line, field->name, field->value);
}

static void add_packet(tl_line line, const tl_source *source, const tl_packet *packet)
{
    tl_description description;
    tl_packet_describe(source->options->protocol, packet, &description);
    tl_line_start(line, source->id, packet->offset, true, "packet", description.name);
    for (size_t i = 0; i < description.count; i++)
        add_field(line, &description.fields[i]);

    char digits[2 * TL_PACKET_BYTES + 1] = {0};
    for (size_t i = 0; i < 2 * (size_t)packet->size; i++)
        digits[i] = "0123456789abcdef"[packet->bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    tl_line_text(line, "bytes", digits);
    tl_line_end(line);
}

/* Bytes before a sync point are not packets, so each run of them is one line. */
typedef struct unsynced {
    uint64_t offset;
    uint64_t size;
} unsynced;

typedef TL_VECTOR(unsynced) unsynced_runs; /* by source */

static void end_unsynced(tl_line line, const tl_source *source, unsynced *run)
{
    if (!run->size)
        return;
    tl_line_start(line, source->id, run->offset, true, "packet", "unsynced");
    tl_line_number(line, "size", run->size);
    tl_line_end(line);
    run->size = 0;
}

/* Returns how many good packets there were, or a negative number if it stopped early. */
static int64_t list(cli_run *run, const cli_input *input, unsynced_runs *skipped)
{
    tl_line line = {&run->out, run->request->json};
    tl_packet packets[BATCH];
    const tl_source *source;
    int64_t good = 0;
    ptrdiff_t count;
    while ((count = tl_capture_read_packets(input->capture, packets, BATCH, &source)) > 0) {
        if (!tl_vector_extend(skipped, source->index + 1) || !skipped->items)
            return -1;
        for (const tl_packet *packet = packets; packet < packets + count; packet++) {
            unsynced *own = &skipped->items[source->index];
            if (packet->status == TL_PACKET_UNSYNCED) {
                *own =
                    (unsynced){own->size ? own->offset : packet->offset, own->size + packet->size};
                continue;
            }
            end_unsynced(line, source, own);
            add_packet(line, source, packet);
            good += packet->status == TL_PACKET_OK;
            run->lossy |=
                packet->status == TL_PACKET_RESERVED || packet->status == TL_PACKET_MALFORMED;
        }
        cli_show_progress(source->buffer->bytes_read, source->buffer->length);
        if (!cli_write_when_full(&run->out))
            return -1;
    }
    for (size_t i = 0; i < skipped->count; i++)
        end_unsynced(line, tl_capture_source(input->capture, i), &skipped->items[i]);
    if (count < 0)
        cli_say_error(tl_capture_error(input->capture));
    run->failed |= count < 0;
    return count < 0 ? count : good;
}

static void execute(cli_run *run)
{
    bool something = false;
    for (size_t i = 0; i < run->input_count; i++) {
        unsynced_runs skipped = {0};
        int64_t good = list(run, &run->inputs[i], &skipped);
        run->out.failed |= skipped.failed;
        tl_vector_release(&skipped);
        cli_hide_progress();
        if (good < 0)
            return;
        something |= good > 0;
    }
    cli_run_warn(run);
    if (!something)
        cli_explain_empty(run, "packets");
}

const cli_command cli_packets = {
    "packets",
    "the packets, which need no code",
    "Each line has the trace ID, the offset in the buffer, and the packet. Atoms are shown oldest\n"
    "first: NEE is a branch not taken, and then two taken.\n",
    "  traceloom packets snapshot/ | less\n"
    "  traceloom packets snapshot/ --buffer ETB_1 --json\n",
    .execute = execute,
    .filters = CLI_FILTER_CPU,
};
