/* Putting trace on the clock of the tasks, which most hardware's timestamps are not.
 *
 * The threads in a CPU's trace come in the order of that CPU's switch records, though some may be
 * absent from it. Matching each slice to the earliest turn that fits gives a time that it cannot be
 * before, and matching from the end gives one that it cannot be after. */
#include "outline/draft.h"

/* Moves `turn` by `step` to the next one of a thread. Returns false if none is left in the range.
 */
static bool find_turn(const tl_cpu *cpu, size_t *turn, size_t step, size_t first, size_t end,
                      uint32_t thread)
{
    while (*turn - first < end - first && cpu->turns.items[*turn].thread != thread)
        *turn += step;
    return *turn - first < end - first;
}

/* The slices are those that begin in one extent. */
static void match_turns(const tl_cpu *cpu, tl_draft_slice *slices, size_t count)
{
    uint64_t earliest = slices->time.earliest;
    uint64_t latest = slices[count - 1].time.latest;
    if (cpu->traced_from <= latest)
        earliest = TL_MAX(earliest, cpu->traced_from);
    size_t first;
    size_t end;
    TL_COUNT_WHILE(first, cpu->turns.count, i, cpu->turns.items[i].to < earliest);
    TL_COUNT_WHILE(end, cpu->turns.count, i, cpu->turns.items[i].from <= latest);

    /* The first round only checks that the records explain all the slices. */
    for (int round = 0; round < 3 && first < end; round++) {
        bool backwards = round == 2;
        size_t turn = backwards ? end - 1 : first;
        for (size_t i = 0; i < count; i++) {
            tl_draft_slice *slice = &slices[backwards ? count - 1 - i : i];
            if (!slice->has_code || !slice->names_thread)
                continue;
            if (!find_turn(cpu, &turn, backwards ? SIZE_MAX : 1, first, end, slice->thread))
                return;
            if (round == 1)
                slice->time.earliest = TL_MAX(earliest, cpu->turns.items[turn].from);
            if (backwards)
                slice->time.latest = TL_MIN(slice->time.latest, cpu->turns.items[turn].to);
        }
    }
}

/* Timestamps count for more than the records' times, where the two disagree. */
static tl_window narrow(tl_window by_timestamps, tl_window by_records)
{
    tl_window both = {TL_MAX(by_timestamps.earliest, by_records.earliest),
                      TL_MIN(by_timestamps.latest, by_records.latest)};
    bool is_bounded = by_timestamps.earliest && by_timestamps.latest != UINT64_MAX;
    tl_window result = is_bounded || both.earliest > both.latest ? by_timestamps : both;
    /* A timestamp that is damaged can run backwards. */
    return (tl_window){TL_MIN(result.earliest, result.latest),
                       TL_MAX(result.earliest, result.latest)};
}

/* Where the trace has no thread IDs, the switch records say which thread a slice is of. No switch
 * happens in user code, so one moment of that is enough. */
static void name_thread(const tl_source_entry *entry, tl_draft_slice *slice)
{
    const tl_draft_passage *first = tl_passages_start(slice);
    tl_window time = {first->time.earliest, tl_passages_end(slice)[-1].time.latest};
    if (entry->has_task_time && slice->has_ticks && tl_context_is_user(&first->context))
        time.earliest = time.latest =
            (uint64_t)tl_source_time(&entry->source, slice->ticks.earliest);
    slice->thread =
        tl_context_scope(entry, &first->context, slice->extent, time.earliest, time.latest)
            .thread_id;
}

static void give_scopes(const tl_source_entry *entry, tl_draft_slice *slice)
{
    for (tl_draft_passage *at = tl_passages_start(slice); at < tl_passages_end(slice); at++)
        at->time = narrow(at->time, slice->time);
    if (!slice->names_thread)
        name_thread(entry, slice);
    for (tl_draft_passage *at = tl_passages_start(slice); at < tl_passages_end(slice); at++) {
        tl_scope *scope = &at->passage.scope;
        *scope = slice->names_thread ? tl_context_scope(entry, &at->context, slice->extent,
                                                        at->time.earliest, at->time.latest)
                                     : tl_tasks_scope(entry->capture->tasks, slice->thread,
                                                      at->time.earliest, at->time.latest);
        scope->kind = slice->thread == TL_NO_THREAD ? TL_SCOPE_UNKNOWN : scope->kind;
    }
}

void tl_draft_date(tl_draft *draft)
{
    for (size_t i = 0; i < draft->capture->sources.count; i++) {
        const tl_draft_source *source = &draft->sources[i];
        tl_draft_slice *slices = source->slices.items;
        const tl_cpu *cpu =
            tl_table_get(&draft->capture->tasks->cpus, TL_KEY((uint32_t)source->entry->source.cpu));
        for (size_t first = 0, end = 0; cpu && first < source->slices.count; first = end) {
            while (end < source->slices.count && slices[end].extent == slices[first].extent)
                end++;
            match_turns(cpu, slices + first, end - first);
        }
        for (size_t k = 0; k < source->slices.count; k++)
            give_scopes(source->entry, &slices[k]);
    }
}
