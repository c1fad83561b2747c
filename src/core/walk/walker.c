#include "walk/walker.h"

#include "image/image.h"

void tl_walker_init(tl_walker *walker, const tl_decoder_options *options,
                    tl_walker_settings settings)
{
    *walker = (tl_walker){
        .code = {.image = options->image,
                 .context = {.kind = TL_ELEMENT_CONTEXT},
                 .core = options->core,
                 .waypoints = settings.waypoints,
                 .plain = options->flags & TL_DECODE_PLAIN,
                 .follows_it = settings.follows_it},
        .cache_bytes = options->cache_bytes,
        .settings = settings,
        .gives_segments =
            options->flags & TL_DECODE_SEGMENTS && !(options->flags & TL_DECODE_OUTLINE),
        .pause_offset = UINT64_MAX,
        .generation = tl_image_generation(options->image),
        .at = TL_LINK_UNKNOWN,
    };
}

void tl_walker_release(tl_walker *walker)
{
    tl_code_cache_free(walker->own_cache);
}

static size_t slot_of(int64_t entry)
{
    return (size_t)entry % TL_RETURN_SLOTS;
}

tl_position tl_walker_position(const tl_walker *walker)
{
    return tl_link_names_block(walker->at) ? tl_graph_position(&walker->cache->graph, walker->at)
                                           : walker->position;
}

/* Turns the link into a plain position, before the blocks or the view go away. */
static void unlink_position(tl_walker *walker)
{
    if (tl_link_names_block(walker->at)) {
        walker->position = tl_walker_position(walker);
        walker->at = TL_LINK_POSITION;
    }
}

static void clear_graph(tl_walker *walker)
{
    unlink_position(walker);
    tl_graph_clear(&walker->cache->graph);
}

static void make_room(tl_walker *walker)
{
    if (!tl_graph_reserve(&walker->cache->graph))
        clear_graph(walker);
}

bool tl_walker_start_read(tl_walker *walker)
{
    if (!walker->cache && !walker->own_cache)
        walker->own_cache = tl_code_cache_new(walker->cache_bytes);
    if (!walker->cache && !(walker->cache = walker->own_cache))
        return false;
    tl_graph *graph = &walker->cache->graph;
    graph->code = &walker->code;
    graph->indirect = walker->settings.return_stack ? TL_LINK_RETURN : TL_LINK_UNKNOWN;
    uint64_t generation = tl_image_generation(walker->code.image);
    if (generation != walker->generation)
        clear_graph(walker);
    walker->generation = generation;
    make_room(walker);
    tl_graph_select_view(graph);
    return true;
}

void tl_walker_end_read(tl_walker *walker)
{
    unlink_position(walker);
}

void tl_walker_set_context(tl_walker *walker, const tl_context *context)
{
    bool same_view = tl_graph_shares_view(&walker->cache->graph, context);
    if (!same_view) {
        unlink_position(walker);
        make_room(walker);
    }
    walker->code.context = *context;
    if (!same_view)
        tl_graph_select_view(&walker->cache->graph);
}

void tl_walker_select(tl_walker *walker, tl_code_version version)
{
    walker->pause_offset = version.until;
    walker->code.has_version = true;
    walker->code.version = version.key;
    /* A plain walker writes over a block of its graph. */
    walker->cache = walker->code.plain ? NULL : version.cache;
}

void tl_walker_forget_position(tl_walker *walker)
{
    walker->position = tl_walker_position(walker);
    walker->at = TL_LINK_UNKNOWN;
}

void tl_walker_lose_track(tl_walker *walker)
{
    tl_walker_forget_position(walker);
    walker->returns.floor = walker->returns.top;
    walker->returns.incomplete = true;
}

void tl_walker_empty_return_stack(tl_walker *walker)
{
    walker->returns.floor = walker->returns.top;
    walker->returns.incomplete = false;
    if (walker->at == TL_LINK_RETURN)
        walker->at = TL_LINK_UNKNOWN;
}

void tl_walker_restart(tl_walker *walker)
{
    walker->at = TL_LINK_UNKNOWN;
    walker->position = (tl_position){0};
    walker->returns.held = false;
    tl_walker_empty_return_stack(walker);
}

bool tl_walker_pop_return(tl_walker *walker, uint64_t *pc)
{
    if (walker->returns.top == walker->returns.floor)
        return false;
    *pc = walker->returns.pcs[slot_of(walker->returns.top--)];
    return true;
}

void tl_walker_save(const tl_walker *walker, tl_saved *saved)
{
    const tl_context *context = &walker->code.context;
    tl_position position = tl_walker_position(walker);
    bool known = tl_walker_knows_position(walker);
    const tl_return_stack *stack = &walker->returns;
    const uint8_t small[] = {
        context->flags,
        context->isa == TL_ISA_A64,
        context->security,
        context->level,
        known ? TL_LINK_POSITION : (uint8_t)walker->at,
        known ? position.it_left : 0,
        stack->held,
        stack->incomplete && walker->settings.return_stack,
        (uint8_t)(stack->top - stack->floor),
    };
    tl_saved_add(saved, small, sizeof small);
    tl_saved_add_number(saved, (uint64_t)context->vmid << 32 | context->id);
    tl_saved_add_number(saved, known ? position.pc : position.pc & 1);
    for (int64_t entry = stack->top; entry > stack->floor; entry--)
        tl_saved_add_number(saved, stack->pcs[slot_of(entry)]);
}

