#include "read/probe.h"

#include "error.h"

/* A step is about one period between sync points. */
enum { BATCH = 128, STEP = 8 << 10 };

int tl_prober_init(tl_prober *self, tl_capture *capture, tl_buffer_entry *buffer)
{
    *self = (tl_prober){.capture = capture, .buffer = buffer};
    return tl_vector_extend(&self->results, buffer->sources.count)
               ? TL_OK
               : tl_fail_memory(&capture->error);
}

void tl_prober_release(tl_prober *self)
{
    for (size_t i = 0; i < self->results.count; i++)
        tl_source_decoder_free(self->results.items[i].decoder);
    tl_vector_release(&self->results);
    tl_chunk_iterator_release(&self->iterator);
    tl_chunk_release(&self->chunk);
}

static bool is_open(const tl_probe_result *result, tl_probe_goal goal)
{
    return result->is_wanted && (!result->is_found || goal == TL_PROBE_LAST_TIME);
}

static void look_at(tl_probe_result *result, tl_probe_goal goal, const tl_element *elements,
                    size_t count)
{
    uint64_t ticks = 0;
    for (const tl_element *at = elements; at < elements + count && is_open(result, goal); at++) {
        if (!tl_element_time(at, &ticks))
            continue;
        result->is_found = true;
        result->mark.offset = at->offset;
        result->mark.time = tl_source_moment(&result->decoder->source->source, ticks);
    }
}

static int probe_source(tl_prober *self, const tl_source_entry *source, tl_probe_result *result,
                        tl_probe_goal goal)
{
    /* Either flag keeps the filters out of it. */
    unsigned flags = tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS)
                         ? TL_DECODE_OUTLINE
                         : TL_DECODE_PLAIN;
    tl_element batch[BATCH];
    ptrdiff_t count = 0;
    tl_feed feed = {0};
    while (count >= 0 && is_open(result, goal) &&
           tl_feed_advance(&feed, &self->chunk, source->source.id)) {
        result->has_bytes |= feed.input.left != 0;
        if (!result->has_bytes)
            continue;
        if (!result->decoder && !(result->decoder = tl_source_decoder_new(source, flags)))
            return tl_fail_memory(&self->capture->error);
        tl_source_decoder_enter(result->decoder, self->chunk.extent);
        while (is_open(result, goal) &&
               (count = tl_source_decoder_read(result->decoder, &feed.input, batch, BATCH)) > 0)
            look_at(result, goal, batch, (size_t)count);
    }
    return count < 0 ? tl_fail(&self->capture->error, (int)count, "%s", tl_status_text((int)count))
                     : TL_OK;
}

static bool has_open(const tl_prober *self, tl_probe_goal goal)
{
    for (size_t i = 0; i < self->results.count; i++)
        if (is_open(&self->results.items[i], goal))
            return true;
    return false;
}

int tl_probe(tl_prober *self, tl_part part, tl_probe_goal goal)
{
    tl_error *error = &self->capture->error;
    /* From the start it checks the frames in the same blocks as a reading does. */
    size_t step = part.from ? STEP : tl_grid_of(self->buffer).block;
    if (!tl_chunk_iterator_start_part(&self->iterator, self->buffer, part, step))
        return tl_fail_memory(error);
    for (size_t i = 0; i < self->results.count; i++) {
        tl_probe_result *result = &self->results.items[i];
        result->is_found = result->has_bytes = false;
        result->mark =
            (tl_time_mark){part.from - TL_MIN(part.from, step), .unsearched_to = UINT64_MAX};
        if (result->decoder && result->is_wanted)
            tl_source_decoder_reset(result->decoder);
    }
    int status = TL_OK;
    while (status == TL_OK && has_open(self, goal)) {
        if ((status =
                 tl_chunk_iterator_next(&self->iterator, self->capture, &self->chunk, error)) <= 0)
            break;
        status = tl_chunk_load(&self->chunk, error);
        status = status ? status : tl_chunk_inherit(&self->chunk, error);
        for (size_t i = 0; i < self->results.count && status == TL_OK; i++)
            status =
                probe_source(self, self->buffer->sources.items[i], &self->results.items[i], goal);
    }
    return status;
}

bool tl_capture_is_followed(const tl_capture *capture)
{
    for (size_t i = 0; capture->options.pipe_wait_ms && i < capture->buffers.count; i++) {
        const tl_extents *extents = &capture->buffers.items[i]->extents;
        for (size_t k = 0; k < extents->count; k++)
            if (extents->items[k].file->is_stream)
                return true;
    }
    return capture->follower;
}

static int find_first_times(tl_capture *capture, tl_buffer_entry *buffer)
{
    tl_prober prober;
    int status = tl_prober_init(&prober, capture, buffer);
    for (size_t i = 0; i < prober.results.count; i++) {
        const tl_source_entry *source = buffer->sources.items[i];
        prober.results.items[i].is_wanted = source->decodes && !source->times.is_sought;
    }
    status = status ? status : tl_probe(&prober, (tl_part){0, UINT64_MAX}, TL_PROBE_FIRST_TIME);
    for (size_t i = 0; i < prober.results.count && status == TL_OK; i++) {
        const tl_probe_result *result = &prober.results.items[i];
        if (result->is_wanted)
            buffer->sources.items[i]->times =
                (tl_time_index){true, !result->has_bytes, result->is_found, .first = result->mark};
    }
    tl_prober_release(&prober);
    return status;
}

int tl_probe_first_times(tl_capture *capture)
{
    if (tl_capture_is_followed(capture))
        return TL_OK;
    int status = tl_capture_keep_streams(capture);
    /* A raw dump may have gained sources since the last call. */
    for (size_t i = 0; i < capture->sources.count && status == TL_OK; i++) {
        const tl_source_entry *source = capture->sources.items[i];
        if (source->decodes && !source->times.is_sought)
            status = find_first_times(capture, source->buffer);
    }
    capture->has_first_times = status == TL_OK;
    return status;
}
