#include "code/unwind.h"

#include "code/exception_frame.h"

enum { THUMB = 1, CPSR_THUMB = 1 << 5, CALLEE_SAVED = 0xff0 };

tl_unwound tl_unwound_at(tl_arm_registers registers)
{
    return (tl_unwound){registers, .address = registers.values[TL_ARM_PC] & ~(uint32_t)THUMB};
}

static bool is_thumb(const tl_unwinder *self, const tl_unwound *frame)
{
    const uint32_t *values = frame->registers.values;
    return self->code.core.profile == TL_PROFILE_M ||
           (frame->has_called ? values[TL_ARM_PC] & THUMB : values[TL_ARM_STATUS] & CPSR_THUMB);
}

/* Assembly often has no rules. None are needed where nothing has been pushed. */
static bool assume_rules(const tl_unwinder *self, const tl_unwound *frame, tl_frame_rules *rules)
{
    tl_place function = tl_program_function(&self->code, frame->address);

    *rules = (tl_frame_rules){.base = TL_ARM_SP};
    for (unsigned number = 0; number < TL_ARM_PC; number++) {
        rules->saved[number].kind = TL_SAVED_IN_REGISTER;
        rules->saved[number].place = number;
    }
    return !frame->has_called &&
           (frame->is_wild || (function.function && function.start == frame->address) ||
            (is_thumb(self, frame) && tl_is_plain_leaf(&self->code, frame->address)));
}

/* An exception frame lacks the frame pointer, which unoptimised code goes by. But the rules before
 * that was set went by the stack pointer, and the code says how it has moved since. */
static bool find_by_stack_pointer(tl_unwinder *self, const tl_placement *placement,
                                  const tl_unwound *frame, tl_frame_rules *rules)
{
    uint64_t start = tl_program_function(&self->code, frame->address).start;
    tl_frame_rules earlier = *rules;
    uint64_t since = rules->since;
    while (earlier.base != TL_ARM_SP) {
        since = earlier.since;
        if (since <= start || !tl_frame_rules_at(&self->files, placement, since - 1, &earlier) ||
            earlier.since >= since)
            return false;
    }
    int64_t growth = tl_stack_growth(&self->code, since, frame->address);
    rules->base = TL_ARM_SP;
    rules->offset = earlier.offset + (uint32_t)growth;
    return growth >= 0;
}

static bool find_rules(tl_unwinder *self, const tl_unwound *frame, tl_frame_rules *rules)
{
    const tl_placement *placement = tl_view_find(&self->code.view, frame->address, NULL);
    if (frame->is_wild || !tl_frame_rules_at(&self->files, placement, frame->address, rules))
        return assume_rules(self, frame, rules);
    return tl_arm_knows(&frame->registers, rules->base) ||
           (is_thumb(self, frame) && find_by_stack_pointer(self, placement, frame, rules));
}

static tl_arm_registers apply(const tl_memory *memory, const tl_frame_rules *rules,
                              const tl_arm_registers *own)
{
    tl_arm_registers callers = {0};
    uint32_t base = own->values[rules->base] + rules->offset;
    for (unsigned number = 0; number < TL_ARM_PC; number++) {
        uint32_t place = rules->saved[number].place;
        if (rules->saved[number].kind == TL_SAVED_IN_FRAME)
            tl_memory_restore(memory, base + place, &callers, number);
        else if (rules->saved[number].kind == TL_SAVED_IN_REGISTER && tl_arm_knows(own, place))
            tl_arm_set(&callers, number, own->values[place]);
    }
    tl_arm_set(&callers, TL_ARM_SP, base);
    return callers;
}

/* Returns the address that a function was linked at, or UINT64_MAX if there is none. */
static uint64_t linked_start(const tl_unwinder *self, uint64_t address)
{
    tl_place function = tl_program_function(&self->code, address);
    return function.function
               ? tl_placement_linked(tl_view_find(&self->code.view, address, NULL), function.start)
               : UINT64_MAX;
}

bool tl_unwinder_is_reset(const tl_unwinder *self, uint64_t address)
{
    const tl_placement *placement = tl_view_find(&self->code.view, address, NULL);
    return placement && placement->binary &&
           linked_start(self, address) == (placement->binary->entry & ~(uint64_t)THUMB);
}

/* A kernel gives a task's entry a function that catches its return, or else all zeros or ones. A
 * stack that is overwritten has those too, so they count only where they would never be used. */
static bool ends_stack(const tl_unwinder *self, const tl_unwound *callee, uint32_t link)
{
    tl_place function = tl_program_function(&self->code, link & ~(uint32_t)THUMB);
    if (link && link != UINT32_MAX)
        return function.function && function.start == (link & ~(uint32_t)THUMB);
    return tl_never_returns(&self->code, is_thumb(self, callee) ? TL_ISA_T32 : TL_ISA_A32,
                            callee->address);
}

static tl_unwind_step cross_exception(const tl_unwinder *self, tl_unwound *frame, uint32_t link)
{
    tl_arm_registers registers = frame->registers;
    uint32_t address = registers.values[TL_ARM_SP];
    registers.known &= CALLEE_SAVED;
    *frame = (tl_unwound){registers, .exception_return = link};
    if (link & TL_RETURN_PROCESS_STACK)
        return TL_UNWIND_OTHER_STACK;
    if (!tl_exception_frame_pop(self->memory, address, link, &registers))
        return TL_UNWIND_LOST;
    *frame = tl_unwound_at(registers);
    frame->exception_return = link;
    return TL_UNWIND_INTERRUPTED;
}

tl_unwind_step tl_unwinder_step(tl_unwinder *self, tl_unwound *frame)
{
    tl_frame_rules rules;
    const tl_unwound callee = *frame;
    if (tl_unwinder_is_reset(self, callee.address) ||
        (self->first_function && linked_start(self, callee.address) == self->first_function))
        return TL_UNWIND_END;
    if (!tl_arm_knows(&frame->registers, TL_ARM_SP) || !find_rules(self, frame, &rules))
        return TL_UNWIND_LOST;
    if (rules.is_outermost)
        return TL_UNWIND_END;
    tl_arm_registers registers = apply(self->memory, &rules, &frame->registers);
    /* A function that has called has pushed something, so the stack cannot run in a circle. */
    if (!tl_arm_knows(&registers, TL_ARM_LR) ||
        registers.values[TL_ARM_SP] <
            (uint64_t)frame->registers.values[TL_ARM_SP] + frame->has_called)
        return TL_UNWIND_LOST;
    uint32_t link = registers.values[TL_ARM_LR];
    registers.known &= CALLEE_SAVED | 1 << TL_ARM_SP;
    tl_arm_set(&registers, TL_ARM_PC, link);
    *frame = (tl_unwound){registers, .has_called = true};
    if (self->code.core.profile == TL_PROFILE_M && tl_is_exception_return(link))
        return cross_exception(self, frame, link);
    frame->address = tl_call_site_find(&self->code, link, callee.address);
    return frame->address                    ? TL_UNWIND_CALLER
           : ends_stack(self, &callee, link) ? TL_UNWIND_END
                                             : TL_UNWIND_DAMAGED;
}

void tl_unwinder_release(tl_unwinder *self)
{
    tl_frame_files_release(&self->files);
}
