#include "viewer/knots.h"

typedef struct maker {
    tl_knots *list;
    tl_knots cycles; /* Its places count cycles since the section's start. */
    size_t cycles_hint;
    size_t next_cycles;
    uint64_t counted_from; /* Time from a timestamp before this position does not go by cycles. */
} maker;

static void add_knot(tl_knots *list, uint64_t position, double place)
{
    const tl_knot *last = tl_vector_last(list);
    if (!last || last->position != position || last->place != place)
        tl_vector_add(list, (tl_knot){position, place});
}

/* The first count's step is partly an earlier section's, so the checkpoint has its sum. */
static void make_cycles(tl_knots *list, const tl_section *section, const tl_readings *readings)
{
    double total = (double)(section->end_cycles - section->start_cycles);
    double sum = (double)(section->first_cycles - section->start_cycles);
    const tl_reading *before = NULL;
    add_knot(list, section->join.position, 0);
    for (size_t i = 0; i < readings->list.count; i++) {
        const tl_reading *each = &readings->list.items[i];
        if (each->position < section->join.position || each->position >= section->end_position)
            continue;
        if (before && tl_readings_gap_before(readings, i) == UINT64_MAX)
            sum += (double)tl_reading_step(TL_CYCLES, before, each);
        add_knot(list, each->position, TL_MIN(sum, total));
        before = each;
    }
    add_knot(list, section->end_position, total);
}

/* Time between two timestamps goes by the cycles, if any were counted there. */
static void weigh(maker *self, tl_knot from, tl_knot to)
{
    const tl_knot *knots = self->cycles.items;
    size_t count = self->cycles.count;
    while (self->next_cycles < count && knots[self->next_cycles].position <= from.position)
        self->next_cycles++;
    if (from.position < self->counted_from || self->next_cycles == count ||
        knots[self->next_cycles].position >= to.position)
        return;
    double start = tl_knots_place(&self->cycles, from.position, false, &self->cycles_hint);
    double all = tl_knots_place(&self->cycles, to.position, false, &self->cycles_hint) - start;
    for (size_t i = self->next_cycles; all > 0 && i < count && knots[i].position < to.position; i++)
        if (knots[i].position != knots[i - 1].position)
            add_knot(self->list, knots[i].position,
                     from.place + (to.place - from.place) * (knots[i].place - start) / all);
}

/* Where trace is missing, each instruction counts 1 from the nearest timestamp, up to half of the
 * time between the two. */
static void add_stamp(maker *self, tl_knot to, uint64_t gap)
{
    if (!self->list->count)
        return;
    tl_knot from = self->list->items[self->list->count - 1];
    uint64_t half = (uint64_t)(TL_MAX(to.place - from.place, 0) / 2);
    if (gap >= from.position && gap <= to.position) {
        uint64_t before = TL_MIN(gap - from.position, half);
        uint64_t after = TL_MIN(to.position - gap, half);
        add_knot(self->list, from.position + before, from.place + (double)before);
        add_knot(self->list, gap, from.place + (double)before);
        add_knot(self->list, gap, to.place - (double)after);
        add_knot(self->list, to.position - after, to.place - (double)after);
    } else if (to.position != from.position) {
        weigh(self, from, to);
    }
    add_knot(self->list, to.position, to.place);
}

/* Places must rise, so a timestamp that is out of order is passed over. */
static void make_times(maker *self, const tl_section *section, const tl_readings *readings)
{
    const tl_ruler *ruler = section->source->ruler;
    double latest = tl_ruler_place(ruler, section->start);
    double end =
        tl_ruler_place(ruler, section->end >= section->start ? section->end : section->most);
    size_t i = 0;
    add_knot(self->list, section->join.position, latest);
    for (; i < readings->list.count; i++) {
        const tl_reading *each = &readings->list.items[i];
        if (each->position >= section->end_position)
            break;
        double place = tl_ruler_place(ruler, tl_source_time(ruler->source, each->value));
        if (each->position < section->join.position || place < latest || place > end)
            continue;
        /* Before a source's first timestamp, and after its last, each instruction counts 1. */
        bool is_first = !i && section == section->source->first;
        add_stamp(self, (tl_knot){each->position, place},
                  is_first ? UINT64_MAX : tl_readings_gap_before(readings, i));
        latest = place;
    }
    bool is_last = i == readings->list.count && !section->next;
    add_stamp(self, (tl_knot){section->end_position, end},
              is_last ? UINT64_MAX : tl_readings_gap_before(readings, i));
}

