/* The ITM protocol: keeps its place among the packets, and turns them into elements. */
#include "array.h"
#include "bytes.h"
#include "dates.h"
#include "protocols/builtin.h"
#include "protocols/itm/habits.h"
#include "protocols/itm/hardware.h"
#include "stream/description.h"
#include "stream/sync.h"

enum { PORTS_A_PAGE = 32, LOW_TIME_BITS = 26 };

/* What a break makes unknown. */
typedef struct stream {
    bool aligned;
    bool started;   /* it has had a good packet */
    bool explained; /* an element has said why bytes are being skipped */
    uint8_t page;
    bool knows_high_time;
    bool is_epoch_given; /* The options have given the high bits, and they have not changed. */
    uint8_t low_time_bits;
    uint64_t time;
    bool is_time_stale; /* a write or a hardware packet has come since the low bits did */
} stream;

typedef struct itm {
    bool waits_for_sync;
    bool raw_hardware;
    bool is_plain;
    unsigned prescaler;
    stream first; /* This is what is known before any packet. */
    uint64_t local_time;
    uint64_t skipped[TL_SKIP_REASONS];
    tl_itm_habits habits;
    stream now;
} itm;

static int init(void *state, const uint64_t *registers, const tl_decoder_options *options,
                bool decoding, tl_error *error)
{
    itm *self = state;
    (void)decoding;
    (void)error;
    self->waits_for_sync = options->flags & TL_DECODE_WAIT_FOR_SYNC;
    self->raw_hardware = options->flags & TL_DECODE_RAW_HARDWARE;
    self->is_plain = options->flags & (TL_DECODE_PLAIN | TL_DECODE_WAIT_FOR_SYNC);
    self->prescaler = 1U << 2 * tl_bits(registers[0], 9, 8);
    const uint64_t *epoch = self->waits_for_sync ? NULL : options->protocol_data;
    self->now = self->first = (stream){.is_epoch_given = epoch, .time = epoch ? *epoch : 0};
    return TL_OK;
}

static void reset(void *state)
{
    itm *self = state;
    self->now = self->first;
    self->now.explained = true;
}

/* Cuts a packet that cannot be trusted down to the bytes that are dropped. This and the next return
 * false if they take more input. */
static bool look_for_damage(itm *self, tl_itm_parsed *parsed, const tl_input *input)
{
    stream *now = &self->now;
    if (parsed->status == TL_PACKET_OK) {
        int dropped = tl_itm_check(&self->habits, parsed, input);
        if (dropped == TL_ITM_NEEDS_MORE)
            return false;
        parsed->status = dropped ? TL_PACKET_MALFORMED : TL_PACKET_OK;
        parsed->size = dropped ? (uint8_t)dropped : parsed->size;
    } else if (parsed->status != TL_PACKET_CUT_OFF) {
        /* A good packet may start inside a bad one, though not among a sync packet's bytes. */
        now->aligned = parsed->type == TL_ITM_SYNC && input->next[parsed->size - 1] == 0x80;
        parsed->size = parsed->type != TL_ITM_SYNC ? 1 : (uint8_t)(parsed->size - !now->aligned);
    }
    if (parsed->status != TL_PACKET_OK)
        tl_itm_note_damage(&self->habits);
    else if (parsed->type == TL_ITM_SYNC)
        now->page = 0;
    return true;
}

static bool next_packet(itm *self, tl_input *input, tl_packet *packet)
{
    stream *now = &self->now;
    if (!now->aligned && self->waits_for_sync) {
        if (tl_list_unsynced(TL_ITM_SYNC_ZEROS, input, packet, 1, &now->aligned))
            return true;
    } else if (!now->aligned && input->left) {
        int skip = tl_itm_realign(&self->habits, input);
        now->aligned = skip >= 0;
        if (skip > 0) {
            tl_packet_take(packet, input, (size_t)skip, TL_ITM_NONE, TL_PACKET_UNSYNCED);
            return true;
        }
    }
    if (!now->aligned || !input->left)
        return false;

    tl_itm_parsed parsed = tl_itm_parse(input);
    if (parsed.status == TL_PACKET_CUT_OFF && !input->last)
        return false;
    if (!self->waits_for_sync && !look_for_damage(self, &parsed, input))
        return false;
    if (parsed.status == TL_PACKET_OK && parsed.type == TL_ITM_PAGE)
        now->page = (uint8_t)parsed.fields.value;
    if (parsed.type == TL_ITM_STIMULUS)
        parsed.fields.port = (uint8_t)(parsed.fields.port + PORTS_A_PAGE * now->page);
    tl_packet_take(packet, input, parsed.size, parsed.type, parsed.status);
    memcpy(packet->fields, &parsed.fields, sizeof parsed.fields);
    return true;
}

