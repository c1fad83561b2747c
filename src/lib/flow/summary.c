#include "flow/summary.h"

#include "flow/rows.h"
#include "flow/shares.h"

enum { SLOT_BITS = 16 };

/* In a node's key, this marks a run's number in place of a function's. */
#define IS_RUN (UINT32_C(1) << 31)

typedef struct node {
    uint64_t key; /* This has the parent above the function. */
    uint64_t instructions;
    uint32_t calls;
    uint16_t slot;
} node;

/* A node is looked up by a hash of the functions on the way to it. That needs no node's number, so
 * one search does not wait for the one before. */
typedef struct frame {
    uint64_t resumes_at;
    uint32_t path_hash;
    uint32_t node;
} frame;

typedef struct tl_summarizer {
    tl_steps steps;
    tl_row_maker rows;
    struct tl_summarizer *next;
    pthread_t thread;  /* This used it last. */
    size_t most_nodes; /* No stretch has had more. */
    uint32_t node_count;
    uint16_t slots[1 << SLOT_BITS];
    node nodes[TL_MOST_BRANCH_NODES];
    /* In the finer tree, this is 1 more than the number of each node's latest run, or 0. */
    uint32_t runs[TL_MOST_BRANCH_NODES];
    frame frames[TL_MOST_BRANCH_NODES + 1]; /* Each frame has a node of its own. */
} summarizer;

/* A stretch that is being summarized. */
typedef struct work {
    summarizer *own;
    const tl_catalog *catalog;
    const tl_stack_change *changes;
    size_t count;
    tl_branches *branches;
    size_t at;
    uint64_t position;
} work;

void tl_summarizers_release(tl_summarizers *self)
{
    for (summarizer *idle; (idle = self->idle); free(idle)) {
        self->idle = idle->next;
        tl_steps_release(&idle->steps);
        tl_row_maker_release(&idle->rows);
    }
}

static inline uint32_t hash_path(uint32_t parent_hash, uint32_t function)
{
    return ((parent_hash >> 13 | parent_hash << 19) + function) * UINT32_C(0x9e3779b1);
}

/* Returns the node with this key, which is made if it is new. It moves to where the search began.
 */
__attribute__((noinline)) static uint32_t find_node(summarizer *self, uint64_t key, uint32_t hash)
{
    uint16_t home = (uint16_t)(hash >> (32 - SLOT_BITS));
    uint16_t at = home;
    while (self->slots[at] && self->nodes[self->slots[at]].key != key)
        at++;
    uint16_t found = self->slots[at];
    if (!found) {
        found = (uint16_t)self->node_count++;
        self->nodes[found] = (node){.key = key};
    }
    self->slots[at] = self->slots[home];
    self->nodes[self->slots[at]].slot = at;
    self->slots[home] = found;
    self->nodes[found].slot = home;
    return found;
}

static inline uint32_t look_up(summarizer *self, frame *top, uint32_t what)
{
    uint32_t hash = top->path_hash = hash_path(top[-1].path_hash, what);
    uint64_t key = (uint64_t)top[-1].node << 32 | what;
    uint32_t found = self->slots[hash >> (32 - SLOT_BITS)];
    return top->node = __builtin_expect(self->nodes[found].key == key, 1)
                           ? found
                           : find_node(self, key, hash);
}

static uint32_t function_number(const summarizer *self, size_t index)
{
    uint32_t what = (uint32_t)self->nodes[index].key;
    return what & IS_RUN ? self->steps.list.items[what - IS_RUN].function : what;
}

/* Returns whether a run is plain, lies in the function, and if it returns, does so to its call. */
static inline bool fits(const tl_step *step, uint32_t function, const frame *top)
{
    return !((step->function ^ function) |
             ((top->resumes_at ^ step->resumes_at) & (uint64_t)((int64_t)step->move >> 1)));
}

/* A change may make one node, and the frame that it leads to another. */
static bool has_room(const summarizer *self)
{
    return self->node_count + 2 <= TL_MOST_BRANCH_NODES;
}

/* Takes changes for as long as they are plain and described, and returns the new top frame. No
 * branch depends on whether a change is a call, a return or a jump. */
