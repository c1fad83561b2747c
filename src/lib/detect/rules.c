/* The rules of the instruction protocols, and what all protocols share. */
#include "detect/rules.h"

#include "array.h"
#include "bytes.h"
#include "detect/ordinary.h"
#include "table.h"
#include "thumb.h"

#include <traceloom.h>

/* An M-profile core runs no code from here up to its exception return values. */
static const uint32_t m_profile_devices = 0xa0000000;

/* Firmware that crashes may still jump there. */
enum { MOST_WILD_JUMPS = 2 };

/* These are the bits saved on a zero at the top of an ID, and on a byte that is as it was. */
enum { ZERO_SAVING = 3, KNOWN_SAVING = 4 };

static int bit_length(uint64_t value)
{
    return value ? 64 - __builtin_clzll(value) : 0;
}

/* Time goes forward in small steps, so the high bits of a timestamp are known. */
static int weigh_time(tl_judge *self, uint64_t time, int bits)
{
    bool backwards = time < self->time;
    if (!backwards && self->seen & TL_SEEN_TIME)
        self->foreseen += TL_MAX(bits - bit_length(time - self->time) - 8, 0) / 4;
    self->seen |= TL_SEEN_TIME;
    self->digest = tl_hash(self->digest, time);
    self->time = time;
    return backwards ? TL_UNUSUAL : 0;
}

/* An ID is a small number, and most often the last one again. One that is read too long swallows
 * other packets, and one that is read too short is taken for them. */
static void note_context(tl_judge *self, uint32_t id, uint32_t vmid, int bytes)
{
    uint64_t context = (uint64_t)vmid << 32 | id;
    int zeros = bytes - (bit_length(id) + 7) / 8 - (bit_length(vmid) + 7) / 8;
    self->foreseen += ZERO_SAVING * zeros - (context == self->context ? 0 : TL_UNUSUAL);
    self->context = context;
    self->digest = tl_hash(self->digest, context);
}

static void note_address(tl_judge *self, uint64_t address, bool thumb)
{
    bool is_large = address < TL_FIRST_RETURN_VALUE ? !thumb : address > UINT32_MAX;
    if (address >= m_profile_devices && address < TL_FIRST_RETURN_VALUE &&
        address != self->wild_address) {
        self->wild_address = address;
        is_large |= !(self->seen & TL_SEEN_THUMB) || ++self->wild_count > MOST_WILD_JUMPS;
    }
    self->digest = tl_hash(self->digest, address);
    self->seen |= (thumb ? TL_SEEN_THUMB : 0U) | (is_large ? TL_SEEN_LARGE_CORE : 0U);
}

static void note_etm4_context(tl_judge *self, const tl_packet *packet, const tl_etm4_packet *fields)
{
    int before_ids = 2 + (packet->type == TL_ETM4_ADDRESS ? fields->address_bits / 8 : 0);
    self->seen |= fields->has & TL_ETM4_HAS_VMID ? TL_SEEN_VMID : 0U;
    note_context(self, fields->context_id, fields->vmid, packet->size - before_ids);
}

static int weigh_etm4(tl_judge *self, const tl_packet *packet)
{
    bool after_sync = self->after_sync;
    self->after_sync = packet->type == TL_ETM4_ASYNC;
    if (packet->type == TL_ETM4_ATOM)
        return 0;
    tl_etm4_packet fields = tl_etm4_fields(packet);
    if (fields.has & TL_ETM4_HAS_ADDRESS)
        note_address(self, fields.address, fields.thumb);
    if (fields.has & (TL_ETM4_HAS_VMID | TL_ETM4_HAS_CONTEXT_ID))
        note_etm4_context(self, packet, &fields);
    self->seen |= fields.has & TL_ETM4_HAS_CYCLES ? TL_SEEN_CYCLES : 0U;
    switch (packet->type) {
    case TL_ETM4_IGNORE:
        return TL_PADDING;
    case TL_ETM4_TIMESTAMP:
        return weigh_time(self, fields.value, fields.value_bits);
    case TL_ETM4_CYCLE_COUNT:
        self->seen |= TL_SEEN_CYCLES;
        return self->lacks_cycles ? TL_UNLIKELY : 0;
    case TL_ETM4_COMMIT:
    case TL_ETM4_CANCEL:
    case TL_ETM4_MISPREDICT:
        self->seen |= TL_SEEN_SPECULATION;
        return 0;
    case TL_ETM4_TRACE_INFO:
        if (!after_sync)
            return TL_UNUSUAL;
        self->seen |= TL_SEEN_START;
        self->lacks_cycles = !(fields.info & 1) && !(fields.has & TL_ETM4_HAS_CYCLES);
        return 0;
    case TL_ETM4_CONDITIONAL_INSTRUCTION:
    case TL_ETM4_CONDITIONAL_RESULT:
    case TL_ETM4_EVENT:
        return 1;
    default:
        return 0;
    }
}