static ptrdiff_t packets(void *state, tl_input *input, tl_packet *results, size_t capacity)
{
    size_t count = 0;
    while (count < capacity && next_packet(state, input, &results[count]))
        count++;
    return (ptrdiff_t)count;
}

static void add_global_time(stream *now, const tl_packet *packet, tl_batch *batch)
{
    tl_itm_packet fields = tl_itm_fields(packet);
    if (packet->type == TL_ITM_GLOBAL_TIME_HIGH) {
        now->time = tl_replace_low_bits(fields.value << LOW_TIME_BITS, now->time, LOW_TIME_BITS);
        now->knows_high_time = true;
    } else {
        now->time = tl_replace_low_bits(now->time, fields.value, fields.bits);
        now->is_epoch_given &= !fields.wrapped;
        now->knows_high_time &= !fields.wrapped;
        now->knows_high_time |= now->is_epoch_given && fields.bits == LOW_TIME_BITS;
        now->is_time_stale = false;
        now->low_time_bits = fields.bits > now->low_time_bits ? fields.bits : now->low_time_bits;
    }
    if (!now->knows_high_time || !now->low_time_bits)
        return;
    tl_element *element = tl_batch_add(batch, TL_ELEMENT_TIMESTAMP, packet->offset);
    element->timestamp.value = now->time;
    /* High bits that come late complete the time of some earlier packet, and not of the last. */
    if (now->is_time_stale)
        tl_element_set_date(element, now->time);
}

static void add_element(itm *self, const tl_packet *packet, tl_batch *batch)
{
    tl_itm_packet fields = tl_itm_fields(packet);
    tl_element *element;
    self->now.is_time_stale |= packet->type == TL_ITM_STIMULUS || packet->type == TL_ITM_HARDWARE;
    switch (packet->type) {
    case TL_ITM_STIMULUS:
        element = tl_batch_add(batch, TL_ELEMENT_WRITE, packet->offset);
        element->write.channel = fields.port;
        element->write.bits = fields.bits;
        element->write.value = fields.value;
        break;
    case TL_ITM_HARDWARE:
        element = tl_batch_add(batch, TL_ELEMENT_HARDWARE, packet->offset);
        if (!self->raw_hardware && tl_itm_interpret(&fields, element))
            break;
        element->hardware.discriminator = fields.discriminator;
        element->hardware.bits = fields.bits;
        element->hardware.value = fields.value;
        break;
    case TL_ITM_LOCAL_TIME:
        self->local_time += fields.value * self->prescaler;
        element = tl_batch_add(batch, TL_ELEMENT_LOCAL_TIME, packet->offset);
        element->local_time.flags = fields.delays;
        element->local_time.delta = (uint32_t)fields.value;
        element->local_time.value = self->local_time;
        break;
    case TL_ITM_GLOBAL_TIME_LOW:
    case TL_ITM_GLOBAL_TIME_HIGH:
        add_global_time(&self->now, packet, batch);
        break;
    case TL_ITM_OVERFLOW:
        tl_batch_add_gap(batch, TL_GAP_OVERFLOW, packet->offset);
        break;
    default:
        break;
    }
}

