#include "protocols/etm4/lengths.h"

#include "protocols/etm4/resolve.h"

#define SHAPE(form, size) ((form) << TL_FORM_SHIFT | (size))

enum { ROW = 16, LONGER = SHAPE(1, 1), TIME = SHAPE(TL_FORM_TIME, 1), COMMIT_SIZE = 2 };

/* These go by the low four bits of a header. */
typedef const uint8_t row[ROW];

row tl_etm4_address_shapes = {
    SHAPE(TL_FORM_EXACT, 1),     SHAPE(TL_FORM_EXACT + 1, 1),
    SHAPE(TL_FORM_EXACT + 2, 1), [0x5] = SHAPE(TL_FORM_SHORT_IS0, 2),
    SHAPE(TL_FORM_SHORT_IS1, 2), [0xa] = SHAPE(TL_FORM_32_IS0, 5),
    SHAPE(TL_FORM_32_IS1, 5),    [0xd] = SHAPE(TL_FORM_64_IS0, 9),
    SHAPE(TL_FORM_64_IS1, 9),
};

row tl_etm4_address_growth = {[0x5] = LONGER, LONGER};

static uint8_t shape_of(const tl_etm4_dialect *dialect, const uint8_t *packet)
{
    if (tl_etm4_is_address(*packet) || (dialect->is_resolved && tl_etm4_is_void_address(*packet)))
        return tl_etm4_address_shape(packet);
    if (dialect->is_resolved && *packet == TL_ETM4_COMMIT_HEADER)
        return SHAPE(TL_FORM_NONE, COMMIT_SIZE);
    if (dialect->is_resolved && *packet == TL_ETM4_VOID_BYTE)
        return SHAPE(TL_FORM_NONE, 1);
    if (*packet == TL_ETM4_MARKER_HEADER)
        return dialect->has_markers ? TIME : 0;
    tl_element time;
    uint32_t commit;
    size_t size = tl_etm4_read_time(dialect->config, packet, &(tl_etm4_history){0}, &time, &commit);
    if (!size || (commit && !dialect->is_resolved))
        return 0;
    bool is_void = dialect->omits_cycles && *packet >= TL_ETM4_FIRST_CYCLES_HEADER;
    return (uint8_t)(is_void ? size : SHAPE(TL_FORM_TIME, size));
}

void tl_etm4_window_measure(tl_etm4_window *window, const tl_etm4_dialect *dialect, size_t at)
{
    uint64_t word;
    size_t run = tl_etm4_read_word(window->bytes + at, &word);
    uint8_t shape = window->shapes[at + run] = shape_of(dialect, window->bytes + at + run);
    window->runs[at] = (uint8_t)run;
    window->tails[at] = shape;
    window->lengths[at] = (uint8_t)(run + (shape & TL_SHAPE_SIZE));
}

#if defined(__x86_64__) || TL_HAS_NEON

#if TL_HAS_NEON
#define VECTOR_CODE TL_INLINE
typedef int8_t vector __attribute__((vector_size(16), aligned(1), may_alias));

VECTOR_CODE vector look_up(row table, vector index)
{
    return (vector)vqtbl1q_u8(vld1q_u8(table), (uint8x16_t)index);
}
#else
#define VECTOR_CODE __attribute__((target("avx2"))) TL_INLINE
typedef int8_t vector __attribute__((vector_size(32), aligned(1), may_alias));

VECTOR_CODE vector look_up(row table, vector index)
{
    __m256i both = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)table));
    return (vector)_mm256_shuffle_epi8(both, (__m256i)index);
}
#endif

/* A shape may pass 127, so it is summed without a sign. */
typedef uint8_t unsigned_vector __attribute__((vector_size(sizeof(vector))));

/* The vector code measures numbers of up to so many bytes together. */
enum { NUMBER_BYTES = 5 };

/* These are for the headers from 0x20. */
static row void_shapes = {[TL_ETM4_COMMIT_HEADER % ROW] = SHAPE(TL_FORM_NONE, COMMIT_SIZE),
                          [TL_ETM4_VOID_BYTE % ROW] = SHAPE(TL_FORM_NONE, 1)};

/* What the vector code knows of timestamps and cycle counts. */
typedef struct times {
    uint8_t shapes[ROW];  /* These are for the headers below 0x10, without their numbers. */
    uint8_t numbers[ROW]; /* So many numbers follow those. */
    int8_t short_cycles;  /* This is for the headers from 0x10. */
} times;

/* The cycle counts have this shape without their payload, and so many numbers for a commit. */
// clang-format off
#define TIMES(cycles, commits) {                                                    \
    {[0x2] = TIME, TIME, [0xc] = (cycles) + 1, (cycles) + 1, cycles, cycles},       \
    {[0x2] = 1, 2, [0xe] = (commits) + 1, commits}, cycles}
// clang-format on

static const times *times_of(const tl_etm4_dialect *dialect)
{
    static const times usual = TIMES(TIME, 0);
    static const times omitted = TIMES(SHAPE(TL_FORM_NONE, 1), 0);
    static const times resolved = TIMES(TIME, 1);
    static const times only_stamps = {{[0x2] = TIME, TIME}, {[0x2] = 1, 2}, 0};
    if (dialect->config->cycle_counts_commit)
        return dialect->is_resolved ? &resolved : &only_stamps;
    return dialect->omits_cycles ? &omitted : &usual;
}

