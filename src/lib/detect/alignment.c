#include "detect/alignment.h"

#include "detect/evidence.h"

#include <inttypes.h>

enum { WINDOW = 1024, STRIDE = 64, MOST_SLIPS = 256, NEAR = 2 * WINDOW };

typedef struct survey {
    tl_capture *capture;
    const tl_buffer_entry *buffer;
    tl_extent whole;
    tl_sample sample;
    uint64_t starts[MOST_SLIPS]; /* of the stretches after the first */
    size_t slip_count;
} survey;

/* The score of the window at `start`, where 0 is flawless. */
static int64_t misfit(survey *self, uint64_t start)
{
    uint8_t bytes[WINDOW];
    ptrdiff_t size = tl_file_read(self->whole.file, self->whole.position + start, bytes, WINDOW);
    tl_sample_split(&self->sample, (tl_bytes){bytes, size < 0 ? 0 : (size_t)size},
                    (tl_layout){self->buffer->buffer.framing, 0});
    int64_t penalty = 0;
    for (unsigned id = 0; id < TL_ID_UNKNOWN; id++)
        penalty += (int64_t)self->sample.ids[id].size;

    const tl_list *sources = &self->buffer->sources;
    for (size_t i = 0; i < sources->count; i++) {
        const tl_source *source = sources->items[i];
        tl_bytes own = tl_sample_bytes(
            &self->sample, self->buffer->buffer.framing == TL_FRAMING_NONE ? 0 : source->id);
        penalty -= (int64_t)own.size;
        /* A lone source need not repeat its ID. */
        if (!own.size && sources->count == 1)
            own = tl_sample_bytes(&self->sample, TL_ID_UNKNOWN);
        tl_evidence evidence = own.size ? tl_weigh_packets(source->options, own) : (tl_evidence){0};
        self->capture->pool.failed |= evidence.failed;
        /* The window starts inside a packet, which may cost one bad one. */
        int64_t lost = (int64_t)evidence.bytes - evidence.packets - WINDOW / 16;
        penalty += lost > 0 ? lost : 0;
    }
    return penalty;
}

static bool is_clean(int64_t penalty)
{
    return penalty < WINDOW / 8;
}

/* The alignment near a place: `usual`, unless that is plainly wrong and another plainly right. */
static unsigned phase_at(survey *self, uint64_t place, unsigned usual)
{
    place -= place % TL_FRAME_BYTES;
    int64_t least = misfit(self, place + usual);
    int64_t usual_penalty = least;
    unsigned best = usual;
    for (unsigned phase = 0; phase < TL_FRAME_BYTES && !is_clean(usual_penalty); phase++) {
        int64_t penalty = misfit(self, place + phase);
        if (penalty < least) {
            least = penalty;
            best = phase;
        }
    }
    return is_clean(least) && 4 * least < usual_penalty ? best : usual;
}

/* The place between two windows where the later one's alignment starts to fit. */
static uint64_t find_slip(survey *self, uint64_t from, uint64_t to, unsigned after)
{
    uint64_t start = to - to % TL_FRAME_BYTES + after;
    int64_t least = misfit(self, start);
    while (start > from + STRIDE && misfit(self, start - STRIDE) <= least + STRIDE / 4)
        start -= STRIDE;
    return start;
}

/* Halves the span for as long as its two ends disagree. */
static void find_slips(survey *self, unsigned phase)
{
    uint64_t end = self->whole.length - WINDOW;
    for (uint64_t low = 0; self->slip_count < MOST_SLIPS && phase_at(self, end, phase) != phase;) {
        uint64_t high = end;
        while (high - low > NEAR) {
            uint64_t middle = low + (high - low) / 2;
            *(phase_at(self, middle, phase) == phase ? &low : &high) = middle;
        }
        phase = phase_at(self, high, phase);
        uint64_t start = find_slip(self, low, high, phase);
        if (!self->slip_count || start > self->starts[self->slip_count - 1])
            self->starts[self->slip_count++] = start;
        if (high == end)
            break;
        low = high;
    }
}

bool tl_alignment_fits(tl_capture *capture, const tl_buffer_entry *buffer)
{
    survey self = {.capture = capture, .buffer = buffer, .whole = buffer->extents[0]};
    bool fits = is_clean(misfit(&self, 0));
    capture->pool.failed |= self.sample.failed;
    tl_sample_release(&self.sample);
    return fits;
}

static void add_stretch(survey *self, tl_buffer_entry *buffer, uint64_t end)
{
    tl_extent extent = self->whole;
    extent.position += buffer->buffer.length;
    extent.length = end - buffer->buffer.length;
    extent.last = true;
    if (extent.length)
        tl_buffer_add_extent(self->capture, buffer, extent);
}

void tl_alignment_repair(tl_capture *capture, tl_buffer_entry *buffer, unsigned offset, bool search)
{
    if (buffer->extent_count != 1 || buffer->buffer.framing != TL_FRAMING_FRAMES ||
        buffer->buffer.length <= offset)
        return;
    survey self = {.capture = capture, .buffer = buffer, .whole = buffer->extents[0]};
    unsigned phase = search ? phase_at(&self, 0, offset) : offset;
    if (phase != offset)
        tl_capture_warn(capture, "starts_mid_frame",
                        "%s: it starts inside a frame; the first whole one is at offset %u",
                        buffer->buffer.path, phase);
    if (!self.whole.file->is_stream && self.whole.length > NEAR)
        find_slips(&self, phase);
    capture->pool.failed |= self.sample.failed;
    tl_sample_release(&self.sample);

    buffer->extent_count = 0;
    buffer->buffer.length = 0;
    add_stretch(&self, buffer, phase);
    for (size_t i = 0; i < self.slip_count; i++) {
        tl_capture_lose(capture, "frames_slip",
                        "%s: the frames change alignment near offset %" PRIu64
                        ", so bytes were lost or added there",
                        buffer->buffer.path, self.starts[i]);
        add_stretch(&self, buffer, self.starts[i]);
    }
    add_stretch(&self, buffer, self.whole.length);
}
