#include "protocols/etm4/times.h"

#include "array.h"

/* The usual cycle counts are all read as one number, and a row by the header says what becomes of
 * it, since which comes next cannot be predicted. */
typedef struct usual_cycles {
    uint32_t mask;
    uint16_t count;
    uint16_t longest; /* This is 0 for another header. */
} usual_cycles;

// clang-format off
#define SHORT_CYCLES {0, 0, 1}, {0, 1, 1}, {0, 2, 1}, {0, 3, 1}
static const usual_cycles usual_rows[2][32] = {
    {[0x0c] = {15, 0, 2}, {15, 0, 2}, {0x7f7f7f, 0, 4},
     [0x10] = SHORT_CYCLES, SHORT_CYCLES, SHORT_CYCLES, SHORT_CYCLES},
    /* Where cycle counts commit, the longest form has two numbers. */
    {[0x0c] = {15, 0, 2}, {15, 0, 2},
     [0x10] = SHORT_CYCLES, SHORT_CYCLES, SHORT_CYCLES, SHORT_CYCLES},
};
// clang-format on

enum { LONGEST_USUAL_STAMP = 5 };

/* These go by the packet's size. */
static const uint32_t payloads[] = {0, 0, 0x7f, 0x7f7f, 0x7f7f7f, 0x7f7f7f7f};
static const uint64_t kept_bits[] = {
    0, 0, ~UINT64_C(0x7f), ~UINT64_C(0x3fff), ~UINT64_C(0x1fffff), ~UINT64_C(0xfffffff)};

/* Joins four groups of seven bits. */
TL_INLINE uint32_t join(uint32_t groups)
{
    groups -= (groups & 0x7f007f00) >> 1;
    return groups - (groups >> 16) * 0xc000;
}

static bool read_unusual(const tl_etm4_config *config, const uint8_t *packet,
                         tl_etm4_history *history, tl_element *time)
{
    uint32_t commit;
    *time = (tl_element){.kind = TL_ELEMENT_TIMESTAMP_MARKER};
    return *packet == TL_ETM4_MARKER_HEADER ||
           tl_etm4_read_time(config, packet, history, time, &commit);
}

/* Both kinds have their number where a range has its start. */
TL_INLINE void write_time(tl_element *time, const tl_element *kind, uint64_t value)
{
    _Static_assert(offsetof(tl_cycles, count) == offsetof(tl_range, start) &&
                       offsetof(tl_timestamp, value) == offsetof(tl_range, start),
                   "one store has either");
    memcpy(time, kind, offsetof(tl_range, start));
    time->range.start = value;
    time->range.end = 0;
}

TL_INLINE size_t read_all(const tl_etm4_tokens *tokens, size_t count, const tl_etm4_config *config,
                          tl_etm4_history now, tl_input input, tl_element *times)
{
    static const tl_element cycles = {.cycles = {TL_ELEMENT_CYCLES, true, 0}};
    static const tl_element stamp = {.kind = TL_ELEMENT_TIMESTAMP};
    const usual_cycles *rows = usual_rows[config->cycle_counts_commit];
    for (size_t i = 0; i < count; i++) {
        size_t at = tokens->times[i].at;
        const uint8_t *packet = tokens->window.bytes + at;
        size_t size = tokens->window.shapes[at] & TL_SHAPE_SIZE;
        const usual_cycles *row = &rows[*packet % TL_COUNT(*usual_rows)];
        if (size <= row->longest) {
            uint32_t groups = tl_load32(packet + 1) & payloads[size] & row->mask;
            write_time(&times[i], &cycles, now.cycle_threshold + row->count + join(groups));
        } else if (*packet == TL_ETM4_TIMESTAMP_HEADER && size <= LONGEST_USUAL_STAMP) {
            now.timestamp =
                (now.timestamp & kept_bits[size]) | join(tl_load32(packet + 1) & payloads[size]);
            write_time(&times[i], &stamp, now.timestamp);
        } else {
            tl_etm4_history copy = now;
            if (!read_unusual(config, packet, &copy, &times[i]))
                return i;
            now.timestamp = copy.timestamp;
        }
        times[i].offset = tl_input_offset(&input, at);
    }
    return count;
}

size_t tl_etm4_read_times(const tl_etm4_tokens *tokens, size_t count, const tl_etm4_config *config,
                          const tl_etm4_history *history, const tl_input *input, uint64_t until,
                          tl_element *times)
{
    size_t read = read_all(tokens, count, config, *history, *input, times);
    size_t early = read;
    while (early && times[early - 1].offset >= until)
        early--;
    while (early < read && times[early].kind != TL_ELEMENT_TIMESTAMP)
        early++;
    return early;
}
