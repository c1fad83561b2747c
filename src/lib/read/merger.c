#include "read/merger.h"

#include "read/chunk.h"
#include "read/reader.h"
#include "read/source_decoder.h"

enum { BATCH = 256 };

typedef struct lane {
    const tl_source_entry *source; /* This is NULL for a buffer that has none. */
    tl_reader *reader;
    /* Lanes go by these two, and then by their place. The timeline is 0 for one with no time. */
    size_t timeline;
    int64_t time;
    int64_t shift; /* This puts its times on that timeline. */
    bool has_given;
    const tl_origin *origin;
    size_t next;
    size_t count;
    tl_element batch[BATCH];
} lane;

struct tl_merger {
    tl_capture *capture;
    tl_code_cache *cache;
    TL_VECTOR(lane) lanes;
    TL_VECTOR(lane *) heap; /* These have elements left, and the first has the next. */
    bool has_begun;
    int failure;
};

static bool are_related(const tl_clock *one, const tl_clock *other)
{
    return (one->unix_offset && other->unix_offset) ||
           (!strcmp(one->name, other->name) && !one->hertz == !other->hertz);
}

static void place_on_timeline(const tl_merger *self, lane *own)
{
    if (!own->source || !own->source->times.has_first)
        return;
    const tl_clock *clock = own->source->source.clock;
    const lane *first = self->lanes.items;
    while (first != own && !(first->timeline && are_related(first->source->source.clock, clock)))
        first++;
    const tl_clock *base = first->source->source.clock;
    own->timeline = first == own ? (size_t)(own - self->lanes.items) + 1 : first->timeline;
    if (clock->unix_offset && base->unix_offset && !clock->is_placed)
        own->shift = (int64_t)((uint64_t)clock->unix_offset - (uint64_t)base->unix_offset +
                               (uint64_t)first->shift);
    own->time = (int64_t)(own->source->times.first.time + (uint64_t)own->shift);
}

static bool add_lane(tl_merger *self, tl_buffer_entry *buffer, const tl_source_entry *source,
                     bool counts)
{
    size_t place = self->lanes.count;
    if (!tl_vector_extend(&self->lanes, place + 1))
        return false;
    lane *added = &self->lanes.items[place];
    added->source = source;
    place_on_timeline(self, added);
    return (added->reader = tl_reader_new_lane(buffer, source, counts, self->cache));
}

static bool add_lanes(tl_merger *self, tl_buffer_entry *buffer)
{
    size_t first = self->lanes.count;
    for (size_t i = 0; i < buffer->sources.count; i++) {
        const tl_source_entry *source = buffer->sources.items[i];
        if (source->decodes && !source->times.is_silent &&
            !add_lane(self, buffer, source, self->lanes.count == first))
            return false;
    }
    return self->lanes.count > first || add_lane(self, buffer, NULL, true);
}

tl_merger *tl_merger_new(tl_capture *capture)
{
    tl_merger *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->capture = capture;
    tl_capture_zero_counters(capture);
    bool is_ready = (self->cache = tl_code_cache_new(TL_SHARED_CACHE_BYTES));
    for (size_t i = 0; is_ready && i < capture->buffers.count; i++)
        is_ready = add_lanes(self, capture->buffers.items[i]);
    if (is_ready && tl_vector_reserve(&self->heap, self->lanes.count))
        return self;
    tl_merger_free(self);
    return NULL;
}

void tl_merger_free(tl_merger *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->lanes.count; i++)
        tl_reader_free(self->lanes.items[i].reader);
    tl_vector_release(&self->lanes);
    tl_vector_release(&self->heap);
    tl_code_cache_free(self->cache);
    free(self);
}

static bool comes_first(const lane *one, const lane *other)
{
    if (one->timeline != other->timeline)
        return one->timeline < other->timeline;
    return one->time != other->time ? one->time < other->time : one < other;
}

