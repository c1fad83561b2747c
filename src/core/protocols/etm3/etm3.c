/* The ETMv3 decoder. A later packet can cancel the last instruction, so that one, and whatever
 * follows it, waits in a short queue until the next instruction comes. */
#include "bytes.h"
#include "error.h"
#include "protocols/builtin.h"
#include "protocols/etm3/atoms.h"
#include "protocols/etm3/grammar.h"
#include "protocols/etm3/halves.h"
#include "protocols/etm3/totals.h"
#include "walk/segment_list.h"

enum { MOST_HELD = 16, MOST_A_PACKET = 40 };

typedef struct etm3 {
    tl_etm3_machine machine;
    bool reported_unknown; /* an element has said that the address is not known */
    bool holds_context;
    tl_etm3_halves halves;
    size_t released; /* elements before this can no longer be cancelled */
    size_t given;
    size_t count;
    tl_element queue[MOST_HELD + MOST_A_PACKET];
    tl_etm3_headers headers;
    tl_etm3_totals totals;
} etm3;

static int init(void *state, const uint64_t *registers, const tl_decoder_options *options,
                bool decoding, tl_error *error)
{
    tl_etm3_machine *machine = state;
    tl_etm3_unit_init(&machine->unit, registers, options->core, false, tl_etm3_read_packet);
    if (!decoding)
        return TL_OK;
    if (machine->unit.config.data_only)
        return tl_fail(error, TL_ERROR_UNSUPPORTED,
                       "ETMCR selects data-only mode, so this trace can only be listed as packets");
    if (!(options->flags & TL_DECODE_PLAIN))
        tl_etm3_headers_init(&((etm3 *)state)->headers, &machine->unit);
    if (!(options->flags & TL_DECODE_PLAIN) && options->flags & TL_DECODE_TOTALS &&
        !machine->unit.config.traces_halves)
        tl_etm3_totals_init(&((etm3 *)state)->totals, &machine->unit);
    /* With NONE among the waypoints, every instruction ends a block. */
    tl_walker_init(&machine->walker, options,
                   (tl_walker_settings){.waypoints = TL_BRANCHES | 1 << TL_WAYPOINT_ISB |
                                                     1 << TL_WAYPOINT_NONE});
    return TL_OK;
}

static void reset(void *state)
{
    etm3 *self = state;
    tl_etm3_machine_reset(&self->machine);
    self->released = self->given = self->count = 0;
    self->halves = (tl_etm3_halves){0};
    self->totals.next_try = 0;
    self->reported_unknown = self->holds_context = false;
}

static void release_before(etm3 *self, const tl_element *element)
{
    self->released = (size_t)(element - self->queue);
    self->holds_context = false;
}

static void jump(etm3 *self, uint32_t address, unsigned isa)
{
    tl_etm3_leave_half(&self->halves, &self->machine.walker);
    if (isa == TL_ETM3_ISA_THUMB)
        address = tl_etm3_enter_half(&self->halves, address);
    tl_etm3_jump(&self->machine, address, isa);
    self->reported_unknown = false;
}

static void take_atoms(etm3 *self, const tl_etm3_packet *fields, tl_batch *batch, uint64_t offset)
{
    tl_walker *walker = &self->machine.walker;
    bool timed = fields->has & TL_ETM3_HAS_CYCLES;
    uint32_t cycles = fields->cycles;
    unsigned done = 0;
    for (; done < fields->atom_count && tl_walker_knows_position(walker); done++) {
        release_before(self, batch->next);
        if (!self->machine.unit.config.traces_halves || !tl_etm3_take_half(&self->halves, walker))
            tl_walker_atom(walker, tl_bit(fields->atoms, done), batch, offset);
        if (!timed)
            continue;
        uint32_t share = tl_etm3_cycles_of(fields, done);
        tl_etm3_add_cycles(batch, share, offset);
        cycles -= share;
    }
    if (done && done == fields->atom_count)
        return;

    if (done < fields->atom_count)
        release_before(self, batch->next);
    if (!tl_walker_knows_position(walker) && !self->reported_unknown) {
        if (done < fields->atom_count)
            tl_batch_add_gap(batch, TL_GAP_UNKNOWN_ADDRESS, offset);
        self->reported_unknown = true;
    }
    if (timed)
        tl_etm3_add_cycles(batch, cycles, offset);
}

/* Withdraws the last instruction or half, with the exception return that it caused. Its cycles did
 * pass. */
