#include "read/seam.h"

#include "read/periods.h"
#include "read/stops.h"

enum { FRAME = TL_FRAME_BYTES };

/* A sink repeats the trace ID at least this often. */
enum { ID_PERIOD = 16 * FRAME };

/* A buffer up to the first size is decoded whole. One up to the second is searched for a stop if
 * its join holds, and one up to the third if it starts anew, as most long recordings do. */
enum { MOST_DECODED = 256 << 10, MOST_SEARCHED = 256 << 20, MOST_STALE = 4 << 20 };

/* What each sign says for a seam, in rough bits. */
enum {
    TIME_GOES_BACK = 6,
    ONLY_STOP = 6,
    ONLY_CUT_STOP = 6,
    FAULT = 3,
    ODD_SPACING = 3,
    USUAL_SPACING = -2,
    FAULT_AFTER_PROOFS = 6,
    RING_SIZE = 2,
    ENDS_PADDED = -6,
    JOIN_FOLLOWS_CODE = 2,
    JOIN_USUAL_SPACING = 2,
    JOIN_USUAL_TIME = 2,
    JOIN_ODD_SPACING = -4,
    JOIN_FAULT = -6,
    JOIN_GOES_BACK = -100,
    FIRM_JOIN = 4,
    SUSPECTED = 7,
    PROVEN = 8,
};

typedef struct survey {
    tl_capture *capture;
    tl_buffer_entry *buffer;
    uint64_t length;
    uint64_t window;
    tl_periods periods;
    tl_stops stops;

    bool is_timed; /* Both ends have a time. */
    uint64_t first_time;
    bool ends_earlier;
    bool ends_just_earlier;
    bool ends_padded;
    int join_bits;
} survey;

typedef struct suspect {
    int bits;
    tl_part place;
    bool is_exact;
    bool goes_back;
    bool is_restart;
} suspect;

/* An ETB's or ETF's size is a power of two, and an ETR's is a number of pages. */
static bool has_ring_size(const survey *self)
{
    enum { LEAST_RING = 256, USUAL_UNIT = 1024 };
    return self->length % USUAL_UNIT == 0 ||
           (self->length >= LEAST_RING && !(self->length & (self->length - 1)));
}

static bool is_framed(const survey *self)
{
    return self->buffer->buffer.framing != TL_FRAMING_NONE;
}

static uint64_t frame_before(const survey *self, uint64_t offset)
{
    uint64_t phase = (offset + FRAME - self->buffer->first_frame) % FRAME;
    return is_framed(self) ? offset - TL_MIN(offset, phase) : offset;
}

static uint64_t frame_after(const survey *self, uint64_t offset)
{
    return is_framed(self) ? frame_before(self, offset + FRAME) : offset;
}

/* Counts the whole periods that have been read, and none of them twice. */
static size_t count_one_lap(const survey *self)
{
    const tl_sync_period *all = self->periods.list.items;
    size_t count;
    TL_COUNT_WHILE(count, self->periods.list.count, i,
                   all[i].from < all->from + self->length && all[i].to != TL_NOWHERE);
    return count;
}

/* Code that disagrees with much of the trace is not what ran, and has no say. */
static void read_with_code(survey *self, tl_part part)
{
    enum { MOST_FAULTS = 2 };
    tl_periods *periods = &self->periods;
    size_t faults = 0;
    tl_periods_read(periods, part, TL_LOOK_AT_CODE);
    size_t count = count_one_lap(self);
    for (size_t i = 0; i < count; i++)
        faults += periods->list.items[i].leaves_code;
    if (faults > MOST_FAULTS && 4 * faults > count)
        tl_periods_read(periods, part, TL_LOOK_AT_PACKETS);
}

static void compare_ends(survey *self)
{
    tl_end_times ends = tl_periods_end_times(&self->periods);
    self->is_timed = ends.is_known;
    self->first_time = ends.first;
    self->ends_earlier = tl_ticks_go_back(ends.first, ends.last);
    self->ends_just_earlier = self->ends_earlier && (ends.first - ends.last) / 2 <= ends.longest;
}