/* Trace Info has few sections, and the address and the context come soon after it. */
static float save_on_etm4(tl_judge *self, const tl_packet *packet, const float *chances)
{
    enum { SECTIONS = 0x0d, AWAITED = 2 };
    if (chances[0] <= 0)
        return 0;
    if (packet->type == TL_ETM4_TRACE_INFO) {
        self->awaited = AWAITED;
        return packet->bytes[1] & ~SECTIONS ? -6 : chances[1] > 0 ? tl_log2(0.25F / chances[1]) : 0;
    }
    if (!self->awaited)
        return 0;
    bool is_address = packet->type == TL_ETM4_ADDRESS && tl_etm4_fields(packet).address_bits >= 32;
    bool is_awaited =
        is_address || packet->type == TL_ETM4_TRACE_ON || packet->type == TL_ETM4_CONTEXT;
    self->awaited = is_address ? 0 : self->awaited - 1;
    return is_awaited ? 2.5F : -2;
}

/* Code lies close together, so an I-sync's high address bytes are those of the last. A context ID
 * that stays the same while the address changes is not just packets that came round again. */
static void note_isync(tl_judge *self, const tl_etm3_packet *fields)
{
    uint32_t changed = fields->address ^ self->synced_address;
    self->foreseen += KNOWN_SAVING * ((32 - bit_length(changed)) / 8);
    if (changed && self->synced_address && fields->context_id == self->context)
        self->foreseen += KNOWN_SAVING * self->context_id_size;
    self->synced_address = fields->address;
}

/* `info` is the place of an I-sync's information byte, whose lowest bit is always set. */
static int weigh_older(tl_judge *self, const tl_packet *packet, size_t info)
{
    if (packet->type == TL_ETM3_ATOM)
        return 0;
    tl_etm3_packet fields = tl_etm3_fields(packet);
    if (packet->type == TL_ETM3_ISYNC && !(fields.has & TL_ETM3_HAS_NEXT_ADDRESS)) {
        if (info < packet->size && !(packet->bytes[info] & 1))
            return TL_BAD;
        self->seen |= fields.isa < TL_ETM3_ISA_THUMBEE ? TL_SEEN_START : 0U;
    }
    if (packet->type == TL_ETM3_TIMESTAMP)
        return weigh_time(self, fields.value, fields.value_bits);
    if (packet->type >= TL_ETM3_DATA)
        return packet->size;
    if (packet->type == TL_ETM3_IGNORE)
        return TL_PADDING;
    if (packet->type == TL_ETM3_ISYNC)
        note_isync(self, &fields);
    if (fields.has & TL_ETM3_HAS_CONTEXT_ID)
        note_context(self, fields.context_id, 0, self->context_id_size);
    if (fields.has & TL_ETM3_HAS_ADDRESS && fields.address_bits == 32)
        note_address(self, fields.address, fields.isa == TL_ETM3_ISA_THUMB);
    self->digest = tl_hash(self->digest, fields.address);
    if (fields.isa >= TL_ETM3_ISA_THUMBEE ||
        (packet->type == TL_ETM3_ISYNC && fields.isa == TL_ETM3_ISA_ARM && fields.address % 4))
        return TL_UNLIKELY;
    if (fields.has & TL_ETM3_HAS_NEXT_ADDRESS || fields.hyp || packet->type == TL_ETM3_TRIGGER)
        return TL_UNUSUAL;
    /* An exception's bytes can swallow packets unnoticed. */
    return fields.has & TL_ETM3_HAS_EXCEPTION ? 1 : 0;
}

static int weigh_etm3(tl_judge *self, const tl_packet *packet)
{
    return weigh_older(self, packet, packet->size - 5U);
}

static int weigh_ptm(tl_judge *self, const tl_packet *packet)
{
    return weigh_older(self, packet, 5);
}

/* Few bits of an I-sync's information byte are commonly set, and a full branch address seldom
 * leaves the part of memory that the code is in. */
static float save_on_older(tl_judge *self, const tl_packet *packet, const float *chances,
                           size_t info)
{
    enum { RARE_INFO = 0x96, FULL_BRANCH = 5 };
    if (packet->type == TL_ETM3_ISYNC && info < packet->size && chances[info] > 0)
        return packet->bytes[info] & RARE_INFO ? -2 : tl_log2(0.15F / chances[info]);
    tl_etm3_packet fields = tl_etm3_fields(packet);
    if (packet->type != TL_ETM3_BRANCH || fields.address_bits < 32 || !(self->seen & TL_SEEN_START))
        return 0;
    if ((fields.address ^ self->synced_address) >> 22)
        return -1;
    float saved = 0;
    for (size_t i = FULL_BRANCH - 2; i < FULL_BRANCH; i++)
        saved += chances[i] > 0 ? tl_log2(0.7F / chances[i]) : 0;
    return saved;
}

