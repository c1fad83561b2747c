/* Constants are propagated through one function at a time, until nothing changes. */
#include "code/accesses.h"

#include "bytes.h"
#include "code/it_block.h"
#include "code/symbols.h"
#include "code/t32_effect.h"

#include <traceloom/symbols.h>

enum { LONGEST_FUNCTION = 128 << 10, NARROW_NOP = 0xbf00, THUMB_1_NOP = 0x46c0 };

/* The registers just before an instruction runs. */
typedef struct state {
    bool is_reached;
    bool is_due;
    bool is_in_block; /* Its IT takes it, along with the rest of the block. */
    tl_known registers[TL_T32_REGISTERS];
} state;

typedef struct reading {
    const tl_placement *placement;
    const tl_symbols *symbols;
    uint32_t start;
    uint32_t size;
    state *states; /* There is one for each halfword. */
    TL_VECTOR(uint32_t) due;
    /* The tables of a switch are not read. Its cases are the code that nothing else leads to. */
    state at_switch;
    TL_VECTOR(uint32_t) cases;
} reading;

static const tl_known varies = {TL_VARIES, 0};

static tl_known constant(uint32_t number)
{
    return (tl_known){TL_CONSTANT, number};
}

/* Returns how many of the four bytes there are. The others are 0. */
static uint64_t read_word(const reading *self, uint32_t address, uint32_t *word)
{
    uint64_t size = 0;
    uint8_t copy[4] = {0};
    const uint8_t *bytes = tl_placement_bytes(self->placement, address, &size);
    size = bytes ? TL_MIN(size, sizeof copy) : 0;
    if (size)
        memcpy(copy, bytes, (size_t)size);
    *word = tl_load32(copy);
    return size;
}

static tl_instruction instruction_at(const reading *self, uint32_t address, uint32_t *opcode)
{
    read_word(self, address, opcode);
    return tl_instruction_classify((tl_core){.profile = TL_PROFILE_M}, TL_ISA_T32, address,
                                   *opcode);
}

static bool is_inside(const reading *self, uint64_t address)
{
    return address - self->start < self->size;
}

static bool is_code(const reading *self, uint32_t address)
{
    return is_inside(self, address) &&
           tl_marker_at(self->symbols, tl_placement_linked(self->placement, address)) != 'd';
}

static state *state_at(const reading *self, uint32_t address)
{
    return &self->states[(address - self->start) / 2];
}

static tl_known value_of(const state *now, unsigned number)
{
    return number == TL_T32_NONE ? constant(0)
           : number == TL_T32_SP ? (tl_known){TL_ON_STACK, 0}
           : number == TL_T32_PC ? varies
                                 : now->registers[number];
}

static tl_known sum_of(const state *now, tl_t32_sum sum)
{
    tl_known base = value_of(now, sum.base);
    tl_known index = value_of(now, sum.index);
    if (base.certainty == TL_ON_STACK || (index.certainty == TL_ON_STACK && !sum.shift))
        return (tl_known){TL_ON_STACK, 0};
    return base.certainty == TL_CONSTANT && index.certainty == TL_CONSTANT
               ? constant(base.number + (index.number << sum.shift) + sum.offset)
               : varies;
}

static void forget(state *now, unsigned registers)
{
    for (; registers; registers &= registers - 1)
        now->registers[__builtin_ctz(registers)] = varies;
}

static void apply(const reading *self, state *now, const tl_t32_effect *effect)
{
    tl_known result = sum_of(now, effect->result);
    if (effect->sets_top) {
        tl_known low = value_of(now, effect->target);
        result = low.certainty == TL_CONSTANT
                     ? constant(result.number << 16 | tl_bits(low.number, 15, 0))
                     : varies;
    }
    forget(now, effect->changed);
    if (effect->target != TL_T32_NONE)
        now->registers[effect->target] = result;
    uint32_t word;
    if (effect->is_literal && read_word(self, effect->place.offset, &word) == sizeof word)
        now->registers[effect->data] = constant(word);
}

/* Keeps what holds on both paths, and returns whether that is a change. */
static bool merge(state *into, const state *from)
{
    bool has_changed = !into->is_reached;
    if (!into->is_reached)
        memcpy(into->registers, from->registers, sizeof into->registers);
    into->is_reached = true;
    for (size_t i = 0; i < TL_T32_REGISTERS; i++) {
        tl_known *own = &into->registers[i];
        if (own->certainty != TL_VARIES && (own->certainty != from->registers[i].certainty ||
                                            own->number != from->registers[i].number)) {
            *own = varies;
            has_changed = true;
        }
    }
    return has_changed;
}

