#include "detect/evidence.h"

#include "bytes.h"
#include "detect/candidates.h"
#include "table.h"

#include <traceloom.h>

/* Penalties, in good bytes. */
enum { BAD = 50, UNLIKELY = 12, UNUSUAL = 2, MISMATCH = 20 };
enum { BATCH = 128 };

/* An M-profile core runs no code from here up to its exception return values. */
static const uint32_t m_profile_devices = 0xa0000000;
static const uint32_t m_profile_returns = 0xf0000000;

struct tl_judge {
    tl_evidence evidence;
    tl_period *period; /* of the packet */
    uint64_t time;
    bool after_sync;
    int extra_vmid_bytes;
};

static int weigh_time(tl_judge *self, uint64_t time)
{
    bool backwards = time < self->time;
    self->evidence.seen |= TL_SEEN_TIME;
    self->period->digest = tl_hash(self->period->digest, time);
    self->time = time;
    return backwards ? UNUSUAL : 0;
}

static void note_address(tl_judge *self, uint64_t address, bool thumb)
{
    self->period->digest = tl_hash(self->period->digest, address);
    if (address < m_profile_returns ? !thumb || address >= m_profile_devices : address > UINT32_MAX)
        self->evidence.seen |= TL_SEEN_LARGE_CORE;
}

static int weigh_etm4(tl_judge *self, const tl_packet *packet)
{
    tl_etm4_packet fields = tl_etm4_fields(packet);
    unsigned type = packet->type;
    bool after_sync = self->after_sync;
    self->after_sync = type == TL_ETM4_ASYNC;
    if (fields.has & TL_ETM4_HAS_ADDRESS)
        note_address(self, fields.address, fields.thumb);
    self->period->digest = tl_hash(self->period->digest, fields.vmid);
    self->evidence.seen |=
        (fields.has & TL_ETM4_HAS_VMID ? TL_SEEN_VMID : 0U) |
        (fields.has & TL_ETM4_HAS_CYCLES || type == TL_ETM4_CYCLE_COUNT ? TL_SEEN_CYCLES : 0U);
    switch (type) {
    case TL_ETM4_IGNORE:
        return -1;
    case TL_ETM4_TIMESTAMP:
        return weigh_time(self, fields.value);
    case TL_ETM4_COMMIT:
    case TL_ETM4_CANCEL:
    case TL_ETM4_MISPREDICT:
        self->evidence.seen |= TL_SEEN_SPECULATION;
        return 0;
    case TL_ETM4_TRACE_INFO:
        self->evidence.seen |= TL_SEEN_START;
        return after_sync ? 0 : UNUSUAL;
    case TL_ETM4_CONDITIONAL_INSTRUCTION:
    case TL_ETM4_CONDITIONAL_RESULT:
        self->evidence.extra_bytes += packet->size;
        return 1;
    case TL_ETM4_EVENT:
        return 1;
    default:
        /* A VMID that is read too long swallows packets unnoticed; one read too short does not. */
        return fields.has & TL_ETM4_HAS_VMID ? self->extra_vmid_bytes : 0;
    }
}

/* `info` is the place of an I-sync's information byte, whose lowest bit is always set. */
static int weigh_older(tl_judge *self, const tl_packet *packet, size_t info)
{
    tl_etm3_packet fields = tl_etm3_fields(packet);
    if (packet->type == TL_ETM3_ISYNC && !(fields.has & TL_ETM3_HAS_NEXT_ADDRESS)) {
        if (info < packet->size && !(packet->bytes[info] & 1))
            return BAD;
        self->evidence.seen |= fields.isa < TL_ETM3_ISA_THUMBEE ? TL_SEEN_START : 0U;
    }
    if (packet->type == TL_ETM3_TIMESTAMP)
        return weigh_time(self, fields.value);
    if (packet->type >= TL_ETM3_DATA) {
        self->evidence.extra_bytes += packet->size;
        return packet->size;
    }
    if (packet->type == TL_ETM3_IGNORE)
        return -1;
    if (fields.has & TL_ETM3_HAS_ADDRESS && fields.address_bits == 32)
        note_address(self, fields.address, fields.isa == TL_ETM3_ISA_THUMB);
    self->period->digest = tl_hash(self->period->digest, fields.address);
    if (fields.isa >= TL_ETM3_ISA_THUMBEE ||
        (packet->type == TL_ETM3_ISYNC && fields.isa == TL_ETM3_ISA_ARM && fields.address % 4))
        return UNLIKELY;
    if (fields.has & TL_ETM3_HAS_NEXT_ADDRESS || fields.hyp || packet->type == TL_ETM3_TRIGGER)
        return UNUSUAL;
    /* Either can swallow packets unnoticed. */
    return fields.has & (TL_ETM3_HAS_EXCEPTION | TL_ETM3_HAS_CONTEXT_ID) ? 1 : 0;
}

static int weigh_etm3(tl_judge *self, const tl_packet *packet)
{
    return weigh_older(self, packet, packet->size - 5U);
}

static int weigh_ptm(tl_judge *self, const tl_packet *packet)
{
    return weigh_older(self, packet, 5);
}

