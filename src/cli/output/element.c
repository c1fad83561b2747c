#include "output/element.h"

#include "dates.h"
#include "elements.h"

enum { LONGEST_RANGE_LINE = 320 };

typedef struct word {
    char letters[23];
    uint8_t length;
} word;

#define WORD(letters)                \
    {                                \
        letters, sizeof(letters) - 1 \
    }

static char *put_word(char *to, const word *chosen)
{
    memcpy(to, chosen, sizeof *chosen);
    return to + chosen->length;
}

/* What a range ends in. */
static const word *ending_of(const tl_range *range)
{
    enum { CALL = TL_WAYPOINT_TSTART + 1, RETURN, EXCEPTION_RETURN };
    static const word endings[] = {
        [TL_WAYPOINT_NONE] = WORD("none"),
        [TL_WAYPOINT_DIRECT] = WORD("branch"),
        [TL_WAYPOINT_INDIRECT] = WORD("indirect_branch"),
        [TL_WAYPOINT_ISB] = WORD("isb"),
        [TL_WAYPOINT_BARRIER] = WORD("barrier"),
        [TL_WAYPOINT_WAIT] = WORD("wait"),
        [TL_WAYPOINT_TSTART] = WORD("tstart"),
        [CALL] = WORD("call"),
        [RETURN] = WORD("return"),
        [EXCEPTION_RETURN] = WORD("exception_return"),
    };
    unsigned ending = range->waypoint < CALL ? range->waypoint : TL_WAYPOINT_NONE;
    ending = range->flags & TL_INSTRUCTION_RETURN ? RETURN : ending;
    ending = range->flags & TL_INSTRUCTION_CALL ? CALL : ending;
    ending = range->flags & TL_INSTRUCTION_EXCEPTION_RETURN ? EXCEPTION_RETURN : ending;
    return &endings[ending];
}

/* Nearly every line is a range, so these two are written out by hand. */
static char *put_range_text(char *to, unsigned id, const tl_range *range)
{
    static const word outcomes[] = {WORD(" not_taken"), WORD("")};
    static const word isas[] = {WORD(" isa=A32"), WORD(" isa=T32"), WORD("")};
    to = tl_put_hex(tl_put(to, "0x"), id);
    to = tl_put_hex(tl_put(to, " range 0x"), range->start);
    to = tl_put_hex(tl_put(to, "-0x"), range->end);
    to = tl_put_decimal(tl_put(to, " instructions="), range->instructions);
    to = put_word(to, &isas[range->isa % TL_COUNT(isas)]);
    to = put_word(tl_put(to, " last="), ending_of(range));
    return put_word(to, &outcomes[range->flags & TL_RANGE_TAKEN]);
}

static char *put_range_json(char *to, unsigned id, const tl_element *element)
{
    static const word outcomes[] = {WORD("\",\"taken\":false"), WORD("\",\"taken\":true")};
    const tl_range *range = &element->range;
    to = tl_put_decimal(tl_put(to, "{\"id\":"), id);
    to = tl_put_decimal(tl_put(to, ",\"offset\":"), element->offset);
    to = tl_put_hex(tl_put(to, ",\"kind\":\"range\",\"start\":\"0x"), range->start);
    to = tl_put_hex(tl_put(to, "\",\"end\":\"0x"), range->end);
    to = tl_put_decimal(tl_put(to, "\",\"instructions\":"), range->instructions);
    to = tl_put(tl_put(to, ",\"isa\":\""), tl_isa_name(range->isa));
    to = put_word(tl_put(to, "\",\"last\":\""), ending_of(range));
    return put_word(to, &outcomes[range->flags & TL_RANGE_TAKEN]);
}

static const char *name_in(const char *const *names, size_t count, unsigned value)
{
    return value < count ? names[value] : "unknown";
}

