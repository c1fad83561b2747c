#include "flow/stretch_runs.h"

#include "thumb.h"

enum { RANGES_AT_ONCE = 1024, GROUP = 16 };

tl_code_address tl_stretch_locate(const tl_stretch_batch *self, uint64_t address)
{
    const tl_placement *placement = tl_view_find(&self->detail.view, address, NULL);
    return (tl_code_address){address, placement && placement->binary ? placement : NULL,
                             self->origin->is_selected, false};
}

tl_code_address tl_stretch_locate_next(const tl_stretch_batch *self, uint64_t address)
{
    bool is_m_profile = self->origin->source->options->core.profile == TL_PROFILE_M;
    if (!address || (is_m_profile && address >= TL_FIRST_RETURN_VALUE))
        return (tl_code_address){0};
    return tl_stretch_locate(self, address);
}

/* The run has no placement yet. */
static tl_run run_of(const tl_stretch_batch *self, const tl_element *first, const tl_element *last)
{
    tl_run run = {{first->range.start, .is_selected = self->origin->is_selected},
                  .end = last->range.end,
                  .isa = last->range.isa,
                  .flags = last->range.flags,
                  .waypoint = last->range.waypoint};
    for (; first <= last; first++)
        run.instructions += first->range.instructions;
    return run;
}

const tl_run_slot *tl_stretch_intern(const tl_stretch_batch *self, const tl_run *run, uint64_t tag)
{
    tl_stretch *stretch = self->stretch;
    const tl_run_slot *found = tag ? tl_run_index_intern(self->index, run, tag) : NULL;
    stretch->lacked_memory |= !found;
    return stretch->lacked_memory ? NULL : found;
}

static void count_numbers(const tl_stretch_batch *self, const uint32_t *runs, size_t count)
{
    self->stretch->lacked_memory |=
        !tl_counts_add(&self->index->counts, runs, count, self->stretch->dictionary->run_count);
}

void tl_stretch_close_open(const tl_stretch_batch *self, tl_code_address next)
{
    tl_stretch *stretch = self->stretch;
    stretch->open.next = next;
    if (!stretch->has_first) {
        stretch->first = stretch->open;
        stretch->has_first = true;
        tl_vector_add(&stretch->changes, (tl_stack_change){TL_CHANGE_FIRST, 0});
    } else if (stretch->open.instructions) {
        /* A run that leads into another view, or into an exception, is known by both ends. */
        uint64_t tag =
            stretch->open_tag == self->tag && !next.is_put_off
                ? self->tag
                : tl_run_index_tag(self->index,
                                   TL_KEY(stretch->open_tag, self->tag + next.is_selected +
                                                                 2 * (uint64_t)next.is_put_off));
        const tl_run_slot *found = tl_stretch_intern(self, &stretch->open, tag);
        uint32_t instructions = stretch->unlisted + (uint32_t)stretch->open.instructions;
        if (found && stretch->dictionary->detail & TL_DETAIL_COUNTS)
            count_numbers(self, &found->run, 1);
        if (found && stretch->dictionary->detail & TL_DETAIL_CHANGES)
            tl_vector_add(&stretch->changes, (tl_stack_change){found->run, instructions});
        stretch->unlisted = 0;
    }
    stretch->open = (tl_run){0};
}

static void add_to_open(const tl_stretch_batch *self, const tl_element *first,
                        const tl_element *last)
{
    tl_stretch *stretch = self->stretch;
    tl_run later = run_of(self, first, last);
    stretch->instructions += later.instructions;
    if (tl_run_extend(&stretch->open, &later))
        return;
    later.start = tl_stretch_locate(self, later.start.address);
    if (stretch->open.instructions)
        tl_stretch_close_open(self, later.start);
    stretch->open = later;
    stretch->open_tag = self->tag;
}

/* Interns ranges that another follows. */
__attribute__((noinline)) static const tl_run_slot *
intern_ranges(const tl_stretch_batch *self, const tl_element *first, const tl_element *last)
{
    tl_run run = run_of(self, first, last);
    run.start = tl_stretch_locate(self, run.start.address);
    run.next = tl_stretch_locate_next(self, last[1].range.start);
    return tl_stretch_intern(self, &run, self->tag);
}

/* Counts the runs that lie between the given ends, with no branch that depends on the trace. */
static inline __attribute__((always_inline)) void count_runs(const tl_stretch_batch *self,
                                                             const tl_element *const *ends,
                                                             size_t count, const bool lists_changes)
{
    tl_stretch *stretch = self->stretch;
    if (!tl_vector_reserve(&stretch->changes, count))
        return;
    tl_stack_change *change = stretch->changes.items + stretch->changes.count;
    uint64_t instructions = 0;
    uint32_t unlisted = stretch->unlisted;
    tl_run_slots known = self->index->known;
    uint32_t runs[RANGES_AT_ONCE];
    const uint64_t tag = self->tag;
    for (size_t i = 1; i < count; i++) {
        const tl_element *first = ends[i - 1] + 1;
        const tl_element *last = ends[i];
        uint64_t start = first->range.start;
        const tl_run_slot *found = tl_run_slot_find(known, start, last[1].range.start,
                                                    tl_run_tag(tag, start, &last->range));
        if (__builtin_expect(!found->tag, 0)) {
            if (!(found = intern_ranges(self, first, last)))
                return;
            known = self->index->known;
        }
        uint32_t length = found->counted.instructions;
        uint32_t is_listed = found->counted.may_change_stack;
        uint32_t run = found->run;
        runs[i - 1] = run;
        instructions += length;
        if (lists_changes) {
            unlisted += length;
            *change = (tl_stack_change){run, unlisted};
            change += is_listed;
            unlisted &= is_listed - 1;
        }
    }
    stretch->changes.count = (size_t)(change - stretch->changes.items);
    count_numbers(self, runs, count - 1);
    stretch->instructions += instructions;
    stretch->unlisted = unlisted;
}

