#include "detect/evidence.h"

#include "bytes.h"
#include "table.h"

#include <traceloom.h>

/* Penalties, in good bytes. */
enum { BAD = 50, UNLIKELY = 12, UNUSUAL = 2, MISMATCH = 20 };
enum { BATCH = 128 };

/* An M-profile core runs no code from here up to its exception return values. */
static const uint32_t m_profile_devices = 0xa0000000;
static const uint32_t m_profile_returns = 0xf0000000;

typedef struct judge {
    tl_evidence evidence;
    uint64_t time;
    bool after_sync;
    int extra_vmid_bytes;
} judge;

typedef struct family {
    const char *protocol;
    tl_bytes sync;
    /* Returns a good packet's penalty, or -1 if it is padding. */
    int (*weigh)(judge *self, const tl_packet *packet);
} family;

static int weigh_time(judge *self, uint64_t time)
{
    bool backwards = time < self->time;
    self->evidence.seen |= TL_SEEN_TIME;
    self->evidence.digest = tl_hash(self->evidence.digest, time);
    self->time = time;
    return backwards ? UNUSUAL : 0;
}

static void note_address(judge *self, uint64_t address, bool thumb)
{
    self->evidence.digest = tl_hash(self->evidence.digest, address);
    if (address < m_profile_returns ? !thumb || address >= m_profile_devices : address > UINT32_MAX)
        self->evidence.seen |= TL_SEEN_LARGE_CORE;
}

static int weigh_etm4(judge *self, const tl_packet *packet)
{
    tl_etm4_packet fields = tl_etm4_fields(packet);
    unsigned type = packet->type;
    bool after_sync = self->after_sync;
    self->after_sync = type == TL_ETM4_ASYNC;
    if (fields.has & TL_ETM4_HAS_ADDRESS)
        note_address(self, fields.address, fields.thumb);
    self->evidence.digest = tl_hash(self->evidence.digest, fields.vmid);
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
    case TL_ETM4_EVENT:
        return 1;
    default:
        /* A VMID that is read too long swallows packets unnoticed; one read too short does not. */
        return fields.has & TL_ETM4_HAS_VMID ? self->extra_vmid_bytes : 0;
    }
}

/* `info` is the place of an I-sync's information byte, whose lowest bit is always set. */
static int weigh_older(judge *self, const tl_packet *packet, size_t info)
{
    tl_etm3_packet fields = tl_etm3_fields(packet);
    if (packet->type == TL_ETM3_ISYNC && !(fields.has & TL_ETM3_HAS_NEXT_ADDRESS)) {
        if (info < packet->size && !(packet->bytes[info] & 1))
            return BAD;
        self->evidence.seen |= fields.isa < TL_ETM3_ISA_THUMBEE ? TL_SEEN_START : 0U;
    }
    if (packet->type == TL_ETM3_TIMESTAMP)
        return weigh_time(self, fields.value);
    if (packet->type >= TL_ETM3_DATA)
        return packet->size;
    if (packet->type == TL_ETM3_IGNORE)
        return -1;
    if (fields.has & TL_ETM3_HAS_ADDRESS && fields.address_bits == 32)
        note_address(self, fields.address, fields.isa == TL_ETM3_ISA_THUMB);
    self->evidence.digest = tl_hash(self->evidence.digest, fields.address);
    if (fields.isa >= TL_ETM3_ISA_THUMBEE ||
        (packet->type == TL_ETM3_ISYNC && fields.isa == TL_ETM3_ISA_ARM && fields.address % 4))
        return UNLIKELY;
    if (fields.has & TL_ETM3_HAS_NEXT_ADDRESS || fields.hyp || packet->type == TL_ETM3_TRIGGER)
        return UNUSUAL;
    /* Either can swallow packets unnoticed. */
    return fields.has & (TL_ETM3_HAS_EXCEPTION | TL_ETM3_HAS_CONTEXT_ID) ? 1 : 0;
}

static int weigh_etm3(judge *self, const tl_packet *packet)
{
    return weigh_older(self, packet, packet->size - 5U);
}

static int weigh_ptm(judge *self, const tl_packet *packet)
{
    return weigh_older(self, packet, 5);
}

static int weigh_stm(judge *self, const tl_packet *packet)
{
    self->evidence.seen |= TL_SEEN_START;
    return packet->type == TL_STM_NULL ? -1 : 0;
}

/* Nearly any bytes parse as ITM, so only what programs commonly send counts in its favour. */
static int weigh_itm(judge *self, const tl_packet *packet)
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

static const family *family_of(const tl_protocol *protocol)
{
    static const uint8_t zeros[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80};
    static const uint8_t ones[] = {255, 255, 255, 255,  255,  255, 255,
                                   255, 255, 255, 0x0f, 0x0f, 0x30};
    static const family families[] = {
        {"etmv4", {zeros, 12}, weigh_etm4},      {"ete", {zeros, 12}, weigh_etm4},
        {"etmv3", {zeros + 6, 6}, weigh_etm3},   {"ptm", {zeros + 6, 6}, weigh_ptm},
        {"stm", {ones, sizeof ones}, weigh_stm}, {"itm", {NULL, 0}, weigh_itm},
    };
    size_t found = 0;
    while (found + 1 < TL_COUNT(families) && strcmp(families[found].protocol, protocol->name) != 0)
        found++;
    return &families[found];
}

