#include "formats/wrapped/unwrapper.h"

#include "formats/wrapped/marks.h"

static const uint8_t mark[] = TL_MARK_START;

void tl_unwrapper_release(tl_unwrapper *self)
{
    tl_text_release(&self->trace);
    tl_vector_release(&self->holes);
}

static void add_hole(tl_unwrapper *self, const char *cause, uint64_t place)
{
    tl_framer_flush(&self->framer, &self->trace);
    uint64_t end = self->trace_start + self->trace.size;
    tl_holes_add(&self->holes, (tl_hole){end, end, cause, place});
}

/* Returns NULL, or what is wrong with the frame. */
static const char *add_frame(tl_unwrapper *self, tl_bytes frame)
{
    uint8_t plain[TL_ORBFLOW_LONGEST];
    size_t size;
    const char *fault = tl_orbflow_unpack(frame, plain, &size);
    /* Tags that no source can have share a reserved ID, whose bytes are reported as strays. */
    if (!fault)
        tl_framer_add(&self->framer, *plain && *plain <= TL_ID_LAST ? *plain : TL_ID_LAST + 1,
                      (tl_bytes){plain + 1, size - 1}, &self->trace);
    return fault;
}

static void end_frame(tl_unwrapper *self)
{
    tl_bytes frame = {self->frame, self->frame_size};
    bool is_too_long = frame.size == sizeof self->frame;
    if (!is_too_long && tl_orbflow_skip_signature(&frame)) {
        self->is_in_step = true;
        if (self->frame_position)
            add_hole(self, "another recording starts", self->frame_position);
    }
    const char *fault = frame.size ? add_frame(self, frame) : NULL;
    if (fault && self->is_in_step)
        add_hole(self, fault, self->frame_position);
    self->is_in_step = true;
    self->frame_size = 0;
}

static void add_to_frames(tl_unwrapper *self, const uint8_t *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        if (!self->frame_size)
            self->frame_position = self->position + at;
        if (!bytes[at])
            end_frame(self);
        else if (self->frame_size < sizeof self->frame)
            self->frame[self->frame_size++] = bytes[at];
    }
}

static void pass_on(tl_unwrapper *self, const uint8_t *bytes, size_t size)
{
    if (self->is_orbflow)
        add_to_frames(self, bytes, size);
    else
        tl_text_add_bytes(&self->trace, bytes, size);
    self->position += size;
}

static void end_mark(tl_unwrapper *self, uint8_t kind)
{
    if (kind == TL_MARK_BREAK) {
        add_hole(self, "the stream broke off and began again", self->position);
        self->frame_size = 0;
        self->is_in_step = false;
    }
    self->position += TL_MARK_SIZE;
    self->matched = 0;
}

void tl_unwrapper_add(tl_unwrapper *self, tl_bytes wrapped)
{
    while (wrapped.size) {
        uint8_t byte = wrapped.start[0];
        size_t used = 1;
        if (self->matched < TL_MARK_SIZE - 1 && byte == mark[self->matched]) {
            self->matched++;
        } else if (self->matched == TL_MARK_SIZE - 1 &&
                   (byte == TL_MARK_BREAK || byte == TL_MARK_REMINDER)) {
            end_mark(self, byte);
        } else {
            tl_unwrapper_pause(self);
            const uint8_t *next = memchr(wrapped.start, mark[0], wrapped.size);
            used = next ? (size_t)(next - wrapped.start) : wrapped.size;
            pass_on(self, wrapped.start, used);
        }
        wrapped = tl_bytes_after(wrapped, used);
    }
    tl_framer_flush(&self->framer, &self->trace);
}

void tl_unwrapper_pause(tl_unwrapper *self)
{
    pass_on(self, mark, self->matched);
    self->matched = 0;
}

void tl_unwrapper_finish(tl_unwrapper *self)
{
    tl_unwrapper_pause(self);
    if (self->frame_size)
        end_frame(self);
    tl_framer_flush(&self->framer, &self->trace);
}