static void sink(tl_merger *self, size_t at)
{
    lane **heap = self->heap.items;
    for (size_t child; (child = 2 * at + 1) < self->heap.count; at = child) {
        child += child + 1 < self->heap.count && comes_first(heap[child + 1], heap[child]);
        if (comes_first(heap[at], heap[child]))
            break;
        lane *sunk = heap[at];
        heap[at] = heap[child];
        heap[child] = sunk;
    }
}

/* Moves a lane's time on to that of one of its elements. */
static void take_time(lane *own, size_t index)
{
    uint64_t ticks;
    const tl_element *element = &own->batch[index];
    if (own->timeline && element->kind != TL_ELEMENT_RANGE && tl_element_time(element, &ticks))
        own->time = (int64_t)(tl_source_moment(&own->source->source, ticks) + (uint64_t)own->shift);
}

/* Returns whether the lane has a next element, whose time it then has. */
static bool fill(tl_merger *self, lane *own)
{
    if (own->next == own->count) {
        ptrdiff_t count =
            tl_reader_read_lane(own->reader, self->capture, own->batch, BATCH, &own->origin);
        self->failure = count < 0 ? (int)count : self->failure;
        if (count <= 0)
            return false;
        own->next = 0;
        own->count = (size_t)count;
    }
    take_time(own, own->next);
    return true;
}

static void begin(tl_merger *self)
{
    self->has_begun = true;
    for (size_t i = 0; i < self->lanes.count && !self->failure; i++)
        if (fill(self, &self->lanes.items[i]))
            tl_vector_add(&self->heap, &self->lanes.items[i]);
    for (size_t i = self->heap.count / 2; i-- > 0;)
        sink(self, i);
}

/* Returns how many of the first lane's elements come before those of all others. */
static size_t count_first(const tl_merger *self, size_t capacity)
{
    lane *const *heap = self->heap.items;
    lane *first = heap[0];
    const lane *second = self->heap.count < 2                                    ? NULL
                         : self->heap.count > 2 && comes_first(heap[2], heap[1]) ? heap[2]
                                                                                 : heap[1];
    const tl_element *next = &first->batch[first->next];
    size_t left = first->count - first->next;
    size_t most = TL_MIN(left, capacity);
    while (capacity >= TL_PROTOCOL_ROOM && most < left && next[most].kind == TL_ELEMENT_TEXT)
        most--;
    size_t count = 1;
    for (; count < most; count++) {
        take_time(first, first->next + count);
        if (second && !comes_first(first, second))
            break;
    }
    return count;
}

ptrdiff_t tl_merger_read(tl_merger *self, tl_element *elements, size_t capacity,
                         const tl_origin **origin)
{
    /* The last batch's origin had to last until now, so its lane is filled only now. */
    if (!self->has_begun) {
        begin(self);
    } else if (self->heap.count && !self->failure) {
        if (!fill(self, self->heap.items[0]))
            self->heap.items[0] = self->heap.items[--self->heap.count];
        sink(self, 0);
    }
    if (self->failure || !self->heap.count)
        return self->failure;
    lane *first = self->heap.items[0];
    size_t count = count_first(self, capacity);
    memcpy(elements, &first->batch[first->next], count * sizeof *elements);
    first->next += count;
    first->has_given |= first->origin->is_selected;
    *origin = first->origin;
    return (ptrdiff_t)count;
}

const char *tl_merger_doubt(const tl_merger *self)
{
    size_t timeline = 0;
    size_t untimed = 0;
    for (size_t i = 0; i < self->lanes.count; i++) {
        const lane *own = &self->lanes.items[i];
        if (own->has_given && own->timeline && timeline && own->timeline != timeline)
            return "the sources have no common clock, so each clock's are listed by themselves";
        timeline = own->has_given && own->timeline ? own->timeline : timeline;
        untimed += own->has_given && !own->timeline;
    }
    if (untimed && timeline)
        return "sources that have no time are not aligned with the others, and are listed first";
    return untimed > 1 ? "the sources have no time, so they are listed one after the other" : NULL;
}
