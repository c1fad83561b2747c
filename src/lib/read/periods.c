#include "read/periods.h"

#include "detect/candidates.h"
#include "read/splitter.h"

enum { BATCH = 256, FRAME = TL_FRAME_BYTES };

/* The packets that say where execution is, and then the time, come this soon after a sync packet.
 */
enum { OVERRUN = 64, TIME_REACH = 256 };

uint64_t tl_periods_window(const tl_buffer_entry *buffer)
{
    enum { PER_SOURCE = 10 << 10, MOST = 256 << 10 };
    return TL_MIN(TL_MIN(buffer->sources.count * PER_SOURCE, MOST), buffer->buffer.length);
}

tl_part tl_periods_around(const tl_buffer_entry *buffer, uint64_t offset)
{
    uint64_t window = tl_periods_window(buffer);
    return (tl_part){offset - TL_MIN(offset, window), offset + window};
}

/* A file that cannot be read is reported by the reading itself. */
static bool read_laps(tl_periods *self, tl_part part)
{
    const tl_buffer *buffer = &self->buffer->buffer;
    self->saved.count = 0;
    if (!tl_vector_reserve(&self->saved, (size_t)(part.to - part.from)))
        return false;
    for (ptrdiff_t got = 1; got > 0 && part.from < part.to; part.from += (uint64_t)got) {
        uint64_t offset = part.from % buffer->length;
        got = tl_capture_read_bytes(self->capture, buffer, offset,
                                    self->saved.items + self->saved.count,
                                    (size_t)TL_MIN(part.to - part.from, buffer->length - offset));
        self->saved.count += (size_t)TL_MAX(got, 0);
    }
    return true;
}

static bool split(tl_periods *self)
{
    tl_input input = {self->saved.items, self->saved.count, self->start, NULL, true};
    self->split.pieces.count = self->split.slips.count = 0;
    if (self->buffer->buffer.framing == TL_FRAMING_NONE)
        return tl_vector_add(&self->split.pieces, (tl_piece){input, 0, TL_ID_UNKNOWN});
    tl_known_ids_list(&self->known, self->buffer);
    tl_splitter *splitter = tl_splitter_new(self->buffer, &self->known);
    bool is_split = splitter && tl_splitter_push(splitter, input, true, &self->split);
    tl_splitter_free(splitter);
    return is_split;
}

static bool owns(const tl_periods *self, const tl_source_entry *source, const tl_piece *piece)
{
    return self->buffer->buffer.framing == TL_FRAMING_NONE || piece->id == source->source.id;
}

static tl_bytes sync_of(const tl_source_entry *source)
{
    return tl_candidate_of(source->options.protocol)->rules->sync;
}

static bool has_periods(const tl_source_entry *source)
{
    return source->decodes && sync_of(source).size &&
           tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS);
}

static void choose_source(tl_periods *self)
{
    size_t most = 0;
    for (size_t i = 0; i < self->buffer->sources.count; i++) {
        const tl_source_entry *source = self->buffer->sources.items[i];
        size_t size = 0;
        for (size_t k = 0; k < self->split.pieces.count; k++)
            if (owns(self, source, &self->split.pieces.items[k]))
                size += self->split.pieces.items[k].input.left;
        if (size > most && has_periods(source)) {
            most = size;
            self->source = source;
        }
    }
}

static bool gather(tl_periods *self)
{
    self->bytes.count = self->places.count = 0;
    if (!tl_vector_reserve(&self->bytes, self->saved.count) ||
        !tl_vector_reserve(&self->places, self->saved.count))
        return false;
    for (size_t i = 0; i < self->split.pieces.count; i++) {
        const tl_piece *piece = &self->split.pieces.items[i];
        for (size_t k = 0; owns(self, self->source, piece) && k < piece->input.left; k++) {
            self->bytes.items[self->bytes.count++] = piece->input.next[k];
            self->places.items[self->places.count++] =
                (uint32_t)(tl_input_offset(&piece->input, k) - self->start);
        }
    }
    return true;
}

static uint64_t offset_at(const tl_periods *self, size_t index)
{
    return index < self->places.count ? self->start + self->places.items[index] : TL_NOWHERE;
}

static tl_sync_period decode(const tl_periods *self, tl_decoder *decoder, tl_look look,
                             size_t first, size_t end)
{
    uint64_t lap = self->buffer->buffer.length;
    tl_inspection found = tl_inspection_start(offset_at(self, first), offset_at(self, end), lap);
    found.period.bytes = end - first;
    size_t size = TL_MIN(end + OVERRUN, self->bytes.count) - first;
    if (look == TL_LOOK_AT_TIMES && (found.period.from >= lap || found.period.to < lap))
        size = TL_MIN(size, TIME_REACH);
    tl_input input = {self->bytes.items + first, size, self->start, self->places.items + first,
                      false};
    tl_element batch[BATCH];
    ptrdiff_t count;
    tl_decoder_reset(decoder);
    while ((count = tl_decoder_read(decoder, &input, batch, BATCH)) > 0)
        for (const tl_element *at = batch; at < batch + count; at++)
            if (!tl_inspect(&found, at))
                return found.period;
    self->capture->pool.failed |= count == TL_ERROR_MEMORY;
    return found.period;
}

static size_t find_sync(const tl_periods *self, size_t from)
{
    tl_bytes rest = tl_bytes_after((tl_bytes){self->bytes.items, self->bytes.count}, from);
    return self->bytes.count - rest.size + tl_bytes_find(rest, sync_of(self->source));
}