static void push_return(tl_walker *walker, uint64_t pc)
{
    tl_return_stack *stack = &walker->returns;
    if (!walker->settings.return_stack || stack->held)
        return;
    stack->pcs[slot_of(++stack->top)] = pc;
    if (stack->top - stack->floor > TL_RETURN_DEPTH)
        stack->floor++;
}

bool tl_walker_resolve_return(tl_walker *walker, tl_batch *batch, uint64_t offset)
{
    tl_return_stack *stack = &walker->returns;
    if (walker->at != TL_LINK_RETURN)
        return true;

    walker->at = TL_LINK_UNKNOWN;
    if (stack->held)
        return true;
    if (stack->top > stack->floor) {
        tl_walker_jump(walker, stack->pcs[slot_of(stack->top--)]);
        return true;
    }
    if (stack->incomplete)
        tl_batch_add_gap(batch, TL_GAP_UNKNOWN_RETURN, offset);
    return stack->incomplete;
}

void tl_walker_enter_block(tl_walker *walker)
{
    tl_graph *graph = &walker->cache->graph;
    if ((walker->at & TL_LINK_KIND) <= TL_LINK_RARE_BLOCK)
        return;
    if (walker->code.plain) {
        unlink_position(walker);
        walker->at = tl_graph_build_anew(graph, walker->position);
        return;
    }

    if (walker->at == TL_LINK_POSITION && !walker->position.it_left &&
        (walker->at = tl_graph_probe(graph, walker->position.pc)) != TL_LINK_POSITION)
        return;

    make_room(walker);
    walker->at = tl_graph_enter(graph, walker->at, walker->position);
}

const tl_range *tl_walker_next_range(tl_walker *walker, bool taken)
{
    tl_walker_enter_block(walker);
    return tl_graph_range(&walker->cache->graph, walker->at, taken);
}

static tl_range *add_range(const tl_range *range, tl_batch *batch, uint64_t offset)
{
    tl_element *element = batch->next++;
    element->range = *range;
    element->offset = offset;
    return &element->range;
}

void tl_walker_add_fault(tl_walker *walker, unsigned reason, uint64_t address, tl_batch *batch,
                         uint64_t offset)
{
    tl_gap *gap = tl_batch_add_gap(batch, reason, offset);
    gap->address = address;
    gap->spaces = (uint8_t)tl_context_spaces(&walker->code.context);
    tl_walker_lose_track(walker);
}

bool tl_walker_add_span(tl_walker *walker, const tl_span *span, tl_batch *batch, uint64_t offset)
{
    bool wrong = span->fault == TL_GAP_WRONG_CODE;
    if (span->range.instructions && !wrong)
        add_range(&span->range, batch, offset)->flags |= TL_RANGE_TAKEN;
    if (span->fault)
        tl_walker_add_fault(walker, span->fault, wrong ? span->range.start : span->range.end, batch,
                            offset);
    return !span->fault;
}

/* What a waypoint does besides moving on, when it is taken. */
static void take(tl_walker *walker, const tl_range *range, tl_batch *batch, uint64_t offset)
{
    if (range->flags & TL_INSTRUCTION_CALL)
        push_return(walker, tl_pc(range->end, range->isa));
    if (range->flags & TL_INSTRUCTION_EXCEPTION_RETURN &&
        walker->settings.reports_exception_returns)
        tl_batch_add(batch, TL_ELEMENT_EXCEPTION_RETURN, offset);
}

void tl_walker_take_span(tl_walker *walker, const tl_span *span, tl_batch *batch, uint64_t offset)
{
    const tl_range *range = &span->range;
    if (!tl_walker_add_span(walker, span, batch, offset))
        return;

    walker->at = TL_LINK_POSITION;
    walker->position = (tl_position){tl_pc(range->end, range->isa), span->it_left};
    if (range->waypoint == TL_WAYPOINT_DIRECT)
        tl_walker_jump(walker, span->target);
    else if (range->waypoint == TL_WAYPOINT_INDIRECT)
        walker->at = walker->cache->graph.indirect;
    take(walker, range, batch, offset);
}

void tl_walker_atom(tl_walker *walker, bool taken, tl_batch *batch, uint64_t offset)
{
    if (!tl_walker_knows_position(walker)) {
        tl_walker_lose_track(walker);
        return;
    }

    const tl_range *range = tl_walker_next_range(walker, taken);
    tl_link block = walker->at;
    uint8_t fault = (block & TL_LINK_KIND) == TL_LINK_RARE_BLOCK
                        ? tl_graph_edge(&walker->cache->graph, block, false)->detail.fault
                        : 0;
    if (fault) {
        tl_walker_add_span(walker, &(tl_span){*range, .fault = fault}, batch, offset);
        return;
    }
    add_range(range, batch, offset);
    walker->position.pc = tl_pc(range->start, range->isa);
    walker->at = tl_graph_edge(&walker->cache->graph, block, taken)->next;
    if (taken)
        take(walker, range, batch, offset);
}
