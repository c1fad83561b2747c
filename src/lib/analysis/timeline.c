#include "analysis/timeline.h"

enum { BLOCK = 2048 * sizeof(tl_mark) };

void tl_timeline_release(tl_timeline *self)
{
    for (size_t i = 0; i < self->lanes.count; i++)
        tl_text_release(&((tl_lane_clock *)self->lanes.items[i])->readings);
    if (self->has_file)
        tl_file_close(&self->file);
    tl_table_release(&self->index);
    tl_text_release(&self->block);
}

tl_lane_clock *tl_timeline_lane(tl_timeline *self, const tl_source *source)
{
    tl_lane_clock *lane = tl_list_add_new(&self->lanes, self->pool, sizeof *lane);
    const char *slash = strrchr(source->buffer->path, '/');
    if (lane)
        *lane = (tl_lane_clock){source,
                                tl_pool_format(self->pool, "%s (%s)", source->name,
                                               slash ? slash + 1 : source->buffer->path),
                                .index = (uint32_t)self->lanes.count - 1};
    return lane;
}

uint32_t tl_timeline_name(tl_timeline *self, const char *text)
{
    tl_table_slot *slot = tl_table_slot_for(&self->index, tl_hash_text(text));
    self->pool->failed |= !slot;
    if (slot && !slot->number &&
        tl_list_add(&self->names, self->pool, (void *)tl_pool_format(self->pool, "%s", text)))
        slot->number = self->names.count;
    return slot ? (uint32_t)slot->number : 0;
}

tl_track *tl_timeline_track(tl_timeline *self, tl_lane_clock *lane, const char *name,
                            bool counts_instructions)
{
    uint64_t key = tl_hash(tl_hash_text(name), 2 * (uint64_t)lane->index + counts_instructions + 1);
    tl_track *track = tl_table_get(&self->index, key);
    if (track || !(track = tl_list_add_new(&self->tracks, self->pool, sizeof *track)))
        return track;
    *track =
        (tl_track){(uint32_t)self->tracks.count - 1, lane, tl_pool_format(self->pool, "%s", name),
                   .counts_instructions = counts_instructions};
    self->pool->failed |= !tl_table_put(&self->index, key, track);
    return track;
}

void tl_timeline_add(tl_timeline *self, tl_track *track, tl_mark_kind kind, uint64_t time,
                     uint32_t name, double value)
{
    if (!track || !name)
        return;
    tl_text_add_bytes(&self->block,
                      &(tl_mark){time, value, name, track->index & 0xfffffffU, kind & 15U},
                      sizeof(tl_mark));
    track->has_marks = true;
    self->count++;
    self->pool->failed |= self->block.failed;
    if (self->block.size < BLOCK)
        return;
    if (!self->has_file)
        self->problem = tl_file_open_scratch(&self->file, "the timeline");
    self->has_file = true;
    self->problem = self->problem
                        ? self->problem
                        : tl_file_append(&self->file, self->block.bytes, self->block.size);
    self->block.size = 0;
}

/* In the unit of tl_source_time(), before any shift. Outside the readings an instruction takes 1.
 */
static int64_t time_of(tl_track *track, uint64_t time)
{
    const tl_lane_clock *lane = track->lane;
    const tl_reading *readings = (const tl_reading *)lane->readings.bytes;
    size_t count = lane->readings.size / sizeof *readings;
    if (!track->counts_instructions || !count)
        return lane->has_time ? tl_source_time(lane->source,
                                               time > lane->first_ticks ? time : lane->first_ticks)
                              : (int64_t)time;
    while (track->cursor + 1 < count && readings[track->cursor + 1].position < time)
        track->cursor++;
    const tl_reading *before = &readings[track->cursor];
    if (time <= before->position || track->cursor + 1 == count)
        return (int64_t)(before->value + (time - before->position));
    return (int64_t)tl_reading_between(before, before + 1, time);
}

