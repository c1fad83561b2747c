#include "analysis/stretch.h"

enum { PART = 512, GROUP = 16 };

void tl_stretch_release(tl_stretch *self)
{
    tl_dictionary_return(self->dictionary);
    tl_text_release(&self->counts);
    tl_text_release(&self->turns);
    tl_text_release(&self->notices);
}

static tl_spot spot_of(const tl_view *view, uint64_t address)
{
    /* On M profile these are the values that end a handler, and no code is there. */
    if (view->origin.source->options->core.profile == TL_PROFILE_M &&
        address >= UINT32_C(0xf0000000))
        address = 0;
    return (tl_spot){address, address ? tl_view_mapping(view, address) : NULL};
}

static tl_run run_of(const tl_view *view, const tl_element *first, const tl_element *last)
{
    tl_run run = {{first->range.start, tl_view_mapping(view, first->range.start)},
                  .end = last->range.end,
                  .isa = last->range.isa,
                  .flags = last->range.flags,
                  .waypoint = last->range.waypoint};
    for (; first <= last; first++)
        run.instructions += first->range.instructions;
    return run;
}

/* Makes the counts reach a run's number. */
static bool cover(tl_stretch *self, size_t run)
{
    size_t size = (run + 1) * sizeof(uint32_t);
    char *more =
        size > self->counts.size ? tl_text_room(&self->counts, size - self->counts.size) : NULL;
    if (more) {
        memset(more, 0, size - self->counts.size);
        self->counts.size = size;
    }
    return !self->counts.failed;
}

/* NULL without memory. */
static const tl_run_slot *intern(tl_stretch *self, const tl_run *run)
{
    const tl_run_slot *found = tl_run_index_intern(self->index, run);
    self->failed |=
        !found || (self->dictionary->detail & TL_DETAIL_COUNTS && !cover(self, found->run));
    return self->failed ? NULL : found;
}

static void add_turn(tl_stretch *self, uint32_t run, uint32_t instructions)
{
    tl_text_add_bytes(&self->turns, &(tl_turn){run, instructions}, sizeof(tl_turn));
}

static void close_open(tl_stretch *self, tl_spot next)
{
    self->open.next = next;
    if (!self->has_first) {
        self->first = self->open;
        self->has_first = true;
        add_turn(self, TL_TURN_FIRST, 0);
    } else if (self->open.instructions) {
        const tl_run_slot *found = intern(self, &self->open);
        if (found && self->dictionary->detail & TL_DETAIL_COUNTS)
            ((uint32_t *)self->counts.bytes)[found->run]++;
        if (found && self->dictionary->detail & TL_DETAIL_TURNS)
            add_turn(self, found->run, self->unlisted + (uint32_t)self->open.instructions);
        self->unlisted = 0;
    }
    self->open = (tl_run){0};
}

static void add_to_open(tl_stretch *self, const tl_view *view, const tl_element *first,
                        const tl_element *last)
{
    tl_run later = run_of(view, first, last);
    self->instructions += later.instructions;
    if (tl_run_extend(&self->open, &later))
        return;
    if (self->open.instructions)
        close_open(self, later.start);
    self->open = later;
}

/* The same for ranges that another follows. */
__attribute__((noinline)) static const tl_run_slot *intern_ranges(tl_stretch *self,
                                                                  const tl_view *view,
                                                                  const tl_element *first,
                                                                  const tl_element *last)
{
    tl_run run = run_of(view, first, last);
    run.next = spot_of(view, last[1].range.start);
    return intern(self, &run);
}

/* Counts the runs that lie between the given ends, with no branch that depends on the trace. */
static inline __attribute__((always_inline)) void count_runs(tl_stretch *self, const tl_view *view,
                                                             const tl_element *const *ends,
                                                             size_t count, const bool turns)
{
    tl_turn *turn = (tl_turn *)tl_text_room(&self->turns, count * sizeof *turn);
    uint64_t listed = 0;
    uint32_t unlisted = self->unlisted;
    tl_run_slots known = self->index->known;
    uint32_t *counts = (uint32_t *)self->counts.bytes;
    const uint64_t view_tag = self->index->view;
    for (size_t i = 1; i < count && turn; i++) {
        const tl_element *first = ends[i - 1] + 1;
        const tl_element *last = ends[i];
        uint64_t start = first->range.start;
        const tl_run_slot *found = tl_run_slot_find(known, start, last[1].range.start,
                                                    view_tag + (last->range.end - start));
        if (__builtin_expect(!found->tag, 0)) {
            if (!(found = intern_ranges(self, view, first, last)))
                return;
            known = self->index->known;
            counts = (uint32_t *)self->counts.bytes;
        }
        uint32_t weight = found->weight;
        uint32_t run = found->run;
        counts[run]++;
        listed += weight >> 1;
        if (turns) {
            unlisted += weight >> 1;
            *turn = (tl_turn){run, unlisted};
            turn += weight & 1;
            unlisted &= (weight & 1) - 1;
        }
    }
    if (turn)
        tl_text_end(&self->turns, (char *)turn);
    self->instructions += listed;
    self->unlisted = unlisted;
}

