#include "protocols/etm4/execute.h"

#include "array.h"

/* An M-profile exception that is tail-chained has this in place of a return address. */
static const uint32_t no_return_address = 0xfffffffe;

static const tl_code *code_of(const tl_etm4_machine *machine)
{
    return &machine->walker.code;
}

static bool can_walk(const tl_etm4_machine *machine)
{
    return machine->knows_context && tl_walker_knows_position(&machine->walker);
}

static void go_to(tl_etm4_machine *machine, uint64_t pc)
{
    tl_walker_jump(&machine->walker, pc);
    machine->walker.returns.held = machine->needs_target = false;
}

/* Bit 0 of `pc` tells T32 from A32. IDs that the packet leaves out keep their values. */
static void change_context(tl_etm4_machine *machine, const tl_etm4_item *item, uint64_t pc,
                           tl_batch *batch)
{
    const tl_context *old = &code_of(machine)->context;
    unsigned given = item->context_flags;
    tl_context *context = &tl_batch_add(batch, TL_ELEMENT_CONTEXT, item->offset)->context;
    context->flags = (uint8_t)(given | (old->flags & (TL_CONTEXT_HAS_ID | TL_CONTEXT_HAS_VMID)));
    context->isa = item->aarch64 ? TL_ISA_A64 : pc & 1 ? TL_ISA_T32 : TL_ISA_A32;
    context->security = item->security;
    context->level = item->level;
    context->id = given & TL_CONTEXT_HAS_ID ? item->context_id : old->id;
    context->vmid = given & TL_CONTEXT_HAS_VMID ? item->vmid : old->vmid;

    tl_walker_set_context(&machine->walker, context);
    machine->knows_context = true;
    tl_batch_close(batch);
}

static void add_wrong_code(tl_etm4_machine *machine, tl_batch *batch, uint64_t offset)
{
    uint64_t address = tl_code_address(code_of(machine), tl_walker_position(&machine->walker).pc);
    tl_walker_add_fault(&machine->walker, TL_GAP_WRONG_CODE, address, batch, offset);
}

static void take_target(tl_etm4_machine *machine, const tl_etm4_item *item, tl_batch *batch)
{
    bool has_address = item->flags & TL_ITEM_HAS_ADDRESS;
    /* The stack is held from a Trace Info to its address, which only repeats where execution is. */
    bool astray = has_address && machine->walker.returns.held && machine->knows_context &&
                  tl_walker_is_elsewhere(&machine->walker, item->value);
    if (machine->checks_path && has_address && !astray && machine->knows_context &&
        tl_walker_is_elsewhere(&machine->walker, item->value))
        add_wrong_code(machine, batch, item->offset);
    if (has_address)
        go_to(machine, item->value);
    if (!(item->flags & TL_ITEM_HAS_CONTEXT))
        return;
    change_context(machine, item, tl_walker_position(&machine->walker).pc, batch);
    if (astray)
        batch->next[-1].context.flags |= TL_CONTEXT_DOUBTFUL;
}

static void name_exception(tl_exception *exception, tl_profile profile)
{
    static const uint8_t a_and_r[] = {
        [0x0] = TL_EXCEPTION_RESET,
        [0x1] = TL_EXCEPTION_DEBUG_HALT,
        [0x2] = TL_EXCEPTION_CALL,
        [0x3] = TL_EXCEPTION_TRAP,
        [0x4] = TL_EXCEPTION_SYSTEM_ERROR,
        [0x6] = TL_EXCEPTION_INSTRUCTION_DEBUG,
        [0x7] = TL_EXCEPTION_DATA_DEBUG,
        [0xa] = TL_EXCEPTION_ALIGNMENT,
        [0xb] = TL_EXCEPTION_INSTRUCTION_FAULT,
        [0xc] = TL_EXCEPTION_DATA_FAULT,
        [0xe] = TL_EXCEPTION_IRQ,
        [0xf] = TL_EXCEPTION_FIQ,
    };
    static const uint8_t m[] = {
        [0x1] = TL_EXCEPTION_RESET,         [0x2] = TL_EXCEPTION_NMI,
        [0x3] = TL_EXCEPTION_HARD_FAULT,    [0x4] = TL_EXCEPTION_MEM_MANAGE,
        [0x5] = TL_EXCEPTION_BUS_FAULT,     [0x6] = TL_EXCEPTION_USAGE_FAULT,
        [0x7] = TL_EXCEPTION_SECURE_FAULT,  [0xb] = TL_EXCEPTION_SVCALL,
        [0xc] = TL_EXCEPTION_DEBUG_MONITOR, [0xe] = TL_EXCEPTION_PENDSV,
        [0xf] = TL_EXCEPTION_SYSTICK,       [0x18] = TL_EXCEPTION_DEBUG_HALT,
        [0x19] = TL_EXCEPTION_LAZY_FP_PUSH, [0x1a] = TL_EXCEPTION_LOCKUP,
    };
    unsigned number = exception->number;
    if (profile != TL_PROFILE_M) {
        exception->type = number < TL_COUNT(a_and_r) ? a_and_r[number] : TL_EXCEPTION_OTHER;
    } else if ((number >= 0x10 && number <= 0x17) || (number >= 0x208 && number <= 0x3ef)) {
        exception->type = TL_EXCEPTION_INTERRUPT;
        exception->interrupt = (uint16_t)(number - (number < 0x200 ? 0x10 : 0x200));
    } else {
        exception->type = number < TL_COUNT(m) ? m[number] : TL_EXCEPTION_OTHER;
    }
}