static void weigh_join(survey *self)
{
    static const int spacings[] = {
        [TL_SPACING_USUAL] = JOIN_USUAL_SPACING, [TL_SPACING_ODD] = JOIN_ODD_SPACING};
    const tl_sync_period *outer = tl_period_before(&self->periods, self->length);
    self->join_bits = self->ends_just_earlier                 ? JOIN_USUAL_TIME
                      : self->is_timed && !self->ends_earlier ? JOIN_GOES_BACK
                                                              : 0;
    if (outer)
        self->join_bits += spacings[tl_period_spacing(&self->periods, outer)] +
                           (outer->fault != TL_NOWHERE ? JOIN_FAULT
                            : outer->has_code          ? JOIN_FOLLOWS_CODE
                                                       : 0);
}

/* A ring may have a sync point at its first byte by chance, but then the join holds. */
static bool starts_anew(survey *self)
{
    if (!self->periods.laps_at_sync)
        return false;
    const tl_sync_period *outer = tl_period_before(&self->periods, self->length);
    if (!outer || outer->ends_in_restart || self->ends_padded)
        return true;
    weigh_join(self);
    return self->join_bits <= (self->ends_just_earlier ? JOIN_USUAL_TIME : 0);
}

/* Returns the start of a window in which the time first falls below the buffer's first. */
static uint64_t bisect(survey *self)
{
    uint64_t low = 0;
    uint64_t high = self->length - self->window;
    while (high - low > self->window) {
        uint64_t middle = low + (high - low) / 2;
        tl_periods_read(&self->periods, (tl_part){middle, middle + self->window}, TL_LOOK_AT_TIMES);
        const tl_sync_period *timed = tl_period_next_timed(&self->periods, NULL);
        if (!timed)
            break;
        *(timed->time < self->first_time ? &high : &low) = middle;
    }
    return low;
}

static int weigh_stop(const survey *self, const tl_stop *stop)
{
    if (self->periods.first_slip < stop->offset)
        return 0;
    return (self->stops.count == 1 && !self->ends_padded ? ONLY_STOP : 0) +
           (stop->is_cut && self->stops.cut_count == 1 ? ONLY_CUT_STOP : 0);
}

/* Pins a suspect to the best stop between two offsets, if there is one. */
static void add_stop(const survey *self, suspect *own, tl_part part)
{
    int most = -1;
    for (size_t i = 0; i < self->stops.count; i++) {
        const tl_stop *stop = &self->stops.items[i];
        uint64_t offset = stop->offset + (stop->offset <= part.from ? self->length : 0);
        int bits = weigh_stop(self, stop);
        if (offset > part.to || bits < most)
            continue;
        /* Of several flushes that are alike, any could be the last. */
        own->place = (tl_part){bits > most ? offset : own->place.from, offset};
        own->is_exact = bits > most;
        most = bits;
    }
    own->bits += TL_MAX(most, 0);
}

/* Returns the part of a broken period that may be of either age. */
static tl_part narrow(const survey *self, const tl_sync_period *period, uint64_t fault)
{
    /* Without a fault, the proofs may have gone on past the seam. */
    uint64_t from = frame_after(self, fault == TL_NOWHERE ? period->from : period->sure);
    uint64_t sync = frame_before(self, period->to);
    /* The older trace needs an ID before its first sync point. */
    uint64_t to = TL_MIN(fault, sync - TL_MIN(sync, is_framed(self) ? ID_PERIOD : 0U));
    from = TL_MIN(from, sync);
    return (tl_part){from, TL_MAX(from, to)};
}