void tl_timeline_replay(tl_timeline *self, tl_mark_reader *reader, void *user)
{
    for (size_t i = 0; i < self->tracks.count; i++) {
        tl_track *track = self->tracks.items[i];
        track->cursor = 0;
        track->latest = 0;
    }
    tl_mark marks[BLOCK / sizeof(tl_mark)];
    for (uint64_t at = 0; at <= self->file.size && !self->problem; at += BLOCK) {
        ptrdiff_t size = at < self->file.size ? tl_file_read(&self->file, at, marks, BLOCK)
                                              : (ptrdiff_t)self->block.size;
        self->problem = size < 0 ? (int)-size : 0;
        if (at == self->file.size && size > 0)
            memcpy(marks, self->block.bytes, (size_t)size);
        for (ptrdiff_t i = 0; i < size / (ptrdiff_t)sizeof *marks; i++) {
            tl_track *track = self->tracks.items[marks[i].track];
            int64_t time =
                (int64_t)((uint64_t)time_of(track, marks[i].time) + (uint64_t)track->lane->shift);
            marks[i].time = track->latest =
                time > (int64_t)track->latest ? (uint64_t)time : track->latest;
            reader(user, track, &marks[i]);
        }
    }
}

bool tl_timeline_align(const tl_clock *const *clocks, size_t count, int64_t *shifts)
{
    const tl_clock *first = NULL; /* that knows the time of day */
    bool same = true;
    for (size_t i = 0; i < count; i++) {
        same &= !strcmp(clocks[i]->name, clocks[0]->name) && !clocks[i]->hertz == !clocks[0]->hertz;
        first = !first && clocks[i]->unix_offset ? clocks[i] : first;
    }
    bool related = true;
    const char *unmoved = NULL;
    for (size_t i = 0; i < count; i++) {
        const tl_clock *dated = clocks[i]->unix_offset ? clocks[i] : NULL;
        for (size_t k = 0; k < count && !dated; k++)
            dated = clocks[k]->unix_offset && !strcmp(clocks[k]->name, clocks[i]->name) ? clocks[k]
                                                                                        : NULL;
        shifts[i] = clocks[i]->is_placed ? clocks[i]->shift
                    : dated && first
                        ? (int64_t)((uint64_t)dated->unix_offset - (uint64_t)first->unix_offset)
                        : 0;
        const char *base = dated && first ? first->name : clocks[i]->name;
        related &= clocks[i]->hertz && (clocks[i]->is_placed || !unmoved || !strcmp(unmoved, base));
        unmoved = clocks[i]->is_placed ? unmoved : base;
    }
    return same || related;
}

const char *tl_timeline_settle(tl_timeline *self)
{
    const tl_clock **clocks = tl_pool_new(self->pool, self->lanes.count * sizeof(tl_clock *));
    int64_t *shifts = tl_pool_new(self->pool, self->lanes.count * sizeof *shifts);
    size_t count = 0;
    size_t untimed = 0;
    bool ticks = false;
    for (size_t i = 0; clocks && shifts && i < self->lanes.count; i++) {
        const tl_lane_clock *lane = self->lanes.items[i];
        if (lane->has_time)
            clocks[count++] = lane->source->clock;
        untimed += !lane->has_time;
        ticks |= lane->has_time && !lane->source->clock->hertz;
    }
    bool aligned = self->aligned =
        tl_timeline_align(clocks, count, shifts) && (!untimed || self->lanes.count == 1);
    for (size_t i = 0, k = 0; k < count; i++) {
        tl_lane_clock *lane = self->lanes.items[i];
        lane->shift = lane->has_time ? shifts[k++] : 0;
    }
    return tl_pool_format(
        self->pool, "%s%s%s",
        untimed ? "Where a source has no time, one instruction or record is shown as 1 ns. " : "",
        ticks ? "Where a clock's rate is not known, one tick is shown as 1 ns; see --rate. " : "",
        aligned ? ""
                : "Nothing relates the sources' clocks, so they are not aligned; see --offset.");
}
