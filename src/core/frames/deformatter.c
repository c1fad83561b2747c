#include "array.h"
#include "bytes.h"
#include "frames/vector.h"
#include "options.h"

enum { DSTREAM_BLOCK = 512, DSTREAM_PAYLOAD = 504, FULL_SYNC = 0x7fffffff };

/* Where a buffer has been read to. It starts zeroed, but for `id`. */
typedef struct place {
    unsigned id;
    uint8_t frame[TL_FRAME_SIZE];
    uint64_t offsets[TL_FRAME_SIZE];
    unsigned filled;
    unsigned block_used; /* of a DSTREAM block */
    uint32_t recent;     /* the last four bytes, the latest on top */
    unsigned sync_bytes; /* 0xff bytes that have begun a sync pattern, up to 4 */
    bool aligned;        /* a port's stream has had a full sync */
    bool started;
} place;

struct tl_deformatter {
    tl_deformatter_options options;
    place at;
    uint64_t base; /* the offset that the lanes' places count from */
    uint64_t frame_offset;
    size_t next_cut;
    tl_lanes lanes;
    tl_frame_block block;
};

const char *tl_framing_name(unsigned framing)
{
    static const char *const names[] = {"frames", "tpiu", "dstream", "none"};
    return framing < TL_COUNT(names) ? names[framing] : "unknown";
}

tl_deformatter *tl_deformatter_new(const tl_deformatter_options *given, tl_error *error)
{
    tl_deformatter_options options;
    if (tl_options_copy(&options, sizeof options, given, "tl_deformatter_options", error) != TL_OK)
        return NULL;
    if (options.framing >= TL_FRAMING_NONE ||
        options.flags & ~(unsigned)(TL_DEFORMAT_PLAIN | TL_DEFORMAT_IN_ORDER)) {
        tl_fail(error, TL_ERROR_ARGUMENT, "a deformatter has no such framing or flag");
        return NULL;
    }
    tl_deformatter *self = calloc(1, sizeof *self);
    if (!self) {
        tl_fail_memory(error);
        return NULL;
    }
    self->options = options;
    self->at.id = TL_ID_UNKNOWN;
    tl_frame_block_init(&self->block);
    return self;
}

void tl_deformatter_free(tl_deformatter *self)
{
    if (self)
        tl_lanes_release(&self->lanes);
    free(self);
}

unsigned tl_deformatter_id(const tl_deformatter *self)
{
    return self->at.id;
}

void tl_deformatter_reset(tl_deformatter *self)
{
    for (size_t i = 0; i < self->lanes.listed_count; i++)
        self->lanes.lanes[self->lanes.listed[i]].open = false;
    tl_lanes_rewind(&self->lanes);
    self->lanes.failed = false;
    self->next_cut = 0;
    self->at = (place){.id = TL_ID_UNKNOWN};
}

static bool in_order(const tl_deformatter *self)
{
    return self->options.flags & TL_DEFORMAT_IN_ORDER;
}

static void break_streams(tl_deformatter *self)
{
    tl_lanes_cut(&self->lanes, true);
    self->at.id = TL_ID_UNKNOWN;
    self->at.filled = 0;
}

static void add_data(tl_deformatter *self, unsigned byte, unsigned position)
{
    tl_lane *lane = tl_lanes_get(&self->lanes, self->at.id, 1);
    if (!lane)
        return;
    lane->bytes[lane->count] = (uint8_t)byte;
    lane->places[lane->count++] = (uint32_t)(self->at.offsets[position] - self->base);
}

static bool is_barrier(const uint8_t *frame)
{
    for (unsigned i = 0; i < TL_FRAME_SIZE; i += 4)
        if (tl_load32(frame + i) != FULL_SYNC)
            return false;
    return true;
}

static void take_frame(tl_deformatter *self)
{
    const uint8_t *frame = self->at.frame;
    self->at.filled = 0;
    self->frame_offset = self->at.offsets[0];
    if (is_barrier(frame)) {
        break_streams(self);
        return;
    }
    for (unsigned i = 0; i < TL_FRAME_SIZE; i += 2) {
        bool flag = tl_bit(frame[TL_FRAME_SIZE - 1], i / 2);
        bool is_id = frame[i] & 1;
        bool has_odd = i + 2 < TL_FRAME_SIZE;
        if (!is_id)
            add_data(self, frame[i] | flag, i);
        if (has_odd && (!is_id || flag))
            add_data(self, frame[i + 1], i + 1);
        if (!is_id)
            continue;
        if (in_order(self) && self->at.id != frame[i] >> 1)
            tl_lanes_cut(&self->lanes, false);
        self->at.id = frame[i] >> 1;
        if (has_odd && !flag)
            add_data(self, frame[i + 1], i + 1);
    }
}