static void go_to(reading *self, uint32_t address, const state *now)
{
    state *next = is_code(self, address) ? state_at(self, address) : NULL;
    if (next && merge(next, now) && !next->is_due)
        next->is_due = tl_vector_add(&self->due, address);
}

static void go_to_cases(reading *self, const state *now)
{
    bool has_changed = merge(&self->at_switch, now);
    for (size_t i = 0; has_changed && i < self->cases.count; i++)
        go_to(self, self->cases.items[i], &self->at_switch);
}

static bool is_switch(tl_instruction instruction, uint32_t opcode)
{
    bool is_bx = (opcode & 0xff80) == 0x4700;
    return instruction.waypoint == TL_WAYPOINT_INDIRECT && !is_bx &&
           !(instruction.flags & (TL_INSTRUCTION_CALL | TL_INSTRUCTION_RETURN));
}

/* Runs one instruction, follows its branch, and returns whether the next may run too. */
static bool step(reading *self, uint32_t address, state *now)
{
    uint32_t opcode;
    tl_instruction instruction = instruction_at(self, address, &opcode);
    tl_t32_effect effect = tl_t32_effect_of(address, opcode);
    bool is_call = instruction.flags & TL_INSTRUCTION_CALL;
    apply(self, now, &effect);
    /* Thumb-1 makes a far jump with BL, and a switch with a call that its table follows. */
    if (instruction.waypoint == TL_WAYPOINT_DIRECT &&
        !(is_call && instruction.target == self->start))
        go_to(self, (uint32_t)instruction.target, now);
    forget(now, is_call ? TL_T32_SCRATCH : 0);
    if (is_switch(instruction, opcode) || (is_call && !is_code(self, address + instruction.size)))
        go_to_cases(self, now);
    return !tl_is_branch(instruction) || is_call || instruction.flags & TL_INSTRUCTION_CONDITIONAL;
}

/* CMP, CMN, TST and TEQ, and the wide arithmetic that sets the flags. */
static bool sets_flags_in_block(uint32_t opcode)
{
    return (opcode & 0xf800) == 0x2800 || (opcode & 0xff00) == 0x4200 ||
           (opcode & 0xff00) == 0x4500 || (opcode & 0xfe10) == 0xea10 ||
           (opcode & 0x8000fa10) == 0xf010;
}

/* A block has two paths: one runs the instructions with the IT's own condition, and one the rest.
 * Once the flags have changed within it, any instruction may or may not run. */
static void run_block(reading *self, uint32_t it_address, unsigned path)
{
    uint32_t it;
    unsigned length = instruction_at(self, it_address, &it).it_length;
    state now = *state_at(self, it_address);
    uint32_t address = it_address + 2;
    bool is_open = false;
    for (unsigned i = 0; i < length && is_inside(self, address); i++) {
        uint32_t opcode;
        unsigned size = instruction_at(self, address, &opcode).size;
        state before = now;
        state_at(self, address)->is_in_block = true;
        if (is_open || (tl_it_condition(it, i) & 1) == path) {
            merge(state_at(self, address), &now);
            if (!step(self, address, &now) && !is_open)
                return;
            if (is_open)
                merge(&now, &before);
            is_open |= sets_flags_in_block(opcode);
        }
        address += size;
    }
    go_to(self, address, &now);
}

static void run_what_is_due(reading *self)
{
    while (self->due.count) {
        uint32_t address = self->due.items[--self->due.count];
        uint32_t opcode;
        tl_instruction instruction = instruction_at(self, address, &opcode);
        state_at(self, address)->is_due = false;
        state now = *state_at(self, address);
        if (instruction.it_length) {
            run_block(self, address, 0);
            run_block(self, address, 1);
        } else if (step(self, address, &now)) {
            go_to(self, address + instruction.size, &now);
        }
    }
}

/* Returns the address of the next instruction, or of the next halfword of data. */
static uint32_t next_address(const reading *self, uint32_t address)
{
    uint32_t opcode;
    return address + (is_code(self, address) ? instruction_at(self, address, &opcode).size : 2);
}

