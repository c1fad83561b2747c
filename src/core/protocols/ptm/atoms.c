#include "protocols/ptm/atoms.h"

#include "base/cpu.h"

enum { MOST_ATOMS = 5, ATOM_MASK = 0x81, ATOM_HEADER = 0x80, MORE_CYCLES = 0x40 };

typedef struct follower {
    const tl_graph *graph;
    bool has_return_stack;
    tl_link at;
    tl_element *out;
} follower;

/* Returns false if the walker has to take it. */
TL_INLINE bool take_atom(follower *self, bool taken, uint64_t offset)
{
    if (self->at & TL_LINK_KIND)
        return false;
    const tl_range *range = tl_graph_range(self->graph, self->at, taken);
    if (self->has_return_stack && taken &&
        (range->flags & TL_INSTRUCTION_CALL || range->waypoint == TL_WAYPOINT_INDIRECT))
        return false;
    memcpy(self->out, range, sizeof *range);
    self->out++->offset = offset;
    self->at = tl_graph_edge(self->graph, self->at, taken)->next;
    return true;
}

/* These two return the packet's size, or 0 if they leave it. */

TL_INLINE size_t take_timed(follower *self, const uint8_t *packet, uint64_t offset)
{
    size_t more = (*packet & MORE_CYCLES) != 0;
    uint32_t high = packet[1] & (uint32_t)-more;
    if (high >= 0x80 || !take_atom(self, !(*packet & 2), offset))
        return 0;
    tl_batch rest = {self->out++, NULL};
    tl_etm3_add_cycles(&rest, high << 4 | (*packet >> 2 & 15U), offset);
    return 1 + more;
}

TL_INLINE size_t take_untimed(follower *self, const uint8_t *packet, uint64_t offset)
{
    follower before = *self;
    /* The highest 1 below bit 7 marks where they start. */
    for (unsigned bit = 30 - (unsigned)__builtin_clz((*packet & 0x7fU) | 4); bit; bit--) {
        if (!take_atom(self, !(*packet >> bit & 1), offset)) {
            *self = before;
            return 0;
        }
    }
    return 1;
}

/* Returns how many bytes it took. */
TL_INLINE size_t take_all(follower *self, const tl_input *input, const tl_element *end,
                          const bool is_timed)
{
    size_t used = 0;
    for (size_t size = 1; size && used + 1 < input->left && end - self->out >= MOST_ATOMS &&
                          (input->next[used] & ATOM_MASK) == ATOM_HEADER;
         used += size) {
        const uint8_t *packet = input->next + used;
        uint64_t offset = tl_input_offset(input, used);
        size = is_timed ? take_timed(self, packet, offset) : take_untimed(self, packet, offset);
    }
    return used;
}

void tl_ptm_follow_atoms(tl_etm3_machine *machine, tl_input *given, tl_batch *batch)
{
    tl_walker *walker = &machine->walker;
    const tl_input input = *given;
    const bool is_timed = machine->unit.config.cycle_accurate;
    if (!input.left || (*input.next & ATOM_MASK) != ATOM_HEADER || !tl_batch_room(batch) ||
        !tl_walker_knows_position(walker))
        return;
    tl_walker_enter_block(walker);
    follower self = {&walker->cache->graph, walker->settings.return_stack, walker->at, batch->next};
    size_t used = is_timed ? take_all(&self, &input, batch->end, true)
                           : take_all(&self, &input, batch->end, false);
    if (!used)
        return;
    const tl_range *last = &self.out[is_timed ? -2 : -1].range;
    walker->position.pc = tl_pc(last->start, last->isa);
    walker->at = self.at;
    batch->next = self.out;
    tl_hunt_note(&machine->hunt, input.next, used);
    tl_input_skip(given, used);
}
