#include "flow/transitions.h"

/* New stretches take another dictionary once a table has so many. */
enum { MANY_TRANSITIONS = 1 << 18, OPEN_LENGTH_SHIFT = 16 };

/* Beyond about so many, those in use no longer stay in the processor's cache. */
enum { CACHED_TRANSITIONS = 1 << 14 };

/* This is where the last segment of a list leads, and no range starts or ends there. */
#define NOT_YET_KNOWN UINT64_MAX

static tl_transition_table *transitions_of(const tl_stretch_batch *batch)
{
    return &batch->index->transitions[batch->origin->is_selected];
}

static uint64_t start_of(const tl_segment *segment)
{
    return segment->start & ~UINT64_C(1);
}

static tl_open_run open_run(uint64_t length, uint64_t instructions)
{
    return (tl_open_run)(length << OPEN_LENGTH_SHIFT | instructions);
}

static uint32_t length_of(tl_open_run open)
{
    return open >> OPEN_LENGTH_SHIFT;
}

static uint32_t instructions_of(tl_open_run open)
{
    return (uint16_t)open;
}

static bool goes_on(tl_detail detail, bool branches, uint64_t end, uint64_t next)
{
    return (detail & TL_DETAIL_COUNTS) & (end == next) & !branches;
}

/* A transition that is being made. */
typedef struct making {
    const tl_stretch_batch *batch;
    tl_transition_table *table;
    tl_detail detail;
    uint64_t start; /* These two are of the run that is open. */
    uint64_t instructions;
    uint64_t unlisted;
    tl_function_span function;
} making;

/* Most runs of a new transition are known, and then need no placements. */
static const tl_run_slot *find_run(const making *self, const tl_range *last, uint64_t next)
{
    const tl_stretch_batch *batch = self->batch;
    const tl_run_slot *slot = tl_run_slot_find(batch->index->known, self->start, next,
                                               tl_run_tag(batch->tag, self->start, last));
    if (slot->tag)
        return slot;
    tl_run run = {tl_stretch_locate(batch, self->start),
                  tl_stretch_locate_next(batch, next),
                  last->end,
                  self->instructions,
                  last->isa,
                  last->flags,
                  last->waypoint,
                  NULL};
    return tl_stretch_intern(batch, &run, batch->tag);
}

/* Returns false without memory. */
static bool end_run(making *self, const tl_range *last, uint64_t next)
{
    tl_transition_table *table = self->table;
    self->unlisted += self->instructions;
    if (tl_range_stays_in(self->function, last, next))
        return true;
    const tl_run_slot *slot = find_run(self, last, next);
    if (!slot)
        return false;
    bool is_change;
    if (self->detail & TL_DETAIL_COUNTS) {
        table->runs.items[table->runs.count++] = slot->run;
        is_change = self->detail & TL_DETAIL_CHANGES && slot->counted.may_change_stack;
    } else {
        self->function = tl_run_slot_function(slot);
        is_change =
            !tl_range_stays_in(self->function, last, next) || last->start < self->function.low;
    }
    table->changes.items[table->changes.count] =
        (tl_stack_change){slot->run, (uint32_t)self->unlisted};
    table->changes.count += is_change;
    self->unlisted &= (uint64_t)is_change - 1;
    return true;
}

/* The last run stays open if it is not yet known where it leads. Returns false without memory. */
static bool add_runs(making *self, const tl_range *const *ranges, size_t count, uint64_t after)
{
    /* Where a run ends cannot be predicted, so the ends are listed first. */
    uint8_t ends[TL_SEGMENT_RANGES];
    uint64_t nexts[TL_SEGMENT_RANGES];
    uint64_t sums[TL_SEGMENT_RANGES];
    uint64_t sum = self->instructions;
    size_t run_count = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t next = nexts[run_count] = i + 1 < count ? ranges[i + 1]->start : after;
        sums[run_count] = sum += ranges[i]->instructions;
        ends[run_count] = (uint8_t)i;
        run_count += !goes_on(self->detail, tl_run_branches(ranges[i]->flags, ranges[i]->waypoint),
                              ranges[i]->end, next);
    }
    uint64_t ended = 0;
    for (size_t i = 0; i + (after == NOT_YET_KNOWN) < run_count; i++) {
        self->instructions = sums[i] - ended;
        if (!end_run(self, ranges[ends[i]], nexts[i]))
            return false;
        self->start = nexts[i];
        ended = sums[i];
    }
    self->instructions = sum - ended;
    return true;
}

