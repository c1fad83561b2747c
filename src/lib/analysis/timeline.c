#include "analysis/timeline.h"

#include "paths.h"

#include <errno.h>

enum { BLOCK_MARKS = 1024, KEY_NAME = 1, KEY_TRACK };

void tl_timeline_release(tl_timeline *self)
{
    for (size_t i = 0; i < self->tracks.count; i++)
        tl_vector_release(&self->tracks.items[i]->marks);
    if (self->has_file)
        tl_file_close(&self->file);
    tl_table_release(&self->index);
}

tl_lane *tl_timeline_add_lane(tl_timeline *self, const tl_core_state *core)
{
    const tl_source *source = core->source;
    tl_lane *lane = tl_pool_add_new(self->pool, &self->lanes);
    if (lane)
        *lane = (tl_lane){
            source,
            tl_pool_format(self->pool, "%s (%s)", source->name, tl_base_name(source->buffer->path)),
            .index = core->index};
    return lane;
}

uint32_t tl_timeline_name(tl_timeline *self, const char *text)
{
    tl_table_slot *slot = tl_table_slot_for(&self->index, TL_TEXT_KEY(text, KEY_NAME));
    self->pool->failed |= !slot;
    if (slot && !slot->number && tl_pool_add(self->pool, &self->names, slot->key.text))
        slot->number = self->names.count;
    return slot ? (uint32_t)slot->number : 0;
}

tl_track *tl_timeline_add_track(tl_timeline *self, tl_track_group group, tl_lane *lane,
                                const char *name)
{
    tl_track *track = tl_pool_add_new(self->pool, &self->tracks);
    if (track)
        *track = (tl_track){group, tl_pool_format(self->pool, "%s", name), .lane = lane};
    return track;
}

tl_track *tl_timeline_named_track(tl_timeline *self, tl_lane *lane, const char *name)
{
    tl_key key = TL_TEXT_KEY(name, KEY_TRACK, lane->index);
    tl_track *track = tl_table_get(&self->index, key);
    if (track || !(track = tl_timeline_add_track(self, tl_lane_group(lane), lane, name)))
        return track;
    track->is_in_ticks = true;
    self->pool->failed |= !tl_table_put(&self->index, key, track);
    return track;
}

static bool has_marks(const tl_track *track)
{
    return track->marks.count || track->blocks.count;
}

uint64_t tl_timeline_store(tl_timeline *self, const void *bytes, size_t size)
{
    if (!self->has_file)
        self->problem = tl_file_open_scratch(&self->file, "the timeline");
    self->has_file = true;
    uint64_t position = self->file.size;
    if (!self->problem)
        self->problem = tl_file_append(&self->file, bytes, size);
    return position;
}

bool tl_timeline_load(tl_timeline *self, uint64_t position, void *bytes, size_t size)
{
    ptrdiff_t read = self->problem ? 0 : tl_file_read(&self->file, position, bytes, size);
    if (!self->problem && read != (ptrdiff_t)size)
        self->problem = read < 0 ? (int)-read : EIO;
    return !self->problem;
}

static void append(tl_timeline *self, tl_track *track, tl_mark mark)
{
    if (!has_marks(track))
        track->first_time = mark.time;
    self->pool->failed |= !tl_vector_add(&track->marks, mark);
}

static void store_if_full(tl_timeline *self, tl_track *track)
{
    size_t count = track->marks.count;
    if (count < BLOCK_MARKS)
        return;
    uint64_t position = tl_timeline_store(self, track->marks.items, count * sizeof(tl_mark));
    tl_pool_add(self->pool, &track->blocks, (tl_mark_block){position, count});
    track->marks.count = 0;
}

void tl_timeline_add_fields(tl_timeline *self, tl_track *track, uint64_t time, double value,
                            uint32_t name, uint32_t kind)
{
    if (!track || !name)
        return;
    track->has_counters |= kind == TL_MARK_COUNTER;
    append(self, track, (tl_mark){time, value, name, kind});
    store_if_full(self, track);
}

static size_t room_for(const char *text)
{
    return strlen(text) / sizeof(tl_mark) + 1;
}

void tl_timeline_add_text(tl_timeline *self, tl_track *track, uint64_t time, const char *text)
{
    size_t room = room_for(text);
    if (!track || !tl_vector_reserve(&track->marks, 1 + room)) {
        self->pool->failed = true;
        return;
    }
    append(self, track, (tl_mark){time, .kind = TL_MARK_INSTANT});
    track->marks.items[track->marks.count + room - 1] = (tl_mark){0};
    memcpy(track->marks.items + track->marks.count, text, strlen(text) + 1);
    track->marks.count += room;
    store_if_full(self, track);
}

