#include "flow/runs.h"

#include "code/symbols.h"

enum {
    FIRST_SLOT_BITS = 8,
    SPARSENESS = 1,
    LARGE_DICTIONARY = 1 << 18,
    VIEW_SHIFT = 40,
    CACHE_LINE = 64
};

bool tl_run_extend(tl_run *run, const tl_run *later)
{
    if (!run->instructions || run->end != later->start.address ||
        run->start.is_selected != later->start.is_selected ||
        tl_run_branches(run->flags, run->waypoint))
        return false;
    run->end = later->end;
    run->instructions += later->instructions;
    run->flags = later->flags;
    run->waypoint = later->waypoint;
    run->next = later->next;
    return true;
}

/* The slot must be new, and there must be room. */
static const tl_run_slot *add_slot(tl_run_slots *self, const tl_run_slot *slot)
{
    tl_run_slot *place = tl_run_slot_find(*self, slot->start, slot->next, slot->tag);
    *place = *slot;
    self->count++;
    return place;
}

/* Makes room for one more. */
static bool reserve(tl_run_slots *self)
{
    if (self->slots && self->count + 1 < 1U << (self->bits - SPARSENESS))
        return true;
    tl_run_slots grown = {.bits = self->slots ? self->bits + 1 : FIRST_SLOT_BITS};
    if (!(grown.slots = aligned_alloc(CACHE_LINE, sizeof *grown.slots << grown.bits)))
        return false;
    memset(grown.slots, 0, sizeof *grown.slots << grown.bits);
    for (size_t i = 0; self->slots && i < (size_t)1 << self->bits; i++)
        if (self->slots[i].tag)
            add_slot(&grown, &self->slots[i]);
    free(self->slots);
    *self = grown;
    return true;
}

void tl_dictionary_return(tl_dictionary *self)
{
    if (!self || --self->users)
        return;
    for (tl_run_index *index; (index = self->indexes); free(index)) {
        self->indexes = index->next;
        free(index->known.slots);
        for (size_t i = 0; i < TL_COUNT(index->transitions); i++)
            tl_transition_table_release(&index->transitions[i]);
        tl_vector_release(&index->counts);
        tl_table_release(&index->view_tags);
    }
    tl_vector_release(&self->fresh);
    tl_vector_release(&self->runs);
    tl_vector_release(&self->counts);
    tl_table_release(&self->view_tags);
    free(self->known.slots);
    free(self);
}

tl_dictionary *tl_dictionary_borrow(tl_dictionary_cache *cache, tl_detail detail)
{
    pthread_mutex_lock(&cache->lock);
    tl_dictionary *found = cache->latest[detail];
    if (!found || found->is_large || found->size > LARGE_DICTIONARY) {
        tl_dictionary_return(found);
        if ((cache->latest[detail] = found = malloc(sizeof *found)))
            *found = (tl_dictionary){detail, PTHREAD_MUTEX_INITIALIZER, .users = 1};
    }
    if (found)
        found->users++;
    pthread_mutex_unlock(&cache->lock);
    return found;
}

void tl_dictionary_cache_release(tl_dictionary_cache *cache)
{
    for (size_t i = 0; i < TL_COUNT(cache->latest); i++)
        tl_dictionary_return(cache->latest[i]);
}

static tl_run_index *own_index(tl_dictionary *self)
{
    tl_run_index *index = self->indexes;
    while (index && !pthread_equal(index->thread, pthread_self()))
        index = index->next;
    if (index || !(index = calloc(1, sizeof *index)))
        return index;
    pthread_mutex_lock(&self->lock);
    *index = (tl_run_index){.dictionary = self, .thread = pthread_self(), .next = self->indexes};
    self->indexes = index;
    pthread_mutex_unlock(&self->lock);
    return index;
}

tl_run_index *tl_dictionary_index(tl_dictionary *self)
{
    tl_run_index *index = own_index(self);
    return index && reserve(&index->known) ? index : NULL;
}