/* Adds the instructions that ran before an exception whose return address is `end`. */
static void run_up_to(tl_etm4_machine *machine, uint64_t end, tl_batch *batch, uint64_t offset)
{
    const tl_code *code = code_of(machine);
    tl_position from = tl_walker_position(&machine->walker);
    if (!can_walk(machine) || tl_code_address(code, from.pc) >= end)
        return;
    tl_span span = tl_code_walk(code, from, (tl_bounds){end - 1, UINT32_MAX, code->waypoints});
    /* A T32 instruction that was interrupted, and will resume, returns to its second half. */
    bool arrives = span.range.end == end || (span.range.isa == TL_ISA_T32 && span.range.end > end);
    if (!span.fault && !arrives)
        span.fault = TL_GAP_WRONG_CODE;
    tl_walker_add_span(&machine->walker, &span, batch, offset);
}

static tl_etm4_outcome take_exception(tl_etm4_machine *machine, tl_etm4_item *item, tl_batch *batch)
{
    tl_walker *walker = &machine->walker;
    tl_profile profile = code_of(machine)->core.profile;
    bool returns = item->flags & TL_ITEM_HAS_ADDRESS &&
                   !(profile == TL_PROFILE_M && ((uint32_t)item->value & ~1U) == no_return_address);

    if (!(item->flags & TL_ITEM_BEGUN)) {
        item->flags |= TL_ITEM_BEGUN;
        if (returns && item->flags & TL_ITEM_AT_BRANCH_TARGET)
            tl_walker_jump(walker, item->value);
        else if (returns && !tl_walker_resolve_return(walker, batch, item->offset))
            return TL_ITEM_EMPTY_RETURN_STACK;
        if (item->flags & TL_ITEM_HAS_CONTEXT) {
            change_context(machine, item, item->value, batch);
            return TL_ITEM_AGAIN;
        }
    }

    uint64_t address = tl_code_address(code_of(machine), item->value);
    if (!machine->knows_context)
        address = item->value & ~UINT64_C(1);
    if (machine->outlines)
        tl_etm4_add_untraced(machine, batch, item->offset);
    else if (returns)
        run_up_to(machine, address, batch, item->offset);
    machine->needs_target = false;
    tl_walker_forget_position(walker);

    tl_exception *exception = &tl_batch_add(batch, TL_ELEMENT_EXCEPTION, item->offset)->exception;
    exception->number = (uint16_t)item->count;
    name_exception(exception, profile);
    if (returns) {
        exception->return_address = address;
        exception->flags = TL_EXCEPTION_HAS_RETURN;
        if (item->flags & TL_ITEM_AT_BRANCH_TARGET)
            exception->flags |= TL_EXCEPTION_AT_BRANCH_TARGET;
    }
    if (profile == TL_PROFILE_M && item->flags & TL_ITEM_FAULT_PENDING)
        exception->flags |= TL_EXCEPTION_FAULT_PENDING;
    return TL_ITEM_DONE;
}

/* Adds a Q element's instructions as a range, if they can have taken only one path. */
static bool add_q_range(tl_etm4_machine *machine, const tl_etm4_item *item, tl_batch *batch)
{
    if (!can_walk(machine) || !item->count)
        return false;
    const tl_code *code = code_of(machine);
    tl_span span = tl_code_walk(code, tl_walker_position(&machine->walker),
                                (tl_bounds){UINT64_MAX, item->count, TL_BRANCHES});
    bool arrives = span.range.end == tl_code_address(code, item->value) ||
                   TL_BRANCHES >> span.range.waypoint & 1;
    if (span.fault || span.range.instructions != item->count || !arrives)
        return false;
    return tl_walker_add_span(&machine->walker, &span, batch, item->offset);
}

