#include "formats/uia/protocol.h"

#include "formats/uia/note_writer.h"
#include "notes.h"

enum { PACKET = 1, RECORD, LONG_SEQUENCE = 0x3fff };

typedef struct logger {
    uint32_t id;
    bool started;
    uint16_t expected;
    uint64_t time; /* of the record before that */
    tl_uia_snapshot snapshot;
} logger;

typedef struct decoder {
    tl_log_stream stream;
    tl_uia_note_writer notes;
    TL_VECTOR(logger) loggers;
    tl_table places; /* a logger's index, from 1 */
    tl_recent seen;
} decoder;

static logger *logger_of(decoder *self, const tl_uia_packet *packet)
{
    uint32_t id = (uint32_t)packet->module << 16 | packet->instance;
    tl_table_slot *place = tl_table_slot_for(&self->places, TL_KEY(id));
    if (place && !place->number) {
        tl_vector_add(&self->loggers, (logger){.id = id});
        place->number = self->loggers.count;
    }
    self->stream.failed |= !place || self->loggers.failed;
    return self->stream.failed ? NULL : self->loggers.items + place->number - 1;
}

static uint64_t identity_of(const logger *from, const tl_uia_record *record)
{
    uint64_t hash =
        tl_hash(tl_hash(from->id, record->time), (uint64_t)record->event << 16 | record->sequence);
    for (tl_fields rest = record->arguments; rest.left;)
        hash = tl_hash(hash, tl_take32(&rest));
    return hash;
}

/* Says what was lost before a record. Returns false for one that was uploaded before. */
static bool admit(decoder *self, logger *from, const tl_uia_record *record, unsigned mask,
                  uint64_t offset)
{
    unsigned missed = (unsigned)(record->sequence - from->expected) & mask;
    bool late =
        from->started && (record->has_time && record->time != from->time ? record->time < from->time
                                                                         : missed > mask / 2);
    tl_uia_record sent = *record;
    sent.sequence &= record->sequence_mask;
    uint64_t identity = identity_of(from, &sent);
    if ((late || record->has_time) && tl_recent_get(&self->seen, TL_KEY(identity)))
        return false;
    tl_recent_put(&self->seen, TL_KEY(identity), 1);
    if (from->started && !late && missed) {
        tl_element gap = tl_blank_element(TL_ELEMENT_GAP, offset);
        gap.gap.reason = TL_GAP_LOST_RECORDS;
        gap.gap.track = from->id & UINT16_MAX;
        gap.gap.count = missed;
        tl_log_add(&self->stream, gap, NULL);
    }
    if (!late)
        *from = (logger){from->id, true, (uint16_t)(record->sequence + 1), record->time,
                         from->snapshot};
    return true;
}

static void decode_record(decoder *self, logger *from, const tl_uia_packet *packet,
                          const tl_uia_record *record, uint64_t offset)
{
    tl_element message = tl_blank_element(TL_ELEMENT_MESSAGE, offset);
    message.note.flags = record->has_time ? TL_NOTE_HAS_TIME : 0;
    message.note.track = packet->instance;
    message.note.time = record->time;
    message.note.sequence = record->sequence & record->sequence_mask;
    tl_uia_note(&self->notes, record, tl_uia_event_of(self->notes.build, packet, record->event),
                message, &from->snapshot);
}