static void cancel(etm3 *self, tl_batch *batch)
{
    tl_element *kept = self->queue + self->released;
    self->halves.is_between = false;
    for (const tl_element *held = kept; held < batch->next; held++) {
        if (held->kind == TL_ELEMENT_RANGE) {
            tl_walker_jump(&self->machine.walker, tl_pc(held->range.start, held->range.isa));
            self->halves.is_between =
                self->machine.unit.config.traces_halves && tl_etm3_has_halves(&held->range);
        } else if (held->kind != TL_ELEMENT_EXCEPTION_RETURN) {
            *kept++ = *held;
        }
    }
    batch->next = kept;
}

static void take_branch(etm3 *self, const tl_etm3_reader *packet, tl_batch *batch, uint64_t offset)
{
    const tl_etm3_packet *fields = &packet->fields;
    tl_element *held = self->queue + self->released;
    if (held < batch->next && held->kind == TL_ELEMENT_RANGE &&
        !(fields->has & TL_ETM3_HAS_EXCEPTION) &&
        tl_walker_is_elsewhere(&self->machine.walker, fields->address))
        held->range.flags |= TL_RANGE_DOUBTFUL;
    if (fields->cancel)
        cancel(self, batch);
    tl_etm3_add_exception(&self->machine, fields, batch, offset);
    jump(self, fields->address, fields->isa);
    if (!(fields->has & TL_ETM3_HAS_EXCEPTION))
        return;
    tl_etm3_add_context(&self->machine, packet, batch, offset);
    release_before(self, batch->next);
}

static void take_isync(etm3 *self, const tl_etm3_reader *packet, tl_batch *batch, uint64_t offset)
{
    const tl_etm3_packet *fields = &packet->fields;
    const tl_element *first = batch->next;
    tl_etm3_add_trace_on(&self->machine, fields, batch, offset);
    bool restarted = batch->next != first;
    if (restarted || self->halves.is_between || !tl_walker_knows_position(&self->machine.walker) ||
        tl_walker_position(&self->machine.walker).pc !=
            (fields->address | (fields->isa == TL_ETM3_ISA_THUMB)))
        jump(self, fields->address, fields->isa);
    if (fields->has & TL_ETM3_HAS_CYCLES)
        tl_etm3_add_cycles(batch, fields->cycles, offset);
    self->holds_context = tl_etm3_add_context(&self->machine, packet, batch, offset);
    if (restarted)
        release_before(self, batch->next);
    if (fields->has & TL_ETM3_HAS_NEXT_ADDRESS) {
        take_atoms(self, &(tl_etm3_packet){.atoms = 1, .atom_count = 1}, batch, offset);
        jump(self, fields->next_address, fields->isa);
    }
}

static void take_packet(etm3 *self, const tl_etm3_reader *packet, tl_batch *batch, uint64_t offset)
{
    const tl_etm3_config *config = &self->machine.unit.config;
    unsigned type = packet->type;
    bool keeps_time = type == TL_ETM3_TIMESTAMP || packet->fields.has & TL_ETM3_HAS_CYCLES;
    if (self->machine.phase != TL_ETM3_RUNNING && type != TL_ETM3_ISYNC && !keeps_time) {
        /* It is not yet known where execution is, but exceptions say what they are by themselves.
         */
        tl_etm3_add_exception(&self->machine, &packet->fields, batch, offset);
        if (type == TL_ETM3_EXCEPTION_EXIT)
            tl_etm3_add_remark(packet, batch, offset);
        return;
    }
    switch (type) {
    case TL_ETM3_ATOM:
        take_atoms(self, &packet->fields, batch, offset);
        break;
    case TL_ETM3_BRANCH:
        take_branch(self, packet, batch, offset);
        break;
    case TL_ETM3_ISYNC:
        take_isync(self, packet, batch, offset);
        break;
    case TL_ETM3_CYCLE_COUNT:
        tl_etm3_add_cycles(batch, packet->fields.cycles, offset);
        break;
    case TL_ETM3_CONTEXT_ID:
    case TL_ETM3_VMID:
        self->holds_context = tl_etm3_add_context(&self->machine, packet, batch, offset);
        break;
    default:
        /* On M-profile an exception return counts as an instruction of its own. */
        if (type == TL_ETM3_EXCEPTION_EXIT && config->m_profile)
            release_before(self, batch->next);
        tl_etm3_add_remark(packet, batch, offset);
    }
}