static suspect weigh_period(const survey *self, const tl_sync_period *period)
{
    static const int spacings[] = {
        [TL_SPACING_USUAL] = USUAL_SPACING, [TL_SPACING_ODD] = ODD_SPACING};
    const tl_sync_period *later = tl_period_next_timed(&self->periods, period);
    bool is_timed = period->has_time && later;
    bool has_fault = period->fault != TL_NOWHERE;
    suspect own = {.goes_back = is_timed && tl_ticks_go_back(period->time, later->time)};
    /* A seam just after a sync point spoils that period's own time. */
    uint64_t end = own.goes_back ? later->time_offset : period->to;
    /* The packet that shows a fault may begin before the seam. */
    uint64_t fault = has_fault ? frame_after(self, period->fault + FRAME) : TL_NOWHERE;
    uint64_t sync = frame_before(self, period->to);
    own.is_restart = own.goes_back && period->ends_in_restart && !has_fault;
    own.is_exact = own.is_restart;
    own.place = own.is_restart ? (tl_part){sync, sync} : narrow(self, period, fault);

    if (period->from < self->length && period->to >= self->length) {
        /* The join lies in this period, and would explain all that is wrong with it. */
        bool breaks_join = has_fault && period->fault >= self->length;
        own.bits =
            breaks_join && period->leaves_code && period->lap_proofs >= 2 ? FAULT_AFTER_PROOFS : 0;
        own.goes_back = false;
        add_stop(self, &own, (tl_part){period->from, end});
        own.bits += breaks_join && fault < own.place.from ? JOIN_FAULT : 0;
        return own;
    }
    add_stop(self, &own, (tl_part){period->from, end});
    own.bits += self->join_bits + (own.goes_back ? TIME_GOES_BACK : 0) + (has_fault ? FAULT : 0) +
                spacings[tl_period_spacing(&self->periods, period)];
    return own;
}

/* Without instruction trace, only the frames show whether a buffer starts in mid-stream. */
static bool starts_without_id(const survey *self)
{
    uint8_t byte;
    return is_framed(self) &&
           tl_capture_read_bytes(self->capture, &self->buffer->buffer, 0, &byte, 1) == 1 &&
           !(byte & 1);
}

/* Time that goes back outweighs all else, since then no other place can be the seam. */
static suspect find_suspect(const survey *self)
{
    suspect best = {0};
    size_t count = count_one_lap(self);
    if (!count && (self->stops.cut_count || starts_without_id(self)))
        add_stop(self, &best, (tl_part){0, self->length});
    for (size_t i = 0; i < count; i++) {
        suspect own = weigh_period(self, &self->periods.list.items[i]);
        if (own.goes_back != best.goes_back ? own.goes_back : own.bits > best.bits)
            best = own;
    }
    best.bits += (has_ring_size(self) ? RING_SIZE : 0) + (self->ends_padded ? ENDS_PADDED : 0);
    return best;
}

/* Returns the part of a large buffer that is likeliest to hold the seam, and lists its stops. */
static tl_part find_likeliest(survey *self)
{
    tl_part part = tl_periods_around(self->buffer, self->length);
    tl_stops *stops = &self->stops;
    if (self->ends_earlier) {
        part.from = bisect(self);
        part.to = part.from + 3 * self->window;
        tl_stops_find(self->capture, self->buffer, part, stops);
    } else if (!self->is_timed && self->join_bits >= 0 && has_ring_size(self) &&
               self->length <= MOST_SEARCHED) {
        tl_stops_find(self->capture, self->buffer, (tl_part){0, self->length}, stops);
        for (const tl_stop *stop = stops->items; stop < stops->items + stops->count; stop++)
            if (stop->is_cut || stops->count == 1)
                part = tl_periods_around(
                    self->buffer, stop->offset + (stop->offset < self->window ? self->length : 0));
    } else if (!stops->count) {
        tl_stops_find(self->capture, self->buffer, (tl_part){0, self->window}, stops);
    }
    return part;
}