static void decode(tl_log_stream *stream, tl_fields bytes, uint64_t start)
{
    decoder *self = (decoder *)stream;
    self->notes.stream = stream;
    self->notes.build = ((const tl_uia_writer *)stream->setting)->build;
    tl_uia_packet packet;
    logger *from = tl_uia_read_packet(bytes, &packet) ? logger_of(self, &packet) : NULL;
    if (!from) {
        tl_log_add_damage(stream, start, bytes.left);
        return;
    }
    /* The header has more bits of the first record's sequence number than a short record does. */
    uint16_t sequence = packet.first_record;
    unsigned mask = 0;
    uint64_t lost = stream->lost;
    while (packet.records.left) {
        uint64_t offset = start + bytes.left - packet.records.left;
        tl_uia_record record;
        if (!tl_uia_take_record(&packet.records, &record)) {
            tl_log_add_damage(stream, offset, tl_uia_skip_damage(&packet.records));
            continue;
        }
        stream->time = record.has_time ? record.time : stream->time;
        if (!mask) {
            stream->settled = stream->time - (stream->time == UINT64_MAX);
            mask = record.sequence_mask < LONG_SEQUENCE &&
                           (sequence & record.sequence_mask) == record.sequence
                       ? LONG_SEQUENCE
                       : record.sequence_mask;
        }
        record.sequence = sequence +=
            (uint16_t)((record.sequence - sequence) & record.sequence_mask);
        if (admit(self, from, &record, mask, offset))
            decode_record(self, from, &packet, &record, offset);
    }
    if (bytes.left < packet.size && packet.size != TL_UIA_OPEN && lost == stream->lost)
        tl_log_add_damage(stream, start + bytes.left, 0);
    stream->failed |= self->seen.failed;
}

static void finish(tl_log_stream *stream)
{
    decoder *self = (decoder *)stream;
    for (size_t i = 0; i < self->loggers.count; i++)
        tl_uia_end_snapshot(&self->notes, &self->loggers.items[i].snapshot);
}

static void reset(void *state)
{
    decoder *self = state;
    finish(state);
    tl_vector_release(&self->loggers);
    tl_table_release(&self->places);
    tl_recent_release(&self->seen);
    tl_recent_release(&self->notes.open_spans);
    tl_text_release(&self->notes.text);
    tl_log_reset(state);
}

static void release(void *state)
{
    reset(state);
    tl_log_release(state);
}

static void list(tl_log_stream *stream, tl_fields bytes, uint64_t start)
{
    tl_uia_packet packet = {0};
    bool valid = tl_uia_read_packet(bytes, &packet);
    tl_fields all = bytes;
    tl_log_add_packet(stream,
                      (tl_packet){start, PACKET, valid ? TL_PACKET_OK : TL_PACKET_MALFORMED,
                                  .fields = {packet.size, packet.sequence, packet.instance,
                                             packet.module, packet.records.big_endian}},
                      tl_take(&all, bytes.left - packet.records.left));
    while (valid && packet.records.left) {
        uint64_t offset = start + bytes.left - packet.records.left;
        tl_fields rest = packet.records;
        tl_uia_record record;
        if (tl_uia_take_record(&packet.records, &record))
            tl_log_add_packet(stream,
                              (tl_packet){offset, RECORD,
                                          .fields = {record.type, record.sequence, record.event,
                                                     record.module, record.time, record.has_time}},
                              record.bytes);
        else
            tl_log_add_packet(stream, (tl_packet){offset, .status = TL_PACKET_MALFORMED},
                              tl_take(&rest, tl_uia_skip_damage(&packet.records)));
    }
}

static void describe(const tl_packet *packet, tl_description *description)
{
    static const char *const names[2][4] = {{"length", "sequence", "instance", "module"},
                                            {"type", "sequence", "event", "module"}};
    bool record = packet->type == RECORD;
    description->name = record ? "record" : "events";
    for (size_t i = 0; i < TL_COUNT(*names); i++)
        tl_description_add(description, names[record][i], i == 3 ? TL_FIELD_HEX : TL_FIELD_NUMBER,
                           packet->fields[i]);
    if (!record || packet->fields[5])
        tl_description_add(description, record ? "timestamp" : "big_endian",
                           record ? TL_FIELD_NUMBER : TL_FIELD_FLAG, packet->fields[4]);
}

const tl_log_dialect tl_uia_dialect = {tl_uia_packet_size, decode, list, finish};

const tl_protocol tl_uia_protocol = {
    .size = sizeof(tl_protocol),
    .name = "uia",
    .state_size = sizeof(decoder),
    .init = tl_log_init,
    .release = release,
    .reset = reset,
    .packets = tl_log_packets,
    .elements = tl_log_elements,
    .describe = describe,
    .skipped = tl_log_skipped,
    .traits = TL_PROTOCOL_RECORDS,
};
