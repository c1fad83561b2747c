#include "detect/mtb.h"

#include "array.h"
#include "mtb_packet.h"

enum { PACKET = TL_MTB_PACKET_BYTES, BATCH = 64, USUAL_RUN = 4 << 10 };

/* The vector table lies below this, if flash starts at 0. */
enum { LEAST_CODE_ADDRESS = 0x40 };

/* Code never runs in the Device and System regions. */
static const uint32_t never_executed = 0xa0000000;

/* A seam this near to a buffer's end costs a span more than the packets beyond it gain. */
enum { EDGE = 4 };

/* How one packet follows from another. */
typedef enum joint {
    BROKEN,
    WRONG_CODE, /* The addresses allow it, and the code does not. */
    FAR,
    NEAR,
    PROVEN,
} joint;

static const uint8_t *bytes_at(const tl_mtb_dump *dump, size_t place)
{
    return dump->bytes + PACKET * place;
}

static tl_mtb_packet packet_at(const tl_mtb_dump *dump, size_t place)
{
    return tl_mtb_read(bytes_at(dump, place));
}

static bool is_blank(const tl_mtb_dump *dump, size_t place)
{
    return tl_mtb_is_blank(bytes_at(dump, place));
}

/* A text dump has zeros in place of a missing line. */
static bool is_lost(const tl_mtb_dump *dump, size_t place)
{
    const tl_hole *hole = tl_holes_find(dump->holes, PACKET * place + 1);
    return hole && hole->from < PACKET * (place + 1);
}

static bool is_unwritten(const tl_mtb_dump *dump, size_t place)
{
    return is_blank(dump, place) && !is_lost(dump, place);
}

static bool is_packet(const tl_mtb_dump *dump, size_t place)
{
    return !is_blank(dump, place) && !is_lost(dump, place);
}

static bool has_code(const tl_mtb_dump *dump, uint32_t address)
{
    uint8_t byte;
    return tl_image_read(dump->image, NULL, address, &byte, 1);
}

/* Decodes the run from an address to a packet. It gives NEAR if the code is missing. */
static joint try_run(const tl_mtb_dump *dump, uint32_t from, size_t place)
{
    uint8_t bytes[2 * PACKET] = {2}; /* Any source but 0 makes the first a packet. */
    for (unsigned i = 0; i < sizeof from; i++)
        bytes[sizeof from + i] = (uint8_t)(from >> 8 * i);
    memcpy(bytes + PACKET, bytes_at(dump, place), PACKET);
    bytes[PACKET + sizeof from] &= (uint8_t)~1U; /* With its S bit, the run would not be tried. */

    tl_input input = {.next = bytes, .left = sizeof bytes};
    tl_element batch[BATCH];
    bool has_run = false;
    bool is_missing = false;
    bool is_wrong = false;
    tl_decoder_reset(dump->decoder);
    for (ptrdiff_t count; (count = tl_decoder_read(dump->decoder, &input, batch, BATCH)) > 0;) {
        for (const tl_element *at = batch; at < batch + count; at++) {
            unsigned gap = at->kind == TL_ELEMENT_GAP ? at->gap.reason : 0;
            bool is_range = at->kind == TL_ELEMENT_RANGE;
            has_run |= is_range;
            is_missing |= gap == TL_GAP_MISSING_CODE;
            is_wrong |=
                gap == TL_GAP_WRONG_CODE || (is_range && at->range.flags & TL_RANGE_DOUBTFUL);
        }
    }
    return is_wrong ? WRONG_CODE : has_run && !is_missing ? PROVEN : NEAR;
}

static joint joint_of(const tl_mtb_dump *dump, size_t earlier, size_t later)
{
    tl_mtb_packet before = packet_at(dump, earlier);
    tl_mtb_packet after = packet_at(dump, later);
    if (after.source < before.destination || is_blank(dump, earlier) || is_blank(dump, later))
        return BROKEN;
    uint32_t run = after.source - before.destination;
    if (after.is_exception && !run)
        return has_code(dump, after.destination) ? PROVEN : NEAR;
    if (after.source >= never_executed)
        return BROKEN;
    /* After a wild jump, the core may slide through much cleared memory before it faults. */
    if (run > TL_MTB_LONGEST_RUN)
        return after.is_exception && has_code(dump, before.source) &&
                       !has_code(dump, before.destination) && has_code(dump, after.destination)
                   ? FAR
                   : BROKEN;
    joint tried = dump->decoder ? try_run(dump, before.destination, later) : NEAR;
    return tried == NEAR && run > USUAL_RUN ? FAR : tried;
}

