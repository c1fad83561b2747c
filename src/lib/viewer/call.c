/* One call: its ends, its callers, and the instructions that it ran in its own frame. */
#include "code/it_block.h"
#include "code/symbols.h"
#include "viewer/stay.h"

/* Follows a thread's stack through the turns of one visit, up to a place. Returns whether the visit
 * had begun by then, and gives the point that was reached. */
static bool follow_to(const tl_replay *replay, const tl_thread_visit *visit, double place,
                      tl_function_entry **functions, size_t *depth, tl_point *point)
{
    const tl_turn *turn = NULL;
    for (size_t i = 0; i < replay->turns.count; i++)
        if (replay->turns.items[i].visit == visit && replay->turns.items[i].from <= place)
            turn = &replay->turns.items[i];
    if (!turn)
        return false;
    *depth = turn->depth;
    for (size_t i = 0; i < TL_MIN(turn->depth, (size_t)TL_MOST_ROWS); i++)
        functions[i] = replay->frames.items[turn->first_frame + i].function;
    size_t at = turn->first_event;
    for (; at < turn->end_event && replay->events.items[at].place <= place; at++) {
        const tl_frame_event *event = &replay->events.items[at];
        if (event->row < TL_MOST_ROWS)
            functions[event->row] = event->function;
        *depth = event->row + event->is_entry;
    }
    *point = (tl_point){visit, at};
    return true;
}

/* Returns whether the row has a frame at the place. */
static bool find_frame(tl_inquiry *inquiry, const tl_indexed_thread *thread, tl_stay *stay)
{
    const tl_question *question = &inquiry->question;
    tl_function_entry *functions[TL_MOST_ROWS] = {0};
    size_t depth = 0;
    for (size_t i = thread->visits.count; i-- > 0;) {
        const tl_thread_visit *visit = thread->visits.items[i];
        /* The index has whole units, and a decoded section fractions. */
        if (tl_ruler_place(visit->section->source->ruler, visit->start) > question->from + 2)
            continue;
        const tl_replay *replay = tl_inquiry_replay(inquiry, visit->section, false);
        if (!replay || follow_to(replay, visit, question->from, functions, &depth, &stay->start))
            break;
    }
    if (question->row >= depth)
        return false;
    for (size_t i = 0; i < TL_MIN(question->row, (uint32_t)TL_MOST_ROWS) && functions[i]; i++)
        tl_vector_add(&inquiry->draft->callers, functions[i]->function.name);
    stay->call.row = question->row;
    return true;
}

/* A part of a range, and how often it ran. */
typedef struct piece {
    tl_placed_range range;
    const tl_indexed_source *source;
    uint64_t count;
} piece;

typedef struct tally {
    tl_inquiry *inquiry;
    TL_VECTOR(piece) pieces;
    tl_table index; /* This has 1 more than each piece's index. */
} tally;

static void count_piece(tally *self, const tl_indexed_source *source, tl_placed_range range)
{
    tl_table_slot *slot = tl_table_slot_for(
        &self->index, TL_KEY(range.start, range.instructions, (uintptr_t)range.placement));
    if (slot && !slot->number && tl_vector_add(&self->pieces, (piece){range, source, 0}))
        slot->number = self->pieces.count;
    if (slot && slot->number)
        self->pieces.items[slot->number - 1].count++;
    else
        self->inquiry->draft->pool.failed = true;
}

static void count_between(tally *self, const tl_replay *replay, uint64_t from, uint64_t to)
{
    const tl_placed_range *ranges = replay->ranges.items;
    size_t i;
    TL_COUNT_WHILE(i, replay->ranges.count, k, ranges[k].position + ranges[k].instructions <= from);
    for (; from < to && i < replay->ranges.count && ranges[i].position < to; i++) {
        tl_placed_range part = ranges[i];
        uint64_t end = TL_MIN(to, part.position + part.instructions);
        for (; part.position < from; part.position++)
            part.start += tl_placed_range_step(&part, part.start);
        part.instructions = (uint32_t)(end - part.position);
        count_piece(self, replay->section->source, part);
    }
}

