#include "analysis/hardware.h"

enum { NAME_SIZE = 64 };

void tl_hardware_init(tl_hardware_reporter *self, const tl_source *source)
{
    const tl_sources *all = &tl_source_entry_of(source)->capture->sources;
    bool has_other = false;
    for (size_t i = 0; i < all->count && tl_source_has_trait(source, TL_PROTOCOL_HANDLERS); i++)
        has_other |=
            i != source->index && tl_source_has_trait(&all->items[i]->source, TL_PROTOCOL_HANDLERS);
    if (has_other)
        snprintf(self->suffix, sizeof self->suffix, " (ID 0x%x)", source->id);
}

static const char *handler_of(tl_hardware_reporter *self, const tl_open_spans *spans,
                              unsigned number)
{
    if (!self->vectors && spans->pen->timeline &&
        (self->vectors = tl_pool_new(spans->shared->pool, sizeof *self->vectors)))
        tl_vectors_read(self->vectors, &tl_source_entry_of(spans->source)->code);
    return self->vectors && number < TL_VECTOR_COUNT ? self->vectors->handlers[number] : NULL;
}

void tl_hardware_add_exception(tl_hardware_reporter *self, tl_open_spans *spans,
                               const tl_exception *exception, bool has_time)
{
    tl_spans_end(spans, exception->number,
                 has_time && exception->kind == TL_ELEMENT_EXCEPTION_EXIT);
    if (exception->kind != TL_ELEMENT_EXCEPTION)
        return;
    const char *type = tl_exception_type_name(exception->type);
    const char *handler = NULL;
    char name[NAME_SIZE];
    if (exception->type == TL_EXCEPTION_INTERRUPT) {
        snprintf(name, sizeof name, "%s %u%s", type, exception->interrupt, self->suffix);
        handler = handler_of(self, spans, exception->number);
    } else {
        snprintf(name, sizeof name, "%s%s", type, self->suffix);
    }
    tl_spans_begin(spans, (tl_span_start){exception->number, 0, TL_NOTE_INTERRUPT, name,
                                          handler ? handler : name, has_time});
}

tl_counter_total *tl_counter_total_for(tl_counter_totals *self, const char *name)
{
    tl_counter_total *total = tl_table_get(&self->index, TL_TEXT_KEY(name, 0));
    if (total || !(total = tl_pool_add_new(self->pool, &self->totals)))
        return total;
    total->name = tl_pool_format(self->pool, "%s", name);
    self->pool->failed |= !tl_table_put(&self->index, TL_TEXT_KEY(name, 0), total);
    return total;
}

void tl_hardware_add_wrap(tl_hardware_reporter *self, tl_counter_totals *counters,
                          const tl_pen *pen, const tl_counter_wrap *wrap)
{
    static const char *const names[] = {"cpi",        "exception", "sleep",
                                        "load_store", "folded",    "cycles"};
    for (uint32_t rest = wrap->mask; rest; rest &= rest - 1) {
        unsigned bit = (unsigned)__builtin_ctz(rest);
        char name[NAME_SIZE];
        if (wrap->pmu || bit >= TL_COUNT(names))
            snprintf(name, sizeof name, "pmu %u%s", bit, self->suffix);
        else
            snprintf(name, sizeof name, "%s%s", names[bit], self->suffix);
        tl_counter_total *total = tl_counter_total_for(counters, name);
        if (!total)
            return;
        total->wraps++;
        snprintf(name, sizeof name, "%s wraps", total->name);
        tl_pen_add_count(pen, name, (double)++self->wraps[wrap->pmu][bit]);
    }
}

static int by_name(const void *one, const void *other)
{
    return strcmp((*(tl_counter_total *const *)one)->name,
                  (*(tl_counter_total *const *)other)->name);
}

void tl_counter_totals_sort(tl_counter_totals *self)
{
    tl_vector_sort(&self->totals, by_name);
}
