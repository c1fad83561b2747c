/* The trace's frames fall into parts at each exception. A part is unwound from the registers that
 * the one above it left. Without those, memory is searched for the exception frame that has the
 * address at which the trace was interrupted. */
#include "analysis/memory_stack.h"

#include "code/exception_frame.h"

enum { WORD = 4, THUMB = 1, MOST_TRIALS = 1 << 12, MOST_FRAMES = 1 << 16 };

static const tl_stack_frame unknown_frame = {.origin = TL_ORIGIN_UNKNOWN};

static tl_traced_frames skip(tl_traced_frames traced, size_t count)
{
    return (tl_traced_frames){traced.items + count, traced.count - count};
}

static tl_stack_frame frame_of(const tl_unwinder *unwinder, const tl_unwound *unwound)
{
    const tl_placement *placement = tl_view_find(&unwinder->code.view, unwound->address, NULL);
    const char *function = tl_program_function(&unwinder->code, unwound->address).function;
    return (tl_stack_frame){
        TL_ORIGIN_MEMORY,
        function ? function : "[unknown]",
        placement ? placement->file.binary : "[unknown]",
        unwound->address,
        unwound->has_called ? unwound->registers.values[TL_ARM_PC] & ~(uint32_t)THUMB : 0,
        .file = placement ? &placement->file : NULL};
}

/* The trace shows a frame at its SVC, and the core saves the address after that. */
static bool stops_at(const tl_unwinder *unwinder, const tl_stack_frame *frame, uint64_t address)
{
    enum { SVC = 0xdf, SVC_SIZE = 2 };
    uint64_t opcode;
    return frame->address == address ||
           (frame->address + SVC_SIZE == address &&
            tl_memory_number(unwinder->memory, frame->address, SVC_SIZE, &opcode) &&
            opcode >> 8 == SVC);
}

static bool is_at(const tl_unwinder *unwinder, const tl_stack_frame *frame,
                  const tl_unwound *unwound)
{
    uint32_t next = unwound->registers.values[TL_ARM_PC] & ~(uint32_t)THUMB;
    if (frame->origin == TL_ORIGIN_UNKNOWN)
        return false;
    return frame->return_address ? frame->return_address == next
                                 : !unwound->has_called && stops_at(unwinder, frame, next);
}

static void confirm(tl_joined_stack *self, tl_stack_frame frame)
{
    frame.is_confirmed = frame.origin == TL_ORIGIN_TRACE;
    frame.origin = frame.is_confirmed ? TL_ORIGIN_TRACE : TL_ORIGIN_MEMORY;
    tl_vector_add(&self->frames, frame);
}

/* Takes the trace's word for the rest of the present part. */
static void end_part(tl_joined_stack *self, tl_traced_frames traced)
{
    const tl_stack_frame *last = tl_vector_last(&self->frames);
    for (bool has_ended = last && last->is_handler; self->taken < traced.count; self->taken++) {
        const tl_stack_frame *next = &traced.items[self->taken];
        if (has_ended && next->origin != TL_ORIGIN_UNKNOWN)
            break;
        tl_vector_add(&self->frames, *next);
        has_ended = next->is_handler;
    }
}

/* Checks a step against a frame that the trace is sure of. Returns whether unwinding can go on. */
static bool check_step(tl_joined_stack *self, const tl_unwinder *unwinder, tl_stack_frame expected,
                       tl_unwind_step step)
{
    tl_unwound *rest = &self->rest;
    if (step == TL_UNWIND_LOST || step == TL_UNWIND_OTHER_STACK || step == TL_UNWIND_END)
        return false;
    expected.is_confirmed = is_at(unwinder, &expected, rest);
    expected.is_disputed = !expected.is_confirmed;
    tl_vector_add(&self->frames, expected);
    self->taken++;
    self->agreed += expected.is_confirmed;
    self->disagrees |= expected.is_disputed;
    /* One return address that is overwritten leaves the frames around it where they are. */
    rest->address = expected.address;
    return expected.is_confirmed || (rest->has_called && expected.return_address);
}

