#include "live/raw_stream.h"

#include "dumps/dump.h"
#include "error.h"
#include "formats/format.h"
#include "formats/raw/sources.h"
#include "health/buffers.h"
#include "health/holes.h"
#include "health/review.h"

enum { ASK_EVERY_TIME = 4 << 10, LONGEST_INPUT = 64 << 10 };

bool tl_raw_stream_start(tl_raw_stream *self, tl_receiver *receiver)
{
    tl_capture *capture = receiver->capture;
    return tl_framing_parse(capture->options.framing, &self->framing, &receiver->error) == TL_OK &&
           tl_raw_sources_new(capture, &receiver->error);
}

void tl_raw_stream_release(void *state)
{
    tl_raw_stream *self = state;
    tl_text_release(&self->head);
    tl_unwrapper_release(&self->unwrapper);
    tl_splitter_free(self->splitter);
    tl_split_release(&self->split);
    tl_late_release(&self->late);
}

static const char *fate_of_rest(const tl_receiver *receiver)
{
    return receiver->options.path ? "only saved" : "left out";
}

static void tell_assumptions(tl_receiver *receiver, tl_raw_stream *self)
{
    for (const char *flags;
         (flags = tl_capture_assumption(receiver->capture, self->assumptions_told));
         self->assumptions_told++)
        tl_receiver_remark(receiver, "assumed %s", flags);
}

static void decode_frames(tl_receiver *receiver, tl_raw_stream *self, tl_input input)
{
    tl_buffer_entry *buffer = self->buffer;
    tl_pieces *pieces = &self->split.pieces;
    if (!self->splitter)
        self->splitter = tl_splitter_new(buffer, &self->known);
    if (!self->splitter || !tl_splitter_push(self->splitter, input, true, &self->split)) {
        tl_fail_memory(&receiver->error);
        return;
    }
    if (input.last) {
        tl_splitter_free(self->splitter);
        self->splitter = NULL;
    }
    tl_split_count(&self->split, buffer);
    if (tl_late_keep(&self->late, buffer, pieces, input.last) &&
        tl_late_judge(&self->late, buffer, pieces, input.last)) {
        tl_known_ids_list(&self->known, buffer);
        tell_assumptions(receiver, self);
    }
    receiver->capture->pool.failed |= self->late.failed;
    for (size_t i = 0; i < pieces->count; i++) {
        const tl_piece *piece = &pieces->items[i];
        bool is_break = piece->id == TL_ID_UNKNOWN && piece->input.last;
        for (size_t k = 0; k < buffer->sources.count; k++)
            if (is_break || buffer->sources.items[k]->source.id == piece->id)
                tl_receiver_decode(receiver, buffer->sources.items[k], piece->input);
    }
}

static bool is_framed(const tl_raw_stream *self)
{
    return self->buffer->buffer.framing != TL_FRAMING_NONE;
}

static void decode(tl_receiver *receiver, tl_raw_stream *self, tl_input input)
{
    if (is_framed(self))
        decode_frames(receiver, self, input);
    else
        tl_receiver_decode(receiver, tl_vector_at(&self->buffer->sources, 0), input);
}

/* Decodes all that has been unwrapped, with a break at each hole. */
static void decode_trace(tl_receiver *receiver, tl_raw_stream *self)
{
    tl_unwrapper *from = &self->unwrapper;
    tl_capture *capture = receiver->capture;
    capture->pool.failed |= tl_unwrapper_failed(from);
    for (size_t at = 0; !capture->pool.failed;) {
        uint64_t offset = from->trace_start + at;
        size_t size = TL_MIN(from->trace.size - at, (size_t)LONGEST_INPUT);
        const tl_hole *hole =
            self->holes_passed < from->holes.count ? &from->holes.items[self->holes_passed] : NULL;
        if (hole && hole->from == offset) {
            decode(receiver, self, (tl_input){.offset = offset, .last = true});
            tl_warn_of_live_hole(capture, hole, ++self->holes_passed);
            continue;
        }
        if (!size)
            break;
        size = hole ? (size_t)TL_MIN(size, hole->from - offset) : size;
        decode(receiver, self,
               (tl_input){(const uint8_t *)from->trace.bytes + at, size, .offset = offset});
        at += size;
    }
    tl_unwrapper_take(from);
}

static void start_decoding(tl_receiver *receiver, tl_raw_stream *self)
{
    tl_capture *capture = receiver->capture;
    tell_assumptions(receiver, self);
    if (is_framed(self)) {
        self->buffer->first_stray = UINT64_MAX;
        tl_known_ids_list(&self->known, self->buffer);
    } else if (!capture->sources.count) {
        tl_capture_lose(capture, "no_source",
                        "no source was found in the first %zu bytes, so they are %s",
                        self->head.size, fate_of_rest(receiver));
        tl_capture_suggest(capture, "check_protocol");
    }
}

