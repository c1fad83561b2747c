#include "analysis/watch_marks.h"

#include "watch/typed_value.h"

#include <traceloom/symbols.h>

enum { BLOCK_WATCHES = 2048 };

/* A value, or with a size of 0 the PC or the address of an access. */
typedef struct tl_timed_watch {
    uint64_t time;
    tl_sighting sighting;
} timed_watch;

typedef struct marker {
    tl_comparators *comparators;
    tl_pen pen;
    tl_table tracks; /* These go by their tl_watched. */
    tl_text text;
} marker;

void tl_watch_marks_release(tl_watch_marks *self)
{
    tl_comparators_release(self->comparators);
    tl_vector_release(&self->waiting);
}

static void store_if_full(tl_watch_marks *self, tl_timeline *timeline)
{
    size_t count = self->waiting.count;
    if (count < BLOCK_WATCHES)
        return;
    uint64_t position =
        tl_timeline_store(timeline, self->waiting.items, count * sizeof(timed_watch));
    tl_pool_add(timeline->pool, &self->blocks, (tl_mark_block){position, count});
    self->waiting.count = 0;
}

/* A comparator may send no values, so a PC or an address counts as an access until one follows. */
static bool is_replaced(const timed_watch *earlier, const tl_sighting *later)
{
    const tl_sighting *own = &earlier->sighting;
    return !own->size && own->comparator == later->comparator &&
           (own->has_pc ? later->has_pc && (later->size || later->address_bits)
                        : own->address_bits && later->address_bits && later->size);
}

void tl_watch_marks_add(tl_watch_marks *self, const tl_pen *pen, const tl_element *element,
                        bool is_selected)
{
    tl_pool *pool = pen->timeline->pool;
    if (!tl_comparators_want(pen->lane->source, element) ||
        (!self->comparators && !(self->comparators = tl_comparators_new(pen->lane->source, pool))))
        return;
    tl_sighting sighting = {0};
    tl_comparators_take(self->comparators, element, true, &sighting);
    if (element->kind != TL_ELEMENT_WATCH || !is_selected)
        return;
    const timed_watch *last = tl_vector_last(&self->waiting);
    if (last && is_replaced(last, &sighting))
        self->waiting.count--;
    else
        store_if_full(self, pen->timeline);
    pool->failed |= !tl_vector_add(&self->waiting, (timed_watch){pen->time, sighting});
}

static tl_track *track_of(marker *self, const tl_watched *watched)
{
    tl_key key = TL_KEY((uintptr_t)watched);
    tl_track *track = tl_table_get(&self->tracks, key);
    if (track)
        return track;
    tl_pool *pool = self->pen.timeline->pool;
    track = tl_pen_track(&self->pen, tl_pool_format(pool, "values of %s", watched->name));
    if (track)
        track->type = watched->type;
    pool->failed |= !tl_table_put(&self->tracks, key, track);
    return track;
}

/* A counter has only numbers, so a value that is a word is an instant as well. */
static void mark_value(marker *self, const tl_watched *watched, uint32_t bits)
{
    tl_track *track = track_of(self, watched);
    double number = tl_typed_number(watched->type, bits);
    const char *word = tl_typed_word(watched->type, number);
    tl_pen_add(&self->pen, track, TL_MARK_COUNTER, watched->name, number);
    if (word && watched->type->kind != TL_TYPE_BOOLEAN)
        tl_pen_add(&self->pen, track, TL_MARK_INSTANT, word, 0);
}

static void add_code(marker *self, uint32_t pc)
{
    const tl_placement *placement =
        tl_placements_at(&tl_source_entry_of(self->pen.lane->source)->code, pc);
    tl_place place = tl_code_file_locate(placement ? &placement->file : NULL, pc, false);
    tl_text_format(&self->text, " by %s at 0x%x", place.function ? place.function : "the code", pc);
}

static void mark(marker *self, const timed_watch *timed)
{
    const tl_sighting *sighting = &timed->sighting;
    const tl_watched *watched = tl_comparators_judge(self->comparators, sighting);
    self->pen.time = timed->time;
    if (sighting->size)
        mark_value(self, watched, sighting->value);
    if (sighting->size && !sighting->has_pc)
        return;
    self->text.size = 0;
    tl_text_format(&self->text, "%s %s", watched->name,
                   !sighting->size      ? "accessed"
                   : sighting->is_write ? "written"
                                        : "read");
    if (sighting->has_pc)
        add_code(self, sighting->pc);
    tl_pen_add_text(&self->pen, "watches", tl_text_string(&self->text));
}

void tl_watch_marks_end(tl_watch_marks *self, tl_pen pen)
{
    if (!self->comparators)
        return;
    marker own = {self->comparators, .pen = pen};
    TL_VECTOR(timed_watch) loaded = {0};
    for (size_t i = 0; i < self->blocks.count; i++) {
        tl_mark_block block = self->blocks.items[i];
        bool is_loaded = tl_vector_reserve(&loaded, block.count) &&
                         tl_timeline_load(pen.timeline, block.position, loaded.items,
                                          block.count * sizeof(timed_watch));
        for (size_t k = 0; is_loaded && k < block.count; k++)
            mark(&own, &loaded.items[k]);
    }
    for (size_t i = 0; i < self->waiting.count; i++)
        mark(&own, &self->waiting.items[i]);
    pen.timeline->pool->failed |= loaded.failed || own.text.failed;
    tl_vector_release(&loaded);
    tl_table_release(&own.tracks);
    tl_text_release(&own.text);
}
