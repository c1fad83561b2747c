#include "schedule/clues.h"

#include "elements.h"
#include "schedule/opcodes.h"

#include <traceloom/segments.h>

enum { MEMOS = 1 << 10, BATCH = 256 };

/* What a range's opcodes say. */
typedef struct range_memo {
    uint64_t start;
    uint32_t length;
    uint32_t traits;
} range_memo;

typedef struct tl_clue_memos {
    range_memo ranges[MEMOS];
    /* These segments have no range that leaves a clue. Their numbers are of one cache and epoch. */
    uint32_t quiet[MEMOS];
    const tl_code_cache *cache;
    uint64_t epoch;
} memos;

typedef struct batch {
    tl_clues *clues;
    tl_view view;
    tl_profile profile;
} batch;

void tl_clues_release(tl_clues *self)
{
    tl_vector_release(&self->list);
    free(self->memos);
    self->memos = NULL;
}

static void add(tl_clues *self, tl_clue clue)
{
    clue.position = self->instructions;
    clue.stamp = self->stamp;
    tl_vector_add(&self->list, clue);
}

static void list_return(tl_clues *self)
{
    if (self->is_returning)
        add(self, (tl_clue){.kind = TL_CLUE_RETURN});
    self->is_returning = false;
}

static void add_stop(tl_clues *self, tl_clue clue)
{
    list_return(self);
    add(self, clue);
    self->is_running = false;
}

static void arrive(tl_clues *self, uint64_t address, uint64_t offset)
{
    const tl_clue *last = tl_vector_last(&self->list);
    if (self->is_returning && last && last->kind == TL_CLUE_CALL && last->value == address) {
        self->list.count--;
        self->is_returning = false;
    } else {
        add_stop(self, (tl_clue){TL_CLUE_CODE, .value = address, .offset = offset});
    }
    self->is_running = true;
}

static unsigned traits_of(const batch *self, const tl_range *range)
{
    range_memo *memo = &self->clues->memos->ranges[(range->start + range->end * 8) / 2 % MEMOS];
    uint32_t length = (uint32_t)(range->end - range->start);
    if (memo->start != range->start || memo->length != length)
        *memo = (range_memo){range->start, length, tl_range_traits(&self->view, range)};
    return memo->traits;
}

/* Returns whether the range leaves no clue. */
static bool add_range(const batch *self, const tl_range *range, uint64_t offset)
{
    tl_clues *clues = self->clues;
    /* A slot of an A- or R-profile vector table is one branch, which leads to the handler. */
    bool may_be_vector =
        self->profile != TL_PROFILE_M && !clues->is_running && range->instructions == 1;
    if (!clues->is_running)
        arrive(clues, range->start, offset);
    unsigned traits = traits_of(self, range);
    unsigned flags = range->flags & TL_RANGE_TAKEN ? range->flags : 0;
    clues->instructions += range->instructions;
    clues->last_end = range->end;
    clues->is_running = !may_be_vector;
    if (traits & TL_OPCODES_WAIT)
        add(clues, (tl_clue){.kind = TL_CLUE_SLEEP});
    if (flags & TL_INSTRUCTION_EXCEPTION_RETURN ||
        (flags && traits & TL_OPCODES_LEAVE_HANDLER && self->profile != TL_PROFILE_M)) {
        add_stop(clues, (tl_clue){.kind = TL_CLUE_EXIT});
    } else if (flags & TL_INSTRUCTION_CALL) {
        add(clues, (tl_clue){TL_CLUE_CALL, .value = range->end});
    } else if (flags & TL_INSTRUCTION_RETURN) {
        clues->is_returning = true;
        clues->is_running = false;
    } else {
        return !traits;
    }
    return false;
}

static void add_time(tl_clues *self, const tl_element *element)
{
    if (element->kind == TL_ELEMENT_TIMESTAMP)
        self->stamp = (tl_stamp){element->timestamp.value, self->instructions, true};
    self->has_cycles |= element->kind == TL_ELEMENT_CYCLES;
}

static void add_segment(const batch *self, const tl_segments *segments, size_t index)
{
    tl_clues *clues = self->clues;
    const tl_segment *segment = &segments->items[index];
    uint32_t *quiet = &clues->memos->quiet[segment->number % MEMOS];
    if (*quiet == segment->number && index + 1 < segments->count) {
        if (!clues->is_running)
            arrive(clues, segment->start & ~UINT64_C(1), segments->first.offset);
        clues->instructions += segment->instructions;
        return;
    }
    const tl_range *ranges[TL_SEGMENT_RANGES];
    bool is_quiet = true;
    for (size_t i = 0, count = tl_segments_ranges(segments, index, ranges); i < count; i++)
        is_quiet &= add_range(self, ranges[i], segments->first.offset);
    *quiet = is_quiet ? segment->number : *quiet;
}

