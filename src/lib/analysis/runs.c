#include "analysis/runs.h"

#include <traceloom/symbols.h>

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
    }
    tl_text_release(&self->fresh);
    tl_text_release(&self->runs);
    tl_text_release(&self->steps);
    tl_table_release(&self->views);
    free(self->known.slots);
    free(self);
}

tl_dictionary *tl_shelf_borrow(tl_shelf *shelf, tl_detail detail)
{
    pthread_mutex_lock(&shelf->lock);
    tl_dictionary *found = shelf->latest[detail];
    if (!found || found->size > LARGE_DICTIONARY) {
        tl_dictionary_return(found);
        if ((shelf->latest[detail] = found = malloc(sizeof *found)))
            *found = (tl_dictionary){detail, PTHREAD_MUTEX_INITIALIZER, .users = 1};
    }
    if (found)
        found->users++;
    pthread_mutex_unlock(&shelf->lock);
    return found;
}

void tl_shelf_release(tl_shelf *shelf)
{
    for (size_t i = 0; i < TL_COUNT(shelf->latest); i++)
        tl_dictionary_return(shelf->latest[i]);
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

tl_run_index *tl_dictionary_enter(tl_dictionary *self, const tl_view *view)
{
    uint64_t key =
        tl_hash((uintptr_t)view->origin.source,
                view->origin.context.kind ? tl_context_spaces(&view->origin.context) : 0);
    if (view->tasks)
        key = tl_hash(tl_hash((uintptr_t)view->tasks ^ tl_hash(1, (uintptr_t)view->process),
                              tl_tasks_epoch(view->tasks, view->start_time)),
                      tl_tasks_epoch(view->tasks, view->end_time));
    tl_run_index *index = own_index(self);
    if (!index || !reserve(&index->known))
        return NULL;
    if (!index->view || index->view_key != key) {
        pthread_mutex_lock(&self->lock);
        tl_table_slot *known = tl_table_slot_for(&self->views, key);
        if (known && !known->number)
            known->number = ++self->size;
        index->view = known ? known->number << VIEW_SHIFT : 0;
        index->view_key = key;
        pthread_mutex_unlock(&self->lock);
    }
    return index->view ? index : NULL;
}

bool tl_dictionary_collect(tl_dictionary *self)
{
    pthread_mutex_lock(&self->lock);
    tl_text_add_bytes(&self->runs, self->fresh.bytes, self->fresh.size);
    self->fresh.size = 0;
    bool failed = self->fresh.failed;
    pthread_mutex_unlock(&self->lock);
    return !failed && !self->runs.failed;
}

static uint16_t halfwords(uint64_t bytes)
{
    return bytes / 2 < UINT16_MAX ? (uint16_t)(bytes / 2) : UINT16_MAX;
}

static void describe(tl_run_slot *slot, const tl_run *run, tl_detail detail)
{
    uint64_t next = run->next.address;
    tl_place place = {0};
    if (detail & TL_DETAIL_TURNS && run->next.mapping)
        place = tl_code_file_locate(&run->next.mapping->part, next, false);
    if (detail == TL_DETAIL_TURNS) {
        slot->around.before = place.end ? halfwords(next - place.start) : 0;
        slot->around.after = place.end ? halfwords(place.end - next) : 0;
        return;
    }
    bool stays = run->start.mapping == run->next.mapping && !(run->flags & TL_STACK_FLAGS) &&
                 run->start.address >= place.start && run->end <= place.end;
    slot->weight = (uint32_t)(2 * run->instructions) | !stays;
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
        tl_text_add_bytes(&self->fresh, run, sizeof *run);
        self->size++;
    }
    slot->run = shared ? shared->run : 0;
    pthread_mutex_unlock(&self->lock);
    return shared;
}

const tl_run_slot *tl_run_index_intern(tl_run_index *self, const tl_run *run)
{
    tl_run_slot slot = {run->start.address, run->next.address,
                        .tag = self->view + (run->end - run->start.address)};
    const tl_run_slot *found = reserve(&self->known)
                                   ? tl_run_slot_find(self->known, slot.start, slot.next, slot.tag)
                                   : NULL;
    if (!found || found->tag)
        return found;
    describe(&slot, run, self->dictionary->detail);
    return number(self->dictionary, &slot, run) ? add_slot(&self->known, &slot) : NULL;
}