/* What each kind of joint adds to a span. The second heeds only what the code bears out. */
static const int lenient[] = {
    [BROKEN] = -3, [WRONG_CODE] = 1, [FAR] = -1, [NEAR] = 1, [PROVEN] = 4};
static const int strict[] = {
    [BROKEN] = -3, [WRONG_CODE] = -3, [FAR] = -1, [NEAR] = 0, [PROVEN] = 4};

static int score_of(const tl_mtb_dump *dump, size_t place, const int *scores)
{
    if (is_lost(dump, place - 1) || is_lost(dump, place))
        return 0;
    joint found = joint_of(dump, place - 1, place);
    if (!packet_at(dump, place).is_start || is_blank(dump, place))
        return scores[found];
    /* Tracing may start again anywhere, but half of all other data has that bit too. */
    return found == BROKEN && !has_code(dump, packet_at(dump, place).source) ? -2 : 0;
}

static tl_mtb_span find_best(const tl_mtb_dump *dump, const int *scores)
{
    tl_mtb_span best = {0};
    int64_t most = 1;
    int64_t sum = 0;
    for (size_t place = 1, first = 0; place < dump->count; place++) {
        sum += score_of(dump, place, scores);
        if (sum < 0) {
            sum = 0;
            first = place;
        } else if (sum >= most) {
            most = sum;
            best = (tl_mtb_span){.first = first, .end = place + 1};
        }
    }
    /* Neither end is a packet that joins nothing. */
    while (best.first + 1 < best.end && packet_at(dump, best.first + 1).is_start)
        best.first++;
    while (best.first + 1 < best.end && packet_at(dump, best.end - 1).is_start)
        best.end--;
    return best;
}

static bool is_near(size_t one, size_t other)
{
    return TL_MAX(one, other) - TL_MIN(one, other) <= EDGE;
}

/* Makes a span the block from `first` to `end` if it nearly is, and returns whether so. A buffer
 * whose first packet started the trace need not be full. */
static bool snap(const tl_mtb_dump *dump, tl_mtb_span *span, size_t first, size_t end)
{
    if (end > dump->count || !is_near(first, span->first) || !is_near(end, span->end) ||
        is_unwritten(dump, first) || is_unwritten(dump, end - 1) || packet_at(dump, first).is_start)
        return false;
    span->first = first;
    span->end = end;
    return true;
}

/* A table of numbers that rise would join as well, but trace has branches that go back. */
static void weigh(const tl_mtb_dump *dump, tl_mtb_span *span)
{
    size_t proofs = 0;
    size_t joins = 0;
    size_t changes = 0;
    size_t backward = 0;
    size_t others = 0;
    for (size_t place = 0; place < dump->count; place++)
        others += (place < span->first || place >= span->end) && !is_blank(dump, place);
    for (size_t place = span->first + 1; place < span->end; place++) {
        tl_mtb_packet packet = packet_at(dump, place);
        joint found = joint_of(dump, place - 1, place);
        proofs += found == PROVEN;
        others += found == BROKEN && !is_lost(dump, place) ? 4 : 0;
        if (found == BROKEN || packet.is_start || packet.source == packet.destination ||
            TL_MIN(packet.source, packet.destination) < LEAST_CODE_ADDRESS)
            continue;
        joins++;
        changes += packet.source != packet_at(dump, place - 1).source;
        backward += packet.destination < packet.source;
    }
    /* The more else the dump holds, the likelier it is that some of it looks like packets. */
    size_t length = span->end - span->first;
    bool is_alone = others <= length;
    bool starts_dump = length && !span->first && packet_at(dump, 0).is_start;
    span->is_proven = proofs >= (is_alone ? 1 : starts_dump ? 2 : 6) && 4 * proofs >= length;
    span->is_likely =
        span->is_proven || (16 * backward >= joins && (is_alone      ? joins >= 3
                                                       : starts_dump ? joins >= 12
                                                                     : changes >= 32));
}

