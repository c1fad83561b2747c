#include "health/tally.h"

#include "array.h"
#include "digest.h"
#include "model/capture.h"

#include <string.h>
#include <traceloom/segments.h>

#define P1 TL_DIGEST_PRIME
#define P4 (TL_DIGEST_RANGE_FACTOR * TL_DIGEST_RANGE_FACTOR)

enum { GROUP = 16, MIXED = 8 * GROUP };

void tl_tally_release(tl_tally *tally)
{
    tl_vector_release(&tally->faults);
}

static void add_occurrences(tl_occurrences *to, tl_occurrences later)
{
    if (to->count)
        to->count += later.count;
    else
        *to = later;
}

static bool is_same_file(const tl_code_file *one, const tl_code_file *other)
{
    return one == other || (one->problem == other->problem && !strcmp(one->path, other->path));
}

void tl_tally_add_faults(tl_tally *tally, const tl_file_faults *faults)
{
    if (!faults->file)
        return;
    size_t i = 0;
    while (i < tally->faults.count && !is_same_file(tally->faults.items[i].file, faults->file))
        i++;
    if (i == tally->faults.count &&
        !tl_vector_add(&tally->faults, (tl_file_faults){.file = faults->file}))
        return;
    add_occurrences(&tally->faults.items[i].mismatches, faults->mismatches);
    tally->faults.items[i].lost_span += faults->lost_span;
}

static void add_mismatch(tl_tally *tally, const tl_fix *at)
{
    tl_tally_add_faults(tally, &(tl_file_faults){at->file, {1, at->offset, at->address}, 0});
}

static void settle(tl_tally *tally, const tl_fix *next)
{
    if (!tally->first.is_set)
        tally->first = *next;
    if (tally->missing.is_set)
        tl_tally_add_faults(
            tally, &(tl_file_faults){tally->missing.file,
                                     {0},
                                     next->offset - TL_MIN(next->offset, tally->missing.offset)});
    if (tally->is_astray)
        add_mismatch(tally, next);
    tally->missing.is_set = tally->is_astray = false;
}

static bool is_settled(const tl_tally *tally)
{
    return tally->first.is_set && !tally->missing.is_set && !tally->is_astray;
}

static tl_fix fix_at(const tl_origin *origin, uint64_t offset, uint64_t address)
{
    return (tl_fix){true, offset, address, tl_origin_code_file(origin, address)};
}

static void add_gap(tl_tally *tally, const tl_origin *origin, const tl_element *element)
{
    const tl_gap *gap = &element->gap;
    tl_fix here = fix_at(origin, element->offset, gap->address);
    settle(tally, &(tl_fix){.is_set = true, .offset = element->offset});
    add_occurrences(&tally->gaps[gap->reason % TL_GAP_REASON_COUNT],
                    (tl_occurrences){1, element->offset, gap->address});
    if (gap->reason == TL_GAP_WRONG_CODE)
        add_mismatch(tally, &here);
    if (gap->reason == TL_GAP_MISSING_CODE && here.file && here.file->problem)
        tally->missing = here;
}

static void add_times(tl_tally *tally, uint64_t first, uint64_t last)
{
    tally->first_ticks = tally->has_time ? TL_MIN(tally->first_ticks, first) : first;
    tally->last_ticks = TL_MAX(tally->last_ticks, last);
    tally->has_time = tally->has_any_time = true;
}

static void add_stamp(tl_tally *tally, uint64_t ticks, uint64_t offset)
{
    if (!tally->has_stamp) {
        tally->has_stamp = true;
        tally->first_stamp = ticks;
        tally->first_stamp_offset = offset;
    } else if (tl_ticks_go_back(tally->last_stamp, ticks)) {
        add_occurrences(&tally->steps_back, (tl_occurrences){1, offset, 0});
    }
    tally->last_stamp = ticks;
}

static void add_unusual(tl_tally *tally, const tl_origin *origin, const tl_element *element)
{
    if (element->kind == TL_ELEMENT_RANGE) {
        tl_fix here = fix_at(origin, element->offset, element->range.start);
        settle(tally, &here);
        if (element->range.flags & TL_RANGE_DOUBTFUL)
            add_mismatch(tally, &here);
    } else if (element->kind == TL_ELEMENT_TIMESTAMP) {
        add_stamp(tally, element->timestamp.value, element->offset);
    } else if (element->kind == TL_ELEMENT_GAP) {
        add_gap(tally, origin, element);
    } else if (element->kind == TL_ELEMENT_EXCEPTION || element->kind == TL_ELEMENT_TRACE_ON) {
        tally->has_interrupts |=
            element->kind == TL_ELEMENT_EXCEPTION && element->exception.type >= TL_EXCEPTION_IRQ;
        settle(tally, &(tl_fix){.is_set = true, .offset = element->offset});
    } else if (element->kind == TL_ELEMENT_CONTEXT) {
        tally->has_unsized_id |= element->context.flags & TL_CONTEXT_UNSIZED_ID;
        tally->is_astray |= element->context.flags & TL_CONTEXT_DOUBTFUL;
    } else if (element->kind >= TL_ELEMENT_MESSAGE && element->kind <= TL_ELEMENT_COUNTER) {
        tally->note_flags |= element->note.flags;
    }
    uint64_t ticks;
    if (tl_element_time(element, &ticks))
        add_times(tally, ticks, ticks);
}

