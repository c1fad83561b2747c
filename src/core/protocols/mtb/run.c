#include "protocols/mtb/run.h"

static uint32_t address_of(tl_position at)
{
    return (uint32_t)at.pc & ~1U;
}

/* An exception's return address has not run, and a branch has. */
static uint64_t last_byte_of(const tl_mtb_packet *packet)
{
    return (uint64_t)packet->source - packet->is_exception;
}

static tl_span walk(const tl_code *code, tl_position *at, const tl_mtb_packet *packet)
{
    tl_span span =
        tl_code_walk(code, *at, (tl_bounds){last_byte_of(packet), UINT32_MAX, TL_MTB_WAYPOINTS});
    *at = (tl_position){tl_pc(span.range.end, TL_ISA_T32), span.it_left};
    return span;
}

static bool ends_at_source(const tl_range *range, const tl_mtb_packet *packet)
{
    unsigned size = range->flags & TL_INSTRUCTION_NARROW ? 2 : 4;
    return range->end - (packet->is_exception ? 0 : size) == packet->source;
}

bool tl_mtb_has_arrived(tl_position at, const tl_mtb_packet *packet)
{
    return packet->is_exception && address_of(at) == packet->source;
}

static tl_gap fault_at(const tl_code *code, unsigned reason, uint64_t address)
{
    return (tl_gap){.kind = TL_ELEMENT_GAP,
                    .reason = (uint8_t)reason,
                    .spaces = (uint8_t)tl_context_spaces(&code->context),
                    .address = address};
}

tl_gap tl_mtb_check_run(const tl_code *code, tl_position from, const tl_mtb_packet *packet)
{
    uint32_t start = address_of(from);
    if (packet->source < start || tl_is_exc_return(start) || tl_is_exc_return(packet->source))
        return (tl_gap){.kind = TL_ELEMENT_GAP, .reason = TL_GAP_BAD_PACKET};
    for (;;) {
        tl_span span = walk(code, &from, packet);
        bool is_last = span.range.end > last_byte_of(packet);
        bool falls_through = !is_last || packet->is_exception;
        if (span.fault == TL_GAP_MISSING_CODE)
            return fault_at(code, TL_GAP_MISSING_CODE, span.range.end);
        if (span.fault || span.range.end - start > TL_MTB_LONGEST_RUN ||
            (falls_through && tl_code_must_branch(code, &span)) ||
            (is_last && !ends_at_source(&span.range, packet)))
            return fault_at(code, TL_GAP_WRONG_CODE, start);
        if (is_last)
            return (tl_gap){0};
    }
}

/* Any instruction may give a packet, but only a branch can lead to other than the next. */
static bool can_lead_to(const tl_span *span, uint32_t destination)
{
    if (span->range.waypoint == TL_WAYPOINT_DIRECT)
        return span->target == tl_pc(destination, TL_ISA_T32);
    return span->range.waypoint == TL_WAYPOINT_INDIRECT || span->range.end == destination;
}

bool tl_mtb_next_range(const tl_code *code, tl_position *at, const tl_mtb_packet *packet,
                       tl_range *range)
{
    tl_span span = walk(code, at, packet);
    bool is_last = span.fault || span.range.end > last_byte_of(packet);
    bool is_source = is_last && !packet->is_exception;
    *range = span.range;
    if (is_source || !(TL_BRANCHES >> range->waypoint & 1))
        range->flags |= TL_RANGE_TAKEN;
    if (span.undefined || (is_source && !can_lead_to(&span, packet->destination)))
        range->flags |= TL_RANGE_DOUBTFUL;
    return is_last;
}