/* Moves on to the next block, or to the marks after the last. Returns false at the end. */
static bool refill(tl_mark_cursor *self)
{
    const tl_track *track = self->track;
    size_t index = self->blocks_read++;
    self->next = track->marks.items;
    self->left = index == track->blocks.count ? track->marks.count : 0;
    if (index >= track->blocks.count)
        return self->left;
    tl_mark_block block = track->blocks.items[index];
    self->timeline->pool->failed |= !tl_vector_reserve(&self->loaded, block.count);
    self->next = self->loaded.items;
    if (!self->loaded.failed && tl_timeline_load(self->timeline, block.position, self->loaded.items,
                                                 block.count * sizeof(tl_mark)))
        self->left = block.count;
    return self->left;
}

const char *tl_mark_cursor_next(tl_mark_cursor *self, tl_mark *mark)
{
    if (!self->left && !refill(self))
        return NULL;
    const tl_lane *lane = self->track->lane;
    *mark = *self->next;
    if (self->track->is_in_ticks && lane->has_time)
        mark->time = (uint64_t)tl_source_time(lane->source, TL_MAX(mark->time, lane->first_ticks));
    mark->time += (uint64_t)lane->shift;
    if ((int64_t)mark->time > (int64_t)self->latest)
        self->latest = mark->time;
    mark->time = self->latest;
    const char *name =
        mark->name ? self->timeline->names.items[mark->name - 1] : (const char *)(self->next + 1);
    size_t room = mark->name ? 1 : 1 + room_for(name);
    self->next += room;
    self->left -= room;
    return name;
}

void tl_mark_cursor_release(tl_mark_cursor *self)
{
    tl_vector_release(&self->loaded);
}

void tl_timeline_replay(tl_timeline *self, tl_mark_reader *reader, void *user)
{
    uint32_t *numbers = tl_pool_new(self->pool, (self->names.count + 1) * sizeof *numbers);
    uint32_t named = 0;
    for (size_t i = 0; numbers && i < self->shown_count; i++) {
        tl_mark_cursor cursor = {self, .track = self->tracks.items[i]};
        tl_mark mark;
        for (const char *name; (name = tl_mark_cursor_next(&cursor, &mark));) {
            if (mark.name && !numbers[mark.name])
                numbers[mark.name] = ++named;
            mark.name = numbers[mark.name];
            reader(user, cursor.track, &mark, name);
        }
        tl_mark_cursor_release(&cursor);
    }
}

static bool is_shown(const tl_track *track)
{
    return has_marks(track) && !track->is_hidden;
}

static int by_group(const void *one, const void *other)
{
    const tl_track *a = *(tl_track *const *)one;
    const tl_track *b = *(tl_track *const *)other;
    if (is_shown(a) != is_shown(b))
        return is_shown(a) ? -1 : 1;
    if (a->group.order != b->group.order)
        return TL_COMPARE(a->group.order, b->group.order);
    int order = strcmp(a->group.label, b->group.label);
    order = order ? order : TL_COMPARE(a->is_handler, b->is_handler);
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : TL_COMPARE(a->first_time, b->first_time);
}

static int by_index(const void *one, const void *other)
{
    return TL_COMPARE((*(tl_lane *const *)one)->index, (*(tl_lane *const *)other)->index);
}

static void number_tracks(tl_timeline *self)
{
    tl_vector_sort(&self->tracks, by_group);
    for (size_t i = 0; i < self->tracks.count && is_shown(self->tracks.items[i]); i++) {
        tl_track *track = self->tracks.items[i];
        const tl_track *before = i ? self->tracks.items[i - 1] : NULL;
        track->index = (uint32_t)self->shown_count++;
        if (before)
            track->group_index =
                before->group_index + (before->group.order != track->group.order ||
                                       strcmp(before->group.label, track->group.label) != 0);
    }
}

void tl_timeline_settle(tl_timeline *self)
{
    const tl_clock **clocks = tl_pool_new(self->pool, self->lanes.count * sizeof(tl_clock *));
    int64_t *shifts = tl_pool_new(self->pool, self->lanes.count * sizeof *shifts);
    size_t count = 0;
    size_t untimed = 0;
    bool has_ticks = false;
    tl_vector_sort(&self->lanes, by_index);
    number_tracks(self);
    for (size_t i = 0; clocks && shifts && i < self->lanes.count; i++) {
        const tl_lane *lane = self->lanes.items[i];
        if (lane->has_time)
            clocks[count++] = lane->source->clock;
        untimed += !lane->has_time;
        has_ticks |= lane->has_time && !lane->source->clock->hertz;
    }
    self->is_aligned =
        tl_timeline_align(clocks, count, shifts) && (!untimed || self->lanes.count == 1);
    for (size_t i = 0, k = 0; k < count; i++) {
        tl_lane *lane = self->lanes.items[i];
        lane->shift = lane->has_time ? shifts[k++] : 0;
    }
    const char *sentences = tl_pool_format(
        self->pool, "%s%s%s",
        untimed ? " Where a source has no time, one instruction or record is shown as 1 ns." : "",
        has_ticks ? " Where a clock's rate is not known, one tick is shown as 1 ns." : "",
        self->is_aligned ? "" : " " TL_UNALIGNED_REMARK);
    self->remark = sentences + strspn(sentences, " ");
}