/* On M profile no turn starts within segments, so their ranges need no offsets of their own. */
static void add_segments(const batch *self, const tl_segments *segments)
{
    memos *known = self->clues->memos;
    if (known->cache != segments->cache || known->epoch != segments->epoch)
        memset(known->quiet, 0, sizeof known->quiet);
    known->cache = segments->cache;
    known->epoch = segments->epoch;
    self->clues->has_cycles |= segments->omitted_count != 0;
    size_t taken = 0;
    for (size_t i = 0; i < segments->time_count; i++) {
        if (segments->times[i].kind == TL_ELEMENT_TIMESTAMP)
            for (; taken < segments->time_places[i]; taken++)
                add_segment(self, segments, taken);
        add_time(self->clues, &segments->times[i]);
    }
    for (; taken < segments->count; taken++)
        add_segment(self, segments, taken);
}

static tl_clue clue_of_exception(tl_clue_kind kind, const tl_element *element)
{
    const tl_exception *exception = &element->exception;
    return (tl_clue){(uint8_t)kind, exception->type, (uint16_t)tl_exception_number(exception),
                     exception->return_address, .offset = element->offset};
}

static void add_gap(tl_clues *self, const tl_element *element)
{
    unsigned reason = element->gap.reason;
    add_stop(self, (tl_clue){reason < TL_GAP_MISSING_CODE ? TL_CLUE_LOSS : TL_CLUE_UNREAD,
                             .value = reason == TL_GAP_MISSING_CODE ? element->gap.address : 0,
                             .offset = element->offset});
}

static void add_element(const batch *self, const tl_element *element)
{
    tl_clues *clues = self->clues;
    switch (element->kind) {
    case TL_ELEMENT_RANGE:
        add_range(self, &element->range, element->offset);
        break;
    case TL_ELEMENT_EXCEPTION:
        add_stop(clues, clue_of_exception(TL_CLUE_EXCEPTION, element));
        break;
    case TL_ELEMENT_EXCEPTION_RETURN:
        clues->is_returning = false;
        add_stop(clues, (tl_clue){.kind = TL_CLUE_EXIT});
        break;
    case TL_ELEMENT_GAP:
        add_gap(clues, element);
        break;
    case TL_ELEMENT_UNTRACED:
        add_stop(clues, (tl_clue){.kind = TL_CLUE_UNREAD});
        break;
    case TL_ELEMENT_TRACE_ON:
        add_stop(clues,
                 (tl_clue){element->trace_on.reason == TL_TRACE_ON_OVERFLOW ? TL_CLUE_LOSS
                                                                            : TL_CLUE_TRACE_ON,
                           .value = clues->last_end});
        break;
    case TL_ELEMENT_CONTEXT:
        if (element->context.flags & TL_CONTEXT_HAS_ID)
            add_stop(clues, (tl_clue){TL_CLUE_CONTEXT, .value = element->context.id});
        break;
    default:
        add_time(clues, element);
    }
}

static void add_expanded(const batch *self, const tl_segments *segments)
{
    tl_element elements[BATCH];
    for (size_t count; (count = tl_segments_read(segments, elements, BATCH));)
        for (size_t i = 0; i < count; i++)
            add_element(self, &elements[i]);
}

static void add_report(tl_clues *self, const tl_element *element)
{
    enum { POINTER_BITS = 32 };
    const tl_watch *watch = &element->watch;
    tl_clue clue;
    if (element->kind == TL_ELEMENT_EXCEPTION)
        clue = clue_of_exception(TL_CLUE_EXCEPTION, element);
    else if (element->kind == TL_ELEMENT_EXCEPTION_EXIT)
        clue = clue_of_exception(TL_CLUE_EXIT, element);
    else if (element->kind == TL_ELEMENT_EXCEPTION_RESUME)
        clue = clue_of_exception(TL_CLUE_RESUME, element);
    else if (element->kind == TL_ELEMENT_GAP)
        clue = (tl_clue){TL_CLUE_LOSS, .offset = element->offset};
    else if (element->kind == TL_ELEMENT_WATCH && watch->bits == POINTER_BITS &&
             (watch->type == TL_WATCH_WRITE || watch->type == TL_WATCH_READ))
        clue =
            (tl_clue){TL_CLUE_WATCH, 0, watch->comparator, watch->value, .offset = element->offset};
    else
        return;
    clue.stamp.is_known = tl_element_time(element, &clue.stamp.ticks);
    tl_vector_add(&self->list, clue);
}

bool tl_clues_add(tl_clues *clues, const tl_origin *origin, const tl_element *elements,
                  size_t count)
{
    if (!tl_source_has_trait(origin->source, TL_PROTOCOL_INSTRUCTIONS)) {
        for (size_t i = 0; i < count; i++)
            add_report(clues, &elements[i]);
        return !clues->list.failed;
    }
    if (!clues->memos && !(clues->memos = calloc(1, sizeof *clues->memos)))
        return false;
    batch self = {clues, tl_origin_detail_of(origin).view, origin->source->options->core.profile};
    for (const tl_element *at = elements; at < elements + count; at++) {
        if (at->kind != TL_ELEMENT_SEGMENTS)
            add_element(&self, at);
        else if (self.profile == TL_PROFILE_M)
            add_segments(&self, at->segments.list);
        else
            add_expanded(&self, at->segments.list);
    }
    return !clues->list.failed;
}

bool tl_clues_finish(tl_clues *self)
{
    list_return(self);
    free(self->memos);
    self->memos = NULL;
    return !self->list.failed;
}