/* Fills in an empty slot. Returns NULL if the transition is too long for that, and without memory.
 */
__attribute__((noinline)) static const tl_transition *make(const tl_stretch_batch *batch,
                                                           const tl_segments *segments,
                                                           size_t index, tl_transition *slot,
                                                           uint64_t key, uint64_t next)
{
    tl_transition_table *table = transitions_of(batch);
    tl_open_run open = (tl_open_run)(key >> TL_KEY_OPEN_SHIFT);
    const tl_range *ranges[TL_SEGMENT_RANGES];
    size_t count = tl_segments_ranges(segments, index, ranges);
    size_t first_change = table->changes.count;
    size_t first_run = table->runs.count;
    uint64_t after = next == TL_SEGMENT_NO_START ? NOT_YET_KNOWN : next & ~UINT64_C(1);
    making self = {batch, table, batch->stretch->dictionary->detail,
                   ranges[0]->start - length_of(open), .instructions = instructions_of(open)};
    bool is_made = tl_vector_reserve(&table->changes, TL_SEGMENT_RANGES + TL_CHANGES_AT_ONCE) &&
                   tl_vector_reserve(&table->runs, TL_SEGMENT_RANGES) &&
                   add_runs(&self, ranges, count, after);
    batch->stretch->lacked_memory |= !is_made;
    uint64_t length = self.instructions ? ranges[count - 1]->end - self.start : 0;
    if (!is_made || (self.unlisted | self.instructions | length) > UINT16_MAX) {
        table->changes.count = first_change;
        table->runs.count = first_run;
        return NULL;
    }
    *slot = (tl_transition){key,
                            next,
                            (uint32_t)table->run_ends.count,
                            (uint32_t)first_change,
                            (uint16_t)(table->changes.count - first_change),
                            (uint16_t)self.unlisted,
                            open_run(length, self.instructions)};
    table->used++;
    if (self.detail & TL_DETAIL_COUNTS)
        table->run_ends.items[table->run_ends.count++] = (uint32_t)table->runs.count;
    return slot;
}

__attribute__((noinline)) static const tl_transition *find_or_make(const tl_stretch_batch *batch,
                                                                   const tl_segments *segments,
                                                                   size_t index, uint64_t key,
                                                                   uint64_t next)
{
    tl_transition *slot = tl_transition_find(transitions_of(batch), key, next);
    return slot->key ? slot : make(batch, segments, index, slot, key, next);
}

/* Copying more changes than it has is cheaper than a loop whose length cannot be predicted. */
static inline __attribute__((always_inline)) tl_stack_change *
list_changes(tl_stack_change *out, const tl_stack_change *all, const tl_transition *transition,
             uint32_t *unlisted)
{
    const tl_stack_change *own = all + transition->first_change;
    size_t count = transition->change_count;
    memcpy(out, own, TL_CHANGES_AT_ONCE * sizeof *own);
    for (size_t i = TL_CHANGES_AT_ONCE; __builtin_expect(i < count, 0); i += TL_CHANGES_AT_ONCE)
        memcpy(out + i, own + i, TL_CHANGES_AT_ONCE * sizeof *own);
    out->instructions = own->instructions + *unlisted;
    *unlisted = (*unlisted & -(uint32_t)!count) + transition->unlisted;
    return out + count;
}

