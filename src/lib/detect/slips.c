#include "detect/slips.h"

#include "bytes.h"

enum {
    WINDOW = TL_FIT_WINDOW,
    FRAME = TL_FRAME_BYTES,
    PROBE = WINDOW / 2,
    SHORT_STEP = WINDOW / 4,
    SHORT_STEPS = 8,
    SHORT_NOISE = 4 * FRAME,
    STRIDE = 8 * WINDOW,
    FEW_STRANGERS = 3,
    /* These count the faults in a window. */
    TOO_MANY = 3,   /* The frames do not fit. */
    CONVINCING = 6, /* Another alignment may replace them. */
    /* Where no alignment fits, the others are tried only once in this many windows. */
    PATIENCE = 32,
    /* Packets that are seldom bad, such as ITM's, may need this many windows to tell. */
    LONG_LOOK = TL_BLOCK_AHEAD / WINDOW,
};

static const size_t nowhere = SIZE_MAX;

bool tl_ids_are_suspect(const tl_known_ids *known, const bool is_present[TL_ID_COUNT])
{
    unsigned strangers = 0;
    for (unsigned id = TL_ID_FIRST; id < TL_ID_UNKNOWN; id++) {
        if (is_present[id] && tl_id_is_reserved(id))
            return true;
        strangers += is_present[id] && !known->options[id];
    }
    return strangers > FEW_STRANGERS;
}

static void find_ids(const tl_block *block, bool is_present[TL_ID_COUNT])
{
    const uint64_t id_bits = UINT64_C(0x0001000100010001);
    const uint64_t half_a_barrier = UINT64_C(0x7fffffff7fffffff);
    for (size_t at = 0; at < block->end && at + 8 <= block->bytes.size; at += 8) {
        uint64_t word = tl_load64(block->bytes.start + at);
        for (uint64_t ids = word == half_a_barrier ? 0 : word & id_bits; ids; ids &= ids - 1)
            is_present[word >> __builtin_ctzll(ids) >> 1 & 0x7f] = true;
    }
}

bool tl_block_has_suspect_ids(const tl_known_ids *known, const tl_block *block)
{
    bool is_present[TL_ID_COUNT] = {false};
    find_ids(block, is_present);
    return tl_ids_are_suspect(known, is_present);
}

static bool probe_fails(tl_fitter *fitter, const tl_block *block, size_t end)
{
    /* Fill fits any alignment. */
    while (end >= FRAME && tl_count_zeros(block->bytes.start + end - FRAME, FRAME) == FRAME)
        end -= FRAME;
    end -= end % FRAME;
    tl_bytes bytes = tl_bytes_head(block->bytes, end);
    if (!tl_fit_frames(fitter, bytes, end - TL_MIN(end, PROBE)).has_bad_packets)
        return false;
    /* A probe can start inside a long packet, or meet a little damage. Then it finds far fewer
     * faults than frames that are surely out of step have. */
    size_t start = end - TL_MIN(end, WINDOW);
    tl_frame_fit fit = tl_fit_frames(fitter, bytes, start);
    return fit.faults && 6 * fit.faults > tl_fit_frames(fitter, bytes, start + FRAME / 2).faults;
}

bool tl_block_has_bad_packets(tl_fitter *fitter, const tl_block *block, size_t spacing)
{
    for (size_t end = spacing; end + spacing / 2 < block->end; end += spacing)
        if (probe_fails(fitter, block, end))
            return true;
    return probe_fails(fitter, block, TL_MIN(block->bytes.size, block->end + PROBE));
}

static size_t first_mark(size_t window, uint32_t marks)
{
    return window + FRAME * (size_t)__builtin_ctz(marks);
}

static size_t after_marks(size_t window, uint32_t marks)
{
    return window + FRAME * (size_t)(32 - __builtin_clz(marks));
}

static tl_frame_fit fit_windows(tl_fitter *fitter, tl_bytes bytes, size_t start, size_t count)
{
    tl_frame_fit sum = {0};
    for (size_t i = 0; i < count; i++) {
        tl_frame_fit fit = tl_fit_frames(fitter, bytes, start + i * WINDOW);
        sum.faults += fit.faults;
        sum.good += fit.good;
    }
    return sum;
}

/* Returns the shift at which some windows fit far better than at any other, or 0. */
static size_t find_shift(tl_fitter *fitter, tl_bytes bytes, size_t start, size_t count)
{
    tl_frame_fit present = fit_windows(fitter, bytes, start, count);
    size_t best = 0;
    unsigned least = present.faults;
    unsigned next_least = present.faults;
    for (size_t shift = 1; shift < FRAME && present.faults >= CONVINCING; shift++) {
        tl_frame_fit fit = fit_windows(fitter, bytes, start + shift, count);
        /* A reading that gives the sources next to nothing has no faults either. */
        if (fit.good < 2 * FRAME || 2 * fit.good < present.good)
            continue;
        next_least = TL_MIN(next_least, TL_MAX(least, fit.faults));
        best = fit.faults < least ? shift : best;
        least = TL_MIN(least, fit.faults);
    }
    return 4 * least + TOO_MANY < present.faults && 2 * least + 1 < next_least ? best : 0;
}

/* The windows that the present alignment does not fit, one after the other. */
typedef struct misfit {
    size_t start;   /* Its first fault is in this frame. */
    size_t certain; /* By here the fault has happened. */
    size_t end;     /* Its last fault is before this. */
    size_t windows;
    bool is_noise;
} misfit;

