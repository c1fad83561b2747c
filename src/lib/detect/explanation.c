#include "detect/explanation.h"

#include "array.h"
#include "detect/phase.h"

/* These are in bits. */
enum {
    TRACE_COST = 13, /* Trace must beat other data by this. */
    SOURCE_COST = 6, /* to name a trace ID */
    PORT_SAVING = 32,
    BARE_SYNC = 30, /* A sync packet with nothing good after it saves less. */
    CERTAIN = 200,
    TIE = 8,
};

/* A source is far larger than another if it has this many times its bytes. */
enum { FAR_LARGER = 16 };

enum { FEW_BYTES = 64, MOST_FAILURES = 12 };

/* Fill and a port's syncs are no evidence, and a wrong layout turns them into data.
 * A long source is only sampled. */
static double count_content(tl_bytes bytes)
{
    size_t step = bytes.size >> 14 | 1;
    size_t count = 0;
    for (size_t at = 0; at < bytes.size; at += step)
        count += bytes.start[at] && (bytes.start[at] & 0x7f) != 0x7f;
    return (double)(count * step);
}

/* No source has a reserved ID, so bytes that have one were damaged. */
static bool shows_damage(const tl_sample *sample)
{
    enum { FLUSH_ID = 0x7b, TRIGGER_ID = 0x7d };
    for (unsigned id = TL_ID_LAST + 1; id < TL_ID_UNKNOWN; id++)
        if (sample->ids[id].size && id != FLUSH_ID && id != TRIGGER_ID)
            return true;
    return false;
}

/* Whether all of an ID's bytes come first in the buffer. */
static bool comes_first(tl_explanation *self, tl_bytes head, unsigned id)
{
    size_t size = self->sample.ids[id].size;
    tl_sample first = {0};
    tl_sample_add(&first, tl_bytes_head(head, size + size / 8 + 3 * (size_t)TL_FRAME_BYTES),
                  self->layout);
    bool is_first = first.ids[id].size == size;
    self->sample.failed |= first.failed;
    tl_sample_release(&first);
    return is_first;
}

/* Whether an ID's bytes are likelier to be those of a far larger source, misdirected by damage. */
static bool is_taken_from(tl_explanation *self, tl_bytes head, unsigned id, unsigned other)
{
    const tl_identity *own = &self->identities[id];
    const tl_identity *larger = &self->identities[other];
    size_t size = self->sample.ids[id].size;
    if (!own->guess.protocol || !larger->guess.protocol ||
        self->sample.ids[other].size <= FAR_LARGER * size)
        return false;
    /* The zeros that end one protocol's sync packet are all of another's. */
    if (!tl_are_kin(own->guess.protocol, larger->guess.protocol))
        return own->bits < BARE_SYNC && tl_identity_is_stray(own, size) &&
               shows_damage(&self->sample);
    /* With the first ID damaged, the larger source has lost its beginning to this one. */
    if (own->starts_with_sync)
        return (own->bits < BARE_SYNC && shows_damage(&self->sample)) ||
               (!larger->starts_with_sync && comes_first(self, head, id));
    return tl_identity_is_stray(own, size) ||
           (own->bits < CERTAIN / 2.0F && shows_damage(&self->sample));
}

static void drop_strays(tl_explanation *self, tl_bytes head)
{
    for (unsigned id = TL_ID_FIRST; id <= TL_ID_LAST; id++) {
        for (unsigned other = TL_ID_FIRST; other <= TL_ID_LAST && !self->is_stray[id]; other++)
            self->is_stray[id] = is_taken_from(self, head, id, other);
        if (self->is_stray[id])
            self->identities[id].guess.protocol = NULL;
    }
}

/* Returns the ID with the most bytes that is not yet judged, or TL_ID_UNKNOWN. */
static unsigned largest_unjudged(const tl_explanation *self, size_t least)
{
    unsigned largest = TL_ID_UNKNOWN;
    for (unsigned id = 0; id <= TL_ID_LAST; id++) {
        if (self->is_judged[id] || self->sample.ids[id].size < least)
            continue;
        largest = id;
        least = self->sample.ids[id].size + 1;
    }
    return largest;
}

/* Judges the IDs that have at least `least` bytes, and gives the main one `credit` bits. If the
 * largest are all no sources, the layout has made them up, and the rest too. */
static void identify(tl_explanation *self, size_t least, float credit)
{
    bool has_source = self->is_trace;
    unsigned id;
    for (size_t tries = 0; (has_source || tries < MOST_FAILURES) &&
                           (id = largest_unjudged(self, least)) != TL_ID_UNKNOWN;
         tries++) {
        tl_identity *identity = &self->identities[id];
        *identity = tl_identify(tl_sample_bytes(&self->sample, id));
        identity->bits += id == self->main_id ? credit : 0;
        if (!tl_identity_is_source(identity))
            identity->guess.protocol = NULL;
        has_source |= identity->guess.protocol != NULL;
        self->is_judged[id] = true;
        self->sample.failed |= identity->failed;
    }
}

