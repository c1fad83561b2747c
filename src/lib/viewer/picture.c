/* The boxes of a window: from decoded sections where it is narrow enough, and otherwise from the
 * overview. */
#include "viewer/inquiry.h"
#include "viewer/item_store.h"

#include <inttypes.h>

/* A window with more than this is drawn from the overview. */
enum { MOST_INSTRUCTIONS = 6 << 20, MOST_SECTIONS = 64, SECTIONS_A_SOURCE = 4 };
enum { PIXELS_AN_INSTRUCTION = 4 };

typedef struct open_row {
    double since;
    const char *name;
    bool is_handler;
    bool continues;
} open_row;

/* What a thread's track has been painted up to. */
typedef struct thread_state {
    double end;
    size_t depth;
    const char *names[TL_MOST_ROWS];
} thread_state;

/* A turn's place in the order of painting. */
typedef struct listed_turn {
    double from;
    tl_section *section;
    size_t index;
} listed_turn;

typedef struct picture {
    tl_inquiry *inquiry;
    tl_painter painter;
    tl_table threads;
    bool shows_instructions;

    /* These are of the turn that is being painted. */
    const tl_replay *replay;
    const tl_indexed_source *source;
    const tl_track_entry *track;
    size_t depth;
    open_row rows[TL_MOST_ROWS];
    open_row handler;
} picture;

static void paint(picture *self, const tl_track_entry *track, uint32_t row, const open_row *open,
                  double to, uint32_t flags)
{
    if (!track->is_hidden && open->name && to > open->since)
        tl_paint(
            &self->painter,
            &(tl_box){open->since, to, open->name, track->track.number, row, 1, .flags = flags},
            open->continues ? TL_PAINT_CONTINUES : 0);
}

static size_t rows_of(size_t depth)
{
    return TL_MIN(depth, (size_t)TL_MOST_ROWS);
}

static void end_row(picture *self, size_t row, double place)
{
    bool is_cut = row + 1 == TL_MOST_ROWS && self->depth > TL_MOST_ROWS;
    paint(self, self->track, (uint32_t)row, &self->rows[row], place, is_cut ? TL_BOX_CUT : 0);
    if (!row)
        paint(self, self->source->core_track, 0,
              &(open_row){self->rows->since, self->track->track.name, .continues = true}, place, 0);
    self->rows[row].since = place;
    self->rows[row].continues = true;
}

static void change_handler(picture *self, double place, bool continues)
{
    paint(self, self->source->handler_track, 0, &self->handler, place, 0);
    self->handler = (open_row){place, .continues = continues};
    for (size_t i = rows_of(self->depth); i-- > 0 && !self->handler.name;)
        self->handler.name = self->rows[i].is_handler ? self->rows[i].name : NULL;
}

/* Paints those from one position up to another, as leaves of the present stack. */
static void paint_instructions(picture *self, uint64_t from, uint64_t to)
{
    const tl_replay *replay = self->replay;
    const tl_placed_range *ranges = replay->ranges.items;
    uint64_t first = tl_knots_position(&replay->knots, self->painter.from);
    from = TL_MAX(from, first - (first > 0));
    to = TL_MIN(to, tl_knots_position(&replay->knots, self->painter.to) + 1);
    size_t i;
    TL_COUNT_WHILE(i, replay->ranges.count, k, ranges[k].position + ranges[k].instructions <= from);
    for (; from < to && i < replay->ranges.count && ranges[i].position < to; i++) {
        uint64_t address = ranges[i].start;
        uint64_t end = TL_MIN(to, ranges[i].position + ranges[i].instructions);
        for (uint64_t at = ranges[i].position; at < end; at++) {
            char text[TL_DISASSEMBLY_SIZE];
            if (at >= from) {
                tl_inquiry_disassemble(self->inquiry, self->source, &ranges[i], address, text);
                open_row open = {tl_knots_place(&replay->knots, at, true, NULL),
                                 .name = tl_pool_format(&self->inquiry->draft->pool,
                                                        "%s @ 0x%" PRIx64, text, address)};
                paint(self, self->track, (uint32_t)rows_of(self->depth), &open,
                      tl_knots_place(&replay->knots, at + 1, false, NULL), TL_BOX_INSTRUCTION);
            }
            address += tl_placed_range_step(&ranges[i], address);
        }
    }
}

static void take_event(picture *self, const tl_frame_event *event)
{
    size_t row = event->row;
    if (row == TL_MOST_ROWS || (row < TL_MOST_ROWS && !event->is_entry))
        end_row(self, TL_MIN(row, (size_t)TL_MOST_ROWS - 1), event->place);
    if (row < TL_MOST_ROWS && event->is_entry)
        self->rows[row] =
            (open_row){event->place, event->function->function.name, event->is_handler, false};
    self->depth = row + event->is_entry;
    if (event->is_handler)
        change_handler(self, event->place, !event->is_entry);
}

