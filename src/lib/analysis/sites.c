#include "analysis/sites.h"

/* The other keys start with a site's kind and parent. */
enum { KEY_STACK = TL_SITE_THREAD + 1, KIND_BITS = 8 };

typedef struct site_frame {
    uint32_t parent;  /* What runs in the frame hangs below this site. */
    uint64_t address; /* This is the frame's latest instruction, or TL_NO_ADDRESS. */
} site_frame;

/* It has a frame for each of a stack's. */
typedef struct tl_site_stack {
    const tl_stack *stack;
    const tl_thread_total *thread;
    TL_VECTOR(site_frame) frames;
} site_stack;

void tl_sites_release(tl_sites *self)
{
    tl_vector_release(&self->all);
    tl_table_release(&self->index);
}

static tl_key key_of(const tl_site *site, uintptr_t what, uint64_t more)
{
    return TL_KEY((uint64_t)site->parent << KIND_BITS | site->kind, what, more);
}

/* Returns the number of the site with a key, which `content` becomes if there is none. Without
 * memory that is 0. */
static uint32_t intern(tl_sites *self, tl_key key, const tl_site *content)
{
    tl_table_slot *slot = tl_table_slot_for(&self->index, key);
    if (slot && !slot->number && self->all.count < UINT32_MAX && tl_vector_extend(&self->all, 1) &&
        tl_vector_add(&self->all, *content))
        slot->number = self->all.count - 1;
    self->flow->catalog.pool.failed |= !slot || !slot->number;
    return slot ? (uint32_t)slot->number : 0;
}

static uint32_t thread_site(tl_sites *self, const tl_thread_total *thread)
{
    tl_site site = {.kind = TL_SITE_THREAD, .thread = thread};
    return intern(self, key_of(&site, (uintptr_t)thread, 0), &site);
}

static uint32_t addressed_from(const tl_sites *self, uint32_t number)
{
    const tl_site *site = number ? &self->all.items[number] : NULL;
    return site && site->kind == TL_SITE_CALLER ? site->addressed : 0;
}

static bool is_on_stack(const tl_sites *self, const tl_site *site)
{
    for (uint32_t at = addressed_from(self, site->parent); at;
         at = addressed_from(self, self->all.items[at].parent))
        if (self->all.items[at].function == site->function &&
            self->all.items[at].address == site->address)
            return true;
    return false;
}

static uint32_t caller_site(tl_sites *self, uint32_t parent, tl_function_entry *function,
                            uint64_t address)
{
    tl_site site = {parent, TL_SITE_CALLER, .function = function, .address = address};
    tl_key key = key_of(&site, (uintptr_t)function, address);
    uint32_t number = (uint32_t)tl_table_number(&self->index, key);
    if (number)
        return number;
    if (is_on_stack(self, &site))
        site.address = TL_NO_ADDRESS;
    site.addressed =
        site.address == TL_NO_ADDRESS ? addressed_from(self, parent) : (uint32_t)self->all.count;
    number = intern(self, key_of(&site, (uintptr_t)function, site.address), &site);
    tl_table_slot *slot = tl_table_slot_for(&self->index, key);
    if (slot)
        slot->number = number;
    return number;
}

/* The stacks are those of the call tree, but a firmware handler's starts anew, since it is no
 * work of the code that it interrupted. */
static uint32_t parent_for(tl_sites *self, const site_stack *own, size_t depth)
{
    const tl_stack *stack = own->stack;
    const tl_frame *frame = &stack->frames.items[depth];
    const tl_node *nodes = self->flow->tree.nodes.items;
    const tl_node *node = &nodes[frame->node];
    if (depth && !node->is_handler && node->parent == frame[-1].node) {
        const site_frame *below = &own->frames.items[depth - 1];
        return caller_site(self, below->parent, frame[-1].function, below->address);
    }
    uint32_t root = thread_site(self, own->thread);
    tl_function_entry *outer = node->is_handler ? NULL : nodes[node->parent].function;
    return outer && outer->role != TL_ROLE_PROCESS ? caller_site(self, root, outer, TL_NO_ADDRESS)
                                                   : root;
}

/* Returns the stack's top frame, or NULL without memory. */
static site_frame *follow(tl_sites *self, tl_stack *stack)
{
    tl_pool *pool = &self->flow->catalog.pool;
    site_stack *own = self->latest;
    if (!own || own->stack != stack) {
        tl_table_slot *slot = tl_table_slot_for(&self->index, TL_KEY(KEY_STACK, (uintptr_t)stack));
        pool->failed |= !slot;
        if (!slot || (!slot->pointer && !(slot->pointer = tl_pool_new(pool, sizeof *own))))
            return NULL;
        own = self->latest = slot->pointer;
    }
    own->frames.count = own->thread == stack->thread ? TL_MIN(own->frames.count, stack->lowest) : 0;
    own->stack = stack;
    own->thread = stack->thread;
    stack->lowest = stack->frames.count;
    while (own->frames.count < stack->frames.count) {
        site_frame added = {parent_for(self, own, own->frames.count), TL_NO_ADDRESS};
        if (!tl_pool_add(pool, &own->frames, added))
            return NULL;
    }
    return tl_vector_last(&own->frames);
}

void tl_sites_add_part(tl_sites *self, tl_core_state *core, const tl_run *run, size_t index,
                       tl_cost cost)
{
    const tl_run_part *part = &run->total->parts[index];
    site_frame *top = follow(self, core->stack);
    if (!top)
        return;
    bool has_lines = tl_lines_of(part->function->binary->binary)->rows.count;
    top->address = has_lines ? part->last : TL_NO_ADDRESS;
    if (!run->start.is_selected)
        return;
    tl_site site = {top->parent,
                    TL_SITE_PART,
                    run->isa,
                    part->function,
                    has_lines ? part->start : TL_NO_ADDRESS,
                    .part = has_lines ? part : NULL};
    uint32_t number =
        intern(self, key_of(&site, (uintptr_t)site.function, (uintptr_t)site.part), &site);
    if (number)
        tl_cost_add(&self->all.items[number].cost, cost);
}

void tl_sites_add_sample(tl_sites *self, const tl_thread_total *thread, tl_function_entry *function,
                         const tl_side_element *sides, size_t count, size_t event)
{
    enum { EVENT_SHIFT = 40 };
    uint32_t parent = thread_site(self, thread);
    while (--count && sides[count].element.kind == TL_ELEMENT_CALLER) {
        tl_function_entry *caller = tl_catalog_function(&self->flow->catalog, sides[count].at);
        if (caller)
            parent = caller_site(self, parent, caller, tl_code_address_linked(sides[count].at));
    }
    tl_site site = {parent, TL_SITE_SAMPLE, .function = function,
                    .address = tl_code_address_linked(sides->at), .event = event};
    tl_key key = key_of(&site, (uintptr_t)function, site.address);
    key.words[0] |= (uint64_t)event << EVENT_SHIFT;
    uint32_t number = intern(self, key, &site);
    if (!number)
        return;
    self->all.items[number].samples++;
    self->all.items[number].period += event ? sides->element.sample.period : 0;
}