static void add_window(misfit *self, tl_fitter *fitter, tl_bytes bytes, size_t window,
                       tl_frame_fit fit)
{
    if (!self->windows++) {
        size_t before = window - TL_MIN(window, WINDOW);
        uint32_t earlier = tl_fit_frames(fitter, tl_bytes_head(bytes, window), before).marks;
        self->certain = first_mark(window, fit.marks) + FRAME;
        self->start = earlier ? first_mark(before, earlier) : first_mark(window, fit.marks);
    }
    self->end = after_marks(window, fit.marks);
    self->is_noise |= fit.is_noise;
}

/* Neither alignment shows a fault in the very frame where it stops being right. So the slip covers
 * all from the last few faults of the new one, read backwards, to the first of the old one. */
static tl_slip bound_slip(tl_fitter *fitter, const tl_block *block, const misfit *old, size_t found)
{
    size_t shift = found % FRAME;
    size_t from = nowhere;
    size_t to = 0;
    size_t end = found + WINDOW;
    for (unsigned marks = 0; end > shift && marks < TOO_MANY;) {
        size_t window = end - TL_MIN(end - shift, WINDOW);
        uint32_t left = tl_fit_frames(fitter, tl_bytes_head(block->bytes, end), window).marks;
        for (; left && marks < TOO_MANY; marks++) {
            from = after_marks(window, left) - FRAME;
            to = TL_MAX(to, from + FRAME);
            left ^= UINT32_C(1) << (from - window) / FRAME;
        }
        end = window;
        from = marks < TOO_MANY && end == shift && marks ? shift : from;
    }
    if (from == nowhere && block->is_first)
        return (tl_slip){0, shift};
    from = from == nowhere ? 0 : TL_MIN(from - shift, old->start);
    return (tl_slip){from - TL_MIN(from, 2 * FRAME), TL_MAX(to, old->certain + shift)};
}

/* The frames resume where they would have, or not at all. */
static tl_slip bound_noise(const misfit *noise, size_t end)
{
    return (tl_slip){noise->start - TL_MIN(noise->start, 2 * FRAME), end};
}

/* A few frames of noise give their bytes to IDs that have no source, which harms no more than
 * losing them. A break would cost every source the trace up to its next sync point. */
static bool is_long_noise(const misfit *run)
{
    return run->is_noise && run->end - run->start > SHORT_NOISE;
}

/* Frames that have slipped stay so, and noise has strange IDs. So a stride that shows neither at
 * its end needs no closer look. */
static bool is_clean_stride(tl_fitter *fitter, tl_bytes bytes, size_t start)
{
    bool is_present[TL_ID_COUNT] = {false};
    if (start + (size_t)2 * STRIDE > bytes.size)
        return false;
    find_ids(&(tl_block){tl_bytes_after(bytes, start), STRIDE, false}, is_present);
    for (unsigned id = TL_ID_FIRST; id < TL_ID_UNKNOWN; id++)
        if (is_present[id] && !fitter->known->options[id])
            return false;
    return !tl_fit_frames(fitter, bytes, start + STRIDE - WINDOW).faults;
}

static bool search(tl_fitter *fitter, const tl_block *block, tl_slip *slip)
{
    tl_bytes bytes = block->bytes;
    misfit run = {0};
    size_t window = 0;
    size_t next_stride = 0;
    while (window + FRAME <= bytes.size && (run.windows || window < block->end + WINDOW)) {
        if (!run.windows && window >= next_stride) {
            next_stride = window + STRIDE;
            if (is_clean_stride(fitter, bytes, window)) {
                window = next_stride;
                continue;
            }
        }
        tl_frame_fit fit = tl_fit_frames(fitter, bytes, window);
        size_t left = bytes.size - window;
        if (fit.faults >= TOO_MANY) {
            add_window(&run, fitter, bytes, window, fit);
            bool tries =
                run.windows < SHORT_STEPS || run.windows % PATIENCE == 0 || left < 2 * WINDOW;
            size_t shift = tries ? find_shift(fitter, bytes, window, 1) : 0;
            if (!shift && run.windows % (LONG_LOOK * PATIENCE) == LONG_LOOK)
                shift = find_shift(fitter, bytes, window, LONG_LOOK);
            if (shift) {
                *slip = bound_slip(fitter, block, &run, window + shift);
                return true;
            }
        } else if (is_long_noise(&run)) {
            *slip = bound_noise(&run, fit.marks ? after_marks(window, fit.marks) : run.end);
            return true;
        } else {
            run = (misfit){0};
        }
        /* Short steps find an alignment that holds only until the next slip, or the end. */
        bool is_short = run.windows && (run.windows < SHORT_STEPS || left < 2 * WINDOW);
        window += is_short ? SHORT_STEP : WINDOW;
    }
    *slip = bound_noise(&run, run.end);
    return run.is_noise && (is_long_noise(&run) || run.end + FRAME >= bytes.size);
}

bool tl_block_find_slip(tl_fitter *fitter, const tl_block *block, tl_slip *slip)
{
    if (!search(fitter, block, slip))
        return false;
    while (slip->to > block->bytes.size && slip->to > slip->from + FRAME)
        slip->to -= FRAME;
    return slip->from < block->end;
}