/* A buffer's size is a power of two, and it is aligned to that. */
static bool snap_to_buffer(const tl_mtb_dump *dump, tl_mtb_span *span)
{
    size_t length = span->end - span->first;
    size_t size = (size_t)tl_mtb_size_for(length - TL_MIN(length / 4, EDGE));
    size_t first = (span->first + length / 2) / size * size;
    return length && (snap(dump, span, 0, dump->count) || snap(dump, span, first, first + size));
}

tl_mtb_span tl_mtb_find(const tl_mtb_dump *dump)
{
    tl_mtb_span span = find_best(dump, lenient);
    if (!snap_to_buffer(dump, &span) && span.end && dump->decoder) {
        tl_mtb_span other = find_best(dump, strict);
        snap_to_buffer(dump, &other);
        weigh(dump, &other);
        if (other.is_proven)
            return other;
    }
    weigh(dump, &span);
    return span;
}

/* Whether the code shows that a packet is no branch of its own. */
static bool is_damaged(const tl_mtb_dump *dump, size_t place)
{
    tl_mtb_packet packet = packet_at(dump, place);
    if (packet.is_exception)
        return !has_code(dump, packet.destination);
    return try_run(dump, packet.source, place) != PROVEN;
}

/* The places in a span whose packets do not follow from those before. */
typedef struct breaks {
    size_t count;
    size_t first;
    bool has_later_start;
} breaks;

static breaks find_breaks(const tl_mtb_dump *dump, tl_mtb_span span, joint least)
{
    breaks found = {0};
    for (size_t place = span.first + 1; place < span.end; place++) {
        bool is_start = packet_at(dump, place).is_start;
        found.has_later_start |= is_start && found.count;
        if (is_start || joint_of(dump, place - 1, place) >= least || !is_packet(dump, place - 1) ||
            !is_packet(dump, place) ||
            (least > WRONG_CODE && (is_damaged(dump, place - 1) || is_damaged(dump, place))))
            continue;
        if (!found.count++)
            found.first = place;
    }
    return found;
}

/* The code has no say if it is not what ran. */
static joint least_joint(const tl_mtb_dump *dump, tl_mtb_span span)
{
    size_t counts[PROVEN + 1] = {0};
    for (size_t place = span.first + 1; place < span.end; place++)
        counts[joint_of(dump, place - 1, place)]++;
    return counts[PROVEN] > counts[WRONG_CODE] && counts[WRONG_CODE] <= 2 + counts[PROVEN] / 8
               ? FAR
               : WRONG_CODE;
}

tl_mtb_order tl_mtb_find_seam(const tl_mtb_dump *dump, tl_mtb_span span, size_t *seam)
{
    size_t length = span.end - span.first;
    if (length < 2)
        return TL_MTB_IN_ORDER;
    joint least = least_joint(dump, span);
    breaks found = find_breaks(dump, span, least);
    bool is_full = length == dump->count || length == tl_mtb_size_for(length);
    bool is_start = packet_at(dump, span.first).is_start;
    *seam = found.first;
    if (is_start && !found.count)
        return TL_MTB_IN_ORDER;
    if (is_start && !found.has_later_start)
        return TL_MTB_NOT_WRAPPED;
    bool is_closed = is_start || joint_of(dump, span.end - 1, span.first) >= least ||
                     (found.count && (is_lost(dump, span.first) || is_lost(dump, span.end - 1)));
    const uint8_t *bytes = bytes_at(dump, span.first);
    if (!is_full || (!is_closed && !found.count) ||
        !memcmp(bytes, bytes + PACKET, PACKET * (length - 1)))
        return TL_MTB_IN_ORDER;
    return is_closed && found.count == 1 ? TL_MTB_WRAPPED : TL_MTB_ORDER_UNKNOWN;
}
