/* The PTM decoder. Nothing can be cancelled, so each packet's elements go straight out. */
#include "bytes.h"
#include "protocols/builtin.h"
#include "protocols/etm3/machine.h"
#include "protocols/ptm/atoms.h"
#include "protocols/ptm/grammar.h"

enum { MOST_A_PACKET = 16 };

static int init(void *state, const uint64_t *registers, const tl_decoder_options *options,
                bool decoding, tl_error *error)
{
    tl_etm3_machine *machine = state;
    const tl_etm3_config *config = &machine->unit.config;
    (void)error;
    tl_etm3_unit_init(&machine->unit, registers, options->core, true, tl_ptm_read_packet);
    unsigned waypoints = TL_BRANCHES | 1 << TL_WAYPOINT_ISB |
                         (config->barriers_are_waypoints ? 1 << TL_WAYPOINT_BARRIER : 0);
    tl_walker_settings settings = {.waypoints = (uint8_t)waypoints,
                                   .return_stack = config->return_stack};
    if (decoding)
        tl_walker_init(&machine->walker, options, settings);
    return TL_OK;
}

/* A bare E atom on an indirect branch returns at once, and before a call pushes its own link. */
static void take_atom(tl_walker *walker, bool taken, tl_batch *batch, uint64_t offset)
{
    if (!taken || !walker->settings.return_stack || !tl_walker_knows_position(walker) ||
        tl_walker_next_range(walker, true)->waypoint != TL_WAYPOINT_INDIRECT) {
        tl_walker_atom(walker, taken, batch, offset);
        return;
    }
    uint64_t target;
    bool incomplete = walker->returns.incomplete;
    bool known = tl_walker_pop_return(walker, &target);
    tl_walker_atom(walker, true, batch, offset);
    if (known) {
        tl_walker_jump(walker, target);
        return;
    }
    tl_batch_add_gap(batch, incomplete ? TL_GAP_UNKNOWN_RETURN : TL_GAP_EMPTY_RETURN_STACK, offset);
    tl_walker_lose_track(walker);
}

static void take_branch(tl_walker *walker, uint32_t target, tl_batch *batch, uint64_t offset)
{
    tl_walker_atom(walker, true, batch, offset);
    if (tl_walker_is_elsewhere(walker, target))
        batch->next[-1].range.flags |= TL_RANGE_DOUBTFUL;
}

static void take_waypoint_update(tl_walker *walker, uint32_t last, tl_batch *batch, uint64_t offset)
{
    if (!tl_walker_knows_position(walker))
        return;
    const tl_code *code = &walker->code;
    tl_span span = tl_code_walk(code, tl_walker_position(walker), (tl_bounds){last, UINT32_MAX, 0});
    if (!span.fault && span.range.start > last)
        span.fault = TL_GAP_WRONG_CODE;
    tl_walker_take_span(walker, &span, batch, offset);
    if (walker->at == TL_LINK_RETURN)
        tl_walker_forget_position(walker);
}

static void take_packet(tl_etm3_machine *machine, const tl_etm3_reader *packet, tl_batch *batch,
                        uint64_t offset)
{
    const tl_etm3_packet *fields = &packet->fields;
    tl_walker *walker = &machine->walker;
    bool may_change_context = true;
    switch (packet->type) {
    case TL_ETM3_ATOM:
        for (unsigned i = 0; i < fields->atom_count; i++)
            take_atom(walker, tl_bit(fields->atoms, i), batch, offset);
        may_change_context = false;
        break;
    case TL_ETM3_BRANCH:
        may_change_context = fields->has & TL_ETM3_HAS_STATE;
        if (may_change_context)
            tl_etm3_add_exception(machine, fields, batch, offset);
        else
            take_branch(walker, fields->address, batch, offset);
        tl_etm3_jump(machine, fields->address, fields->isa);
        break;
    case TL_ETM3_ISYNC:
        tl_etm3_add_trace_on(machine, fields, batch, offset);
        tl_walker_empty_return_stack(walker);
        tl_etm3_jump(machine, fields->address, fields->isa);
        break;
    case TL_ETM3_CONTEXT_ID:
    case TL_ETM3_VMID:
        break;
    case TL_ETM3_WAYPOINT_UPDATE:
        take_waypoint_update(walker, fields->address, batch, offset);
        return;
    default:
        tl_etm3_add_remark(packet, batch, offset);
        return;
    }
    if (fields->has & TL_ETM3_HAS_CYCLES)
        tl_etm3_add_cycles(batch, fields->cycles, offset);
    if (may_change_context && tl_etm3_add_context(machine, packet, batch, offset))
        tl_batch_close(batch);
}

static ptrdiff_t elements(void *state, tl_input *input, tl_element *results, size_t capacity)
{
    tl_etm3_machine *machine = state;
    tl_batch batch = {results, results + capacity};
    tl_etm3_reader packet;
    if (!tl_walker_start_read(&machine->walker))
        return TL_ERROR_MEMORY;
    while (tl_batch_room(&batch) >= MOST_A_PACKET &&
           tl_etm3_peek(machine, input, &packet, &batch)) {
        uint64_t offset = tl_input_offset(input, 0);
        tl_etm3_accept(machine, input, &packet);
        if (machine->phase == TL_ETM3_RUNNING || packet.type == TL_ETM3_ISYNC)
            take_packet(machine, &packet, &batch, offset);
        if (packet.type == TL_ETM3_ISYNC && offset >= machine->walker.pause_offset &&
            batch.next > results)
            break;
        if (machine->phase == TL_ETM3_RUNNING && !machine->walker.code.plain)
            tl_ptm_follow_atoms(machine, input, &batch);
    }
    tl_walker_end_read(&machine->walker);
    return batch.next - results;
}

static size_t fingerprint(const void *state, void *bytes, size_t capacity)
{
    const tl_etm3_machine *machine = state;
    tl_saved saved = {bytes, capacity, 0};
    if (machine->phase == TL_ETM3_RUNNING)
        tl_etm3_machine_save(machine, &saved);
    return tl_saved_size(&saved);
}

const tl_protocol tl_ptm_protocol = {
    .size = sizeof(tl_protocol),
    .name = "ptm",
    .registers = tl_etm3_registers,
    .id_register = "ETMTRACEIDR",
    .state_size = sizeof(tl_etm3_machine),
    .init = init,
    .release = tl_etm3_machine_release,
    .reset = tl_etm3_machine_reset,
    .packets = tl_etm3_packets,
    .elements = elements,
    .describe = tl_etm3_describe,
    .fingerprint = fingerprint,
    .skipped = tl_etm3_machine_skipped,
    .select = tl_etm3_machine_select,
    .traits = TL_PROTOCOL_INSTRUCTIONS,
    .device_types = (const char *const[]){"PTM", "PFT", NULL},
};
