#include "read/inspection.h"

#include "model/capture.h"

/* An exception's packet and the address after it take more bytes than this. */
enum { EXCEPTION_BYTES = 3 };

static void prove(tl_inspection *self, uint64_t offset)
{
    if (self->is_astray)
        return;
    self->period.sure = offset;
    self->period.lap_proofs += offset >= self->lap;
}

static bool ends_in(const tl_element *element, unsigned flag)
{
    return element->kind && element->range.flags & TL_RANGE_TAKEN && element->range.flags & flag;
}

/* Returns whether the latest range was a return, and has led back to its call. */
static bool has_returned(tl_inspection *self, uint64_t address)
{
    if (!ends_in(&self->range, TL_INSTRUCTION_RETURN) || !self->depth)
        return false;
    self->is_astray |= self->calls[--self->depth] != address;
    return !self->is_astray;
}

static void follow_calls(tl_inspection *self, const tl_element *element)
{
    if (has_returned(self, element->range.start))
        prove(self, self->range.offset);
    if (ends_in(element, TL_INSTRUCTION_CALL)) {
        self->depth %= TL_INSPECTED_CALLS;
        self->calls[self->depth++] = element->range.end;
    }
    self->range = *element;
    self->period.has_code = true;
}

static void take_exception(tl_inspection *self, const tl_element *element)
{
    uint64_t address = element->exception.return_address;
    if (has_returned(self, address) || (self->range.kind && self->range.range.end == address))
        prove(self, element->offset + EXCEPTION_BYTES);
    self->is_halted = element->exception.type == TL_EXCEPTION_DEBUG_HALT;
}

/* Returns whether it goes back. The proofs since the one before may then be of other trace. */
static bool take_time(tl_inspection *self, const tl_element *element)
{
    tl_sync_period *period = &self->period;
    if (period->has_time &&
        tl_ticks_go_back(self->stamp.timestamp.value, element->timestamp.value)) {
        period->sure = self->is_halted ? period->sure : TL_MIN(period->sure, self->stamp.offset);
        return true;
    }
    self->stamp = *element;
    if (!period->has_time) {
        period->has_time = true;
        period->time = element->timestamp.value;
        period->time_offset = element->offset;
    }
    return false;
}

static bool leaves_code(const tl_inspection *self, const tl_element *element)
{
    if (element->kind == TL_ELEMENT_RANGE)
        return element->range.flags & TL_RANGE_DOUBTFUL || self->is_halted;
    if (element->kind == TL_ELEMENT_CONTEXT)
        return element->context.flags & TL_CONTEXT_DOUBTFUL;
    return element->kind == TL_ELEMENT_GAP && element->gap.reason == TL_GAP_WRONG_CODE;
}

static bool is_bad(const tl_element *element)
{
    return element->kind == TL_ELEMENT_GAP && element->gap.reason >= TL_GAP_BAD_PACKET &&
           element->gap.reason <= TL_GAP_EMPTY_RETURN_STACK;
}

bool tl_inspect(tl_inspection *self, const tl_element *element)
{
    tl_sync_period *period = &self->period;
    unsigned kind = element->kind;
    /* The next sync point's context says whether the code has led there. */
    if (element->offset >= period->to && kind != TL_ELEMENT_CONTEXT) {
        period->ends_in_restart |= kind == TL_ELEMENT_TRACE_ON;
        if (kind == TL_ELEMENT_RANGE && self->is_halted && !period->ends_in_restart)
            period->fault = period->to;
        return kind != TL_ELEMENT_RANGE && kind != TL_ELEMENT_UNTRACED && kind != TL_ELEMENT_GAP;
    }
    period->leaves_code = leaves_code(self, element);
    if (period->leaves_code || is_bad(element) ||
        (kind == TL_ELEMENT_TIMESTAMP && take_time(self, element))) {
        period->fault = element->offset;
        return false;
    }
    if (kind == TL_ELEMENT_RANGE)
        follow_calls(self, element);
    if (kind == TL_ELEMENT_EXCEPTION)
        take_exception(self, element);
    bool is_break = kind == TL_ELEMENT_GAP || kind == TL_ELEMENT_TRACE_ON;
    self->is_halted &= !is_break;
    self->is_astray |= is_break && period->has_code;
    if (is_break || kind == TL_ELEMENT_EXCEPTION || kind == TL_ELEMENT_EXCEPTION_RETURN)
        self->depth = self->range.kind = 0;
    return true;
}