static size_t main_size(tl_explanation *self)
{
    for (unsigned id = 0; id <= TL_ID_LAST; id++)
        if (self->sample.ids[id].size > self->sample.ids[self->main_id].size)
            self->main_id = id;
    return self->sample.ids[self->main_id].size;
}

/* The IDs that a wrong layout makes up are many and small, so those wait until it has won. */
static size_t least_to_count(tl_explanation *self)
{
    return TL_MIN(main_size(self) / 4, (size_t)FEW_BYTES) + 1;
}

static void add_up(tl_explanation *self, double content)
{
    double total = 0;
    for (unsigned id = 0; id < TL_ID_UNKNOWN; id++) {
        tl_bytes bytes = tl_sample_bytes(&self->sample, id);
        total += count_content(bytes);
        const tl_identity *identity = id <= TL_ID_LAST ? &self->identities[id] : NULL;
        if (!identity || !identity->guess.protocol)
            continue;
        self->explained += identity->share * count_content(tl_bytes_after(bytes, identity->start));
        self->bits = TL_MAX(self->bits, identity->bits - (id ? SOURCE_COST : 0.0F));
    }
    self->share = total > 0 ? self->explained / total : 0;
    if (self->layout.framing != TL_FRAMING_NONE && self->explained > 0)
        self->bits += tl_share_bits((float)self->share) +
                      tl_share_bits((float)TL_MIN(2 * self->explained / content, 1)) / 4 -
                      TL_FRAMES_COST - (self->layout.offset ? TL_OFFSET_COST : 0.0F);
    self->is_trace = self->explained > 0 && self->bits >= TRACE_COST;
}

static void try_hypothesis(tl_explanation *self, const tl_windows *windows,
                           const tl_hypothesis *tried, double content)
{
    tl_phase_track track = {.phase = tried->layout.offset};
    bool follows = tried->layout.framing == TL_FRAMING_FRAMES && !tried->is_fixed;
    for (size_t i = 0; i < windows->count; i++) {
        tl_bytes window = windows->items[i];
        if (tried->layout.framing == TL_FRAMING_DSTREAM)
            window = tl_bytes_after(window, tl_dstream_start(window) % TL_DSTREAM_BLOCK);
        if (follows)
            tl_phase_follow(&track, window, &self->sample);
        else
            tl_sample_add(&self->sample, window, tried->layout);
    }
    size_t least = least_to_count(self);
    /* Many syncs, between which the bytes make frames of one ID, are evidence by themselves. */
    bool is_borne_out = tried->has_many_syncs &&
                        4 * count_content(tl_sample_bytes(&self->sample, self->main_id)) > content;
    identify(self, least, is_borne_out ? PORT_SAVING : 0.0F);
    bool is_source[TL_ID_COUNT] = {false};
    for (unsigned id = 0; id <= TL_ID_LAST; id++)
        is_source[id] = self->identities[id].guess.protocol;
    self->layout.framing = tried->layout.framing;
    self->layout.offset = tl_phase_first(&track, is_source, tried->layout.offset);
}

static bool have_same_bytes(const tl_explanation *one, const tl_explanation *other)
{
    tl_bytes first = tl_sample_bytes(&one->sample, one->main_id);
    tl_bytes second = tl_sample_bytes(&other->sample, other->main_id);
    size_t size = TL_MIN(first.size, second.size);
    return one->main_id == other->main_id && !memcmp(first.start, second.start, size);
}

static bool is_port(const tl_explanation *self)
{
    return self->layout.framing == TL_FRAMING_TPIU || self->layout.framing == TL_FRAMING_DSTREAM;
}

/* With no protocol to go by, a port's framing is believed only if one ID has much of the bytes. */
static bool is_void(const tl_explanation *self, double content)
{
    return !self->is_trace && self->layout.framing != TL_FRAMING_NONE &&
           count_content(tl_sample_bytes(&self->sample, self->main_id)) * FAR_LARGER <= content;
}

/* The bytes of the buffer that it explains, with those that frames spend on IDs and flags. */
static double reach_of(const tl_explanation *self)
{
    return self->layout.framing == TL_FRAMING_NONE ? self->explained
                                                   : self->explained * 16 / 15 + 2;
}

/* `holder` was the likelier with no protocol, and a port's syncs speak strongly for it. */
static bool beats(const tl_explanation *challenger, const tl_explanation *holder)
{
    return challenger->is_trace &&
           (!holder->is_trace ||
            reach_of(challenger) > reach_of(holder) * (is_port(holder) ? 1.25 : 1.02));
}

static void note_if_rival(tl_explanation *kept, const tl_explanation *other)
{
    if (kept->has_rival || !other->is_trace || is_port(kept) || is_port(other) ||
        reach_of(other) + TL_FRAME_BYTES / 4.0 < reach_of(kept) || other->bits + TIE < kept->bits ||
        !memcmp(&other->layout, &kept->layout, sizeof kept->layout) || have_same_bytes(other, kept))
        return;
    kept->has_rival = true;
    kept->rival = other->layout;
}