/* An element's first eight bytes, which have a range's kind, flags and number of instructions. */
static uint64_t head_of(const tl_element *element)
{
    uint64_t head;
    memcpy(&head, element, sizeof head);
    return head;
}

static bool are_ordinary(uint64_t heads)
{
    static const tl_element mask = {.range = {.kind = 0xff, .flags = TL_RANGE_DOUBTFUL}};
    static const tl_element range = {.kind = TL_ELEMENT_RANGE};
    return (heads & head_of(&mask)) == head_of(&range);
}

/* Adds ordinary ranges in groups, and returns where that ends. The digest runs as four sums, so
 * that the multiplications do not wait for each other. */
static const tl_element *add_groups(tl_tally *tally, const tl_element *at, const tl_element *end)
{
    uint64_t sums[4] = {0, 0, 0, tally->path_digest};
    const tl_element *first = at;
    for (; end - at >= GROUP; at += GROUP) {
        uint64_t heads = 0;
        /* A large batch has left the first-level cache. */
        __builtin_prefetch(at + 4 * GROUP);
        for (size_t i = 0; i < GROUP; i++)
            heads |= head_of(at + i);
        if (!are_ordinary(heads))
            break;
        if (!tally->has_totals)
            continue;
        /* The barrier keeps the loads above from being held in registers, of which there are too
         * few. */
        __asm__ volatile("" ::: "memory");
        uint32_t instructions = 0;
        for (size_t i = 0; i < GROUP; i++)
            instructions += at[i].range.instructions;
        tally->instructions += instructions;
        for (size_t i = 0; i < GROUP; i += 2) {
            sums[0] = sums[0] * P4 + at[i].range.start;
            sums[1] = sums[1] * P4 + at[i].range.end;
            sums[2] = sums[2] * P4 + at[i + 1].range.start;
            sums[3] = sums[3] * P4 + at[i + 1].range.end;
        }
    }
    tally->path_digest = ((sums[0] * P1 + sums[1]) * P1 + sums[2]) * P1 + sums[3];
    tally->kinds[TL_ELEMENT_RANGE] += (uint64_t)(at - first);
    return at;
}

/* Adds up to a few groups of ordinary ranges and cycle counts, in any order, and returns where that
 * ends. */
static const tl_element *add_timed(tl_tally *tally, const tl_element *at, const tl_element *end)
{
    const tl_element *first = at;
    const tl_range *ranges[MIXED];
    size_t count = 0;
    for (end = end - at > MIXED ? at + MIXED : end; at < end; at++) {
        size_t is_range = are_ordinary(head_of(at));
        /* One test, since which of the two comes next cannot be predicted. */
        if ((is_range - 1) & (at->kind ^ (size_t)TL_ELEMENT_CYCLES))
            break;
        ranges[count] = &at->range;
        count += is_range;
    }
    uint64_t digest = tally->path_digest;
    uint64_t instructions = 0;
    for (size_t i = 0; tally->has_totals && i < count; i++) {
        digest = tl_digest_add(digest, ranges[i]->start, ranges[i]->end);
        instructions += ranges[i]->instructions;
    }
    tally->path_digest = digest;
    tally->instructions += instructions;
    tally->kinds[TL_ELEMENT_RANGE] += count;
    tally->kinds[TL_ELEMENT_CYCLES] += (uint64_t)(at - first) - count;
    return at;
}

static void add_one(tl_tally *tally, const tl_origin *origin, const tl_element *element)
{
    if (!are_ordinary(head_of(element)) || !is_settled(tally))
        add_unusual(tally, origin, element);
    tally->kinds[element->kind % TL_KIND_COUNT]++;
    if (element->kind != TL_ELEMENT_RANGE)
        return;
    tally->path_digest =
        tl_digest_add(tally->path_digest, element->range.start, element->range.end);
    tally->instructions += element->range.instructions;
}

/* Adds timestamps and cycle counts with no branch on which comes next. Returns false, and adds
 * nothing, if there are others among them or the time goes back. */