/* The fast path: most packets are writes, which need no tl_packet. */
static void add_usual_writes(itm *self, tl_input *input, tl_batch *batch)
{
    enum { LONGEST_WRITE = 5, SIZE_BITS = 3, IS_HARDWARE = 4 };
    size_t at = 0;
    while (input->left - at >= LONGEST_WRITE && tl_batch_room(batch) > 1) {
        const uint8_t *bytes = input->next + at;
        unsigned size = 1U << (*bytes & SIZE_BITS) >> 1;
        uint32_t word = bytes[1] | (uint32_t)bytes[2] << 8 | (uint32_t)bytes[3] << 16 |
                        (uint32_t)bytes[4] << 24;
        uint32_t value = (uint32_t)(word & tl_low_bits(8 * size));
        if (!size || *bytes & IS_HARDWARE ||
            !tl_itm_check_usual_write(&self->habits, *bytes, value, size))
            break;
        tl_write *write = &tl_batch_add(batch, TL_ELEMENT_WRITE, tl_input_offset(input, at))->write;
        write->channel = (uint16_t)((*bytes >> 3) + PORTS_A_PAGE * self->now.page);
        write->bits = (uint8_t)(8 * size);
        write->value = value;
        at += 1 + size;
    }
    self->now.is_time_stale |= at > 0;
    tl_input_skip(input, at);
}

static ptrdiff_t elements(void *state, tl_input *input, tl_element *results, size_t capacity)
{
    itm *self = state;
    tl_batch batch = {results, results + capacity};
    tl_packet packet;
    while (tl_batch_room(&batch) && next_packet(self, input, &packet)) {
        if (packet.status == TL_PACKET_OK)
            add_element(self, &packet, &batch);
        else if (!self->now.explained && packet.status != TL_PACKET_CUT_OFF)
            tl_batch_add_gap(
                &batch, packet.status == TL_PACKET_UNSYNCED ? TL_GAP_UNSYNCED : TL_GAP_BAD_PACKET,
                packet.offset);
        self->now.explained = packet.status != TL_PACKET_OK;
        self->now.started |= packet.status == TL_PACKET_OK;
        self->skipped[self->now.started] += packet.status == TL_PACKET_OK ? 0 : packet.size;
        if (packet.type == TL_ITM_STIMULUS && packet.status == TL_PACKET_OK && !self->is_plain)
            add_usual_writes(self, input, &batch);
    }
    return batch.next - results;
}

static void describe(const tl_packet *packet, tl_description *to)
{
    static const char *const names[] = {
        "packet",           "sync",     "padding",    "overflow",
        "stimulus",         "hardware", "local_time", "global_time_low",
        "global_time_high", "page",     "extension",
    };
    tl_itm_packet fields = tl_itm_fields(packet);
    tl_element meaning = {0};
    to->name = names[packet->type < TL_COUNT(names) ? packet->type : TL_ITM_NONE];
    if (packet->type == TL_ITM_STIMULUS)
        tl_description_add(to, "port", TL_FIELD_NUMBER, fields.port);
    if (packet->type == TL_ITM_HARDWARE)
        tl_description_add(to, "discriminator", TL_FIELD_NUMBER, fields.discriminator);
    if (packet->type == TL_ITM_HARDWARE && tl_itm_interpret(&fields, &meaning))
        tl_description_add_text(to, "meaning", tl_element_kind_name(meaning.kind));
    if (fields.bits) {
        tl_description_add(to, "bits", TL_FIELD_NUMBER, fields.bits);
        tl_description_add(to, "value", TL_FIELD_HEX, fields.value);
    }
    tl_description_add_flag(to, "late", fields.delays & TL_LOCAL_TIME_LATE);
    tl_description_add_flag(to, "event_late", fields.delays & TL_LOCAL_TIME_EVENT_LATE);
    tl_description_add_flag(to, "wrapped", fields.wrapped);
    tl_description_add_flag(to, "clock_changed", fields.clock_changed);
}

static uint64_t skipped(const void *state, tl_skip_reason reason)
{
    return ((const itm *)state)->skipped[reason];
}

const tl_protocol tl_itm_protocol = {
    .size = sizeof(tl_protocol),
    .name = "itm",
    .registers = (const tl_register_spec[]){{"ITMTCR", 0, false}, {0}},
    .id_register = "ITMTCR",
    .id_shift = 16,
    .state_size = sizeof(itm),
    .init = init,
    .reset = reset,
    .packets = packets,
    .elements = elements,
    .describe = describe,
    .skipped = skipped,
    .traits = TL_PROTOCOL_HANDLERS,
    .device_types = (const char *const[]){"ITM", NULL},
};