/* The loads that miss the processor's cache then do so side by side. */
static void prefetch_homes(const tl_transition_table *table, const tl_segments *segments)
{
    const tl_transition *slots = table->slots;
    const size_t mask = table->capacity - 1;
#pragma GCC unroll 4
    for (const tl_segment *at = segments->items; at < segments->items + segments->count; at++)
        __builtin_prefetch(&slots[tl_transition_home(mask, at->number, at[1].start)]);
}

/* Takes the segments from `first` on, and returns the first that it leaves. `left_open` has the run
 * that is open before `first`, and gets the one that is open at the end. */
static inline __attribute__((always_inline)) size_t
take_known(const tl_stretch_batch *batch, const tl_segments *segments, size_t first,
           uint64_t *positions, tl_open_run *left_open, const tl_detail detail)
{
    tl_stretch *stretch = batch->stretch;
    tl_transition_table *table = transitions_of(batch);
    const tl_stack_change *changes = table->changes.items;
    const tl_segment *items = segments->items;
    const tl_transition *slots = table->slots;
    const size_t mask = table->capacity - 1;
    uint32_t numbers[TL_SEGMENTS_MOST];
    tl_stack_change *out = stretch->changes.items + stretch->changes.count;
    uint64_t position = stretch->instructions;
    uint32_t unlisted = stretch->unlisted;
    uint32_t open = *left_open;
    size_t at = first;
    for (const size_t end = segments->count; at < end; at++) {
        uint64_t key = items[at].number | (uint64_t)open << TL_KEY_OPEN_SHIFT;
        uint64_t next = items[at + 1].start;
        const tl_transition *found = &slots[tl_transition_home(mask, items[at].number, next)];
        if (__builtin_expect(found->key != key, 0) || __builtin_expect(found->next != next, 0)) {
            if (!(found = find_or_make(batch, segments, at, key, next)))
                break;
            changes = table->changes.items;
        }
        if (detail & TL_DETAIL_CHANGES) {
            positions[at] = position;
            out = list_changes(out, changes, found, &unlisted);
        }
        position += items[at].instructions;
        if (detail & TL_DETAIL_COUNTS)
            numbers[at] = found->number;
        open = found->open;
    }
    if (detail & TL_DETAIL_COUNTS)
        stretch->lacked_memory |=
            !tl_counts_add(&table->counts, numbers + first, at - first, table->run_ends.count);
    stretch->changes.count = (size_t)(out - stretch->changes.items);
    positions[at] = stretch->instructions = position;
    stretch->unlisted = unlisted;
    *left_open = open;
    return at;
}

typedef size_t taker(const tl_stretch_batch *batch, const tl_segments *segments, size_t at,
                     uint64_t *positions, tl_open_run *left_open);

/* Each is a function of its own, so that its loop gets all the registers. */
#define TAKE_AS(name, detail)                                                                 \
    static size_t name(const tl_stretch_batch *batch, const tl_segments *segments, size_t at, \
                       uint64_t *positions, tl_open_run *left_open)                           \
    {                                                                                         \
        return take_known(batch, segments, at, positions, left_open, detail);                 \
    }
TAKE_AS(take_counts, TL_DETAIL_COUNTS)
TAKE_AS(take_changes, TL_DETAIL_CHANGES)
TAKE_AS(take_both, TL_DETAIL_BOTH)

/* Makes sure that nothing moves or runs out while these segments are taken. */
static bool make_room(const tl_stretch_batch *batch, const tl_segments *segments)
{
    tl_stretch *stretch = batch->stretch;
    tl_transition_table *table = transitions_of(batch);
    const tl_capture *capture = tl_source_entry_of(batch->origin->source)->capture;
    tl_numbering numbering = {capture, capture->visit_count, segments->cache, segments->epoch};
    if (TL_MAX(table->used, table->run_ends.count) > MANY_TRANSITIONS)
        stretch->dictionary->is_large = true;
    tl_detail detail = stretch->dictionary->detail;
    return tl_transition_table_prepare(table, numbering, segments->count) &&
           tl_vector_reserve(&stretch->changes, detail & TL_DETAIL_CHANGES
                                                    ? 1 + segments->ranges + TL_CHANGES_AT_ONCE
                                                    : 1) &&
           (!(detail & TL_DETAIL_COUNTS) || tl_vector_reserve(&table->run_ends, segments->count));
}