static float save_on_etm3(tl_judge *self, const tl_packet *packet, const float *chances)
{
    return save_on_older(self, packet, chances, packet->size - 5U);
}

static float save_on_ptm(tl_judge *self, const tl_packet *packet, const float *chances)
{
    return save_on_older(self, packet, chances, 5);
}

static int weigh_plain(tl_judge *self, const tl_packet *packet)
{
    (void)packet;
    self->seen |= TL_SEEN_START;
    return 0;
}

/* The older protocols' A-Sync is the end of ETMv4's. */
static const uint8_t etm4_sync[] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x80};
enum { OLDER_SYNC_BYTES = 6, OLDER_SYNC = sizeof etm4_sync - OLDER_SYNC_BYTES };

static size_t find_etm4_sync(tl_bytes bytes)
{
    return tl_bytes_find(bytes, tl_etm4_rules.sync);
}

static size_t find_older_sync(tl_bytes bytes)
{
    return tl_bytes_find(bytes, tl_etm3_rules.sync);
}

static size_t skip_nothing(tl_bytes bytes)
{
    (void)bytes;
    return 0;
}

static const tl_header_range etm4_headers[] = {
    {0xf6, 0xf7, 1, 14}, /* atoms */
    {0xd5, 0xdf, 1, 14}, {0xf8, 0xff, 1, 16},
    {0xc0, 0xff, 1, 10}, {0x95, 0x96, 1, 12}, /* addresses */
    {0x9a, 0x9b, 1, 6},  {0x9d, 0x9e, 1, 3},
    {0x90, 0x92, 1, 3},  {0x81, 0x86, 1, 4}, /* contexts */
    {0x00, 0x07, 1, 8},                      /* sync, time and exceptions */
    {0x0c, 0x1f, 1, 5},                      /* cycle counts */
    {0x2d, 0x2e, 1, 2},                      /* speculation */
    {0x00, 0xff, 1, 3},  {0},
};

static const tl_header_range older_headers[] = {
    {0x80, 0xfe, 2, 50}, /* atoms */
    {0x01, 0xff, 2, 36}, /* branches */
    {0x00, 0x08, 8, 5},  /* sync */
    {0x42, 0x46, 4, 2},  /* timestamps */
    {0x6e, 0x76, 2, 4},  /* contexts, waypoints and exception exits */
    {0x00, 0xff, 1, 3},  {0},
};

const tl_packet_rules tl_etm4_rules = {
    .sync = {etm4_sync, sizeof etm4_sync},
    .find_sync = find_etm4_sync,
    .weigh = weigh_etm4,
    .sync_type = TL_ETM4_ASYNC,
    .after_sync = 0x01,
    .headers = etm4_headers,
    .save = save_on_etm4,
};

const tl_packet_rules tl_etm3_rules = {
    .sync = {etm4_sync + OLDER_SYNC, OLDER_SYNC_BYTES},
    .find_sync = find_older_sync,
    .weigh = weigh_etm3,
    .save = save_on_etm3,
    .sync_type = TL_ETM3_ASYNC,
    .after_sync = 0x08,
    .headers = older_headers,
};

const tl_packet_rules tl_ptm_rules = {
    .sync = {etm4_sync + OLDER_SYNC, OLDER_SYNC_BYTES},
    .find_sync = find_older_sync,
    .weigh = weigh_ptm,
    .save = save_on_ptm,
    .sync_type = TL_ETM3_ASYNC,
    .after_sync = 0x08,
    .headers = older_headers,
};

const tl_packet_rules tl_plain_rules = {.find_sync = skip_nothing, .weigh = weigh_plain};

tl_judge tl_judge_start(const tl_decoder_options *options)
{
    tl_judge self = {.text_odds = 1};
    for (size_t i = 0; i < options->register_count; i++)
        if (!strcmp(options->registers[i].name, "ETMCR"))
            self.context_id_size = (1 << tl_bits(options->registers[i].value, 15, 14)) / 2;
    return self;
}

int tl_judge_packet(tl_judge *self, const tl_packet_rules *rules, const tl_packet *packet)
{
    /* Hardware fills the rest of a buffer with zeros. */
    static const uint8_t zeros[TL_PACKET_BYTES];
    bool bad = packet->status == TL_PACKET_RESERVED || packet->status == TL_PACKET_MALFORMED;
    if (bad ? !memcmp(packet->bytes, zeros, packet->size) : packet->status != TL_PACKET_OK)
        return TL_PADDING;
    int surprise = bad ? TL_BAD : rules->weigh(self, packet);
    if (surprise != TL_PADDING)
        self->seen |=
            (bad ? 0U : TL_SEEN_ANYTHING) | (surprise >= TL_UNLIKELY ? TL_SEEN_DAMAGE : 0U);
    return surprise;
}