/* Queues one packet's elements. Returns false if it can do nothing without more input. */
static bool advance(etm3 *self, tl_input *input)
{
    tl_batch batch = {self->queue + self->count, self->queue + MOST_HELD + MOST_A_PACKET};
    tl_etm3_reader packet;
    bool has_packet = tl_etm3_peek(&self->machine, input, &packet, &batch);
    bool added_gap = batch.next != self->queue + self->count;
    if (added_gap || (!has_packet && input->last) ||
        (has_packet && packet.fields.atom_count && self->holds_context)) {
        /* A context has to be seen before code is read, so such a packet is read again later. */
        self->reported_unknown &= !added_gap;
        self->halves.is_between &= !added_gap;
        release_before(self, batch.next);
    } else if (has_packet) {
        uint64_t offset = tl_input_offset(input, 0);
        tl_etm3_accept(&self->machine, input, &packet);
        take_packet(self, &packet, &batch, offset);
    }
    self->count = (size_t)(batch.next - self->queue);

    const tl_element *oldest = &self->queue[self->released];
    if (self->count - self->released > MOST_HELD ||
        (oldest < batch.next && oldest->kind != TL_ELEMENT_RANGE &&
         oldest->kind != TL_ELEMENT_EXCEPTION_RETURN))
        release_before(self, batch.next);
    return has_packet || self->released;
}

/* Puts the held elements and a run of P-headers straight into the caller's batch. What could still
 * be cancelled then goes back to the queue. */
static void take_run(etm3 *self, tl_input *input, tl_batch *batch)
{
    if (!input->left || !self->headers.counts[*input->next] || self->holds_context ||
        self->machine.phase != TL_ETM3_RUNNING ||
        tl_batch_room(batch) < self->count + MOST_A_PACKET ||
        !tl_walker_knows_position(&self->machine.walker))
        return;
    if (self->machine.unit.config.traces_halves && tl_walker_position(&self->machine.walker).pc & 1)
        return;
    tl_element *held = self->count ? batch->next : NULL;
    for (size_t i = 0; i < self->count; i++)
        *batch->next++ = self->queue[i];
    const tl_input start = *input;
    tl_segment_list *list = tl_etm3_totals_follow(&self->totals, &self->machine, input);
    if (list) {
        tl_segment_list_add_whole(list, &self->machine.walker, &start, batch);
        self->count = 0;
        return;
    }
    tl_element *last = tl_etm3_follow_atoms(&self->machine, &self->headers, input, batch);
    held = last ? last : held;
    self->count = held && batch->next - held <= MOST_HELD ? (size_t)(batch->next - held) : 0;
    batch->next -= self->count;
    for (size_t i = 0; i < self->count; i++)
        self->queue[i] = batch->next[i];
}

static void fill(etm3 *self, tl_input *input, tl_batch *batch)
{
    do {
        while (self->given < self->released) {
            if (!tl_batch_room(batch))
                return;
            const tl_element *given = &self->queue[self->given++];
            *batch->next++ = *given;
            if (given->kind == TL_ELEMENT_CONTEXT ||
                (given->kind == TL_ELEMENT_TRACE_ON &&
                 given->offset >= self->machine.walker.pause_offset))
                return;
        }
        self->count -= self->released;
        for (size_t i = 0; self->released && i < self->count; i++)
            self->queue[i] = self->queue[self->released + i];
        self->given = self->released = 0;
        take_run(self, input, batch);
    } while (tl_batch_room(batch) && advance(self, input));
}

static ptrdiff_t elements(void *state, tl_input *input, tl_element *results, size_t capacity)
{
    etm3 *self = state;
    tl_batch batch = {results, results + capacity};
    if (!tl_walker_start_read(&self->machine.walker))
        return TL_ERROR_MEMORY;
    fill(self, input, &batch);
    tl_walker_end_read(&self->machine.walker);
    return batch.next - results;
}

static size_t fingerprint(const void *state, void *bytes, size_t capacity)
{
    const etm3 *self = state;
    tl_saved saved = {bytes, capacity, 0};
    if (self->machine.phase != TL_ETM3_RUNNING)
        return 0;
    tl_etm3_machine_save(&self->machine, &saved);
    tl_saved_add_number(&saved, self->count << 2 | (size_t)self->holds_context << 1 |
                                    self->reported_unknown);
    tl_saved_add(&saved, &self->halves, sizeof self->halves);
    tl_saved_add(&saved, self->queue, self->count * sizeof *self->queue);
    return tl_saved_size(&saved);
}

const tl_protocol tl_etm3_protocol = {
    .size = sizeof(tl_protocol),
    .name = "etmv3",
    .registers = tl_etm3_registers,
    .id_register = "ETMTRACEIDR",
    .state_size = sizeof(etm3),
    .init = init,
    .release = tl_etm3_machine_release,
    .reset = reset,
    .packets = tl_etm3_packets,
    .elements = elements,
    .describe = tl_etm3_describe,
    .fingerprint = fingerprint,
    .skipped = tl_etm3_machine_skipped,
    .select = tl_etm3_machine_select,
    .traits = TL_PROTOCOL_INSTRUCTIONS,
    .device_types = (const char *const[]){"ETM3", "ETMv3", NULL},
};