/* Takes a step where the trace has no frame, or only assumes one. */
static void take_step(tl_joined_stack *self, const tl_unwinder *unwinder, tl_traced_frames traced)
{
    size_t next = self->taken + (traced.items[self->taken].origin == TL_ORIGIN_UNKNOWN);
    if (!self->replaces_assumed && next < traced.count &&
        is_at(unwinder, &traced.items[next], &self->rest)) {
        confirm(self, traced.items[next]);
        self->taken = next + 1;
        return;
    }
    self->replaces_assumed |= next == self->taken;
    tl_vector_add(&self->frames, frame_of(unwinder, &self->rest));
}

/* A wild return has left the stack pointer as the caller had it, but only the trace can say who
 * that is. Returns whether it does. */
static bool resume_caller(tl_joined_stack *self, tl_traced_frames traced)
{
    const tl_stack_frame *caller = traced.count > 1 ? &traced.items[1] : NULL;
    if (!caller || caller->origin != TL_ORIGIN_TRACE || !caller->return_address)
        return false;
    self->rest = (tl_unwound){self->rest.registers, caller->address, .has_called = true};
    self->rest.registers.known &= ~(1U << TL_ARM_LR);
    self->taken++;
    return tl_vector_add(&self->frames, *caller);
}

/* Unwinds from the first of the trace's frames for as long as that works. */
static tl_joined_stack join_part(tl_unwinder *unwinder, tl_traced_frames traced, tl_unwound first,
                                 bool has_link)
{
    tl_joined_stack self = {.taken = 1, .registers = first.registers, .rest = first};
    confirm(&self, traced.items[0]);
    self.rest.is_wild = traced.items->is_wild;
    if (!has_link && !resume_caller(&self, traced)) {
        end_part(&self, traced);
        return self;
    }
    while (self.taken < traced.count && !self.frames.failed && self.frames.count < MOST_FRAMES) {
        const tl_stack_frame *expected = &traced.items[self.taken];
        tl_stack_frame *last = &self.frames.items[self.frames.count - 1];
        bool is_sure = expected->origin == TL_ORIGIN_TRACE && expected->address;
        if (last->is_disputed && !is_sure)
            break;
        tl_unwind_step step = tl_unwinder_step(unwinder, &self.rest);
        if (is_sure) {
            if (!check_step(&self, unwinder, *expected, step))
                break;
            continue;
        }
        last->is_handler |= step == TL_UNWIND_INTERRUPTED || step == TL_UNWIND_OTHER_STACK;
        if (step == TL_UNWIND_END)
            self.taken = traced.count;
        if (step != TL_UNWIND_CALLER && step != TL_UNWIND_INTERRUPTED)
            break;
        take_step(&self, unwinder, traced);
    }
    self.is_complete = self.taken == traced.count;
    if (self.replaces_assumed && !self.is_complete) {
        tl_vector_add(&self.frames, unknown_frame);
        self.taken = traced.count;
    }
    end_part(&self, traced);
    return self;
}

tl_joined_stack tl_join_waiting_stack(tl_unwinder *unwinder, tl_traced_frames traced,
                                      tl_arm_registers registers)
{
    tl_unwound first = tl_unwound_at(registers);
    const tl_stack_frame alone[] = {frame_of(unwinder, &first), unknown_frame};
    if (traced.count && !stops_at(unwinder, traced.items, first.address))
        return (tl_joined_stack){.disagrees = true};
    traced = traced.count ? traced : (tl_traced_frames){alone, TL_COUNT(alone)};
    tl_joined_stack self = join_part(unwinder, traced, first, true);
    for (; self.taken < traced.count; self.taken++)
        tl_vector_add(&self.frames, traced.items[self.taken]);
    return self;
}