static bool add_usual_times(tl_tally *tally, const tl_element *times, size_t count)
{
    uint64_t latest = tally->last_stamp;
    uint64_t stamps = 0;
    uint64_t kinds = 0;
    uint64_t steps_back = 0;
    for (size_t i = 0; i < count; i++) {
        _Static_assert(TL_ELEMENT_TIMESTAMP % 4 == 0 && TL_ELEMENT_CYCLES % 4 == 2,
                       "bit 1 tells the two apart, and bit 0 marks a marker");
        uint64_t is_stamp = (uint64_t)(times[i].kind >> 1 & 1) - 1;
        uint64_t step = (times[i].timestamp.value - latest) & is_stamp;
        steps_back += __builtin_add_overflow(latest, step, &latest);
        stamps -= is_stamp;
        kinds |= times[i].kind;
    }
    if (steps_back || kinds & 1)
        return false;
    if (stamps) {
        while (times->kind != TL_ELEMENT_TIMESTAMP)
            times++;
        add_stamp(tally, times->timestamp.value, times->offset);
        add_times(tally, times->timestamp.value, tally->last_stamp = latest);
    }
    tally->kinds[TL_ELEMENT_TIMESTAMP] += stamps;
    tally->kinds[TL_ELEMENT_CYCLES] += count - stamps;
    return true;
}

static void add_segments(tl_tally *tally, const tl_origin *origin, const tl_segments *segments)
{
    if (!is_settled(tally))
        add_unusual(tally, origin, &segments->first);
    if (tally->has_totals)
        tally->instructions += tl_segments_add_up(segments, &tally->path_digest);
    tally->kinds[TL_ELEMENT_RANGE] += segments->ranges;
    tally->kinds[TL_ELEMENT_CYCLES] += segments->omitted_count;
    if (!add_usual_times(tally, segments->times, segments->time_count))
        for (size_t i = 0; i < segments->time_count; i++)
            add_one(tally, origin, &segments->times[i]);
}

static void add_unselected(tl_tally *tally, const tl_origin *origin, const tl_element *elements,
                           size_t count)
{
    uint64_t ticks;
    for (const tl_element *at = elements; at < elements + count; at++) {
        if (at->kind == TL_ELEMENT_RANGE)
            continue;
        tally->has_any_time |= tl_element_time(at, &ticks);
        if (at->kind == TL_ELEMENT_TIMESTAMP)
            add_stamp(tally, ticks, at->offset);
        if (at->kind == TL_ELEMENT_GAP &&
            (at->gap.reason < TL_GAP_MISSING_CODE || at->gap.reason >= TL_GAP_MASTER_OVERFLOW))
            add_gap(tally, origin, at);
    }
}

void tl_tally_add(tl_tally *tally, const tl_origin *origin, const tl_element *elements,
                  size_t count)
{
    const tl_element *last = &elements[count - 1];
    const tl_segments *segments = last->kind == TL_ELEMENT_SEGMENTS ? last->segments.list : NULL;
    tally->last_offset = last->offset;
    if (!origin->is_selected) {
        uint64_t offset = segments && count == 1 ? segments->first.offset : elements->offset;
        tally->has_unselected = true;
        settle(tally, &(tl_fix){.is_set = true, .offset = offset});
        add_unselected(tally, origin, elements, count);
        if (segments)
            add_unselected(tally, origin, segments->times, segments->time_count);
        return;
    }
    for (const tl_element *at = elements, *end = segments ? last : last + 1; at < end;) {
        if (is_settled(tally))
            at = add_timed(tally, add_groups(tally, at, end), end);
        if (at < end)
            add_one(tally, origin, at++);
    }
    if (segments)
        add_segments(tally, origin, segments);
}

void tl_tally_append(tl_tally *tally, const tl_tally *next)
{
    tally->path_digest =
        tl_digest_join(tally->path_digest, next->path_digest, next->kinds[TL_ELEMENT_RANGE]);
    tally->instructions += next->instructions;
    tally->has_unsized_id |= next->has_unsized_id;
    tally->has_interrupts |= next->has_interrupts;
    tally->note_flags |= next->note_flags;
    tally->faults.failed |= next->faults.failed;
    tally->has_unselected |= next->has_unselected;
    tally->has_any_time |= next->has_any_time;
    if (next->has_time)
        add_times(tally, next->first_ticks, next->last_ticks);
    if (next->has_stamp) {
        add_stamp(tally, next->first_stamp, next->first_stamp_offset);
        add_occurrences(&tally->steps_back, next->steps_back);
        tally->last_stamp = next->last_stamp;
    }
    tally->last_offset = next->last_offset;
    for (size_t i = 0; i < TL_KIND_COUNT; i++)
        tally->kinds[i] += next->kinds[i];
    for (size_t i = 0; i < TL_GAP_REASON_COUNT; i++)
        add_occurrences(&tally->gaps[i], next->gaps[i]);

    if (next->first.is_set) {
        settle(tally, &next->first);
        tally->missing = next->missing;
    }
    tally->is_astray |= next->is_astray;
    for (size_t i = 0; i < next->faults.count; i++)
        tl_tally_add_faults(tally, &next->faults.items[i]);
}