__attribute__((noinline)) static frame *follow(work *self, frame *top)
{
    summarizer *own = self->own;
    const tl_step *steps = own->steps.list.items;
    const tl_stack_change *change = self->changes + self->at;
    const tl_stack_change *end = self->changes + self->count;
    uint16_t *spender = self->branches->spenders + self->at;
    uint32_t current = top->node;
    uint32_t function = function_number(own, current);
    for (; change < end && change->run < TL_CHANGE_SIDE && has_room(own); change++) {
        const tl_step *step = &steps[change->run];
        if (!fits(step, function, top))
            break;
        current &= step->selected;
        *spender++ = (uint16_t)current;
        own->nodes[current].instructions += change->instructions;
        top[1].resumes_at = step->resumes_at;
        top += step->move;
        function = step->next_function;
        current = look_up(own, top, function);
        own->nodes[current].calls += step->calls;
    }
    self->at = (size_t)(change - self->changes);
    return top;
}

/* Does the same for the finer tree. A frame's node is then its latest run. */
__attribute__((noinline)) static frame *follow_runs(work *self, frame *top)
{
    summarizer *own = self->own;
    const tl_step *steps = own->steps.list.items;
    const tl_stack_change *change = self->changes + self->at;
    const tl_stack_change *end = self->changes + self->count;
    uint16_t *spender = self->branches->spenders + self->at;
    uint32_t function = function_number(own, top->node);
    uint32_t calls = 0;
    for (; change < end && change->run < TL_CHANGE_SIDE && has_room(own); change++) {
        const tl_step *step = &steps[change->run];
        if (!fits(step, function, top))
            break;
        uint32_t current = look_up(own, top, step->has_lines ? change->run | IS_RUN : function);
        own->runs[current] = change->run + 1;
        own->nodes[current].calls += calls;
        current &= step->selected;
        *spender++ = (uint16_t)current;
        own->nodes[current].instructions += change->instructions;
        top[1] = (frame){.resumes_at = step->resumes_at};
        top += step->move;
        function = step->next_function;
        calls = step->calls;
    }
    if (function_number(own, top->node) != function)
        own->nodes[look_up(own, top, function)].calls += calls;
    self->at = (size_t)(change - self->changes);
    return top;
}

/* Returns the step of the next change, or NULL if that is no run. */
static const tl_step *next_step(work *self)
{
    tl_steps *steps = &self->own->steps;
    uint32_t run = self->at < self->count ? self->changes[self->at].run : TL_CHANGE_SIDE;
    if (run >= TL_CHANGE_SIDE)
        return NULL;
    if (!steps->list.items[run].is_described)
        tl_steps_describe(steps, self->catalog, run);
    return &steps->list.items[run];
}

static bool can_go_on(work *self, const frame *top)
{
    const summarizer *own = self->own;
    const tl_step *step = next_step(self);
    return step && has_room(own) && fits(step, function_number(own, top->node), top);
}

static tl_step_function *function_of(const summarizer *self, size_t index)
{
    return self->steps.functions.items[function_number(self, index) - 1];
}

static void keep_runs(work *self)
{
    summarizer *own = self->own;
    for (uint32_t *run = own->runs; run < own->runs + own->node_count; *run++ = 0)
        tl_vector_add(&self->branches->runs,
                      *run ? tl_dictionary_run(own->steps.dictionary, *run - 1) : NULL);
}

/* Moves the nodes to the branches, and leaves the slots empty. */
static void keep_nodes(work *self)
{
    summarizer *own = self->own;
    tl_branches *branches = self->branches;
    bool has_memory = tl_vector_reserve(&branches->nodes, own->node_count);
    for (size_t i = 0; i < own->node_count; i++) {
        const node *each = &own->nodes[i];
        own->slots[each->slot] = 0;
        self->position += each->instructions;
        if (has_memory)
            branches->nodes.items[branches->nodes.count++] =
                (tl_branch_node){i ? function_of(own, i) : NULL, (uint32_t)(each->key >> 32),
                                 each->calls, .own.instructions = each->instructions};
    }
}