/* Returns which of two readings of one part is the likelier, as a comparison for sorting does. */
static int compare_trials(const tl_joined_stack *one, const tl_joined_stack *other)
{
    int order = TL_COMPARE(one->agreed, other->agreed);
    order = order ? order : TL_COMPARE(other->disagrees, one->disagrees);
    return order ? order : TL_COMPARE(one->is_complete, other->is_complete);
}

static size_t count_shared_frames(const tl_stack_frames *one, const tl_stack_frames *other)
{
    size_t count = 0;
    while (count < one->count && count < other->count &&
           one->items[count].address == other->items[count].address &&
           one->items[count].origin == other->items[count].origin)
        count++;
    return count;
}

static bool ends_at(const tl_stack_frames *frames, size_t count)
{
    return count == frames->count || frames->items[count].origin == TL_ORIGIN_UNKNOWN;
}

typedef struct search {
    tl_unwinder *unwinder;
    const tl_target *target;
    tl_traced_frames traced;
    tl_unwound above; /* The handler has left this, which may be zeroed. */
    bool has_link;
    tl_joined_stack best;
    size_t settled; /* All the readings that are as likely as the best share so many frames. */
    size_t trials;
} search;

/* A handler may copy the frame, and a stack keeps old ones. A reading that merely ends sooner than
 * another is no rival to it. */
static void consider(search *self, tl_joined_stack trial)
{
    tl_joined_stack *best = &self->best;
    bool has_failed = trial.frames.failed || best->frames.failed;
    int order = best->frames.count ? compare_trials(&trial, best) : 1;
    size_t shared = count_shared_frames(&trial.frames, &best->frames);
    bool trial_ends = ends_at(&trial.frames, shared);
    bool best_ends = ends_at(&best->frames, shared);
    if (order > 0)
        self->settled = SIZE_MAX;
    else if (!order && !trial_ends && !best_ends)
        self->settled = TL_MIN(self->settled, shared);
    for (unsigned i = 0; !order && trial_ends == best_ends && i < TL_ARM_REGISTERS; i++)
        if (trial.registers.values[i] != best->registers.values[i])
            best->registers.known &= ~(1U << i);
    if (order > 0 || (!order && best_ends && !trial_ends)) {
        tl_joined_stack old = *best;
        *best = trial;
        trial = old;
    }
    best->frames.failed = has_failed;
    tl_vector_release(&trial.frames);
}

static bool is_of_waiting_task(const search *self, const tl_arm_registers *registers)
{
    for (size_t i = 0; i < self->target->tasks.count; i++) {
        const tl_arm_registers *saved = &self->target->tasks.items[i].registers;
        if (saved->known && saved->values[TL_ARM_SP] == registers->values[TL_ARM_SP])
            return true;
    }
    return false;
}

/* The frame does not say whether floating-point state follows it, so both are tried. */
static void try_frame(search *self, uint32_t address)
{
    const tl_memory *memory = self->unwinder->memory;
    uint32_t status;
    uint32_t link;
    tl_memory_word(memory, address + TL_FRAME_PC_OFFSET + WORD, &status);
    tl_memory_word(memory, address + TL_FRAME_PC_OFFSET - WORD, &link);
    /* A jump to an even address clears the Thumb bit, and memory is full of zeros. */
    if (!(status & TL_XPSR_THUMB) && !(link & THUMB && tl_memory_is_code(memory, link)))
        return;
    uint32_t mode = status & TL_XPSR_EXCEPTION ? 0 : TL_RETURN_THREAD_MODE;
    const uint32_t kinds[] = {TL_RETURN_PLAIN | mode, TL_RETURN_NO_CALLEE_REGISTERS | mode};
    tl_arm_registers popped[] = {self->above.registers, self->above.registers};
    for (size_t i = 0; i < TL_COUNT(kinds); i++)
        if (!tl_exception_frame_pop(memory, address, kinds[i], &popped[i]) ||
            is_of_waiting_task(self, &popped[i]))
            return;
    for (size_t i = 0; i < TL_COUNT(kinds); i++) {
        uint32_t known = self->above.exception_return;
        if (known && (known ^ kinds[i]) & (TL_RETURN_NO_FLOATS | TL_RETURN_THREAD_MODE))
            continue;
        consider(self,
                 join_part(self->unwinder, self->traced, tl_unwound_at(popped[i]), self->has_link));
        self->trials++;
    }
}

