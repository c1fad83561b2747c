#include "flow/branch_events.h"

bool tl_core_can_tell_branch(const tl_core_state *core, const tl_function_entry *first)
{
    const tl_frame *top = tl_vector_last(&core->stack->frames);
    return core->stack->is_shown && top && top->function == first;
}

static inline void tell(tl_core_state *core, tl_flow_kind kind, const tl_branch_node *node,
                        uint32_t depth, bool is_call)
{
    tl_core_tell(core, &(tl_flow_event){kind, .function = &node->function->entry->function,
                                        .depth = depth, .is_call = is_call});
}

/* A call leads to a child. A return leads to the parent, and a jump to a sibling; one change may
 * do both. Returns the depth after it. */
static inline uint32_t tell_change(tl_core_state *core, const tl_branch_node *nodes, uint32_t from,
                                   uint32_t to, uint32_t depth)
{
    if (nodes[to].parent == from) {
        tell(core, TL_FLOW_ENTER, &nodes[to], depth + 1, true);
        return depth + 1;
    }
    if (nodes[to].parent != nodes[from].parent) {
        tell(core, TL_FLOW_LEAVE, &nodes[from], depth--, false);
        from = nodes[from].parent;
    }
    if (from != to) {
        tell(core, TL_FLOW_LEAVE, &nodes[from], depth, false);
        tell(core, TL_FLOW_ENTER, &nodes[to], depth, false);
    }
    return depth;
}

void tl_core_tell_branch(tl_core_state *core, const tl_branches *branches, const tl_branch *branch,
                         const tl_stack_change *changes)
{
    const tl_branch_node *nodes = &branches->nodes.items[branch->first_node];
    const uint16_t *spenders = branches->spenders;
    const uint32_t last =
        branches->frames.items[branch->first_frame + branch->frame_count - 1].node;
    const uint64_t position = core->position;
    const tl_meter cycles = core->cycles;
    const tl_meter time = core->time;
    uint32_t depth = (uint32_t)core->stack->frames.count;
    core->is_arriving = false;
    for (size_t i = branch->changes.first, end = branch->changes.end; i < end; i++) {
        core->position += changes[i].instructions;
        tl_meter_advance(&core->cycles, NULL, core->position);
        tl_meter_advance(&core->time, &core->cycles, core->position);
        depth = tell_change(core, nodes, spenders[i], i + 1 < end ? spenders[i + 1] : last, depth);
    }
    core->position = position;
    core->cycles = cycles;
    core->time = time;
}
