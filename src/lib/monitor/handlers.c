#include "monitor/handlers.h"

#include "code/vectors.h"
#include "elements.h"
#include "model/capture.h"

/* A Cortex-M has no more levels of priority than this. */
enum { DEEPEST = 132 };

typedef struct tl_live_core {
    const tl_source *source;
    bool is_itm;
    bool has_rows;
    uint64_t breaks;
    uint64_t cycles;
    tl_vectors *vectors;
    /* Instruction trace does not say which handler returns. */
    size_t depth;
    tl_live_handler *stack[DEEPEST];
} core;

/* Returns NULL without memory. */
static core *core_of(tl_live_handlers *self, const tl_source *source)
{
    if (self->latest && self->latest->source == source)
        return self->latest;
    core *found = tl_table_get(&self->index, TL_KEY((uintptr_t)source));
    if (!found && (found = tl_pool_add_new(self->pool, &self->cores))) {
        found->source = source;
        found->is_itm = tl_source_has_trait(source, TL_PROTOCOL_HANDLERS);
        self->pool->failed |= !tl_table_put(&self->index, TL_KEY((uintptr_t)source), found);
    }
    return self->latest = found;
}

static bool is_cortex_m(const core *own)
{
    return own->is_itm || own->source->options->core.profile == TL_PROFILE_M;
}

static const char *function_of(tl_pool *pool, core *own, const tl_exception *exception)
{
    unsigned number = tl_exception_number(exception);
    if (!is_cortex_m(own) || number >= TL_VECTOR_COUNT ||
        (!own->is_itm && exception->type < TL_EXCEPTION_NMI))
        return "";
    const tl_placements *code = &tl_source_entry_of(own->source)->code;
    if (!own->vectors && (own->vectors = tl_pool_new(pool, sizeof *own->vectors)))
        tl_vectors_read(own->vectors, code);
    pool->failed |= tl_placements_lacked_memory(code);
    return own->vectors && own->vectors->handlers[number] ? own->vectors->handlers[number] : "";
}

/* Returns NULL without memory. */
static tl_live_handler *row_of(tl_live_handlers *self, core *own, const tl_exception *exception)
{
    tl_key key = TL_KEY((uintptr_t)own, exception->type, exception->interrupt);
    tl_live_handler *row = tl_table_get(&self->index, key);
    if (row || !(row = tl_pool_add_new(self->pool, &self->rows)))
        return row;
    const char *name = tl_exception_type_name(exception->type);
    if (exception->type == TL_EXCEPTION_INTERRUPT)
        name = tl_pool_format(self->pool, "%s %u", name, exception->interrupt);
    row->core = own;
    row->long_name = tl_pool_format(self->pool, "%s (ID 0x%x)", name, own->source->id);
    row->running =
        (tl_monitor_handler){name, function_of(self->pool, own, exception),
                             .unit = own->is_itm ? tl_source_unit(own->source) : TL_TIME_CYCLES};
    own->has_rows = true;
    self->pool->failed |= !tl_table_put(&self->index, key, row);
    return row;
}

static void start(tl_live_handler *row, bool has_time, uint64_t time)
{
    row->has_start = has_time;
    row->start = time;
    row->breaks = row->core->breaks;
}

static void end(tl_live_handler *row, bool has_time, uint64_t time)
{
    tl_monitor_handler *sums = &row->running;
    if (has_time && row->has_start && row->breaks == row->core->breaks && time >= row->start) {
        uint64_t length = time - row->start;
        sums->least = sums->timed++ ? TL_MIN(sums->least, length) : length;
        sums->most = TL_MAX(sums->most, length);
        sums->sum += length;
    }
    row->has_start = false;
}

static void add_from_itm(tl_live_handlers *self, core *own, const tl_element *element)
{
    bool enters = element->kind == TL_ELEMENT_EXCEPTION;
    tl_live_handler *row = enters || element->kind == TL_ELEMENT_EXCEPTION_EXIT
                               ? row_of(self, own, &element->exception)
                               : NULL;
    if (!row)
        return;
    uint64_t ticks = 0;
    bool has_time = tl_element_time(element, &ticks);
    row->running.count.total += enters;
    (enters ? start : end)(row, has_time, (uint64_t)tl_source_time(own->source, ticks));
}

static void enter(tl_live_handlers *self, core *own, const tl_exception *exception)
{
    bool has_handler =
        exception->type != TL_EXCEPTION_DEBUG_HALT && exception->type != TL_EXCEPTION_LAZY_FP_PUSH;
    tl_live_handler *row = has_handler ? row_of(self, own, exception) : NULL;
    if (!row)
        return;
    row->running.count.total++;
    row->has_start = false;
    own->depth %= DEEPEST;
    if (is_cortex_m(own))
        own->stack[own->depth++] = row;
}

/* A handler starts with its first instruction, after the cycles of the entry. */
static void add_from_instructions(tl_live_handlers *self, core *own, const tl_element *element)
{
    tl_live_handler *top = own->depth ? own->stack[own->depth - 1] : NULL;
    if (element->kind == TL_ELEMENT_RANGE && top && !top->has_start) {
        start(top, true, own->cycles);
    } else if (element->kind == TL_ELEMENT_CYCLES) {
        own->cycles += element->cycles.count;
        own->breaks += !element->cycles.has_count;
    } else if (element->kind == TL_ELEMENT_EXCEPTION) {
        enter(self, own, &element->exception);
    } else if (element->kind == TL_ELEMENT_EXCEPTION_RETURN && top) {
        end(top, own->cycles > top->start, own->cycles);
        own->depth--;
    }
}

void tl_live_handlers_add(tl_live_handlers *self, const tl_source *source,
                          const tl_element *element)
{
    core *own = tl_source_has_trait(source, TL_PROTOCOL_HANDLERS | TL_PROTOCOL_INSTRUCTIONS)
                    ? core_of(self, source)
                    : NULL;
    if (!own)
        return;
    if (element->kind == TL_ELEMENT_GAP || element->kind == TL_ELEMENT_TRACE_ON) {
        own->breaks++;
        own->depth = 0;
    } else if (own->is_itm) {
        add_from_itm(self, own, element);
    } else {
        add_from_instructions(self, own, element);
    }
}

static int by_count(const void *one, const void *other)
{
    const tl_monitor_handler *a = &(*(tl_live_handler *const *)one)->shown;
    const tl_monitor_handler *b = &(*(tl_live_handler *const *)other)->shown;
    int order = tl_count_compare(a->count, b->count);
    return order ? order : strcmp(a->name, b->name);
}

/* A core's ITM and its instruction trace tell of the same exceptions, so only the ITM's are shown.
 */
size_t tl_live_handlers_end_period(tl_live_handlers *self)
{
    size_t itms = 0;
    size_t others = 0;
    for (size_t i = 0; i < self->cores.count; i++)
        *(self->cores.items[i]->is_itm ? &itms : &others) += self->cores.items[i]->has_rows;
    bool uses_itms = itms >= others;
    size_t count = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        tl_live_handler *row = self->rows.items[i];
        tl_monitor_count entries = row->shown.count;
        tl_count_end_period(&entries, row->running.count.total);
        row->shown = row->running;
        row->shown.count = row->core->is_itm == uses_itms ? entries : (tl_monitor_count){0};
        row->shown.name = (uses_itms ? itms : others) > 1 ? row->long_name : row->running.name;
        count += row->shown.count.total != 0;
    }
    tl_vector_sort(&self->rows, by_count);
    return count;
}
