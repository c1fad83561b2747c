#include "analysis/sites.h"

/* The other keys start with a site's kind and parent. */
enum { KEY_STACK = TL_SITE_THREAD + 1, KIND_BITS = 8 };

typedef struct tl_site_frame {
    tl_function_entry *function;
    uint32_t node;    /* This is in the call tree. */
    uint32_t parent;  /* What runs in the frame hangs below this site. */
    uint32_t caller;  /* This is the site for its address, or 0 until one is needed. */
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
    tl_vector_release(&self->run_frames);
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
static uint32_t parent_for(tl_sites *self, const tl_thread_total *thread, site_frame *below,
                           uint32_t number)
{
    const tl_node *nodes = self->flow->tree.nodes.items;
    const tl_node *node = &nodes[number];
    if (below && !node->is_handler && node->parent == below->node) {
        if (!below->caller)
            below->caller = caller_site(self, below->parent, below->function, below->address);
        return below->caller;
    }
    uint32_t root = thread_site(self, thread);
    tl_function_entry *outer = node->is_handler ? NULL : nodes[node->parent].function;
    return outer && outer->role != TL_ROLE_PROCESS ? caller_site(self, root, outer, TL_NO_ADDRESS)
                                                   : root;
}

/* Returns what stands for the stack's first `depth` frames, or NULL without memory. */
static site_stack *follow(tl_sites *self, tl_stack *stack, size_t depth)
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
    size_t kept = own->thread == stack->thread ? TL_MIN(stack->lowest, depth) : 0;
    own->frames.count = TL_MIN(own->frames.count, kept);
    own->stack = stack;
    own->thread = stack->thread;
    stack->lowest = depth;
    while (own->frames.count < depth) {
        const tl_frame *frame = &stack->frames.items[own->frames.count];
        site_frame added = {
            frame->function, frame->node,
            parent_for(self, own->thread, tl_vector_last(&own->frames), frame->node),
            .address = TL_NO_ADDRESS};
        if (!tl_pool_add(pool, &own->frames, added))
            return NULL;
    }
    return own;
}

static bool has_lines(tl_run_total *run)
{
    const tl_run_part *first = run->parts;
    if (!run->knows_lines)
        run->has_lines =
            tl_has_lines(tl_lines_of(first->function->binary->binary), first->start, run->end);
    run->knows_lines = true;
    return run->has_lines;
}

static void move_frame(site_frame *frame, tl_run_total *run, size_t index)
{
    frame->address = has_lines(run) ? run->parts[index].last : TL_NO_ADDRESS;
    frame->caller = 0;
}

/* The frame has been moved to the part. */
static inline tl_site part_site(const site_frame *frame, const tl_run_total *run, size_t index)
{
    const tl_run_part *part = &run->parts[index];
    return (tl_site){frame->parent,
                     TL_SITE_PART,
                     run->isa,
                     part->function,
                     run->has_lines ? part->start : TL_NO_ADDRESS,
                     .part = run->has_lines ? part : NULL};
}

static inline tl_key part_key(const tl_site *site)
{
    return key_of(site, (uintptr_t)site->function, (uintptr_t)site->part);
}

static void add_cost(tl_sites *self, tl_site site, tl_cost cost)
{
    uint32_t number = intern(self, part_key(&site), &site);
    if (number)
        tl_cost_add(&self->all.items[number].cost, cost);
}

void tl_sites_add_part(tl_sites *self, tl_core_state *core, const tl_run *run, size_t index,
                       tl_cost cost)
{
    site_stack *own = follow(self, core->stack, core->stack->frames.count);
    site_frame *top = own ? tl_vector_last(&own->frames) : NULL;
    if (!top)
        return;
    move_frame(top, run->total, index);
    if (run->start.is_selected)
        add_cost(self, part_site(top, run->total, index), cost);
}

static void add_costs(tl_sites *self, const tl_run_tree *tree)
{
    enum { AHEAD = 8 };
    const site_frame *frames = self->run_frames.items;
    for (size_t i = 1; i < tree->count; i++) {
        if (i + AHEAD < tree->count && tree->runs[i + AHEAD]) {
            tl_site later = part_site(&frames[i + AHEAD], tree->runs[i + AHEAD]->total, 0);
            tl_table_prefetch(&self->index, part_key(&later));
        }
        if (tree->nodes[i].own.instructions)
            add_cost(self, part_site(&frames[i], tree->runs[i]->total, 0), tree->nodes[i].own);
    }
}

void tl_sites_add_runs(tl_sites *self, tl_stack *stack, const tl_run_tree *tree)
{
    tl_pool *pool = &self->flow->catalog.pool;
    site_stack *own = follow(self, stack, stack->frames.count - 1);
    pool->failed |= !tl_vector_reserve(&self->run_frames, tree->count);
    if (!own || tl_flow_failed(self->flow))
        return;
    site_frame *frames = self->run_frames.items;
    for (size_t i = 1; i < tree->count; i++) {
        const tl_branch_node *node = &tree->nodes[i];
        if (!tree->runs[i])
            continue;
        site_frame *below = node->parent ? &frames[node->parent] : tl_vector_last(&own->frames);
        frames[i] =
            (site_frame){node->function->entry, tree->tree_nodes[i],
                         .parent = parent_for(self, own->thread, below, tree->tree_nodes[i])};
        move_frame(&frames[i], tree->runs[i]->total, 0);
    }
    add_costs(self, tree);
    for (size_t i = 0; i < tree->frame_count && tree->runs[tree->frames[i].node]; i++)
        tl_pool_add(pool, &own->frames, frames[tree->frames[i].node]);
    stack->lowest = own->frames.count;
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
