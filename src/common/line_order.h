/* Putting the lines of several sources in order of time, through a temporary file. */
#ifndef TRACELOOM_COMMON_LINE_ORDER_H
#define TRACELOOM_COMMON_LINE_ORDER_H

#include "error.h"
#include "scratch.h"
#include "source_times.h"
#include "text.h"

#include <errno.h>
#include <traceloom.h>

enum { TL_LINE_ORDER_BLOCK = 32 << 10 };

typedef struct tl_order_entry {
    int64_t time;
    size_t size;
} tl_order_entry;

typedef struct tl_order_block {
    off_t position;
    size_t size;
} tl_order_block;

typedef struct tl_order_lane {
    const tl_source *source;
    bool has_time;
    int64_t shift;
    tl_text held;                     /* entries, each followed by its lines */
    TL_VECTOR(tl_order_block) blocks; /* where earlier ones lie in the file */
    size_t next_block;
    size_t next;
    tl_order_entry head; /* This is the entry at `next`, with its time on the timeline. */
} tl_order_lane;

/* It starts zeroed. */
typedef struct tl_line_order {
    FILE *file;
    tl_table places; /* a source's lane, from 1 */
    TL_VECTOR(tl_order_lane) lanes;
    bool is_by_time;
    bool failed;
} tl_line_order;

/* Whether a listing is merged by time: it has several captures, or several logs. */
static inline bool tl_line_order_is_needed(const tl_capture *first, size_t capture_count)
{
    const tl_source *second = tl_capture_source(first, 1);
    return capture_count > 1 || (second && second->options->protocol->traits & TL_PROTOCOL_RECORDS);
}

static inline void tl_order_spill(tl_line_order *self, tl_order_lane *from)
{
    int descriptor = self->file ? -1 : tl_open_scratch();
    if (descriptor >= 0 && !(self->file = fdopen(descriptor, "w+")))
        close(descriptor);
    self->failed |= !self->file;
    if (self->failed || !from->held.size)
        return;
    tl_vector_add(&from->blocks, (tl_order_block){ftello(self->file), from->held.size});
    self->failed |=
        from->blocks.failed || !fwrite(from->held.bytes, from->held.size, 1, self->file);
    from->held.size = 0;
}

/* Takes lines that happened at a source's latest time, and empties the text. */
static inline void tl_line_order_add(tl_line_order *self, const tl_source *source,
                                     tl_latest_time time, tl_text *lines)
{
    tl_table_slot *place = tl_table_slot_for(&self->places, TL_KEY((uintptr_t)source));
    if (place && !place->number && lines->size &&
        tl_vector_add(&self->lanes, (tl_order_lane){.source = source}))
        place->number = self->lanes.count;
    self->failed |= !place || self->lanes.failed || lines->failed;
    if (place && !self->failed && lines->size) {
        tl_order_lane *own = &self->lanes.items[place->number - 1];
        own->has_time |= time.is_known;
        tl_text_add_bytes(
            &own->held,
            &(tl_order_entry){time.is_known ? tl_source_time(source, time.ticks) : INT64_MIN,
                              lines->size},
            sizeof(tl_order_entry));
        tl_text_add_bytes(&own->held, lines->bytes, lines->size);
        self->failed |= own->held.failed;
        if (own->held.size >= TL_LINE_ORDER_BLOCK)
            tl_order_spill(self, own);
    }
    lines->size = 0;
}

/* Returns false at the lane's end. */
static inline bool tl_order_peek(tl_line_order *self, tl_order_lane *from)
{
    tl_order_entry *next = &from->head;
    if (from->next == from->held.size && from->next_block < from->blocks.count) {
        tl_order_block where = from->blocks.items[from->next_block++];
        from->held.size = from->next = 0;
        char *room = tl_text_room(&from->held, where.size);
        self->failed |= !room || pread(fileno(self->file), room, where.size, where.position) !=
                                     (ssize_t)where.size;
        from->held.size = self->failed ? 0 : where.size;
    }
    if (from->next == from->held.size)
        return false;
    memcpy(next, from->held.bytes + from->next, sizeof *next);
    next->time = next->time == INT64_MIN ? INT64_MIN
                                         : (int64_t)((uint64_t)next->time + (uint64_t)from->shift);
    return true;
}

/* Call it once all lines have been added. The warning has a message only if some source's time is
 * not related to the others'. */