static void paint_asleep(picture *self, const tl_track_entry *track, const thread_state *thread,
                         double until)
{
    for (uint32_t i = 0; i < rows_of(thread->depth); i++)
        paint(self, track, i, &(open_row){thread->end, thread->names[i], .continues = true}, until,
              TL_BOX_ASLEEP);
}

static void keep_stack(const picture *self, thread_state *thread, double end)
{
    thread->end = end;
    thread->depth = self->depth;
    for (size_t i = 0; i < rows_of(self->depth); i++)
        thread->names[i] = self->rows[i].name;
}

/* Before its first turn in the picture, a thread has slept with the stack that it comes with. */
static thread_state *thread_for(picture *self, const tl_turn *turn)
{
    tl_pool *pool = &self->inquiry->draft->pool;
    tl_key key = TL_KEY((uintptr_t)turn->visit->thread);
    thread_state *thread = tl_table_get(&self->threads, key);
    if (thread || !(thread = tl_pool_new(pool, sizeof *thread)))
        return thread;
    pool->failed |= !tl_table_put(&self->threads, key, thread);
    keep_stack(self, thread, self->painter.from);
    return thread;
}

static void paint_turn(picture *self, const tl_turn *turn)
{
    const tl_replay *replay = self->replay;
    self->source = replay->section->source;
    self->track = turn->visit->thread->track;
    self->depth = turn->depth;
    for (size_t i = 0; i < rows_of(turn->depth); i++) {
        const tl_frame *frame = &replay->frames.items[turn->first_frame + i];
        self->rows[i] = (open_row){turn->from, frame->function->function.name,
                                   tl_frame_is_handler(frame), true};
    }
    thread_state *thread = thread_for(self, turn);
    if (!thread)
        return;
    if (turn->from - thread->end >= self->painter.pixel)
        paint_asleep(self, self->track, thread, turn->from);
    self->handler = (open_row){0};
    change_handler(self, turn->from, true);

    uint64_t position = turn->start_position;
    for (size_t i = turn->first_event; i <= turn->end_event; i++) {
        const tl_frame_event *event = i < turn->end_event ? &replay->events.items[i] : NULL;
        uint64_t next = event ? event->position : turn->end_position;
        if (self->shows_instructions && self->depth && next > position)
            paint_instructions(self, position, next);
        position = next;
        if (event)
            take_event(self, event);
    }
    change_handler(self, turn->to, true);
    keep_stack(self, thread, turn->to);
    for (size_t i = 0; i < rows_of(self->depth); i++)
        end_row(self, i, turn->to);
}

static bool is_in_view(const picture *self, const tl_section *section)
{
    return tl_section_to(section) >= self->painter.from &&
           tl_section_from(section) <= self->painter.to;
}

static int by_start(const void *one, const void *other)
{
    const listed_turn *a = one;
    const listed_turn *b = other;
    int order = TL_COMPARE(a->from, b->from);
    order = order ? order
                  : TL_COMPARE(a->section->source->ruler->index, b->section->source->ruler->index);
    order = order ? order : TL_COMPARE(a->section->join.position, b->section->join.position);
    return order ? order : TL_COMPARE(a->index, b->index);
}

/* A thread that runs again later sleeps until the picture's end. */
static void paint_last_sleeps(picture *self)
{
    const tl_index *index = &self->inquiry->viewer->index;
    for (size_t i = 0; i < index->threads.count; i++) {
        const tl_indexed_thread *thread = index->threads.items[i];
        const thread_state *state = tl_table_get(&self->threads, TL_KEY((uintptr_t)thread));
        const tl_thread_visit *last = thread->visits.items[thread->visits.count - 1];
        if (state && tl_ruler_place(last->section->source->ruler, last->start) > state->end)
            paint_asleep(self, thread->track, state, self->painter.to);
    }
}

static void paint_exactly(picture *self)
{
    const tl_viewer *viewer = self->inquiry->viewer;
    TL_VECTOR(listed_turn) turns = {0};
    uint64_t most_instructions = 0;
    self->inquiry->keeps_replays = true;
    uint64_t *counts = tl_pool_new(&self->inquiry->draft->pool,
                                   (viewer->index.sources.count + 1) * sizeof *counts);
    for (size_t i = 0; counts && i < viewer->sections.count; i++) {
        tl_section *section = viewer->sections.items[i];
        const tl_replay *replay =
            is_in_view(self, section) ? tl_inquiry_replay(self->inquiry, section, false) : NULL;
        if (!replay)
            continue;
        for (size_t k = 0; k < replay->turns.count; k++)
            tl_vector_add(&turns, (listed_turn){replay->turns.items[k].from, section, k});
        uint64_t *count = &counts[section->source->ruler->index];
        *count += tl_knots_position(&replay->knots, self->painter.to) -
                  tl_knots_position(&replay->knots, self->painter.from);
        most_instructions = TL_MAX(most_instructions, *count);
    }
    self->shows_instructions =
        most_instructions <= self->inquiry->question.width / PIXELS_AN_INSTRUCTION;
    tl_vector_sort(&turns, by_start);
    for (size_t i = 0; i < turns.count; i++)
        if ((self->replay = tl_inquiry_replay(self->inquiry, turns.items[i].section,
                                              self->shows_instructions)))
            paint_turn(self, &self->replay->turns.items[turns.items[i].index]);
    paint_last_sleeps(self);
    self->inquiry->draft->pool.failed |= turns.failed;
    tl_vector_release(&turns);
}