uint64_t tl_run_index_tag(tl_run_index *index, tl_key view)
{
    tl_dictionary *self = index->dictionary;
    tl_table_slot *own = tl_table_slot_for(&index->view_tags, view);
    if (own && !own->number) {
        pthread_mutex_lock(&self->lock);
        tl_table_slot *shared = tl_table_slot_for(&self->view_tags, view);
        if (shared && !shared->number)
            shared->number = (uint64_t)++self->size << VIEW_SHIFT;
        own->number = shared ? shared->number : 0;
        pthread_mutex_unlock(&self->lock);
    }
    return own ? own->number : 0;
}

tl_run tl_dictionary_run(tl_dictionary *self, uint32_t number)
{
    tl_run run = {0};
    pthread_mutex_lock(&self->lock);
    size_t taken = self->runs.count;
    if (number < taken + self->fresh.count)
        memcpy(&run,
               number < taken ? &self->runs.items[number] : &self->fresh.items[number - taken],
               offsetof(tl_run, total));
    pthread_mutex_unlock(&self->lock);
    return run;
}

bool tl_dictionary_collect(tl_dictionary *self)
{
    pthread_mutex_lock(&self->lock);
    for (size_t i = 0; i < self->fresh.count; i++)
        tl_vector_add(&self->runs, self->fresh.items[i]);
    self->fresh.count = 0;
    bool failed = self->fresh.failed;
    pthread_mutex_unlock(&self->lock);
    return !failed && !self->runs.failed;
}

static uint16_t halfwords(uint64_t bytes)
{
    return (uint16_t)TL_MIN(bytes / 2, UINT16_MAX);
}

static void describe(tl_run_slot *slot, const tl_run *run, tl_detail detail)
{
    const tl_placement *placement = run->next.placement;
    uint64_t next = run->next.address;
    uint64_t before = 0;
    uint64_t after = 0;
    if (detail & TL_DETAIL_CHANGES && placement) {
        uint64_t linked = tl_placement_linked(placement, next);
        uint64_t span[2];
        tl_symbol_at(tl_symbols_of(placement->binary), linked, span);
        before = TL_MIN(linked - span[0], next - placement->file.address);
        after = TL_MIN(span[1] - linked, tl_placement_last(placement) - next + 1);
    }
    if (detail == TL_DETAIL_CHANGES) {
        slot->around.before = halfwords(before);
        slot->around.after = halfwords(after);
        return;
    }
    bool stays = after && run->start.placement == placement && !(run->flags & TL_STACK_FLAGS) &&
                 run->start.address >= next - before && run->end <= next + after;
    slot->counted.may_change_stack = !stays;
    slot->counted.instructions = run->instructions & INT32_MAX;
}

/* Gives the slot its run's number. Returns false without memory. */
static bool number(tl_dictionary *self, tl_run_slot *slot, const tl_run *run)
{
    pthread_mutex_lock(&self->lock);
    const tl_run_slot *shared =
        reserve(&self->known) ? tl_run_slot_find(self->known, slot->start, slot->next, slot->tag)
                              : NULL;
    if (shared && !shared->tag) {
        slot->run = self->known.count;
        shared = add_slot(&self->known, slot);
        tl_vector_add(&self->fresh, *run);
        self->size++;
    }
    slot->run = shared ? shared->run : 0;
    pthread_mutex_unlock(&self->lock);
    return shared;
}

const tl_run_slot *tl_run_index_intern(tl_run_index *self, const tl_run *run, uint64_t view_tag)
{
    tl_run_slot slot = {run->start.address, run->next.address,
                        .tag = view_tag + (run->end - run->start.address)};
    const tl_run_slot *found = reserve(&self->known)
                                   ? tl_run_slot_find(self->known, slot.start, slot.next, slot.tag)
                                   : NULL;
    if (!found || found->tag)
        return found;
    describe(&slot, run, self->dictionary->detail);
    return number(self->dictionary, &slot, run) ? add_slot(&self->known, &slot) : NULL;
}
