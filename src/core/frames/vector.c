#include "frames/vector.h"

#include "base/cpu.h"
#include "bytes.h"

#include <string.h>

enum { DATA = TL_FRAME_SIZE - 1, COPY_STEP = 2 * TL_FRAME_SIZE };

/* unpack() restores bit 0 of the even bytes and marks the ID bytes, one bit each. It refuses a
 * frame with 0xff at an even position. SSE2 and NEON are part of their architectures' base sets. */
#if defined(__SSE2__)
#include <emmintrin.h>

static inline bool unpack(const uint8_t *frame, uint8_t *data, uint8_t *ids)
{
    const __m128i bits = _mm_setr_epi16(1, 2, 4, 8, 16, 32, 64, 128);
    __m128i bytes = _mm_loadu_si128((const __m128i *)frame);
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(-1))) & 0x5555)
        return false;
    __m128i flags =
        _mm_min_epi16(_mm_and_si128(_mm_set1_epi16(frame[DATA]), bits), _mm_set1_epi16(1));
    _mm_storeu_si128((__m128i *)data, _mm_or_si128(bytes, flags));
    __m128i marks = _mm_slli_epi16(bytes, 15);
    *ids = (uint8_t)_mm_movemask_epi8(_mm_packs_epi16(marks, marks));
    return true;
}
#elif defined(__aarch64__) && defined(__AARCH64EL__)
#include <arm_neon.h>

static inline bool unpack(const uint8_t *frame, uint8_t *data, uint8_t *ids)
{
    const uint16x8_t bits = {1, 2, 4, 8, 16, 32, 64, 128};
    const uint16x8_t one = vdupq_n_u16(1);
    uint16x8_t pairs = vreinterpretq_u16_u8(vld1q_u8(frame));
    if (vmaxv_u8(vmovn_u16(pairs)) == 0xff)
        return false;
    uint16x8_t flags = vandq_u16(vtstq_u16(vdupq_n_u16(frame[DATA]), bits), one);
    vst1q_u8(data, vreinterpretq_u8_u16(vorrq_u16(pairs, flags)));
    *ids = (uint8_t)vaddvq_u16(vandq_u16(vtstq_u16(pairs, one), bits));
    return true;
}
#else
static inline bool unpack(const uint8_t *frame, uint8_t *data, uint8_t *ids)
{
    unsigned marks = 0;
    memcpy(data, frame, TL_FRAME_SIZE);
    for (unsigned k = 0; k < 8; k++) {
        if (frame[2 * k] == 0xff)
            return false;
        data[2 * k] |= tl_bit(frame[DATA], k);
        marks |= (frame[2 * k] & 1U) << k;
    }
    *ids = (uint8_t)marks;
    return true;
}
#endif

void tl_frame_block_init(tl_frame_block *block)
{
    for (uint32_t i = 0; i < sizeof block->data; i++)
        block->places[i] = i + i / DATA;
}

/* Where a lane's next byte goes, with room for all of a block. */
typedef struct lane_end {
    uint8_t *bytes;
    uint32_t *places;
} lane_end;

/* The lanes that a block has used. */
typedef struct used_lanes {
    tl_lanes *lanes;
    size_t room;
    size_t count;
    uint8_t ids[TL_ID_COUNT];
    lane_end *ends; /* These go by the ID, and are zero for the others. */
} used_lanes;

/* Returns false without memory. */
__attribute__((noinline)) static bool use_lane(used_lanes *used, unsigned id)
{
    tl_lane *lane = tl_lanes_get(used->lanes, id, used->room);
    if (!lane)
        return false;
    used->ends[id] = (lane_end){lane->bytes + lane->count, lane->places + lane->count};
    used->ids[used->count++] = (uint8_t)id;
    return true;
}

static void leave_lanes(const used_lanes *used)
{
    for (size_t i = 0; i < used->count; i++) {
        tl_lane *lane = &used->lanes->lanes[used->ids[i]];
        lane->count = (size_t)(used->ends[used->ids[i]].bytes - lane->bytes);
    }
}

/* Adds the bytes from `from` up to `to`, and the one after `to` if it is `delayed`. */
TL_INLINE void copy_run(const tl_frame_block *block, size_t from, size_t to, size_t delayed,
                        uint32_t place, lane_end *lane)
{
    uint8_t *bytes = lane->bytes;
    uint32_t *places = lane->places;
    size_t size = to - from;
    size_t done = 0;
    do {
        *(tl_lanes32 *)(bytes + done) = *(const tl_lanes32 *)(block->data + from + done);
        for (size_t i = 0; i < COPY_STEP / TL_LANES; i++)
            ((tl_lanes32 *)(places + done))[i] =
                ((const tl_lanes32 *)(block->places + from + done))[i] + place;
    } while ((done += COPY_STEP) <= size);
    bytes[size] = block->data[to + 1];
    places[size] = place + block->places[to + 1];
    *lane = (lane_end){bytes + size + delayed, places + size + delayed};
}

TL_INLINE size_t unpack_frames(tl_frame_block *block, const uint8_t *frames, size_t count,
                               uint32_t place, unsigned *id, tl_lanes *lanes)
{
    uint8_t ids[TL_BLOCK_FRAMES + 8];
    size_t taken = 0;
    if (count > TL_BLOCK_FRAMES)
        count = TL_BLOCK_FRAMES;
    while (taken < count &&
           unpack(frames + taken * TL_FRAME_SIZE, block->data + taken * DATA, ids + taken))
        taken++;
    memset(ids + taken, 0, 8);

    lane_end ends[TL_ID_COUNT] = {0};
    used_lanes used = {lanes, taken * TL_FRAME_SIZE + 2 * COPY_STEP, .ends = ends};
    unsigned current = *id;
    size_t from = 0;
    bool has_lane = use_lane(&used, current);
    for (size_t first = 0; first < taken; first += 8) {
        for (uint64_t marks = tl_load64(ids + first); marks && has_lane; marks &= marks - 1) {
            size_t half = 8 * first + (size_t)__builtin_ctzll(marks);
            size_t at = 2 * half - half / 8;
            size_t delayed = (frames[2 * half | DATA] & 0x7fU) >> half % 8 & 1;
            copy_run(block, from, at, delayed, place, &ends[current]);
            from = at + 1 + delayed;
            current = frames[2 * half] >> 1;
            has_lane = ends[current].bytes || use_lane(&used, current);
        }
    }
    if (has_lane)
        copy_run(block, from, taken * DATA, 0, place, &ends[current]);
    leave_lanes(&used);
    *id = current;
    return taken;
}

TL_WIDE static size_t unpack_wide(tl_frame_block *block, const uint8_t *frames, size_t count,
                                  uint32_t place, unsigned *id, tl_lanes *lanes)
{
    return unpack_frames(block, frames, count, place, id, lanes);
}

size_t tl_unpack_frames(tl_frame_block *block, const uint8_t *frames, size_t count, uint32_t place,
                        unsigned *id, tl_lanes *lanes)
{
    return tl_cpu_is_wide() ? unpack_wide(block, frames, count, place, id, lanes)
                            : unpack_frames(block, frames, count, place, id, lanes);
}