static int weigh_stm(tl_judge *self, const tl_packet *packet)
{
    self->evidence.seen |= TL_SEEN_START;
    return packet->type == TL_STM_NULL ? -1 : 0;
}

/* Nearly any bytes parse as ITM, so only what programs commonly send counts in its favour. */
static int weigh_itm(tl_judge *self, const tl_packet *packet)
{
    tl_itm_packet fields = tl_itm_fields(packet);
    tl_description description;
    self->evidence.seen |= TL_SEEN_START;
    switch (packet->type) {
    case TL_ITM_PADDING:
        return -1;
    case TL_ITM_SYNC:
        return packet->size > 6 ? -1 : 0;
    case TL_ITM_HARDWARE:
        tl_packet_describe(tl_protocol_find("itm"), packet, &description);
        return description.fields[1].format != TL_FIELD_TEXT ? UNLIKELY : 0;
    case TL_ITM_STIMULUS:
        return fields.port > 3;
    case TL_ITM_EXTENSION:
        return UNLIKELY;
    case TL_ITM_PAGE:
        return UNUSUAL;
    default:
        return packet->size == 1 && packet->type != TL_ITM_LOCAL_TIME;
    }
}

static int weigh_plain(tl_judge *self, const tl_packet *packet)
{
    (void)packet;
    self->evidence.seen |= TL_SEEN_START;
    return 0;
}

/* An ETMv4 A-Sync and the header of a Trace Info. The older protocols' A-Sync is shorter. */
static const uint8_t etm4_start[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x01};
enum {
    ETM4_SYNC_BYTES = 12,
    OLDER_SYNC_BYTES = 6,
    OLDER_SYNC = ETM4_SYNC_BYTES - OLDER_SYNC_BYTES
};

static const uint8_t stm_sync[] = {255, 255, 255, 255,  255,  255, 255,
                                   255, 255, 255, 0x0f, 0x0f, 0x30};
enum { STM_WHOLE_BYTES = 10 };

static size_t find_etm4_sync(tl_bytes bytes)
{
    return tl_bytes_find(bytes, (tl_bytes){etm4_start, ETM4_SYNC_BYTES});
}

static size_t find_older_sync(tl_bytes bytes)
{
    if (tl_bytes_find(bytes, (tl_bytes){etm4_start, sizeof etm4_start}) < bytes.size)
        return bytes.size;
    return tl_bytes_find(bytes, (tl_bytes){etm4_start + OLDER_SYNC, OLDER_SYNC_BYTES});
}

/* It can start on either nibble, so only its whole bytes of ones are certain. */
static size_t find_stm_sync(tl_bytes bytes)
{
    size_t start = tl_bytes_find(bytes, (tl_bytes){stm_sync, STM_WHOLE_BYTES});
    return start && start < bytes.size && bytes.start[start - 1] >= 0xf0 ? start - 1 : start;
}

static size_t skip_fill(tl_bytes bytes)
{
    size_t start = 0;
    while (start + 6 < bytes.size && !bytes.start[start] && !bytes.start[start + 5])
        start++;
    return start;
}

static size_t skip_nothing(tl_bytes bytes)
{
    (void)bytes;
    return 0;
}

const tl_packet_rules tl_etm4_rules = {{etm4_start, ETM4_SYNC_BYTES}, find_etm4_sync, weigh_etm4};
const tl_packet_rules tl_etm3_rules = {
    {etm4_start + OLDER_SYNC, OLDER_SYNC_BYTES}, find_older_sync, weigh_etm3};
const tl_packet_rules tl_ptm_rules = {
    {etm4_start + OLDER_SYNC, OLDER_SYNC_BYTES}, find_older_sync, weigh_ptm};
const tl_packet_rules tl_stm_rules = {{stm_sync, sizeof stm_sync}, find_stm_sync, weigh_stm};
const tl_packet_rules tl_itm_rules = {{NULL, 0}, skip_fill, weigh_itm};
const tl_packet_rules tl_plain_rules = {{NULL, 0}, skip_nothing, weigh_plain};

tl_bytes tl_from_sync(const tl_protocol *protocol, tl_bytes bytes, size_t most)
{
    size_t start = tl_candidate_of(protocol)->rules->find_sync(bytes);
    return tl_bytes_head(tl_bytes_after(bytes, start), most);
}

static void mark_periods(tl_evidence *evidence, const tl_packet_rules *rules, tl_bytes bytes)
{
    /* Short periods are joined, so that all the bytes fit in the array. */
    size_t least = bytes.size / TL_MOST_PERIODS + 1 + rules->sync.size;
    size_t end = 0;
    do {
        tl_bytes rest = tl_bytes_after(bytes, end + least);
        end = bytes.size - rest.size +
              (rules->sync.size ? tl_bytes_find(rest, rules->sync) : rest.size);
        evidence->periods[evidence->period_count++].end = end;
    } while (end < bytes.size);
}