/* Decodes the last frames, and warns of what was wrong with any. */
static void finish_frames(tl_receiver *receiver, tl_raw_stream *self)
{
    tl_capture *capture = receiver->capture;
    const tl_capture_options *options = &capture->options;
    decode_frames(receiver, self, (tl_input){.offset = self->unwrapper.trace_start, .last = true});
    if (tl_review_start(capture, &receiver->error) != TL_OK)
        return;
    tl_review_frames(capture, self->buffer);
    const char *ids = tl_review_list_ids(&capture->pool, self->buffer, false);
    if (*ids && !options->id_count)
        tl_capture_lose(capture, "unknown_id",
                        "%s: no source is known for trace ID %s, so those bytes are %s",
                        capture->path, ids, fate_of_rest(receiver));
}

/* What cannot be decoded is still worth saving. */
static void refuse(tl_receiver *receiver, tl_raw_stream *self, const tl_error *error)
{
    tl_capture *capture = receiver->capture;
    if (error->status != TL_ERROR_FORMAT) {
        receiver->error = *error;
        return;
    }
    self->is_refused = true;
    tl_capture_lose(capture, "not_decoded", "the bytes are %s: %s", fate_of_rest(receiver),
                    error->text);
    tl_capture_suggest(capture, tl_pool_format(&capture->pool, "%s", tl_error_remedy(error)));
}

static void detect(tl_receiver *receiver, tl_raw_stream *self, bool is_all)
{
    tl_capture *capture = receiver->capture;
    tl_unwrapper *unwrapper = &self->unwrapper;
    tl_bytes head = {(const uint8_t *)self->head.bytes, self->head.size};
    /* All of the head at once needs the least padding, which would hide the trace. */
    if (unwrapper->is_orbflow || tl_orbflow_recognise(head)) {
        tl_unwrapper_release(unwrapper);
        *unwrapper = (tl_unwrapper){.is_orbflow = true};
        tl_unwrapper_add(unwrapper, head);
        if (is_all)
            tl_unwrapper_finish(unwrapper);
    }
    tl_bytes trace = {(const uint8_t *)unwrapper->trace.bytes, unwrapper->trace.size};
    self->file = tl_file_borrow(capture->path, trace.start, trace.size);
    tl_opening opening = {&self->file, tl_bytes_head(trace, TL_HEAD_BYTES),
                          .framing = self->framing};
    if (unwrapper->is_orbflow)
        tl_opening_set_made_frames(&opening);
    self->tried = head.size;
    self->next_try = head.size + (head.size < ASK_EVERY_TIME ? 1 : head.size / 4);
    tl_error error;
    if (tl_dump_recognise(head.start, head.size)) {
        tl_fail(&error, TL_ERROR_FORMAT,
                "they are a text dump, which is read only as a whole file");
        refuse(receiver, self, &error);
        return;
    }
    if (!is_all && head.size < TL_HEAD_BYTES &&
        (!trace.size || tl_orbflow_may_follow(head) || !tl_raw_can_decide(capture, &opening)))
        return;
    if (tl_raw_capture.load(capture, &opening, &error) != TL_OK ||
        tl_capture_finish(capture, &error) != TL_OK)
        refuse(receiver, self, &error);
    else if ((self->buffer = tl_vector_at(&capture->buffers, 0)))
        start_decoding(receiver, self);
}

void tl_raw_stream_pause(tl_receiver *receiver, void *state, bool last)
{
    tl_raw_stream *self = state;
    if (self->is_refused || receiver->error.status != TL_OK)
        return;
    (last ? tl_unwrapper_finish : tl_unwrapper_pause)(&self->unwrapper);
    if (!self->buffer && self->head.size && (last || self->head.size > self->tried))
        detect(receiver, self, last);
    if (self->buffer)
        decode_trace(receiver, self);
    if (last && self->buffer && is_framed(self) && receiver->error.status == TL_OK)
        finish_frames(receiver, self);
}

void tl_raw_stream_decode(tl_receiver *receiver, void *state, tl_input input)
{
    tl_raw_stream *self = state;
    if (self->is_refused)
        return;
    tl_unwrapper_add(&self->unwrapper, (tl_bytes){input.next, input.left});
    if (!self->buffer) {
        tl_text_add_bytes(&self->head, input.next, input.left);
        receiver->capture->pool.failed |= self->head.failed;
        if (self->head.size >= self->next_try)
            detect(receiver, self, false);
    }
    if (self->buffer)
        decode_trace(receiver, self);
}