static void propagate(reading *self)
{
    go_to(self, self->start, &(state){0});
    run_what_is_due(self);
    for (uint32_t at = self->start; self->at_switch.is_reached && is_inside(self, at);
         at = next_address(self, at)) {
        uint32_t opcode;
        read_word(self, at, &opcode);
        bool is_padding = (uint16_t)opcode == NARROW_NOP || (uint16_t)opcode == THUMB_1_NOP;
        const state *own = state_at(self, at);
        if (own->is_reached || own->is_in_block || is_padding || !is_code(self, at))
            continue;
        tl_vector_add(&self->cases, at);
        go_to(self, at, &self->at_switch);
        run_what_is_due(self);
    }
}

/* An instruction that nothing was seen to lead to has a state in which everything varies. */
static void list_instruction(const reading *self, uint32_t address, tl_pool *pool,
                             tl_function_accesses *function)
{
    uint32_t opcode;
    tl_instruction instruction = instruction_at(self, address, &opcode);
    tl_t32_effect effect = tl_t32_effect_of(address, opcode);
    const state *now = state_at(self, address);
    if (effect.count)
        tl_pool_add(pool, &function->accesses,
                    (tl_access){address, sum_of(now, effect.place),
                                effect.data == TL_T32_NONE ? varies : value_of(now, effect.data),
                                effect.size, effect.count, effect.stores});
    bool is_direct = instruction.waypoint == TL_WAYPOINT_DIRECT;
    bool stays = is_direct ? is_inside(self, instruction.target)
                           : instruction.flags & TL_INSTRUCTION_RETURN ||
                                 (is_switch(instruction, opcode) && self->cases.count);
    if (tl_is_branch(instruction) && !stays)
        tl_pool_add(pool, &function->calls,
                    (tl_call_site){is_direct ? constant((uint32_t)instruction.target) : varies,
                                   value_of(now, 0)});
}

static const tl_function_accesses *read_function(tl_accesses *self, const tl_placement *placement,
                                                 tl_place place)
{
    uint32_t size = (uint32_t)(place.end - place.start);
    reading own = {placement, tl_symbols_of(placement->binary), (uint32_t)place.start, size,
                   .states = calloc(size / 2 + 1, sizeof(state))};
    tl_function_accesses *function = own.states ? tl_pool_new(self->pool, sizeof *function) : NULL;
    if (function) {
        propagate(&own);
        for (uint32_t at = own.start; is_inside(&own, at); at = next_address(&own, at))
            if (is_code(&own, at))
                list_instruction(&own, at, self->pool, function);
        tl_pool_add(self->pool, &self->functions, function);
    }
    self->pool->failed |= !function || own.due.failed || own.cases.failed;
    free(own.states);
    tl_vector_release(&own.due);
    tl_vector_release(&own.cases);
    return function;
}

const tl_function_accesses *tl_accesses_of(tl_accesses *self, uint64_t address)
{
    const tl_placement *placement = tl_placements_at(self->code, address);
    if (!placement || !placement->binary)
        return NULL;
    tl_place place = tl_code_file_locate(&placement->file, address, false);
    if (!place.function || place.end > UINT32_MAX || place.end - place.start > LONGEST_FUNCTION)
        return NULL;
    const tl_function_accesses *function = tl_table_get(&self->by_start, TL_KEY(place.start));
    if (!function && (function = read_function(self, placement, place)))
        self->pool->failed |= !tl_table_put(&self->by_start, TL_KEY(place.start), (void *)function);
    return function;
}

const tl_access *tl_access_at(const tl_function_accesses *function, uint64_t pc)
{
    const tl_access *items = function->accesses.items;
    size_t index;
    TL_COUNT_WHILE(index, function->accesses.count, i, items[i].pc < pc);
    return index < function->accesses.count && items[index].pc == pc ? &items[index] : NULL;
}

void tl_accesses_read_all(tl_accesses *self)
{
    for (size_t i = 0; !self->has_all && i < self->code->count; i++) {
        const tl_placement *placement = self->code->items[i];
        for (uint64_t at = placement->file.address;
             at <= UINT32_MAX && placement->binary && tl_placement_covers(placement, at);) {
            tl_accesses_of(self, at);
            at = TL_MAX(tl_code_file_locate(&placement->file, at, false).end, at + 1);
        }
    }
    self->has_all = true;
}

void tl_accesses_release(tl_accesses *self)
{
    tl_table_release(&self->by_start);
}
