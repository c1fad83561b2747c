#include "flow/steps.h"

/* An address in the terms of its binary. */
typedef struct place {
    uint64_t linked;
    const tl_symbol *symbol;
    uint64_t function_end;
    uint32_t function;
} place;

void tl_steps_release(tl_steps *self)
{
    tl_dictionary_return(self->dictionary);
    tl_vector_release(&self->list);
    tl_table_release(&self->function_numbers);
    tl_pool_release(&self->pool);
}

bool tl_steps_prepare(tl_steps *self, tl_dictionary *dictionary)
{
    if (self->dictionary != dictionary) {
        tl_dictionary_return(self->dictionary);
        dictionary->users++;
        self->dictionary = dictionary;
        self->list.count = 0;
    }
    size_t count = dictionary->run_count;
    return tl_vector_extend(&self->list, count);
}

static place find_place(tl_steps *self, const tl_catalog *catalog, tl_code_address at)
{
    tl_binary *binary = tl_catalog_naming_binary(catalog, at);
    uint64_t linked = tl_code_address_linked(at);
    uint64_t span[2];
    const tl_symbol *symbol = tl_symbol_at(tl_symbols_of(binary), linked, span);
    tl_table_slot *slot =
        tl_table_slot_for(&self->function_numbers, TL_KEY((uintptr_t)binary, (uintptr_t)symbol));
    tl_step_function *added;
    if (slot && !slot->number && (added = tl_pool_add_new(&self->pool, &self->functions))) {
        *added = (tl_step_function){binary, linked, (uint32_t)self->functions.count, NULL};
        slot->number = self->functions.count;
    }
    self->pool.failed |= !slot;
    return (place){linked, symbol, span[1], slot ? (uint32_t)slot->number : 0};
}

void tl_steps_describe(tl_steps *self, const tl_catalog *catalog, uint32_t number)
{
    const tl_run *run = tl_dictionary_run(self->dictionary, number);
    tl_step *step = &self->list.items[number];
    bool branches = tl_run_branches(run->flags, run->waypoint);
    unsigned flags = branches ? run->flags & TL_STACK_FLAGS : 0;
    *step = (tl_step){.selected = run->start.is_selected ? UINT16_MAX : 0,
                      .is_described = true,
                      .has_next = run->next.address};
    if (!step->has_next || flags & TL_INSTRUCTION_EXCEPTION_RETURN || tl_run_is_cut(run))
        return;
    place start = find_place(self, catalog, run->start);
    place next = find_place(self, catalog, run->next);
    bool enters_at_start = next.symbol && next.symbol->start == next.linked;
    bool is_plain =
        !self->pool.failed && run->end - run->start.address <= start.function_end - start.linked;
    is_plain &= !self->needs_selected || (run->start.is_selected && run->next.is_selected);
    if (flags & TL_INSTRUCTION_CALL) {
        is_plain &= tl_symbol_role(next.symbol) != TL_ROLE_SETS_JUMP;
        step->move = 1;
        step->resumes_at = run->end;
        step->calls = run->next.is_selected && (!next.symbol || enters_at_start);
    } else if (flags & TL_INSTRUCTION_RETURN) {
        step->move = -1;
        step->resumes_at = run->next.address;
    } else if (branches && run->waypoint == TL_WAYPOINT_INDIRECT) {
        /* A jump into the middle of another function may unwind the stack. */
        is_plain &= next.function == start.function || enters_at_start;
    }
    step->has_lines = self->seeks_lines &&
                      tl_has_lines(tl_lines_of(tl_catalog_naming_binary(catalog, run->start)),
                                   start.linked, start.linked + (run->end - run->start.address));
    step->function = is_plain ? start.function : 0;
    step->next_function = next.function;
}