static void read_likeliest(survey *self)
{
    if (self->length > MOST_DECODED) {
        read_with_code(self, find_likeliest(self));
        return;
    }
    tl_stops_find(self->capture, self->buffer, (tl_part){0, self->length}, &self->stops);
    /* The first bytes have an ID only on the second lap. */
    read_with_code(self, (tl_part){0, self->length + 2 * self->window});
}

/* Returns the offset of a stop after which the bytes are not of the same run, or 0. */
static uint64_t find_stale(survey *self)
{
    if (!has_ring_size(self) || self->length > MOST_STALE)
        return 0;
    tl_stops_find(self->capture, self->buffer, (tl_part){0, self->length}, &self->stops);
    if (!self->stops.cut_count)
        return 0;
    const tl_stop *stop = self->stops.items;
    while (!stop->is_cut)
        stop++;
    tl_part part = tl_periods_around(self->buffer, stop->offset);
    tl_periods_read(&self->periods, (tl_part){part.from, stop->offset}, TL_LOOK_AT_TIMES);
    return self->periods.first_slip == TL_NOWHERE ? stop->offset : 0;
}

/* Whether it looks like a dump of a whole ring, and nothing vouches for its order. The tools that
 * write snapshots put their buffers in order. */
static bool is_in_doubt(const survey *self)
{
    const tl_periods *periods = &self->periods;
    bool is_checked =
        self->length <= MOST_DECODED && count_one_lap(self) > 1 && periods->list.items->has_code;
    return has_ring_size(self) && !self->buffer->first_frame && !self->ends_padded &&
           !self->is_timed && self->join_bits >= 0 && !is_checked &&
           (periods->source || (!self->stops.count && starts_without_id(self))) &&
           strcmp(self->capture->format, "snapshot") != 0;
}

static tl_seam find_seam(survey *self)
{
    tl_part join = tl_periods_around(self->buffer, self->length);
    tl_stops_find(self->capture, self->buffer, (tl_part){join.from, self->length}, &self->stops);
    self->ends_padded = self->stops.ends_padded;
    tl_periods_read(&self->periods, join, TL_LOOK_AT_TIMES);
    compare_ends(self);
    tl_seam seam = {.starts_anew = starts_anew(self)};
    if (seam.starts_anew && (seam.place.from = seam.place.to = find_stale(self))) {
        seam.kind = TL_SEAM_STALE;
        seam.is_exact = true;
        return seam;
    }
    bool can_wrap = !seam.starts_anew && (!is_framed(self) || self->length % FRAME == 0);
    if (!self->ends_earlier && (!can_wrap || self->ends_padded))
        return seam;

    read_with_code(self, join);
    weigh_join(self);
    read_likeliest(self);
    suspect best = find_suspect(self);
    bool is_inside = best.place.from >= self->length || best.place.to < self->length;
    seam.place = (tl_part){best.place.from % self->length, best.place.to % self->length};
    seam.is_exact = best.is_exact;
    /* A restart has all the signs of a seam, so only the join tells them apart. */
    bool is_proven = best.bits >= PROVEN && (!best.is_restart || self->join_bits >= FIRM_JOIN);
    if (can_wrap && is_proven && is_inside && seam.place.to)
        seam.kind = TL_SEAM_WRAP;
    else if (best.goes_back)
        seam.kind = TL_SEAM_RESTART;
    else if (can_wrap && (best.bits >= SUSPECTED || is_in_doubt(self)))
        seam.kind = TL_SEAM_UNKNOWN;
    return seam;
}

tl_seam tl_seam_find(tl_capture *capture, tl_buffer_entry *buffer)
{
    survey self = {capture, buffer, buffer->buffer.length, tl_periods_window(buffer),
                   .periods = {.capture = capture, .buffer = buffer}};
    tl_seam seam = self.window && self.length > 2 * FRAME ? find_seam(&self) : (tl_seam){0};
    tl_periods_release(&self.periods);
    return seam;
}