/* A sync packet is zeros and then one other byte, and more zeros may come before it. */
static bool laps_in_mid_stream(const tl_periods *self, const tl_source_entry *source)
{
    tl_bytes sync = sync_of(source);
    size_t zeros = 0;
    for (size_t i = 0; i < self->split.pieces.count; i++) {
        const tl_input *input = &self->split.pieces.items[i].input;
        size_t at;
        TL_COUNT_WHILE(at, input->left, k, tl_input_offset(input, k) < self->buffer->buffer.length);
        for (; owns(self, source, &self->split.pieces.items[i]) && at < input->left; at++, zeros++)
            if (input->next[at])
                return zeros + 1 < sync.size || input->next[at] != sync.start[sync.size - 1];
    }
    return source == self->source;
}

static bool laps_at_sync(const tl_periods *self)
{
    const tl_sources *sources = &self->buffer->sources;
    for (size_t i = 0; i < sources->count; i++)
        if (has_periods(sources->items[i]) && laps_in_mid_stream(self, sources->items[i]))
            return false;
    return true;
}

static bool list_periods(tl_periods *self, tl_look look)
{
    bool uses_code = look == TL_LOOK_AT_CODE;
    tl_decoder_options options = self->source->options;
    options.flags |= uses_code ? TL_DECODE_CHECK_PATH : TL_DECODE_OUTLINE;
    options.image = uses_code ? options.image : NULL;
    tl_decoder *decoder = tl_decoder_new(&options, NULL);
    for (size_t first = find_sync(self, 0), end; decoder && first < self->bytes.count;
         first = end) {
        end = find_sync(self, first + sync_of(self->source).size);
        tl_vector_add(&self->list, decode(self, decoder, look, first, end));
    }
    tl_decoder_free(decoder);
    self->laps_at_sync = laps_at_sync(self);
    return decoder && !self->list.failed;
}

void tl_periods_read(tl_periods *self, tl_part part, tl_look look)
{
    self->list.count = 0;
    self->laps_at_sync = false;
    self->first_slip = TL_NOWHERE;
    self->start = part.from =
        part.from < FRAME ? 0 : part.from - part.from % FRAME + self->buffer->first_frame;
    if (part.from >= part.to)
        return;
    bool has_memory = read_laps(self, part) && split(self);
    if (has_memory && self->split.slips.count)
        self->first_slip = self->split.slips.items->from;
    if (has_memory && !self->source)
        choose_source(self);
    if (has_memory && self->source)
        has_memory = gather(self) && list_periods(self, look);
    self->capture->pool.failed |= !has_memory;
}

void tl_periods_release(tl_periods *self)
{
    tl_split_release(&self->split);
    tl_vector_release(&self->list);
    tl_vector_release(&self->saved);
    tl_vector_release(&self->bytes);
    tl_vector_release(&self->places);
}

const tl_sync_period *tl_period_before(const tl_periods *self, uint64_t offset)
{
    size_t count;
    TL_COUNT_WHILE(count, self->list.count, i, self->list.items[i].from < offset);
    return count ? &self->list.items[count - 1] : NULL;
}

const tl_sync_period *tl_period_next_timed(const tl_periods *self, const tl_sync_period *period)
{
    for (size_t i = period ? (size_t)(period - self->list.items) + 1 : 0; i < self->list.count; i++)
        if (self->list.items[i].has_time)
            return &self->list.items[i];
    return NULL;
}

tl_end_times tl_periods_end_times(const tl_periods *self)
{
    uint64_t length = self->buffer->buffer.length;
    uint64_t longest = 0;
    const tl_sync_period *last = NULL;
    const tl_sync_period *next = NULL;
    for (; (next = tl_period_next_timed(self, next)) && next->time_offset < length; last = next)
        longest = TL_MAX(longest, last && next->time > last->time ? next->time - last->time : 0);
    /* A period that lies across the end has a time of neither. */
    return last && next && next->from >= length
               ? (tl_end_times){true, next->time, last->time, longest}
               : (tl_end_times){0};
}

/* A trace unit finishes its packet first, and may have to wait for room. */
static bool is_as_long(const tl_sync_period *one, const tl_sync_period *other)
{
    enum { LEAST_SLACK = 24, SLACK_SHARE = 32 };
    return TL_MAX(one->bytes, other->bytes) - TL_MIN(one->bytes, other->bytes) <=
           TL_MAX(other->bytes / SLACK_SHARE, LEAST_SLACK);
}

tl_spacing tl_period_spacing(const tl_periods *self, const tl_sync_period *period)
{
    enum { NEIGHBOURS = 8 };
    const tl_sync_period *all = self->list.items;
    size_t place = (size_t)(period - all);
    size_t first = place - TL_MIN(place, NEIGHBOURS);
    size_t end = TL_MIN(place + NEIGHBOURS + 1, self->list.count - 1);
    /* On the second lap, the same periods come again. */
    while (end > place + 1 && all[end - 1].from >= all[first].from + self->buffer->buffer.length)
        end--;
    for (size_t i = first; i < end && period->to != TL_NOWHERE; i++) {
        size_t alike = 0;
        for (size_t k = first; k < end; k++)
            alike += is_as_long(&all[k], &all[i]);
        /* One period besides this one may be the broken one. */
        size_t others = end - first - alike - !is_as_long(period, &all[i]);
        if (alike >= 2 && others <= 1)
            return is_as_long(period, &all[i]) ? TL_SPACING_USUAL : TL_SPACING_ODD;
    }
    return TL_SPACING_UNKNOWN;
}