static void paint_sample(picture *self, const tl_indexed_source *source, const tl_sample *sample,
                         double from, double to)
{
    const tl_node *nodes = source->core->tree->nodes.items;
    const char *names[TL_MOST_ROWS];
    uint32_t depth = 0;
    for (uint32_t at = sample->node;
         at && depth < TL_MOST_ROWS && nodes[at].function->role != TL_ROLE_PROCESS;
         at = nodes[at].parent)
        names[depth++] = nodes[at].function->function.name;
    for (uint32_t row = 0; row < depth; row++)
        paint(self, sample->track, row,
              &(open_row){from, names[depth - 1 - row], .continues = true}, to, TL_BOX_COARSE);
    paint(self, source->core_track, 0,
          &(open_row){from, sample->track->track.name, .continues = true}, to, TL_BOX_COARSE);
    if (sample->handler)
        paint(self, source->handler_track, 0,
              &(open_row){from, nodes[sample->handler].function->function.name, .continues = true},
              to, TL_BOX_COARSE);
}

/* Returns whether a sample is in view, and gives its ends. */
static bool place_sample(const picture *self, const tl_indexed_source *source, size_t index,
                         double *from, double *to)
{
    const tl_sample *samples = source->overview.samples.items;
    bool is_last = index + 1 == source->overview.samples.count;
    *from = tl_ruler_place(source->ruler, samples[index].start);
    *to = tl_ruler_place(source->ruler, is_last ? source->last->end : samples[index + 1].start);
    return *to >= self->painter.from && *from <= self->painter.to;
}

/* Each pixel shows the sample that holds at its middle. */
static void paint_coarsely(picture *self, const tl_indexed_source *source)
{
    const tl_painter *painter = &self->painter;
    for (size_t i = 0; i < source->overview.samples.count; i++) {
        const tl_sample *sample = &source->overview.samples.items[i];
        double from;
        double to;
        if (!sample->track || !place_sample(self, source, i, &from, &to))
            continue;
        long first = (long)((TL_MAX(from, painter->from) - painter->from) / painter->pixel + 0.5);
        long end = (long)((TL_MIN(to, painter->to) - painter->from) / painter->pixel + 0.5);
        if (end > first)
            paint_sample(self, source, sample, painter->from + (double)first * painter->pixel,
                         painter->from + (double)end * painter->pixel);
    }
}

static bool is_too_wide(const picture *self)
{
    const tl_viewer *viewer = self->inquiry->viewer;
    uint64_t instructions = 0;
    size_t sections = 0;
    size_t most_sections = MOST_SECTIONS;
    for (size_t i = 0; i < viewer->index.sources.count; i++) {
        const tl_indexed_source *source = viewer->index.sources.items[i];
        if (source && source->is_stream)
            return true;
        most_sections += SECTIONS_A_SOURCE;
        for (size_t k = 0; source && k + 1 < source->overview.samples.count; k++) {
            const tl_sample *sample = &source->overview.samples.items[k];
            double from;
            double to;
            if (place_sample(self, source, k, &from, &to))
                instructions += sample[1].position - sample->position;
        }
    }
    for (size_t i = 0; i < viewer->sections.count; i++)
        sections += is_in_view(self, viewer->sections.items[i]);
    return instructions > MOST_INSTRUCTIONS || sections > most_sections;
}

void tl_answer_picture(tl_inquiry *inquiry)
{
    const tl_question *question = &inquiry->question;
    tl_index *index = &inquiry->viewer->index;
    picture self = {inquiry, .painter = tl_painter_start(inquiry->draft, question->from,
                                                         question->to, question->width)};
    bool is_coarse = inquiry->draft->answer.is_coarse = is_too_wide(&self);
    if (!is_coarse)
        paint_exactly(&self);
    for (size_t i = 0; is_coarse && i < index->sources.count; i++)
        if (index->sources.items[i])
            paint_coarsely(&self, index->sources.items[i]);
    for (size_t i = 0; i < index->tracks.entries.count; i++)
        if (tl_item_store_has(index->tracks.entries.items[i]))
            tl_item_store_paint(&index->analysis->timeline, index->tracks.entries.items[i],
                                &self.painter);
    tl_painter_release(&self.painter);
    tl_table_release(&self.threads);
}