/* The search starts at `near`, since offsets come nearly in order. */
static tl_period *period_at(tl_evidence *evidence, tl_period *near, uint64_t offset)
{
    while (offset >= near->end && near + 1 < evidence->periods + evidence->period_count)
        near++;
    while (near > evidence->periods && offset < near[-1].end)
        near--;
    return near;
}

static void add_up(tl_evidence *evidence)
{
    evidence->packets = evidence->code = 0;
    for (size_t i = 0; i < evidence->period_count; i++) {
        tl_period *period = &evidence->periods[i];
        /* Neither damage nor the wrong image may favour a reading that decodes less. */
        period->code = period->code < 0 ? 0 : period->code;
        evidence->packets += period->packets;
        evidence->code += period->code;
    }
}

static void weigh_packet(tl_judge *self, const tl_packet_rules *rules, const tl_packet *packet)
{
    bool bad = packet->status == TL_PACKET_RESERVED || packet->status == TL_PACKET_MALFORMED;
    /* Hardware fills the rest of a buffer with zeros. */
    static const uint8_t zeros[TL_PACKET_BYTES];
    if (bad ? !memcmp(packet->bytes, zeros, packet->size) : packet->status != TL_PACKET_OK)
        return;
    int penalty = bad ? BAD : rules->weigh(self, packet);
    if (penalty < 0)
        return;
    self->evidence.seen |= bad ? TL_SEEN_DAMAGE : TL_SEEN_ANYTHING;
    self->evidence.bytes += packet->size;
    self->period->packets += (bad ? 0 : packet->size) - penalty;
    self->period->damaged |= bad;
}

tl_evidence tl_weigh_packets(const tl_decoder_options *options, tl_bytes bytes)
{
    const tl_packet_rules *rules = tl_candidate_of(options->protocol)->rules;
    tl_parser *parser = tl_parser_new(options, NULL);
    tl_judge self = {.evidence.failed = !parser && options->protocol->packets};
    mark_periods(&self.evidence, rules, bytes);
    self.period = self.evidence.periods;
    for (size_t i = 0; i < options->register_count; i++)
        if (!strcmp(options->registers[i].name, "TRCIDR2"))
            self.extra_vmid_bytes = (int)tl_bits(options->registers[i].value, 12, 11);
    tl_packet packets[BATCH];
    tl_input input = {.next = rules->sync.start, .left = rules->sync.size};
    while (parser && tl_parser_read(parser, &input, packets, BATCH) > 0)
        continue;
    uint64_t first = input.offset;
    input = (tl_input){.next = bytes.start, .left = bytes.size, .offset = first, .last = true};
    for (ptrdiff_t count; parser && (count = tl_parser_read(parser, &input, packets, BATCH)) > 0;) {
        for (const tl_packet *at = packets; at < packets + count; at++) {
            self.period =
                period_at(&self.evidence, self.period, at->offset > first ? at->offset - first : 0);
            weigh_packet(&self, rules, at);
        }
    }
    tl_parser_free(parser);
    add_up(&self.evidence);
    return self.evidence;
}

static void weigh_mismatch(tl_period *period)
{
    period->code -= MISMATCH;
    period->disagrees = true;
}

static void weigh_gap(tl_period *period, unsigned reason)
{
    if (reason == TL_GAP_BAD_SPECULATION || reason == TL_GAP_NO_ADDRESS) {
        period->packets -= BAD;
        period->damaged = true;
    } else if (reason == TL_GAP_WRONG_CODE || reason == TL_GAP_EMPTY_RETURN_STACK) {
        weigh_mismatch(period);
    }
}

void tl_weigh_elements(const tl_decoder_options *options, tl_bytes bytes, tl_evidence *evidence)
{
    tl_decoder *decoder = tl_decoder_new(options, NULL);
    tl_input input = {.next = bytes.start, .left = bytes.size, .last = true};
    tl_element batch[BATCH];
    uint64_t credited = UINT64_MAX;
    bool returned = false;
    tl_period *period = evidence->periods;
    for (ptrdiff_t count;
         decoder && (count = tl_decoder_read(decoder, &input, batch, BATCH)) > 0;) {
        for (const tl_element *at = batch; at < batch + count; at++) {
            period = period_at(evidence, period, at->offset);
            returned &= at->kind != TL_ELEMENT_EXCEPTION_RETURN;
            if (at->kind == TL_ELEMENT_GAP)
                weigh_gap(period, at->gap.reason);
            if (at->kind == TL_ELEMENT_CONTEXT && at->context.flags & TL_CONTEXT_DOUBTFUL)
                weigh_mismatch(period);
            if (at->kind != TL_ELEMENT_RANGE)
                continue;
            if (at->range.flags & TL_RANGE_DOUBTFUL)
                weigh_mismatch(period);
            /* An ERET with no packet to say so tells ETE from ETMv4. */
            period->code += (at->offset != credited) - returned;
            period->digest = tl_hash(tl_hash(period->digest, at->range.start), at->range.end);
            returned = at->range.flags & TL_INSTRUCTION_EXCEPTION_RETURN;
            credited = at->offset;
        }
    }
    add_up(evidence);
    tl_decoder_free(decoder);
}