static inline tl_warning tl_line_order_align(tl_line_order *self, size_t capture_count)
{
    const tl_clock **clocks = calloc(self->lanes.count + 1, sizeof(tl_clock *));
    int64_t *shifts = calloc(self->lanes.count + 1, sizeof *shifts);
    size_t count = 0;
    self->failed |= !clocks || !shifts;
    for (size_t i = 0; clocks && i < self->lanes.count; i++)
        if (self->lanes.items[i].has_time)
            clocks[count++] = self->lanes.items[i].source->clock;
    bool related = self->is_by_time = clocks && shifts && tl_timeline_align(clocks, count, shifts);
    for (size_t i = 0, k = 0; related && i < self->lanes.count; i++)
        self->lanes.items[i].shift = self->lanes.items[i].has_time ? shifts[k++] : 0;
    free((void *)clocks);
    free(shifts);
    tl_warning doubt = {.code = "unrelated_clocks",
                        .remedy = !related && capture_count > 1 ? "align_captures" : ""};
    if (!related)
        doubt.message = "nothing relates the sources' clocks, so they are not aligned and are "
                        "listed one after the other";
    else if (count < self->lanes.count && self->lanes.count > 1)
        doubt.message =
            "sources that have no time are not aligned with the others, and are listed first";
    return doubt;
}

/* The lanes that have lines left, as a heap whose first lane has the next. */
typedef struct tl_order_queue {
    TL_VECTOR(tl_order_lane *) lanes;
    bool is_by_time;
} tl_order_queue;

static inline bool tl_order_comes_first(const tl_order_queue *self, size_t one, size_t other)
{
    const tl_order_lane *a = self->lanes.items[one];
    const tl_order_lane *b = self->lanes.items[other];
    return self->is_by_time && a->head.time != b->head.time ? a->head.time < b->head.time : a < b;
}

static inline void tl_order_sink(tl_order_queue *self, size_t at)
{
    for (size_t child; (child = 2 * at + 1) < self->lanes.count; at = child) {
        child += child + 1 < self->lanes.count && tl_order_comes_first(self, child + 1, child);
        if (tl_order_comes_first(self, at, child))
            break;
        tl_order_lane *sunk = self->lanes.items[at];
        self->lanes.items[at] = self->lanes.items[child];
        self->lanes.items[child] = sunk;
    }
}

/* Adds the lines to `out` for as long as `go_on`, which may empty it, returns true. It then frees
 * the order, and returns a tl_status. */
static inline int tl_line_order_drain(tl_line_order *self, tl_text *out, bool (*go_on)(void *user),
                                      void *user, tl_error *error)
{
    for (size_t i = 0; i < self->lanes.count && self->file; i++)
        tl_order_spill(self, &self->lanes.items[i]);
    self->failed |= self->file && fflush(self->file);
    tl_order_queue waiting = {.is_by_time = self->is_by_time};
    for (size_t i = 0; i < self->lanes.count; i++)
        if (tl_order_peek(self, &self->lanes.items[i]))
            self->failed |= !tl_vector_add(&waiting.lanes, &self->lanes.items[i]);
    for (size_t i = waiting.lanes.count / 2; i-- > 0;)
        tl_order_sink(&waiting, i);
    while (!self->failed && waiting.lanes.count) {
        tl_order_lane *first = waiting.lanes.items[0];
        tl_text_add_bytes(out, first->held.bytes + first->next + sizeof(tl_order_entry),
                          first->head.size);
        first->next += sizeof(tl_order_entry) + first->head.size;
        if (!tl_order_peek(self, first))
            waiting.lanes.items[0] = waiting.lanes.items[--waiting.lanes.count];
        tl_order_sink(&waiting, 0);
        if (!go_on(user))
            break;
    }
    tl_vector_release(&waiting.lanes);
    int status = self->failed ? tl_fail(error, TL_ERROR_IO, "sorting through a temporary file: %s",
                                        strerror(errno))
                              : TL_OK;
    for (size_t i = 0; i < self->lanes.count; i++) {
        tl_text_release(&self->lanes.items[i].held);
        tl_vector_release(&self->lanes.items[i].blocks);
    }
    if (self->file)
        fclose(self->file);
    tl_vector_release(&self->lanes);
    tl_table_release(&self->places);
    return status;
}

#endif