static void add_gap(tl_line line, const tl_gap *gap)
{
    tl_line_text(line, "reason", tl_gap_reason_name(gap->reason));
    if (gap->reason == TL_GAP_MISSING_CODE || gap->reason == TL_GAP_WRONG_CODE)
        tl_line_hex(line, "address", gap->address);
    if (gap->reason == TL_GAP_LOST_RECORDS) {
        tl_line_number(line, "track", gap->track);
        if (gap->count)
            tl_line_number(line, "count", gap->count);
        else if (!line.json)
            tl_line_text(line, "count", "unknown");
    }
    if (gap->has_master)
        tl_line_number(line, "master", gap->master);
}

static void add_context(tl_line line, const tl_context *context)
{
    tl_line_text(line, "isa", tl_isa_name(context->isa));
    tl_line_text(line, "security", tl_security_name(context->security));
    if (context->flags & TL_CONTEXT_HAS_LEVEL)
        tl_line_number(line, "level", context->level);
    if (context->flags & TL_CONTEXT_HAS_ID)
        tl_line_number(line, "context_id", context->id);
    if (context->flags & TL_CONTEXT_HAS_VMID)
        tl_line_number(line, "vmid", context->vmid);
}

static void add_exception(tl_line line, const tl_exception *exception)
{
    bool is_numbered = !(exception->flags & TL_EXCEPTION_UNNUMBERED);
    tl_line_text(line, "type", is_numbered ? tl_exception_type_name(exception->type) : "unknown");
    if (exception->type == TL_EXCEPTION_INTERRUPT)
        tl_line_number(line, "interrupt", exception->interrupt);
    if (is_numbered)
        tl_line_number(line, "number", tl_exception_number(exception));
    if (exception->flags & TL_EXCEPTION_HAS_RETURN)
        tl_line_hex(line, "return_address", exception->return_address);
    tl_line_flag(line, "fault_pending", exception->flags & TL_EXCEPTION_FAULT_PENDING);
}

static void add_untraced(tl_line line, const tl_untraced *untraced)
{
    if (untraced->has_start)
        tl_line_hex(line, "start", untraced->start);
    if (untraced->has_count)
        tl_line_number(line, "instructions", untraced->instructions);
    tl_line_hex(line, "next", untraced->next);
}

static void add_write(tl_line line, const tl_write *write)
{
    if (write->flags & TL_WRITE_HAS_MASTER)
        tl_line_number(line, "master", write->master);
    tl_line_number(line, "channel", write->channel);
    tl_line_number(line, "bits", write->bits);
    if (write->bits)
        tl_line_hex(line, "value", write->value);
    if (write->flags & TL_WRITE_HAS_TIMESTAMP)
        tl_line_number(line, "timestamp", write->timestamp);
    tl_line_flag(line, "marked", write->flags & TL_WRITE_MARKED);
}

static void add_watch(tl_line line, const tl_watch *watch)
{
    static const char *const types[] = {"match", "pc", "address", "read", "write"};
    tl_line_text(line, "type", name_in(types, TL_COUNT(types), watch->type));
    tl_line_number(line, "comparator", watch->comparator);
    if (watch->type == TL_WATCH_MATCH)
        return;
    tl_line_number(line, "bits", watch->bits);
    tl_line_hex(line, "value", watch->value);
}

static void add_counter_wrap(tl_line line, const tl_counter_wrap *wrap)
{
    static const char *const names[] = {"cpi",        "exception", "sleep",
                                        "load_store", "folded",    "cycles"};
    tl_line_hex(line, "mask", wrap->mask);
    tl_line_flag(line, "pmu", wrap->pmu);
    for (unsigned i = 0; i < TL_COUNT(names) && !wrap->pmu; i++)
        tl_line_flag(line, names[i], wrap->mask >> i & 1);
}