/* Follows a port's sync patterns, and returns whether the byte belongs to a frame. A frame never
 * has 0xff at an even position, so anything else that starts so shows that bytes were lost. */
static bool pass_syncs(tl_deformatter *self, uint8_t byte)
{
    place *at = &self->at;
    at->recent = at->recent >> 8 | (uint32_t)byte << 24;
    bool full_sync = at->recent == FULL_SYNC;
    if (!at->aligned) {
        at->aligned = full_sync;
        return false;
    }
    if (byte == 0xff && (at->sync_bytes || at->filled % 2 == 0)) {
        at->sync_bytes += at->sync_bytes < 4;
        return false;
    }
    if (!at->sync_bytes)
        return true;

    bool in_place = byte == 0x7f && (at->sync_bytes == 1 || (at->sync_bytes == 3 && !at->filled));
    at->sync_bytes = 0;
    if (!in_place) {
        break_streams(self);
        at->aligned = full_sync;
    }
    return false;
}

/* Takes single bytes up to the end of a frame, and returns how many. */
static size_t take_bytes(tl_deformatter *self, const tl_input *input, size_t size)
{
    place *at = &self->at;
    for (size_t i = 0; i < size; i++) {
        if (self->options.framing != TL_FRAMING_FRAMES && !pass_syncs(self, input->next[i]))
            continue;
        at->frame[at->filled] = input->next[i];
        at->offsets[at->filled] = input->offset + i;
        if (++at->filled == TL_FRAME_SIZE) {
            take_frame(self);
            return i + 1;
        }
    }
    return size;
}

static size_t take_whole_frames(tl_deformatter *self, const tl_input *input, size_t size)
{
    place *at = &self->at;
    if (self->options.flags || at->filled || at->sync_bytes || size < TL_FRAME_SIZE ||
        (self->options.framing != TL_FRAMING_FRAMES && !at->aligned))
        return 0;
    size_t used = TL_FRAME_SIZE * tl_unpack_frames(&self->block, input->next, size / TL_FRAME_SIZE,
                                                   (uint32_t)(input->offset - self->base), &at->id,
                                                   &self->lanes);
    if (used)
        at->recent = tl_load32(input->next + used - 4);
    return used;
}

static size_t take_some(tl_deformatter *self, const tl_input *input, size_t size)
{
    place *at = &self->at;
    if (self->options.framing == TL_FRAMING_DSTREAM) {
        bool footer = at->block_used >= DSTREAM_PAYLOAD;
        size_t rest = (footer ? DSTREAM_BLOCK : DSTREAM_PAYLOAD) - at->block_used;
        size = size < rest ? size : rest;
        if (footer)
            return size;
    }
    size_t used = take_whole_frames(self, input, size);
    return used ? used : take_bytes(self, input, size);
}

static void fill_window(tl_deformatter *self, tl_input *input)
{
    place *at = &self->at;
    tl_lanes_rewind(&self->lanes);
    self->next_cut = 0;
    self->base = at->filled ? at->offsets[0] : input->offset;
    at->started = true;

    size_t left = input->left < TL_DEFORMAT_WINDOW ? input->left : TL_DEFORMAT_WINDOW;
    self->lanes.window = left + TL_FRAME_SIZE;
    while (left) {
        size_t used = take_some(self, input, left);
        tl_input_skip(input, used);
        left -= used;
        at->block_used = (unsigned)((at->block_used + used) % DSTREAM_BLOCK);
        if (in_order(self) && !at->filled)
            break;
    }
    tl_lanes_cut(&self->lanes, false);
}

int tl_deformatter_read(tl_deformatter *self, tl_input *input, tl_piece *piece)
{
    if (!self || !input || !piece || input->places)
        return TL_ERROR_ARGUMENT;
    while (self->next_cut == self->lanes.cut_count && !self->lanes.failed) {
        if (input->left) {
            fill_window(self, input);
        } else if (input->last && self->at.started) {
            tl_lanes_cut(&self->lanes, true);
            self->at = (place){.id = TL_ID_UNKNOWN};
        } else {
            return 0;
        }
    }
    if (self->lanes.failed)
        return TL_ERROR_MEMORY;

    const tl_cut *cut = &self->lanes.cuts[self->next_cut++];
    const tl_lane *lane = &self->lanes.lanes[cut->id];
    *piece =
        (tl_piece){{NULL, cut->count, self->base, NULL, cut->last}, self->frame_offset, cut->id};
    if (cut->count) {
        piece->input.next = lane->bytes + cut->start;
        piece->input.places = lane->places + cut->start;
    }
    return 1;
}