VECTOR_CODE vector load(const uint8_t *bytes)
{
    return *(const vector *)bytes;
}

/* A comparison gives -1 where it holds. */
VECTOR_CODE vector time_shapes(const times *known, int8_t marker, const uint8_t *bytes, vector low,
                               vector high)
{
    vector shapes = look_up(known->shapes, low);
    vector numbers = look_up(known->numbers, low);
    for (size_t i = 1; i <= NUMBER_BYTES; i++) {
        shapes -= numbers > 0;
        numbers += load(bytes + i) > -1;
    }
    /* A void cycle count is never read, so one that is too long has to be left out here. */
    vector is_usual = (shapes <= 1 + TL_ETM4_CYCLE_BYTES) | (shapes >= TIME);
    return (shapes & (numbers < 1) & (high == 0) & is_usual) |
           (known->short_cycles & (high == 0x10)) |
           (marker & (load(bytes) == (int8_t)TL_ETM4_MARKER_HEADER));
}

/* Most addresses of speculative trace have a commit after them, which then needs no token. */
VECTOR_CODE vector add_commits(vector shapes, const uint8_t *bytes)
{
    static const int8_t sizes[] = {1, 2, 3, 5};
    vector has_commit = {0};
    for (size_t i = 0; i < sizeof sizes; i++)
        has_commit |= ((shapes & TL_SHAPE_SIZE) == sizes[i]) &
                      (load(bytes + sizes[i]) == TL_ETM4_COMMIT_HEADER);
    return (vector)((unsigned_vector)shapes + (unsigned_vector)(has_commit & COMMIT_SIZE));
}

VECTOR_CODE void find_shapes(tl_etm4_window *window, const times *known,
                             const tl_etm4_dialect *dialect, size_t end)
{
    const bool is_resolved = dialect->is_resolved;
    const int8_t marker = dialect->has_markers ? TIME : 0;
    for (size_t at = 0; at < end; at += sizeof(vector)) {
        const uint8_t *bytes = window->bytes + at;
        vector low = load(bytes) & (ROW - 1);
        vector high = load(bytes) ^ low;
        vector growth = look_up(tl_etm4_address_growth, low) & (load(bytes + 1) < 0);
        vector shapes = (vector)((unsigned_vector)look_up(tl_etm4_address_shapes, low) +
                                 (unsigned_vector)growth);
        vector is_address = high == (int8_t)TL_ETM4_FIRST_ADDRESS_HEADER;
        if (is_resolved)
            shapes =
                add_commits(shapes & (is_address | (high == TL_ETM4_FIRST_VOID_ADDRESS)), bytes) |
                (look_up(void_shapes, low) & (high == 0x20));
        else
            shapes &= is_address;
        if (known)
            shapes |= time_shapes(known, marker, bytes, low, high);
        *(vector *)(window->shapes + at) = shapes;
    }
}

VECTOR_CODE void find_lengths(tl_etm4_window *window, size_t end)
{
    const int8_t atom = (int8_t)TL_ETM4_FIRST_ATOM_HEADER;
    for (size_t at = 0; at < end; at += sizeof(vector)) {
        vector runs = {0};
        vector goes_on = runs - 1;
        vector tails = load(window->shapes + at);
        for (size_t i = 0; i < TL_WORD_PACKETS; i++) {
            goes_on &= (load(window->bytes + at + i) & atom) == atom;
            runs -= goes_on;
            tails |= goes_on & load(window->shapes + at + i + 1);
        }
        *(vector *)(window->runs + at) = runs;
        *(vector *)(window->tails + at) = tails;
        *(vector *)(window->lengths + at) = runs + (tails & TL_SHAPE_SIZE);
    }
}

TL_WIDE static void measure_all(tl_etm4_window *window, const tl_etm4_dialect *dialect,
                                size_t limit)
{
    const size_t end = limit + TL_WORD_PACKETS;
    if (dialect->is_dense) {
        const times known = *times_of(dialect);
        find_shapes(window, &known, dialect, end);
    } else {
        find_shapes(window, NULL, dialect, end);
    }
    find_lengths(window, limit);
}
#else
#define measure_all(window, dialect, limit) (void)(dialect)
#endif

void tl_etm4_window_fill(tl_etm4_window *window, const tl_etm4_dialect *dialect,
                         const tl_input *input, size_t limit)
{
    size_t size = limit + TL_ETM4_MARGIN < input->left ? limit + TL_ETM4_MARGIN : input->left;
    memset(window->before, 0, sizeof window->before);
    memcpy(window->bytes, input->next, size);
    memset(window->bytes + size, 0, 2 * TL_WINDOW_VECTOR);
    if (tl_cpu_is_wide())
        measure_all(window, dialect, limit);
    else
        memset(window->lengths, 0, limit);
    memset(window->lengths + limit, 0, TL_WINDOW_VECTOR);
}