/* Takes ranges for as long as they come, up to PART of them, and returns where that ends. */
static const tl_element *add_ranges(tl_stretch *self, const tl_view *view, const tl_element *first,
                                    const tl_element *end)
{
    const tl_element *ends[PART];
    const tl_element **next = ends;
    const tl_element *last = first;
    for (const tl_element *stop = end - first > PART ? first + PART - 1 : end - 1;
         last < stop && last[1].kind == TL_ELEMENT_RANGE; last++) {
        *next = last;
        next += (last->range.end != last[1].range.start) |
                tl_run_branches(last->range.flags, last->range.waypoint);
    }
    size_t count = (size_t)(next - ends);
    if (count) {
        add_to_open(self, view, first, ends[0]);
        close_open(self, spot_of(view, ends[0][1].range.start));
        if (self->dictionary->detail == TL_DETAIL_BOTH)
            count_runs(self, view, ends, count, true);
        else
            count_runs(self, view, ends, count, false);
        first = ends[count - 1] + 1;
    }
    add_to_open(self, view, first, last);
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

/* The same for TL_DETAIL_TURNS. Ranges that stay in their function are only added up, and a turn is
 * a single range. */
static const tl_element *add_turns(tl_stretch *self, const tl_view *view, const tl_element *at,
                                   const tl_element *end)
{
    if (at + 1 < end && at[1].kind == TL_ELEMENT_RANGE) {
        add_to_open(self, view, at, at);
        at++;
        close_open(self, spot_of(view, at->range.start));
    }
    tl_turn *turn = (tl_turn *)tl_text_room(&self->turns, (size_t)(end - at) * sizeof *turn);
    if (!turn)
        return end;
    tl_run_slots known = self->index->known;
    const uint64_t view_tag = self->index->view;
    const tl_element *last = at;
    while (end - last > GROUP && are_ranges(last + 1))
        last += GROUP;
    while (last + 1 < end && last[1].kind == TL_ELEMENT_RANGE)
        last++;
    uint64_t low = 0;
    uint64_t high = 0;
    uint32_t unlisted = 0;
    uint64_t listed = 0;
    for (; at < last; at++) {
        uint64_t next = at[1].range.start;
        unlisted += at->range.instructions;
        if (!(at->range.flags & TL_STACK_FLAGS) && next - low < high - low && at->range.end <= high)
            continue;
        const tl_run_slot *found = tl_run_slot_find(known, at->range.start, next,
                                                    view_tag + (at->range.end - at->range.start));
        if (__builtin_expect(!found->tag, 0)) {
            if (!(found = intern_ranges(self, view, at, at)))
                return end;
            known = self->index->known;
        }
        *turn++ = (tl_turn){found->run, unlisted};
        listed += unlisted;
        unlisted = 0;
        low = next - 2 * (uint64_t)found->around.before;
        high = next + 2 * (uint64_t)found->around.after;
    }
    tl_text_end(&self->turns, (char *)turn);
    self->instructions += listed + unlisted;
    self->unlisted += unlisted;
    add_to_open(self, view, at, at);
    return at + 1;
}

static void add_notice(tl_stretch *self, const tl_view *view, const tl_element *element,
                       bool in_order)
{
    tl_notice notice = {
        *element, self->instructions, {NULL}, view->origin.thread, view->origin.process};
    if (element->kind == TL_ELEMENT_EXCEPTION)
        notice.element.exception.return_address =
            spot_of(view, element->exception.return_address).address;
    else if (element->kind == TL_ELEMENT_CONTEXT)
        notice.thread_name = view->origin.thread_name;
    else if (element->kind == TL_ELEMENT_SAMPLE || element->kind == TL_ELEMENT_PC_SAMPLE)
        notice.mapping =
            tl_view_mapping(view, element->kind == TL_ELEMENT_SAMPLE ? element->sample.address
                                                                     : element->pc_sample.address);
    tl_text_add_bytes(&self->notices, &notice, sizeof notice);
    if (in_order)
        add_turn(self, TL_TURN_NOTICE, (uint32_t)(self->notices.size / sizeof notice - 1));
}

static void add_other(tl_stretch *self, const tl_view *view, const tl_element *element)
{
    unsigned kind = element->kind;
    if (kind == TL_ELEMENT_EXCEPTION)
        close_open(self, spot_of(view, element->exception.return_address));
    else if (kind == TL_ELEMENT_GAP || kind == TL_ELEMENT_TRACE_ON || kind == TL_ELEMENT_UNTRACED)
        close_open(
            self, spot_of(view, kind == TL_ELEMENT_GAP && element->gap.reason != TL_GAP_LOST_RECORDS
                                    ? element->gap.address
                                    : 0));
    if (kind != TL_ELEMENT_CONTEXT)
        add_notice(self, view, element, kind != TL_ELEMENT_CYCLES && kind != TL_ELEMENT_TEXT);
}

bool tl_stretch_add(tl_stretch *self, const tl_view *view, const tl_element *elements, size_t count)
{
    if (!(self->index = tl_dictionary_enter(self->dictionary, view)) ||
        (self->dictionary->detail & TL_DETAIL_COUNTS && !cover(self, self->dictionary->size)))
        return false;
    /* A stretch is likely to be as long as the last, and growing step by step costs copies. */
    if (!self->turns.capacity)
        tl_text_room(&self->turns, self->index->longest_turns);
    self->index->longest_turns = self->turns.size > self->index->longest_turns
                                     ? self->turns.size
                                     : self->index->longest_turns;
    if (self->has_thread && self->thread != view->origin.thread)
        close_open(self, (tl_spot){0});
    if (!self->has_thread || self->thread != view->origin.thread)
        add_notice(self, view, &(tl_element){.kind = TL_ELEMENT_CONTEXT}, true);
    self->has_thread = true;
    self->thread = view->origin.thread;

    for (const tl_element *at = elements, *end = elements + count; at < end;) {
        if (at->kind == TL_ELEMENT_RANGE)
            at = (self->dictionary->detail == TL_DETAIL_TURNS ? add_turns : add_ranges)(self, view,
                                                                                        at, end);
        else
            add_other(self, view, at++);
    }
    return !self->failed && !self->turns.failed && !self->notices.failed;
}