static void take_q(tl_etm4_machine *machine, const tl_etm4_item *item, tl_batch *batch)
{
    if (!add_q_range(machine, item, batch)) {
        tl_untraced *untraced = &tl_batch_add(batch, TL_ELEMENT_UNTRACED, item->offset)->untraced;
        untraced->has_start = can_walk(machine);
        untraced->has_count = item->flags & TL_ITEM_HAS_COUNT;
        untraced->instructions = item->count;
        if (untraced->has_start)
            untraced->start =
                tl_code_address(code_of(machine), tl_walker_position(&machine->walker).pc);
        untraced->next = item->value & ~UINT64_C(1);
    }
    /* The calls that it covers are not known, so the return stack is void. */
    tl_walker_lose_track(&machine->walker);
    go_to(machine, item->value);
}

static tl_etm4_outcome take_source_address(tl_etm4_machine *machine, const tl_etm4_item *item,
                                           tl_batch *batch)
{
    tl_walker *walker = &machine->walker;
    const tl_code *code = code_of(machine);
    tl_position from = tl_walker_position(walker);
    tl_isa isa = tl_code_isa(code, from.pc);
    uint64_t start = tl_code_address(code, from.pc);
    uint64_t source = tl_code_address(code, item->value);
    tl_bounds bounds = {source, UINT32_MAX, machine->splits_source_address ? code->waypoints : 0};

    tl_span last =
        tl_code_walk(code, (tl_position){tl_pc(source, isa), 0}, (tl_bounds){UINT64_MAX, 1, 0});
    if (last.fault || !tl_walker_knows_position(walker) || start > source) {
        tl_walker_take_span(walker, &last, batch, item->offset);
        return TL_ITEM_DONE;
    }

    tl_span span = last;
    if (isa == TL_ISA_T32 || machine->splits_source_address) {
        span = tl_code_walk(code, from, bounds);
    } else if ((source - start) / 4 < TL_LONGEST_WALK) {
        span.range.start = start;
        span.range.instructions += (uint32_t)((source - start) / 4);
    } else {
        span.fault = TL_GAP_WRONG_CODE;
    }

    if (!span.fault && span.range.end <= source) {
        tl_walker_add_span(walker, &span, batch, item->offset);
        batch->next[-1].range.flags &= (uint8_t)~TL_RANGE_TAKEN;
        tl_walker_jump(walker, tl_pc(span.range.end, isa));
        walker->position.it_left = span.it_left;
        return TL_ITEM_AGAIN;
    }
    if (span.fault || span.range.end != last.range.end) {
        bool missing = span.fault == TL_GAP_MISSING_CODE;
        tl_walker_add_fault(walker, missing ? TL_GAP_MISSING_CODE : TL_GAP_WRONG_CODE,
                            missing ? span.range.end : start, batch, item->offset);
        span = last;
    }
    tl_walker_take_span(walker, &span, batch, item->offset);
    return TL_ITEM_DONE;
}

void tl_etm4_add_untraced(tl_etm4_machine *machine, tl_batch *batch, uint64_t offset)
{
    if (!machine->is_untraced)
        tl_batch_add(batch, TL_ELEMENT_UNTRACED, offset);
    machine->is_untraced = true;
}

static void take_checked_atom(tl_etm4_machine *machine, const tl_etm4_item *item, tl_batch *batch)
{
    const tl_element *first = batch->next;
    if (machine->needs_target)
        add_wrong_code(machine, batch, item->offset);
    tl_walker_atom(&machine->walker, item->value, batch, item->offset);
    machine->needs_target = first < batch->next && first->kind == TL_ELEMENT_RANGE &&
                            first->range.waypoint == TL_WAYPOINT_INDIRECT &&
                            machine->walker.at == TL_LINK_UNKNOWN;
}

/* Items that go on from the last waypoint, which may have been a return. */
static tl_etm4_outcome take_instructions(tl_etm4_machine *machine, const tl_etm4_item *item,
                                         tl_batch *batch)
{
    if (!tl_walker_resolve_return(&machine->walker, batch, item->offset))
        return TL_ITEM_EMPTY_RETURN_STACK;
    if (machine->outlines)
        tl_etm4_add_untraced(machine, batch, item->offset);
    else if (item->kind == TL_ITEM_Q)
        take_q(machine, item, batch);
    else if (!machine->knows_context)
        tl_walker_lose_track(&machine->walker);
    else if (item->kind == TL_ITEM_ATOM && machine->checks_path)
        take_checked_atom(machine, item, batch);
    else if (item->kind == TL_ITEM_ATOM)
        tl_walker_atom(&machine->walker, item->value, batch, item->offset);
    else
        return take_source_address(machine, item, batch);
    return TL_ITEM_DONE;
}