__attribute__((noinline)) static void count_only(const tl_stretch_batch *self,
                                                 const tl_element *const *ends, size_t count)
{
    count_runs(self, ends, count, false);
}

/* Takes some of the ranges that come in a row, and returns the first element that it leaves. */
static const tl_element *add_counted(const tl_stretch_batch *self, const tl_element *first,
                                     const tl_element *end)
{
    const tl_element *ends[RANGES_AT_ONCE];
    const tl_element **next = ends;
    const tl_element *last = first;
    for (const tl_element *stop = first + TL_MIN(end - first, RANGES_AT_ONCE) - 1;
         last < stop && last[1].kind == TL_ELEMENT_RANGE; last++) {
        *next = last;
        next += (last->range.end != last[1].range.start) |
                tl_run_branches(last->range.flags, last->range.waypoint);
    }
    size_t count = (size_t)(next - ends);
    if (count) {
        add_to_open(self, first, ends[0]);
        tl_stretch_close_open(self, tl_stretch_locate_next(self, ends[0][1].range.start));
        if (self->stretch->dictionary->detail == TL_DETAIL_BOTH)
            count_runs(self, ends, count, true);
        else
            count_only(self, ends, count);
        first = ends[count - 1] + 1;
    }
    add_to_open(self, first, last);
    return last + 1;
}

static bool are_ranges(const tl_element *group)
{
    unsigned kinds = 0;
#pragma GCC unroll 16
    for (size_t i = 0; i < GROUP; i++)
        kinds |= group[i].kind;
    return kinds == TL_ELEMENT_RANGE;
}

/* Lists the ranges before `last` that leave their function, and returns the first that is not in
 * the index. It makes no call, so that all it needs stays in registers. */
__attribute__((noinline)) static const tl_element *
list_known(const tl_stretch_batch *self, const tl_element *at, const tl_element *last)
{
    tl_stretch *stretch = self->stretch;
    tl_stack_change *change = stretch->changes.items + stretch->changes.count;
    const tl_run_slots known = self->index->known;
    const uint64_t tag = self->tag;
    tl_function_span function = {0};
    uint64_t listed = 0;
    uint32_t unlisted = stretch->unlisted;
    for (; at < last; at++) {
        uint64_t next = at[1].range.start;
        unlisted += at->range.instructions;
        if (tl_range_stays_in(function, &at->range, next))
            continue;
        const tl_run_slot *found = tl_run_slot_find(known, at->range.start, next,
                                                    tl_run_tag(tag, at->range.start, &at->range));
        if (__builtin_expect(!found->tag, 0)) {
            unlisted -= at->range.instructions;
            break;
        }
        *change++ = (tl_stack_change){found->run, unlisted};
        listed += unlisted;
        unlisted = 0;
        function = tl_run_slot_function(found);
    }
    stretch->changes.count = (size_t)(change - stretch->changes.items);
    stretch->instructions += listed + unlisted - stretch->unlisted;
    stretch->unlisted = unlisted;
    return at;
}

/* Does the same as add_counted() for TL_DETAIL_CHANGES. Ranges that stay in their function are only
 * added up, and a change is a single range. */
static const tl_element *add_changes(const tl_stretch_batch *self, const tl_element *at,
                                     const tl_element *end)
{
    tl_stretch *stretch = self->stretch;
    if (at + 1 < end && at[1].kind == TL_ELEMENT_RANGE) {
        add_to_open(self, at, at);
        at++;
        tl_stretch_close_open(self, tl_stretch_locate_next(self, at->range.start));
    }
    if (!tl_vector_reserve(&stretch->changes, (size_t)(end - at)) || !stretch->changes.items)
        return end;
    const tl_element *last = at;
    while (end - last > GROUP && are_ranges(last + 1))
        last += GROUP;
    while (last + 1 < end && last[1].kind == TL_ELEMENT_RANGE)
        last++;
    while ((at = list_known(self, at, last)) < last)
        if (!intern_ranges(self, at, at))
            return end;
    add_to_open(self, at, at);
    return at + 1;
}

const tl_element *tl_stretch_add_ranges(const tl_stretch_batch *self, const tl_element *at,
                                        const tl_element *end)
{
    bool counts = self->stretch->dictionary->detail & TL_DETAIL_COUNTS;
    return (counts ? add_counted : add_changes)(self, at, end);
}
