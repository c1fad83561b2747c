#include "protocols/etm4/times.h"

#include "array.h"

/* Which kind of time comes next cannot be predicted. So the usual ones are all read as one number
 * of up to four bytes, and a row by the header says what becomes of it. */
typedef struct usual_time {
    union {
        tl_cycles cycles; /* It has no count. A timestamp's first bytes are laid out alike. */
        uint64_t head;
    };
    uint64_t is_stamp;
    uint32_t count_mask;
    uint8_t has_threshold;
    uint8_t count;
    uint8_t longest; /* This is 0 for a header that is not usual. */
} usual_time;

// clang-format off
#define CYCLES(mask, count, longest) {{{TL_ELEMENT_CYCLES, true, 0}}, 0, mask, 1, count, longest}
#define SHORT_CYCLES CYCLES(0, 0, 1), CYCLES(0, 1, 1), CYCLES(0, 2, 1), CYCLES(0, 3, 1)
static const usual_time usual_times[] = {
    [TL_ETM4_TIMESTAMP_HEADER] = {{{TL_ELEMENT_TIMESTAMP, false, 0}}, UINT64_MAX, 0, 0, 0, 5},
    [0x0c] = CYCLES(15, 0, 2), CYCLES(15, 0, 2), CYCLES(UINT32_MAX, 0, 4),
    [0x10] = SHORT_CYCLES, SHORT_CYCLES, SHORT_CYCLES, SHORT_CYCLES,
};
// clang-format on

_Static_assert(offsetof(tl_cycles, count) == offsetof(tl_timestamp, value), "one store has either");

static bool read_unusual(const tl_etm4_config *config, const uint8_t *packet,
                         tl_etm4_history *history, tl_element *time)
{
    uint32_t commit;
    *time = (tl_element){.kind = TL_ELEMENT_TIMESTAMP_MARKER};
    return *packet == TL_ETM4_MARKER_HEADER ||
           tl_etm4_read_time(config, packet, history, time, &commit);
}

size_t tl_etm4_read_times(const tl_etm4_tokens *tokens, size_t count, const tl_etm4_config *config,
                          const tl_etm4_history *history, const tl_input *given, uint64_t until,
                          tl_element *times)
{
    /* These go by the packet's size. */
    static const uint32_t payloads[] = {0, 0, 0x7f, 0x7f7f, 0x7f7f7f, 0x7f7f7f7f};
    static const uint64_t replaced[] = {0, 0, 0x7f, 0x3fff, 0x1fffff, 0xfffffff};
    const tl_input input = *given;
    const size_t unusual_header = config->cycle_counts_commit ? 0x0e : SIZE_MAX;
    const uint64_t threshold = history->cycle_threshold;
    uint64_t stamp = history->timestamp;
    size_t i = 0;
    for (; i < count; i++) {
        size_t at = tokens->times[i].at;
        const uint8_t *packet = tokens->window.bytes + at;
        size_t size = tokens->window.shapes[at] & TL_SHAPE_SIZE;
        const usual_time *how = &usual_times[*packet % TL_COUNT(usual_times)];
        if (TL_NEARLY_ALWAYS(size <= how->longest && *packet != unusual_header)) {
            uint32_t bits = tl_load32(packet + 1) & payloads[size];
            bits -= (bits & 0x7f007f00) >> 1;
            bits = (bits & 0x3fff) | (bits >> 16) << 14;
            stamp ^= (stamp ^ bits) & replaced[size] & how->is_stamp;
            memcpy(&times[i], &how->head, sizeof how->head);
            times[i].range.start =
                ((threshold + how->count + (bits & how->count_mask)) & ~how->is_stamp) |
                (stamp & how->is_stamp);
            times[i].range.end = 0;
        } else {
            tl_etm4_history now = {.timestamp = stamp, .cycle_threshold = threshold};
            if (!read_unusual(config, packet, &now, &times[i]))
                break;
            stamp = now.timestamp;
        }
        times[i].offset = tl_input_offset(&input, at);
    }
    size_t early = i;
    while (early && times[early - 1].offset >= until)
        early--;
    while (early < i && times[early].kind != TL_ELEMENT_TIMESTAMP)
        early++;
    return early;
}