/* Gives the stretch the run that is open after a range, if there is one. */
static void leave_open(const tl_stretch_batch *batch, tl_open_run open, const tl_range *last)
{
    if (!instructions_of(open))
        return;
    batch->stretch->open = (tl_run){tl_stretch_locate(batch, last->end - length_of(open)),
                                    .end = last->end,
                                    .instructions = instructions_of(open),
                                    .isa = last->isa,
                                    .flags = last->flags,
                                    .waypoint = last->waypoint};
    batch->stretch->open_tag = batch->tag;
}

/* `open` is the run before it, if the stretch does not have that. */
static void add_as_ranges(const tl_stretch_batch *batch, const tl_segments *segments, size_t index,
                          tl_open_run open, uint64_t *positions)
{
    tl_stretch *stretch = batch->stretch;
    const tl_range *ranges[TL_SEGMENT_RANGES];
    tl_element elements[TL_SEGMENT_RANGES];
    size_t count = tl_segments_ranges(segments, index, ranges);
    for (size_t i = 0; i < count; i++)
        elements[i].range = *ranges[i];
    leave_open(batch, open, &(tl_range){.isa = ranges[0]->isa, .end = ranges[0]->start});
    positions[index] = stretch->instructions;
    for (const tl_element *at = elements; at < elements + count;)
        at = tl_stretch_add_ranges(batch, at, elements + count);
    positions[index + 1] = stretch->instructions;
}

/* Ends the stretch's open run before a segment, or moves it to `open`. Returns false if it can do
 * neither, as where the code has only just started to run. */
static bool take_open(const tl_stretch_batch *batch, uint64_t next, tl_open_run *open)
{
    tl_stretch *stretch = batch->stretch;
    tl_run *run = &stretch->open;
    uint64_t length = run->end - run->start.address;
    if (!run->instructions)
        return false;
    if (!goes_on(stretch->dictionary->detail, tl_run_branches(run->flags, run->waypoint), run->end,
                 next)) {
        tl_stretch_close_open(batch, tl_stretch_locate_next(batch, next));
        return true;
    }
    /* The first run after a stop has to be a change, which a transition would not know. */
    if (stretch->dictionary->detail & TL_DETAIL_CHANGES || !stretch->has_first ||
        stretch->open_tag != batch->tag || length > UINT16_MAX)
        return false;
    *open = open_run(length, run->instructions);
    *run = (tl_run){0};
    return true;
}

void tl_transitions_add(const tl_stretch_batch *batch, const tl_segments *segments,
                        uint64_t *positions)
{
    static taker *const takers[] = {[TL_DETAIL_COUNTS] = take_counts,
                                    [TL_DETAIL_CHANGES] = take_changes,
                                    [TL_DETAIL_BOTH] = take_both};
    tl_stretch *stretch = batch->stretch;
    stretch->lacked_memory |= !make_room(batch, segments);
    if (transitions_of(batch)->used > CACHED_TRANSITIONS)
        prefetch_homes(transitions_of(batch), segments);
    for (size_t at = 0; at < segments->count && !stretch->lacked_memory; at++) {
        tl_open_run open = 0;
        if (take_open(batch, start_of(&segments->items[at]), &open))
            at = takers[stretch->dictionary->detail](batch, segments, at, positions, &open);
        if (at < segments->count)
            add_as_ranges(batch, segments, at, open, positions);
        else
            leave_open(batch, open, segments->last);
    }
}
