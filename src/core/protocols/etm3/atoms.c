#include "protocols/etm3/atoms.h"

#include "base/cpu.h"
#include "bytes.h"
#include "protocols/etm3/halves.h"

/* A step has these bits, TL_LINK_TAKEN, its cycles, and the index of its header. */
enum { HAS_ATOM = 1, CYCLES_SHIFT = 4, CYCLES_MASK = 15, INDEX_SHIFT = 8, MOST_HEADERS = 128 };

enum { MOST_STEPS = 512 };

typedef uint16_t steps_vector __attribute__((vector_size(16), aligned(1), may_alias));

void tl_etm3_headers_init(tl_etm3_headers *headers, const tl_etm3_unit *unit)
{
    for (unsigned header = 0x80; header <= 0xff; header += 2) {
        tl_etm3_reader packet;
        tl_etm3_parse(unit, &(tl_input){.next = &(uint8_t){(uint8_t)header}, .left = 1}, &packet);
        const tl_etm3_packet *fields = &packet.fields;
        if (packet.status != TL_PACKET_OK)
            continue;
        uint16_t *steps = headers->steps[header];
        steps[0] = (uint16_t)(fields->cycles << CYCLES_SHIFT);
        for (unsigned i = 0; i < fields->atom_count; i++)
            steps[i] = (uint16_t)(HAS_ATOM | tl_bit(fields->atoms, i) * TL_LINK_TAKEN |
                                  tl_etm3_cycles_of(fields, i) << CYCLES_SHIFT);
        headers->counts[header] =
            fields->atom_count ? fields->atom_count : unit->config.cycle_accurate;
    }
}

/* Returns how many steps it wrote, at most `room`. Another follows them, with the next index. */
static size_t lay_out(const tl_etm3_headers *headers, const tl_input *input, size_t room,
                      uint16_t *steps)
{
    size_t most = input->left < MOST_HEADERS ? input->left : MOST_HEADERS;
    size_t count = 0;
    size_t at = 0;
    steps_vector index = {0};
    for (size_t more;
         at < most && (more = headers->counts[input->next[at]]) && count + more <= room;
         at++, count += more, index += 1 << INDEX_SHIFT) {
        const steps_vector *row = (const steps_vector *)headers->steps[input->next[at]];
        ((steps_vector *)&steps[count])[0] = row[0] + index;
        ((steps_vector *)&steps[count])[1] = row[1] + index;
    }
    steps[count] = (uint16_t)(at << INDEX_SHIFT);
    return count;
}

/* Every step writes a range, and keeps it only if it has an atom. `links` gets the link before each
 * step. Returns how many it took. */
TL_INLINE size_t follow(const tl_graph *graph, const tl_input *given, const uint16_t *steps,
                        size_t count, tl_link *links, tl_batch *batch, const bool timed)
{
    const tl_input input = *given;
    const char *edges = (const char *)graph->edges;
    const char *ranges = (const char *)graph->ranges;
    tl_element *out = batch->next;
    tl_link at = *links;
    size_t i = 0;
    for (; i < count && !(at & TL_LINK_KIND); links[++i] = at) {
        size_t step = steps[i];
        size_t edge = at + (step & TL_LINK_TAKEN);
        uint64_t offset = tl_input_offset(&input, step >> INDEX_SHIFT);
        tl_link next = ((const tl_edge *)(edges + edge))->next;
        memcpy(out, ranges + edge * (sizeof(tl_element) / sizeof(tl_edge)), sizeof(tl_range));
        out->offset = offset;
        if (timed) {
            TL_OPAQUE(next);
            at = step & HAS_ATOM ? next : at;
            tl_batch rest = {out + (step & HAS_ATOM), NULL};
            tl_etm3_add_cycles(&rest, step >> CYCLES_SHIFT & CYCLES_MASK, offset);
            out = rest.next;
        } else {
            at = next;
            out++;
        }
    }
    batch->next = out;
    return i;
}

tl_element *tl_etm3_follow_atoms(tl_etm3_machine *machine, const tl_etm3_headers *headers,
                                 tl_input *input, tl_batch *batch)
{
    tl_walker *walker = &machine->walker;
    const bool timed = machine->unit.config.cycle_accurate;
    uint16_t steps[MOST_STEPS + TL_ETM3_MOST_ATOMS];
    tl_link links[MOST_STEPS + 1];
    size_t room = tl_batch_room(batch) / 2 < MOST_STEPS ? tl_batch_room(batch) / 2 : MOST_STEPS;
    tl_walker_enter_block(walker);
    if (walker->at & TL_LINK_KIND)
        return NULL;
    *links = walker->at;
    size_t count = lay_out(headers, input, room, steps);
    tl_element *first = batch->next;
    size_t taken = timed ? follow(&walker->cache->graph, input, steps, count, links, batch, true)
                         : follow(&walker->cache->graph, input, steps, count, links, batch, false);
    if (machine->unit.config.traces_halves) {
        /* The steps stand only up to the first instruction that takes two atoms. */
        size_t followed = taken;
        batch->next = first;
        for (taken = 0;
             taken < followed &&
             !tl_etm3_has_halves(tl_graph_range(&walker->cache->graph, links[taken], true));
             taken++)
            batch->next += (steps[taken] & HAS_ATOM) + timed;
    }

    /* A header that was only begun is left whole to the twin. */
    size_t used = steps[taken] >> INDEX_SHIFT;
    for (; taken && steps[taken - 1] >> INDEX_SHIFT == used; taken--)
        batch->next -= (steps[taken - 1] & HAS_ATOM) + timed;
    walker->at = links[taken];
    if (used)
        tl_hunt_note(&machine->hunt, input->next, used);
    tl_input_skip(input, used);

    for (tl_element *last = batch->next; last-- > first;) {
        if (last->kind == TL_ELEMENT_RANGE) {
            walker->position.pc = tl_pc(last->range.start, last->range.isa);
            return last;
        }
    }
    return NULL;
}