/* Counts what ran in the stay's row, from one of the section's events up to another. */
static void count_turn(tally *self, const tl_replay *replay, const tl_turn *turn, uint32_t row,
                       size_t first, size_t end)
{
    uint64_t position = turn->start_position;
    size_t depth = turn->depth;
    for (size_t i = turn->first_event; i <= turn->end_event; i++) {
        const tl_frame_event *event = i < turn->end_event ? &replay->events.items[i] : NULL;
        if (depth == row + 1 && i >= first && i <= end)
            count_between(self, replay, position, event ? event->position : turn->end_position);
        if (event) {
            position = event->position;
            depth = event->row + event->is_entry;
        }
    }
}

static void count_stay(tally *self, const tl_stay *stay)
{
    const tl_indexed_thread *thread = stay->start.visit->thread;
    size_t first = stay->start.visit->index;
    size_t last = stay->end.visit->index;
    for (size_t i = first; i <= last; i++) {
        const tl_thread_visit *visit = thread->visits.items[i];
        if (!tl_section_may_run(visit->section, stay->function->timeline_name))
            continue;
        const tl_replay *replay = tl_inquiry_goes_on(self->inquiry, i - first, last + 1 - first)
                                      ? tl_inquiry_replay(self->inquiry, visit->section, true)
                                      : NULL;
        if (!replay)
            return;
        for (size_t k = 0; k < replay->turns.count; k++)
            if (replay->turns.items[k].visit == visit)
                count_turn(self, replay, &replay->turns.items[k], stay->call.row,
                           i == first ? stay->start.event : 0,
                           i == last ? stay->end.event : SIZE_MAX);
    }
}

static tl_executed describe(tl_inquiry *inquiry, const piece *from, uint64_t address)
{
    char text[TL_DISASSEMBLY_SIZE];
    const tl_placement *placement = from->range.placement;
    size_t size = tl_inquiry_disassemble(inquiry, from->source, &from->range, address, text);
    tl_place place = tl_code_file_locate(placement ? &placement->file : NULL, address, true);
    return (tl_executed){address,
                         (uint32_t)size,
                         0,
                         tl_pool_format(&inquiry->draft->pool, "%s", text),
                         place.source_file,
                         place.line,
                         tl_is_uncertain(placement, from->range.isa, address)};
}

static int by_address(const void *one, const void *other)
{
    return TL_COMPARE(((const tl_executed *)one)->address, ((const tl_executed *)other)->address);
}

static void list_executed(tally *self)
{
    tl_draft_answer *draft = self->inquiry->draft;
    tl_table_release(&self->index);
    for (const piece *each = self->pieces.items;
         each && each < self->pieces.items + self->pieces.count; each++) {
        uint64_t address = each->range.start;
        for (uint32_t i = 0; i < each->range.instructions; i++) {
            tl_table_slot *slot = tl_table_slot_for(&self->index, TL_KEY(address));
            if (slot && !slot->number &&
                tl_vector_add(&draft->executed, describe(self->inquiry, each, address)))
                slot->number = draft->executed.count;
            draft->pool.failed |= !slot;
            if (!slot || !slot->number)
                return;
            draft->executed.items[slot->number - 1].count += each->count;
            address += draft->executed.items[slot->number - 1].size;
        }
    }
    tl_vector_sort(&draft->executed, by_address);
}

void tl_answer_call(tl_inquiry *inquiry)
{
    tl_stay stay = {0};
    if (!find_frame(inquiry, tl_inquiry_track(inquiry)->content, &stay))
        return;
    tl_stay_find_start(inquiry, &stay);
    if (stay.function)
        tl_stay_find_end(inquiry, &stay);
    if (!stay.function || !stay.end.visit)
        return;
    tally self = {.inquiry = inquiry};
    inquiry->draft->call = stay.call;
    count_stay(&self, &stay);
    list_executed(&self);
    tl_vector_release(&self.pieces);
    tl_table_release(&self.index);
}
