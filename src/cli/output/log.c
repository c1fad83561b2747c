#include "output/log.h"

#include "writes.h"

enum { LONGEST_LINE = 4096 };

typedef struct cli_channel {
    unsigned id;
    tl_element start; /* the first write of the line */
    tl_text text;
} channel;

static channel *channel_of(cli_log *log, const tl_source *source, const tl_write *write)
{
    tl_table_slot *place =
        tl_table_slot_for(&log->places, TL_KEY((uintptr_t)source, write->master, write->channel));
    if (place && !place->number && tl_vector_add(&log->channels, (channel){.id = source->id}))
        place->number = log->channels.count;
    if (place && place->number)
        return &log->channels.items[place->number - 1];
    log->line.text->failed = true;
    return NULL;
}

static void start_line(cli_line line, unsigned id, const tl_element *element)
{
    const tl_write *write = &element->write;
    cli_line_start(line, id, element->offset, false, "kind", "write");
    if (write->flags & TL_WRITE_HAS_MASTER)
        cli_line_number(line, "master", write->master);
    cli_line_number(line, "channel", write->channel);
    if (write->flags & TL_WRITE_HAS_TIMESTAMP)
        cli_line_number(line, "timestamp", write->timestamp);
}

static void end_line(cli_log *log, channel *from)
{
    start_line(log->line, from->id, &from->start);
    cli_line_words(log->line, from->text.bytes, from->text.size);
    cli_line_end(log->line);
    log->line.text->failed |= from->text.failed;
    from->text.size = 0;
}

static void add_characters(cli_log *log, channel *to, const tl_element *element,
                           const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size && bytes[i]; i++) {
        if (!to->text.size)
            to->start = *element;
        if (bytes[i] != '\n' && bytes[i] != '\r')
            tl_text_add_bytes(&to->text, &bytes[i], 1);
        if (bytes[i] == '\n' || to->text.size == LONGEST_LINE)
            end_line(log, to);
    }
}

void cli_log_add(cli_log *log, const tl_source *source, const tl_element *element)
{
    const tl_write *write = &element->write;
    if (element->kind != TL_ELEMENT_WRITE || (log->port >= 0 && write->channel != log->port))
        return;
    uint8_t bytes[8];
    size_t size = (write->bits + 7U) / 8;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)(write->value >> 8 * i);
    log->writes++;
    if (log->port >= 0 && !log->line.json) {
        tl_text_add_bytes(log->line.text, bytes, size);
        return;
    }

    channel *to = channel_of(log, source, write);
    if (!to)
        return;
    bool text = write->bits >= 8 && tl_write_is_text(bytes, size, to->text.size);
    if (text)
        add_characters(log, to, element, bytes, size);
    bool ends_string = to->text.size && size == 1 && !write->value;
    if (to->text.size && (!text || write->flags & TL_WRITE_MARKED))
        end_line(log, to);
    if (!text && size && !ends_string) {
        start_line(log->line, source->id, element);
        cli_line_hex(log->line, "value", write->value);
        cli_line_end(log->line);
    }
}

void cli_log_flush(cli_log *log)
{
    for (size_t i = 0; i < log->channels.count; i++)
        if (log->channels.items[i].text.size)
            end_line(log, &log->channels.items[i]);
}

void cli_log_release(cli_log *log)
{
    for (size_t i = 0; i < log->channels.count; i++)
        tl_text_release(&log->channels.items[i].text);
    tl_vector_release(&log->channels);
    tl_table_release(&log->places);
}