static void add_fields(tl_line line, const tl_element *element)
{
    static const char *const trace_on[] = {"enabled", "overflow", "debug_exit"};
    static const char *const transaction[] = {"inside", "start", "commit", "fail"};
    switch (element->kind) {
    case TL_ELEMENT_UNTRACED:
        add_untraced(line, &element->untraced);
        break;
    case TL_ELEMENT_GAP:
        add_gap(line, &element->gap);
        break;
    case TL_ELEMENT_TRACE_ON:
        tl_line_text(line, "reason",
                     name_in(trace_on, TL_COUNT(trace_on), element->trace_on.reason));
        break;
    case TL_ELEMENT_CONTEXT:
        add_context(line, &element->context);
        break;
    case TL_ELEMENT_EXCEPTION:
    case TL_ELEMENT_EXCEPTION_EXIT:
    case TL_ELEMENT_EXCEPTION_RESUME:
        add_exception(line, &element->exception);
        break;
    case TL_ELEMENT_TIMESTAMP:
        tl_line_number(line, "value", element->timestamp.value);
        if (element->timestamp.has_cycles)
            tl_line_number(line, "cycles", element->timestamp.cycles);
        break;
    case TL_ELEMENT_CYCLES:
        if (element->cycles.has_count)
            tl_line_number(line, "count", element->cycles.count);
        break;
    case TL_ELEMENT_EVENT:
        tl_line_hex(line, "mask", element->event.mask);
        break;
    case TL_ELEMENT_TRANSACTION:
        tl_line_text(line, "state",
                     name_in(transaction, TL_COUNT(transaction), element->transaction.state));
        break;
    case TL_ELEMENT_INSTRUMENTATION:
        tl_line_number(line, "level", element->instrumentation.level);
        tl_line_hex(line, "value", element->instrumentation.value);
        break;
    case TL_ELEMENT_WRITE:
    case TL_ELEMENT_TRIGGER:
        if (element->kind == TL_ELEMENT_WRITE || element->write.bits)
            add_write(line, &element->write);
        break;
    case TL_ELEMENT_FREQUENCY:
        tl_line_number(line, "hertz", element->frequency.hertz);
        break;
    case TL_ELEMENT_LOCAL_TIME:
        tl_line_number(line, "value", element->local_time.value);
        tl_line_number(line, "delta", element->local_time.delta);
        tl_line_flag(line, "late", element->local_time.flags & TL_LOCAL_TIME_LATE);
        tl_line_flag(line, "event_late", element->local_time.flags & TL_LOCAL_TIME_EVENT_LATE);
        break;
    case TL_ELEMENT_PC_SAMPLE:
        if (element->pc_sample.has_address)
            tl_line_hex(line, "address", element->pc_sample.address);
        tl_line_flag(line, "asleep", element->pc_sample.asleep);
        break;
    case TL_ELEMENT_WATCH:
        add_watch(line, &element->watch);
        break;
    case TL_ELEMENT_COUNTER_WRAP:
        add_counter_wrap(line, &element->counter_wrap);
        break;
    case TL_ELEMENT_CALLER:
        tl_line_hex(line, "address", element->caller.address);
        break;
    case TL_ELEMENT_HARDWARE:
        tl_line_number(line, "discriminator", element->hardware.discriminator);
        tl_line_number(line, "bits", element->hardware.bits);
        tl_line_hex(line, "value", element->hardware.value);
        break;
    default:
        break;
    }
}

void cli_start_element(tl_line line, unsigned id, const tl_element *element)
{
    if (element->kind != TL_ELEMENT_RANGE) {
        tl_line_start(line, id, element->offset, false, "kind",
                      tl_element_kind_name(element->kind));
        add_fields(line, element);
        uint64_t ticks;
        if (element->kind != TL_ELEMENT_TIMESTAMP && element->kind != TL_ELEMENT_LOCAL_TIME &&
            tl_element_date(element, &ticks))
            tl_line_number(line, "timestamp", ticks);
        if (element->kind == TL_ELEMENT_GAP && !line.json)
            tl_line_number(line, "offset", element->offset);
        return;
    }
    char *to = tl_text_room(line.text, LONGEST_RANGE_LINE);
    if (to)
        tl_text_end(line.text, line.json ? put_range_json(to, id, element)
                                         : put_range_text(to, id, &element->range));
}
