#include "error.h"
#include "model/capture.h"
#include "watch/comparators.h"
#include "watch/typed_value.h"

#include <traceloom/watches.h>

typedef struct watched_source {
    tl_comparators *comparators;
    bool is_surveyed;
} watched_source;

struct tl_watches {
    tl_pool pool;
    tl_table by_source;
    TL_VECTOR(watched_source *) sources;
    uint64_t watch_count; /* The surveys have met so many elements of watches. */
    tl_value value;
    char digits[TL_VALUE_TEXT_SIZE];
};

tl_watches *tl_watches_new(tl_error *error)
{
    tl_watches *self = calloc(1, sizeof *self);
    if (!self)
        tl_fail_memory(error);
    return self;
}

void tl_watches_free(tl_watches *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->sources.count; i++)
        tl_comparators_release(self->sources.items[i]->comparators);
    tl_table_release(&self->by_source);
    tl_pool_release(&self->pool);
    free(self);
}

/* Returns NULL once memory has run out. */
static watched_source *state_of(tl_watches *self, const tl_source *source)
{
    tl_key key = TL_KEY((uintptr_t)tl_source_entry_of(source));
    watched_source *own = tl_table_get(&self->by_source, key);
    if (!own && (own = tl_pool_add_new(&self->pool, &self->sources))) {
        own->comparators = tl_comparators_new(source, &self->pool);
        self->pool.failed |= !tl_table_put(&self->by_source, key, own);
    }
    return self->pool.failed ? NULL : own;
}

typedef TL_VECTOR(tl_element) gathered;

static int gather(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                  size_t count)
{
    (void)user;
    if (!tl_source_has_trait(origin->source, TL_PROTOCOL_HANDLERS))
        return TL_OK;
    for (size_t i = 0; i < count; i++)
        if (tl_comparators_want(origin->source, &elements[i]) &&
            !tl_vector_add((gathered *)state, elements[i]))
            return TL_ERROR_MEMORY;
    return TL_OK;
}

static int merge(void *user, void *state, const tl_source *source)
{
    tl_watches *self = user;
    const gathered *found = state;
    watched_source *own = found->count ? state_of(self, source) : NULL;
    for (size_t i = 0; own && i < found->count; i++) {
        own->is_surveyed = true;
        tl_comparators_take(own->comparators, &found->items[i], true, &(tl_sighting){0});
        self->watch_count += found->items[i].kind == TL_ELEMENT_WATCH;
    }
    return self->pool.failed ? TL_ERROR_MEMORY : TL_OK;
}

static void release(void *user, void *state)
{
    (void)user;
    tl_vector_release((gathered *)state);
}

static bool has_itm_and_elf(const tl_capture *capture)
{
    for (size_t i = 0; i < capture->sources.count; i++) {
        const tl_source_entry *source = capture->sources.items[i];
        for (size_t k = 0; k < source->code.count; k++)
            if (tl_source_has_trait(&source->source, TL_PROTOCOL_HANDLERS) &&
                source->code.items[k]->binary->elf)
                return true;
    }
    return false;
}

int tl_watches_survey(tl_watches *self, tl_capture *capture)
{
    if (!has_itm_and_elf(capture))
        return 0;
    for (size_t i = 0; i < capture->buffers.count; i++)
        if (capture->buffers.items[i]->buffer.length == UINT64_MAX)
            return 1;
    tl_visitor visitor = {.size = sizeof visitor,
                          .user = self,
                          .state_size = sizeof(gathered),
                          .element_cost = sizeof(tl_element),
                          .visit = gather,
                          .merge = merge,
                          .release = release,
                          .flags = TL_VISIT_UNSELECTED | TL_VISIT_SEGMENTS};
    uint64_t before = self->watch_count;
    int status = tl_capture_visit(capture, &visitor);
    return status < 0 ? status : self->watch_count > before;
}

int tl_watches_read(tl_watches *self, const tl_source *source, const tl_element *element,
                    const tl_value **value)
{
    if (!tl_comparators_want(source, element))
        return 0;
    const watched_source *own = state_of(self, source);
    tl_sighting sighting;
    if (!own)
        return TL_ERROR_MEMORY;
    if (!tl_comparators_take(own->comparators, element, !own->is_surveyed, &sighting))
        return 0;
    const tl_watched *watched = tl_comparators_judge(own->comparators, &sighting);
    double number = tl_typed_number(watched->type, sighting.value);
    self->value = (tl_value){.name = watched->name,
                             .type = watched->type ? watched->type->name : "",
                             .text = tl_typed_text(watched->type, number, self->digits),
                             .number = number,
                             .comparator = sighting.comparator,
                             .is_variable = watched->is_variable,
                             .is_write = sighting.is_write,
                             .has_address = watched->has_address,
                             .has_pc = sighting.has_pc,
                             .address = watched->has_address ? watched->address : 0,
                             .pc = sighting.has_pc ? sighting.pc : 0};
    *value = &self->value;
    return self->pool.failed ? TL_ERROR_MEMORY : 1;
}