tl_bytes tl_from_sync(const tl_protocol *protocol, tl_bytes bytes, size_t most)
{
    const family *kind = family_of(protocol);
    /* STM's can start on either nibble, so only its whole bytes of ones are certain. */
    tl_bytes sync = kind->weigh == weigh_stm ? tl_bytes_head(kind->sync, 10) : kind->sync;
    size_t start = sync.size ? tl_bytes_find(bytes, sync) : 0;
    /* The end of an ETMv4 A-Sync looks like an older protocol's, but a Trace Info follows. */
    static const uint8_t newer[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80, 0x01};
    if (sync.size == 6 && tl_bytes_find(bytes, (tl_bytes){newer, sizeof newer}) < bytes.size)
        return (tl_bytes){0};
    while (!sync.size && start + 6 < bytes.size && !bytes.start[start] && !bytes.start[start + 5])
        start++;
    if (start && start < bytes.size && kind->weigh == weigh_stm && bytes.start[start - 1] >= 0xf0)
        start--;
    return start < bytes.size
               ? tl_bytes_head((tl_bytes){bytes.start + start, bytes.size - start}, most)
               : (tl_bytes){0};
}

static void weigh_packet(judge *self, const family *kind, const tl_packet *packet)
{
    bool bad = packet->status == TL_PACKET_RESERVED || packet->status == TL_PACKET_MALFORMED;
    /* Hardware fills the rest of a buffer with zeros. */
    static const uint8_t zeros[TL_PACKET_BYTES];
    if (bad ? !memcmp(packet->bytes, zeros, packet->size) : packet->status != TL_PACKET_OK)
        return;
    int penalty = bad ? BAD : kind->weigh(self, packet);
    if (penalty < 0)
        return;
    self->evidence.seen |= bad ? TL_SEEN_DAMAGE : TL_SEEN_ANYTHING;
    self->evidence.bytes += packet->size;
    self->evidence.packets += (bad ? 0 : packet->size) - penalty;
}

tl_evidence tl_weigh_packets(const tl_decoder_options *options, tl_bytes bytes)
{
    const family *kind = family_of(options->protocol);
    tl_parser *parser = tl_parser_new(options, NULL);
    judge self = {.evidence.failed = !parser};
    for (size_t i = 0; i < options->register_count; i++)
        if (!strcmp(options->registers[i].name, "TRCIDR2"))
            self.extra_vmid_bytes = (int)tl_bits(options->registers[i].value, 12, 11);
    tl_packet packets[BATCH];
    tl_input input = {.next = kind->sync.start, .left = kind->sync.size};
    while (parser && tl_parser_read(parser, &input, packets, BATCH) > 0)
        continue;
    input =
        (tl_input){.next = bytes.start, .left = bytes.size, .offset = input.offset, .last = true};
    for (ptrdiff_t count; parser && (count = tl_parser_read(parser, &input, packets, BATCH)) > 0;)
        for (ptrdiff_t i = 0; i < count; i++)
            weigh_packet(&self, kind, &packets[i]);
    tl_parser_free(parser);
    return self.evidence;
}

static void weigh_gap(tl_evidence *evidence, unsigned reason)
{
    if (reason == TL_GAP_BAD_SPECULATION || reason == TL_GAP_NO_ADDRESS)
        evidence->packets -= BAD;
    else if (reason == TL_GAP_WRONG_CODE || reason == TL_GAP_EMPTY_RETURN_STACK)
        evidence->code -= MISMATCH;
}

void tl_weigh_elements(const tl_decoder_options *options, tl_bytes bytes, tl_evidence *evidence)
{
    tl_decoder *decoder = tl_decoder_new(options, NULL);
    tl_input input = {.next = bytes.start, .left = bytes.size, .last = true};
    tl_element batch[BATCH];
    uint64_t credited = UINT64_MAX;
    bool returned = false;
    for (ptrdiff_t count;
         decoder && (count = tl_decoder_read(decoder, &input, batch, BATCH)) > 0;) {
        for (const tl_element *at = batch; at < batch + count; at++) {
            returned &= at->kind != TL_ELEMENT_EXCEPTION_RETURN;
            if (at->kind == TL_ELEMENT_GAP)
                weigh_gap(evidence, at->gap.reason);
            if (at->kind == TL_ELEMENT_CONTEXT && at->context.flags & TL_CONTEXT_DOUBTFUL)
                evidence->code -= MISMATCH;
            if (at->kind != TL_ELEMENT_RANGE)
                continue;
            /* An ERET with no packet to say so tells ETE from ETMv4. */
            evidence->code += (at->offset != credited) - returned -
                              (at->range.flags & TL_RANGE_DOUBTFUL ? MISMATCH : 0);
            evidence->digest = tl_hash(tl_hash(evidence->digest, at->range.start), at->range.end);
            returned = at->range.flags & TL_INSTRUCTION_EXCEPTION_RETURN;
            credited = at->offset;
        }
    }
    /* The wrong image must not favour a reading that decodes less. */
    evidence->code = evidence->code < 0 ? 0 : evidence->code;
    tl_decoder_free(decoder);
}
