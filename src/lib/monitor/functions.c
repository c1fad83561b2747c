#include "monitor/functions.h"

#include "elements.h"
#include "model/origin.h"
#include "paths.h"

#include <traceloom/symbols.h>

/* Returns NULL without memory. */
static tl_live_function *row_of(tl_live_functions *self, const char *name, bool is_bracketed)
{
    tl_key key = TL_TEXT_KEY(name, is_bracketed);
    tl_live_function *row = tl_table_get(&self->by_name, key);
    if (row || !(row = tl_pool_add_new(self->pool, &self->rows)))
        return row;
    row->shown.name = tl_pool_format(self->pool, is_bracketed ? "[%s]" : "%s", name);
    self->pool->failed |= !tl_table_put(&self->by_name, key, row);
    return row;
}

static const tl_live_place *place_of(tl_live_functions *self, const tl_origin *origin,
                                     uint64_t address)
{
    tl_live_place *known = &self->places[address / 2 % TL_LIVE_PLACES];
    uint64_t view_key = tl_origin_detail_of(origin).view_key;
    if (known->source == origin->source && known->view_key == view_key &&
        address - known->start < known->end - known->start &&
        !(origin->source->options->flags & TL_DECODE_PLAIN))
        return known;
    const tl_code_file *file = tl_origin_code_file(origin, address);
    tl_place place = tl_code_file_locate(file, address, false);
    const tl_binary *binary = file ? tl_placement_of(file)->binary : NULL;
    self->pool->failed |= binary && binary->lacked_memory;
    const char *name = place.function ? place.function
                       : file         ? tl_base_name(file->binary)
                                      : "unknown";
    *known = (tl_live_place){origin->source, view_key, place.start, place.end,
                             row_of(self, name, !place.function && *name != '[')};
    return known;
}

static unsigned size_at(const tl_origin *origin, tl_isa isa, uint64_t address)
{
    uint64_t size = 0;
    const uint8_t *bytes =
        tl_placement_bytes(tl_placement_of(tl_origin_code_file(origin, address)), address, &size);
    uint32_t opcode = bytes && size >= 2 ? (uint32_t)bytes[1] << 8 | bytes[0] : 0;
    return tl_instruction_classify((tl_core){0}, isa, address, opcode).size;
}

/* A range that runs on into the next function is taken an instruction at a time. */
static void add_range(tl_live_functions *self, const tl_origin *origin, const tl_range *range)
{
    uint64_t at = range->start;
    self->has_instructions = true;
    for (uint32_t left = range->instructions; left;) {
        const tl_live_place *place = place_of(self, origin, at);
        uint32_t count = range->end <= place->end ? left : 1;
        if (place->function)
            place->function->instructions += count;
        left -= count;
        at += left ? size_at(origin, range->isa, at) : 0;
    }
}

void tl_live_functions_add(tl_live_functions *self, const tl_origin *origin,
                           const tl_element *element)
{
    const uint64_t *address = tl_element_address(element);
    tl_live_function *sampled = NULL;
    if (element->kind == TL_ELEMENT_RANGE)
        add_range(self, origin, &element->range);
    else if (element->kind == TL_ELEMENT_PC_SAMPLE && element->pc_sample.asleep)
        sampled = row_of(self, "asleep", true);
    else if (address && element->kind != TL_ELEMENT_CALLER)
        sampled = place_of(self, origin, *address)->function;
    if (sampled)
        sampled->samples++;
}

static int by_weight(const void *one, const void *other)
{
    const tl_monitor_function *a = &(*(tl_live_function *const *)one)->shown;
    const tl_monitor_function *b = &(*(tl_live_function *const *)other)->shown;
    int order = tl_count_compare(a->count, b->count);
    return order ? order : strcmp(a->name, b->name);
}

/* Instruction trace is exact, so once there is any, the samples are left out. */
void tl_live_functions_end_period(tl_live_functions *self, tl_monitor_table *table)
{
    table->weight = (tl_monitor_count){0};
    table->function_count = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        tl_live_function *row = self->rows.items[i];
        tl_monitor_count *count = &row->shown.count;
        count->total = self->has_instructions == self->shows_instructions ? count->total : 0;
        tl_count_end_period(count, self->has_instructions ? row->instructions : row->samples);
        table->weight.total += count->total;
        table->weight.recent += count->recent;
        table->function_count += count->total != 0;
    }
    self->shows_instructions = self->has_instructions;
    table->is_sampled = !self->has_instructions;
    tl_vector_sort(&self->rows, by_weight);
}