/* Instructions between equal readings get a share of what follows, or of one unit at the most. */
static void spread(tl_knots *list)
{
    tl_knot *knots = list->items;
    for (size_t first = 0, last; first < list->count; first = last + 1) {
        for (last = first; last + 1 < list->count && knots[last + 1].place == knots[first].place;)
            last++;
        if (last == first)
            continue;
        const tl_knot *next = last + 1 < list->count ? &knots[last + 1] : NULL;
        double room = next && next->place > knots[first].place
                          ? TL_MIN(next->place - knots[first].place, 1)
                          : 1;
        double all = (double)((next ? next : &knots[last])->position - knots[first].position + 1);
        for (size_t i = first + 1; i <= last; i++)
            knots[i].place += room * (double)(knots[i].position - knots[first].position) / all;
    }
}

/* Cycles that pass between two instructions go to the second. */
static void make_from_cycles(maker *self, const tl_section *section)
{
    double start = tl_ruler_place(section->source->ruler, section->start);
    for (size_t i = 0; i < self->cycles.count; i++) {
        const tl_knot *each = &self->cycles.items[i];
        if (!i || each->position != each[-1].position)
            add_knot(self->list, each->position, start + each->place);
    }
}

bool tl_knots_make(tl_knots *list, const tl_section *section, const tl_readings *readings)
{
    maker self = {.list = list};
    static const tl_readings none;
    tl_ruler_unit unit = section->source->ruler->unit;
    if (!section->start_cycles && readings[TL_CYCLES].list.count)
        self.counted_from = readings[TL_CYCLES].list.items->position + 1;
    if (section->starts_unweighted)
        self.counted_from = TL_MAX(self.counted_from, section->join.position + 1);
    if (unit != TL_RULER_INSTRUCTIONS)
        make_cycles(&self.cycles, section, &readings[TL_CYCLES]);
    if (unit == TL_RULER_CYCLES)
        make_from_cycles(&self, section);
    else
        make_times(&self, section, unit == TL_RULER_TIME ? &readings[TL_TIME] : &none);
    spread(list);
    list->failed |= self.cycles.failed;
    tl_vector_release(&self.cycles);
    return !list->failed;
}

double tl_knots_place(const tl_knots *list, uint64_t position, bool is_after, size_t *hint)
{
    const tl_knot *knots = list->items;
    size_t before = hint ? *hint : 0;
    if (!before)
        TL_COUNT_WHILE(before, list->count, i, knots[i].position < position);
    while (before < list->count && knots[before].position < position)
        before++;
    if (hint)
        *hint = before;
    if (before == list->count)
        return knots[before - 1].place;
    const tl_knot *next = &knots[before];
    if (next->position == position || !before) {
        while (is_after && next + 1 < knots + list->count && next[1].position == position)
            next++;
        return next->place;
    }
    return next[-1].place + (next->place - next[-1].place) *
                                (double)(position - next[-1].position) /
                                (double)(next->position - next[-1].position);
}

uint64_t tl_knots_position(const tl_knots *list, double place)
{
    const tl_knot *knots = list->items;
    size_t before;
    TL_COUNT_WHILE(before, list->count, i, knots[i].place < place);
    if (!before || before == list->count)
        return knots[before ? before - 1 : 0].position;
    const tl_knot *next = &knots[before];
    double share = (place - next[-1].place) / (next->place - next[-1].place);
    double instructions = share * (double)(next->position - next[-1].position);
    uint64_t whole = (uint64_t)instructions;
    return next[-1].position + whole + (instructions - (double)whole > 0.5);
}