/* Items that say nothing about the path. */
static void add_remark(tl_etm4_machine *machine, const tl_etm4_item *item, tl_batch *batch)
{
    tl_element *element;
    switch (item->kind) {
    case TL_ITEM_EXCEPTION_RETURN:
        tl_batch_add(batch, TL_ELEMENT_EXCEPTION_RETURN, item->offset);
        break;
    case TL_ITEM_TRANSACTION:
        element = tl_batch_add(batch, TL_ELEMENT_TRANSACTION, item->offset);
        element->transaction.state = (uint8_t)item->value;
        break;
    case TL_ITEM_TIMESTAMP:
        /* Until a marker has come, it is not known what place a timestamp refers to. */
        if (machine->marks_timestamps && !machine->seen_marker)
            break;
        element = tl_batch_add(batch, TL_ELEMENT_TIMESTAMP, item->offset);
        element->timestamp.value = item->value;
        element->timestamp.has_cycles = item->flags & TL_ITEM_HAS_COUNT;
        element->timestamp.cycles = item->count;
        if (item->offset >= machine->walker.pause_offset)
            tl_batch_close(batch);
        break;
    case TL_ITEM_SYNC:
        tl_batch_add(batch, TL_ELEMENT_SYNC, item->offset);
        break;
    case TL_ITEM_TIMESTAMP_MARKER:
        machine->seen_marker = true;
        tl_batch_add(batch, TL_ELEMENT_TIMESTAMP_MARKER, item->offset);
        break;
    case TL_ITEM_CYCLES:
        element = tl_batch_add(batch, TL_ELEMENT_CYCLES, item->offset);
        element->cycles.has_count = item->flags & TL_ITEM_HAS_COUNT;
        element->cycles.count = item->value;
        break;
    case TL_ITEM_EVENT:
        tl_batch_add(batch, TL_ELEMENT_EVENT, item->offset)->event.mask = (uint32_t)item->value;
        break;
    case TL_ITEM_INSTRUMENTATION:
        element = tl_batch_add(batch, TL_ELEMENT_INSTRUMENTATION, item->offset);
        element->instrumentation.level = (uint8_t)item->count;
        element->instrumentation.value = item->value;
        break;
    default:
        break;
    }
}

static tl_etm4_outcome execute(tl_etm4_machine *machine, tl_etm4_item *item, tl_batch *batch)
{
    tl_walker *walker = &machine->walker;
    switch (item->kind) {
    case TL_ITEM_ATOM:
    case TL_ITEM_Q:
    case TL_ITEM_SOURCE_ADDRESS:
        return take_instructions(machine, item, batch);
    case TL_ITEM_EXCEPTION:
        return take_exception(machine, item, batch);
    case TL_ITEM_TARGET:
        take_target(machine, item, batch);
        break;
    case TL_ITEM_TRACE_ON:
        tl_batch_add(batch, TL_ELEMENT_TRACE_ON, item->offset)->trace_on.reason =
            machine->after_overflow ? TL_TRACE_ON_OVERFLOW : TL_TRACE_ON_ENABLED;
        machine->after_overflow = machine->needs_target = false;
        tl_walker_forget_position(walker);
        if (item->offset >= walker->pause_offset)
            tl_batch_close(batch);
        break;
    case TL_ITEM_TRACE_INFO:
        tl_walker_empty_return_stack(walker);
        walker->returns.held = true;
        break;
    default:
        add_remark(machine, item, batch);
    }
    return TL_ITEM_DONE;
}

tl_etm4_outcome tl_etm4_execute(tl_etm4_machine *machine, tl_etm4_item *item, tl_batch *batch)
{
    const tl_element *first = batch->next;
    tl_etm4_outcome outcome = execute(machine, item, batch);
    if (!machine->outlines)
        return outcome;
    if (batch->next > first)
        machine->is_untraced = batch->next[-1].kind == TL_ELEMENT_UNTRACED;
    /* The fast path's addresses leave no position here, so no other address may leave one either.
     */
    machine->walker.at = TL_LINK_UNKNOWN;
    machine->walker.position = (tl_position){0};
    return outcome;
}
