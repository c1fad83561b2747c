/* Segments: many ranges at once, for a consumer that only adds them up.
 *
 * A program takes the same few paths again and again. A decoder therefore remembers each segment,
 * which is a place in the code and the atoms that followed it, and walks it only once. With
 * TL_DECODE_SEGMENTS it hands over the segments themselves, so that its consumer can do the same.
 */
#ifndef TRACELOOM_SEGMENTS_H
#define TRACELOOM_SEGMENTS_H

#include <traceloom/decoder.h>

TL_BEGIN_DECLS

enum {
    TL_SEGMENT_RANGES = 48,  /* the most that one segment has */
    TL_SEGMENTS_MOST = 4096, /* the most segments that one element stands for */
    TL_SEGMENT_NO_START = 2, /* No segment's start has this value. */
};

/* Only a decoder makes these. */
typedef struct tl_segment {
    uint64_t start;  /* the address of its first range; bit 0 is set for T32 */
    uint32_t number; /* In one epoch of one cache, no other segment has it. It is not 0. */
    uint16_t instructions;
    uint8_t ranges;
    uint8_t stack_effect; /* This and what follows are for the decoder alone. */
    uint64_t digest;
    uint64_t end;
} tl_segment;

/* What a TL_ELEMENT_SEGMENTS stands for: ranges, none of them doubtful, and the timestamps,
 * timestamp markers and cycle counts among them. It is good until its decoder, or another with the
 * same cache, reads again. */
struct tl_segments {
    const tl_segment *items; /* One more follows them, whose start is TL_SEGMENT_NO_START. */
    size_t count;            /* This is never 0. */
    const tl_code_cache *cache;
    uint64_t epoch;       /* This counts how often the cache has started afresh. */
    tl_element first;     /* This is the first range. */
    const tl_range *last; /* This is the last. */
    uint64_t ranges;
    const tl_element *times;
    const uint16_t *time_places; /* So many of the items come before each time. */
    size_t time_count;
    size_t omitted_count; /* So many cycle counts are left out, which TL_DECODE_TOTALS allows. */
};

/* Writes the next of the elements that they stand for, and returns how many; 0 at the end. The
 * `places` of the input that they came from must still be there. */
size_t tl_segments_read(const tl_segments *segments, tl_element *elements, size_t capacity);

/* Points at each range of items[index], and returns how many there are. */
size_t tl_segments_ranges(const tl_segments *segments, size_t index,
                          const tl_range *ranges[TL_SEGMENT_RANGES]);

/* Returns how many instructions they hold, and continues a path digest (see tl_totals) over them.
 */
uint64_t tl_segments_add_up(const tl_segments *segments, uint64_t *path_digest);

TL_END_DECLS

#endif
