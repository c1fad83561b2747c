#include "flow/runs.h"

#include "code/symbols.h"

#include <stdatomic.h>

enum {
    FIRST_SLOT_BITS = 8,
    FULL_EIGHTHS = 5,
    LARGE_DICTIONARY = 1 << 18,
    LOCK_TRIES = 100,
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
    if (self->slots && self->count + 1 < (1U << self->bits) / 8 * FULL_EIGHTHS)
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

void tl_run_index_take_counts(tl_run_index *self, tl_stretch_counts *counts)
{
    counts->next = self->merged;
    while (!atomic_compare_exchange_weak(&self->merged, &counts->next, counts))
        continue;
}

bool tl_run_index_sum_counts(tl_run_index *self)
{
    tl_stretch_counts *all = atomic_exchange(&self->merged, NULL);
    for (const tl_stretch_counts *each = all; each; each = each->next) {
        self->totals.failed |= !tl_counts_add_up(&self->totals, &each->runs);
        for (size_t i = 0; i < TL_COUNT(each->transitions); i++)
            self->totals.failed |=
                !tl_counts_add_up(&self->transitions[i].totals, &each->transitions[i]);
    }
    tl_stretch_counts_free(all);
    return !self->totals.failed;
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
        tl_counts_release(&index->counts);
        tl_stretch_counts_free(index->merged);
        tl_vector_release(&index->totals);
        tl_table_release(&index->view_tags);
    }
    for (size_t i = 0; i < TL_MOST_RUN_PAGES && self->pages[i]; i++)
        free(self->pages[i]);
    tl_table_release(&self->view_tags);
    free(self->slots);
    free(self);
}

tl_dictionary *tl_dictionary_borrow(tl_dictionary_cache *cache, tl_detail detail)
{
    pthread_mutex_lock(&cache->lock);
    tl_dictionary *found = cache->latest[detail];
    if (!found || found->is_large) {
        tl_dictionary_return(found);
        if ((cache->latest[detail] = found = malloc(sizeof *found)))
            *found =
                (tl_dictionary){detail, cache->lists_all, PTHREAD_MUTEX_INITIALIZER, .users = 1};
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
            shared->number = (uint64_t)++self->view_count << VIEW_SHIFT;
        if (self->view_count > LARGE_DICTIONARY)
            self->is_large = true;
        own->number = shared ? shared->number : 0;
        pthread_mutex_unlock(&self->lock);
    }
    return own ? own->number : 0;
}

static uint16_t halfwords(uint64_t bytes)
{
    return (uint16_t)TL_MIN(bytes / 2, UINT16_MAX);
}

static void describe(tl_run_slot *slot, const tl_run *run, const tl_dictionary *dictionary)
{
    tl_detail detail = dictionary->detail;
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
    slot->counted.may_change_stack = !stays || dictionary->lists_all;
    slot->counted.instructions = run->instructions & INT32_MAX;
}

static tl_shared_slot *next_shared(const tl_dictionary *self, const tl_shared_slot *at)
{
    return &self->slots[(size_t)(at - self->slots + 1) & (self->slot_count - 1)];
}

/* Makes room for one more run. */
static bool reserve_shared(tl_dictionary *self)
{
    size_t page = self->run_count / TL_RUNS_PER_PAGE;
    if (page == TL_MOST_RUN_PAGES ||
        (!self->pages[page] &&
         !(self->pages[page] = malloc(TL_RUNS_PER_PAGE * sizeof **self->pages))))
        return false;
    if (self->run_count < self->slot_count / 2)
        return true;
    size_t old_count = self->slot_count;
    size_t count = old_count ? 2 * old_count : 1 << FIRST_SLOT_BITS;
    tl_shared_slot *old = self->slots;
    tl_shared_slot *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    self->slots = slots;
    self->slot_count = count;
    for (size_t i = 0; i < old_count; i++) {
        tl_shared_slot *place = &slots[old[i].hash & (count - 1)];
        while (old[i].run && place->run)
            place = next_shared(self, place);
        *place = old[i].run ? old[i] : *place;
    }
    free(old);
    return true;
}

/* Returns 1 more than the run's number. There must be room for it, and the lock must be held. */
static uint32_t find_shared(tl_dictionary *self, const tl_run *run, uint64_t tag)
{
    uint32_t hash = tl_run_hash(run->start.address, run->next.address, tag);
    tl_shared_slot *at = &self->slots[hash & (self->slot_count - 1)];
    for (; at->run; at = next_shared(self, at)) {
        const tl_tagged_run *known = (const void *)tl_dictionary_run(self, at->run - 1);
        if (at->hash == hash && known->tag == tag &&
            known->run.start.address == run->start.address &&
            known->run.next.address == run->next.address)
            return at->run;
    }
    *(tl_tagged_run *)tl_dictionary_run(self, self->run_count) = (tl_tagged_run){*run, tag};
    *at = (tl_shared_slot){hash, ++self->run_count};
    if (at->run > LARGE_DICTIONARY)
        self->is_large = true;
    return at->run;
}

/* Gives the slot its run's number. Returns false without memory. */
static bool number(tl_dictionary *self, tl_run_slot *slot, const tl_run *run)
{
    /* The lock is held so briefly that sleeping would take longer than trying again. */
    for (unsigned tries = 0; pthread_mutex_trylock(&self->lock);) {
        if (++tries == LOCK_TRIES) {
            pthread_mutex_lock(&self->lock);
            break;
        }
    }
    uint32_t found = reserve_shared(self) ? find_shared(self, run, slot->tag) : 0;
    pthread_mutex_unlock(&self->lock);
    slot->run = found - 1;
    return found;
}

const tl_run_slot *tl_run_index_intern(tl_run_index *self, const tl_run *run, uint64_t view_tag)
{
    tl_range last = {
        .flags = run->flags, .isa = run->isa, .waypoint = run->waypoint, .end = run->end};
    tl_run_slot slot = {run->start.address, run->next.address,
                        .tag = tl_run_tag(view_tag, run->start.address, &last)};
    const tl_run_slot *found = reserve(&self->known)
                                   ? tl_run_slot_find(self->known, slot.start, slot.next, slot.tag)
                                   : NULL;
    if (!found || found->tag)
        return found;
    describe(&slot, run, self->dictionary);
    return number(self->dictionary, &slot, run) ? add_slot(&self->known, &slot) : NULL;
}