static void add_branch(work *self, uint32_t function)
{
    summarizer *own = self->own;
    tl_branches *branches = self->branches;
    tl_branch branch = {{self->at, .start_position = self->position},
                        .first_node = branches->nodes.count,
                        .first_frame = branches->frames.count};
    own->nodes[0] = (node){0};
    own->node_count = 1;
    /* No plain return leads to the address 0, so none leaves the first frame. */
    frame *top = &own->frames[1];
    top->resumes_at = 0;
    look_up(own, top, function);
    do
        top = (own->steps.seeks_lines ? follow_runs : follow)(self, top);
    while (can_go_on(self, top));
    keep_nodes(self);
    if (own->steps.seeks_lines)
        keep_runs(self);
    for (const frame *open = &own->frames[1]; open <= top; open++)
        tl_vector_add(&branches->frames, (tl_branch_frame){open->resumes_at, open->node});
    branch.changes.end = self->at;
    branch.changes.end_position = self->position;
    branch.node_count = own->node_count;
    branch.frame_count = (size_t)(top - own->frames);
    for (size_t i = 0; i < TL_QUANTITIES; i++)
        branch.metered[i] = (tl_change_span){self->at, self->at, self->position, self->position};
    tl_vector_add(&branches->list, branch);
}

static void add_branches(work *self, uint64_t first_instructions)
{
    /* After anything but a run that led to a known place, the merge has to find the stack anew. */
    bool is_running = false;
    while (self->at < self->count) {
        const tl_step *step = next_step(self);
        if (is_running && step && step->function && step->move >= 0) {
            add_branch(self, step->function);
            continue;
        }
        const tl_stack_change *change = &self->changes[self->at++];
        is_running = step && step->has_next;
        if (change->run != TL_CHANGE_SIDE)
            self->position += step ? change->instructions : first_instructions;
    }
}

static bool summarize(work *self, const tl_stretch *stretch)
{
    tl_branches *branches = self->branches;
    branches->spenders = malloc(self->count * sizeof *branches->spenders);
    if (!branches->spenders || !tl_steps_prepare(&self->own->steps, stretch->dictionary))
        return false;
    /* Growing step by step would copy them several times. */
    tl_vector_reserve(&branches->nodes, self->own->most_nodes);
    add_branches(self, stretch->first.instructions);
    self->own->most_nodes = TL_MAX(self->own->most_nodes, branches->nodes.count);
    tl_vector_trim(&branches->nodes);
    if (branches->list.failed || branches->nodes.failed || branches->runs.failed ||
        branches->frames.failed)
        return false;
    tl_shares_add(branches, stretch);
    return !self->own->steps.pool.failed;
}

/* A thread prefers the one that is in its core's cache. Returns NULL without memory. */
static summarizer *borrow(tl_summarizers *all)
{
    pthread_mutex_lock(&all->lock);
    summarizer **link = &all->idle;
    while (*link && (*link)->next && !pthread_equal((*link)->thread, pthread_self()))
        link = &(*link)->next;
    summarizer *found = *link;
    *link = found ? found->next : NULL;
    pthread_mutex_unlock(&all->lock);
    if (found || (found = calloc(1, sizeof *found)))
        found->thread = pthread_self();
    return found;
}

bool tl_summarize(tl_summarizers *summarizers, const tl_stretch *stretch, tl_branches *branches)
{
    if (!stretch->has_first)
        return true;
    summarizer *own = borrow(summarizers);
    if (!own)
        return false;

    own->steps.seeks_lines = summarizers->tells_runs_apart;
    own->steps.needs_selected = summarizers->needs_selected;
    work self = {own, summarizers->catalog, stretch->changes.items, stretch->changes.count,
                 .branches = branches};
    bool succeeded = summarize(&self, stretch) &&
                     (!summarizers->makes_rows ||
                      tl_rows_make(&own->rows, own->steps.functions.count, branches));
    pthread_mutex_lock(&summarizers->lock);
    own->next = summarizers->idle;
    summarizers->idle = own;
    pthread_mutex_unlock(&summarizers->lock);
    return succeeded;
}