static bool starts_with_id(tl_bytes bytes)
{
    return bytes.size && bytes.start[0] & 1 && bytes.start[0] >> 1 >= TL_ID_FIRST &&
           bytes.start[0] >> 1 <= TL_ID_LAST;
}

/* Bytes that are said to be frames, and are whole ones that start with an ID, start elsewhere only
 * on strong evidence. */
static bool is_needless_shift(const tl_explanation *self, const tl_framing_request *request,
                              tl_bytes bytes)
{
    return request->has_framing && !request->has_offset && self->layout.offset &&
           self->bits < CERTAIN / 2.0F && bytes.size % TL_FRAME_BYTES == 0 && starts_with_id(bytes);
}

/* A few frames hold too little for a protocol to speak for them, but their shape does. They are
 * whole and start with an ID, and any other ID is the same at a frame's start, or begins padding.
 */
static bool is_shaped_like_frames(tl_bytes bytes)
{
    enum { PADDING_ID_BYTE = 1 };
    if (!bytes.size || bytes.size > FEW_BYTES || bytes.size % TL_FRAME_BYTES)
        return false;
    uint8_t first = bytes.start[0];
    bool is_padding = false;
    for (size_t at = 2; at < bytes.size; at += 2) {
        uint8_t byte = bytes.start[at];
        if (byte & 1 && (at % TL_FRAME_BYTES || byte != first) &&
            (is_padding || byte != PADDING_ID_BYTE))
            return false;
        is_padding |= byte == PADDING_ID_BYTE;
    }
    return starts_with_id(bytes);
}

static void note_if_few_frames(tl_explanation *kept, tl_bytes bytes)
{
    if (kept->has_rival || !kept->is_trace || kept->layout.framing != TL_FRAMING_NONE)
        return;
    kept->has_rival = is_shaped_like_frames(bytes);
    kept->rival = (tl_layout){TL_FRAMING_FRAMES, 0};
}

tl_explanation *tl_explain(const tl_windows *windows, const tl_framing_request *request)
{
    tl_hypotheses list = tl_hypotheses_list(windows, request);
    double content = 1;
    for (size_t i = 0; i < windows->count; i++)
        content += count_content(windows->items[i]);
    tl_explanation *best = NULL;
    float best_cost = 0;
    size_t followed = 0;
    bool failed = false;
    for (const tl_hypothesis *at = list.items; at < list.items + list.count && !failed; at++) {
        bool is_close = best && !is_port(best) && at->cost < best_cost + TL_PHASE_MARGIN / 4.0F;
        if (best && best->bits > CERTAIN && best->share > 0.9 && !is_close)
            break;
        /* Following finds any phase that is plainly right, so a second start only settles ties. */
        bool follows = at->layout.framing == TL_FRAMING_FRAMES && !at->is_fixed;
        if (follows && followed++ >= 2 && best && !best->is_trace)
            continue;
        tl_explanation *next = calloc(1, sizeof *next);
        if ((failed = !next))
            break;
        try_hypothesis(next, windows, at, content);
        add_up(next, content);
        failed = next->sample.failed;
        if (at->is_fixed && is_needless_shift(next, request, windows->items[0])) {
            tl_explanation_free(next);
            continue;
        }
        if (!best || beats(next, best) || (is_void(best, content) && !is_void(next, content))) {
            tl_explanation *old = best;
            best = next;
            next = old;
            best_cost = at->cost;
        }
        if (next && (is_close || best->bits < CERTAIN))
            note_if_rival(best, next);
        tl_explanation_free(next);
    }
    if (best && !failed) {
        best->layout = request->has_offset ? request->layout : best->layout;
        if (best->is_trace)
            identify(best, 1, 0);
        drop_strays(best, windows->items[0]);
        if (!request->has_framing)
            note_if_few_frames(best, windows->items[0]);
        if (!best->sample.failed)
            return best;
    }
    tl_explanation_free(best);
    return NULL;
}

/* Frames cannot compete until a few of them are whole. So short unframed trace must be flawless,
 * and if it starts like the ID of a source, it must be very likely and not the size of whole
 * frames. */
static bool may_yet_be_frames(const tl_explanation *self)
{
    enum { FEW_FRAMES = 3 * TL_FRAME_BYTES, LIKELY = 30 };
    tl_bytes bytes = tl_sample_bytes(&self->sample, 0);
    if (!bytes.size || bytes.size >= FEW_FRAMES)
        return false;
    bool may_be_id = bytes.start[0] & 1 && bytes.start[0] >> 1 >= TL_ID_FIRST;
    return self->share < 1 ||
           (may_be_id && (self->bits < LIKELY || bytes.size % TL_FRAME_BYTES == 0));
}

bool tl_explanation_is_firm(const tl_explanation *self)
{
    if (may_yet_be_frames(self))
        return false;
    for (unsigned id = 0; id <= TL_ID_LAST; id++)
        if (self->identities[id].guess.protocol && !tl_identity_is_firm(&self->identities[id]))
            return self->bits > 2 * CERTAIN;
    return self->is_trace && !self->has_rival;
}

void tl_explanation_free(tl_explanation *self)
{
    if (self)
        tl_sample_release(&self->sample);
    free(self);
}