/* Returns a part with no frames if memory has no such exception frame. */
static tl_joined_stack search_part(search self)
{
    tl_joined_stack *best = &self.best;
    if (self.unwinder->code.core.profile != TL_PROFILE_M ||
        self.traced.items->origin == TL_ORIGIN_UNKNOWN)
        return *best;
    for (tl_memory_cursor at = {0};
         self.trials < MOST_TRIALS && tl_memory_next_word(self.unwinder->memory, &at);)
        if (stops_at(self.unwinder, self.traced.items, at.value))
            try_frame(&self, (uint32_t)at.address - TL_FRAME_PC_OFFSET);
    if (self.trials >= MOST_TRIALS) {
        *best = (tl_joined_stack){.frames = best->frames};
        best->frames.count = 0;
    } else if (self.settled < best->frames.count) {
        best->frames.count = self.settled;
        best->taken = self.traced.count;
        best->is_complete = false;
        tl_vector_add(&best->frames, unknown_frame);
    }
    return *best;
}

/* A core file has the registers at the stop, or those of a handler that has run since. Returns
 * whether they lead to the first frame. */
static bool start_from_core(tl_unwinder *unwinder, const tl_stack_frame *first, tl_stop_kind kind,
                            tl_unwound *frame)
{
    *frame = tl_unwound_at(unwinder->memory->registers);
    if (!frame->registers.known)
        return false;
    tl_place function = tl_program_function(&unwinder->code, first->address);
    if (frame->address == first->address ||
        (kind == TL_STOP_HALT && frame->address - function.start < function.end - function.start))
        return true;
    tl_unwind_step step = kind == TL_STOP_HALT ? TL_UNWIND_LOST : TL_UNWIND_CALLER;
    while (step == TL_UNWIND_CALLER ||
           (step == TL_UNWIND_INTERRUPTED && frame->address != first->address))
        step = tl_unwinder_step(unwinder, frame);
    if (step != TL_UNWIND_INTERRUPTED && step != TL_UNWIND_OTHER_STACK)
        *frame = (tl_unwound){0};
    return step == TL_UNWIND_INTERRUPTED;
}

static void append_part(tl_joined_stack *self, tl_joined_stack part, tl_traced_frames traced)
{
    if (!part.frames.count)
        end_part(&part, traced);
    if (!self->taken)
        self->registers = part.registers;
    for (size_t i = 0; i < part.frames.count; i++)
        tl_vector_add(&self->frames, part.frames.items[i]);
    self->frames.failed |= part.frames.failed;
    self->taken += part.taken;
    self->agreed += part.agreed;
    self->disagrees |= part.disagrees;
    self->rest = part.rest.registers.known >> TL_ARM_SP ? (tl_unwound){0} : part.rest;
    tl_vector_release(&part.frames);
}

tl_joined_stack tl_join_stopped_stack(tl_unwinder *unwinder, const tl_target *target,
                                      tl_traced_frames traced, tl_stop_kind kind)
{
    tl_joined_stack self = {0};
    bool has_link = kind != TL_STOP_WILD_RETURN;
    if (start_from_core(unwinder, traced.items, kind, &self.rest)) {
        append_part(&self, join_part(unwinder, traced, self.rest, has_link), traced);
    } else if (kind == TL_STOP_HALT) {
        append_part(&self, (tl_joined_stack){0}, traced);
    }
    while (self.taken < traced.count && !self.frames.failed) {
        tl_traced_frames rest = skip(traced, self.taken);
        search part = {unwinder, target, rest, self.rest, .has_link = has_link || self.taken};
        append_part(&self, search_part(part), rest);
    }
    return self;
}
