#include "protocols/etm3/machine.h"

#include "array.h"

void tl_etm3_machine_release(void *state)
{
    tl_walker_release(&((tl_etm3_machine *)state)->walker);
}

static void lose_sync(tl_etm3_machine *machine, bool after_loss)
{
    machine->phase = TL_ETM3_HUNTING;
    tl_hunt_restart(&machine->hunt, after_loss);
    tl_walker_restart(&machine->walker);
}

void tl_etm3_machine_reset(void *state)
{
    tl_etm3_machine *machine = state;
    tl_etm3_unit_reset(&machine->unit);
    machine->hunt.zeros = 0;
    lose_sync(machine, false);
}

uint64_t tl_etm3_machine_skipped(const void *state, tl_skip_reason reason)
{
    return ((const tl_etm3_machine *)state)->hunt.skipped[reason];
}

void tl_etm3_machine_select(void *state, tl_code_version version)
{
    tl_walker_select(&((tl_etm3_machine *)state)->walker, version);
}

void tl_etm3_machine_save(const tl_etm3_machine *machine, tl_saved *saved)
{
    tl_etm3_history history = machine->unit.history;
    history.data_address = 0; /* no element depends on it */
    tl_saved_add(saved, &history, sizeof history);
    tl_saved_add_number(saved, machine->hunt.zeros);
    tl_walker_save(&machine->walker, saved);
}

bool tl_etm3_peek(tl_etm3_machine *machine, tl_input *input, tl_etm3_reader *packet,
                  tl_batch *batch)
{
    for (;;) {
        if (machine->phase == TL_ETM3_HUNTING) {
            if (!tl_hunt_sync(&machine->hunt, TL_ETM3_SYNC_ZEROS, input, batch))
                return false;
            machine->phase = TL_ETM3_AWAITING_ISYNC;
        }
        if (!input->left)
            return false;
        tl_etm3_parse(&machine->unit, input, packet);
        if (packet->status == TL_PACKET_OK)
            return true;
        if (packet->status == TL_PACKET_CUT_OFF) {
            tl_input_skip(input, input->last ? input->left : 0);
            return false;
        }
        /* The bad packet's bytes stay, since a sync packet may start among them. */
        bool running = machine->phase == TL_ETM3_RUNNING;
        lose_sync(machine, running || machine->hunt.after_loss);
        if (running) {
            tl_batch_add_gap(batch, TL_GAP_BAD_PACKET, tl_input_offset(input, 0));
            return false;
        }
    }
}

void tl_etm3_accept(tl_etm3_machine *machine, tl_input *input, const tl_etm3_reader *packet)
{
    if (machine->phase != TL_ETM3_RUNNING && packet->type != TL_ETM3_ISYNC)
        machine->hunt.skipped[machine->hunt.after_loss] += packet->cursor.used;
    machine->unit.history = packet->history;
    tl_hunt_note(&machine->hunt, input->next, packet->cursor.used);
    tl_input_skip(input, packet->cursor.used);
}

void tl_etm3_jump(tl_etm3_machine *machine, uint32_t address, unsigned isa)
{
    if (isa == TL_ETM3_ISA_ARM || isa == TL_ETM3_ISA_THUMB)
        tl_walker_jump(&machine->walker, address | (isa == TL_ETM3_ISA_THUMB));
    else
        tl_walker_lose_track(&machine->walker);
}

void tl_etm3_add_trace_on(tl_etm3_machine *machine, const tl_etm3_packet *isync, tl_batch *batch,
                          uint64_t offset)
{
    static const uint8_t reasons[] = {TL_TRACE_ON_ENABLED, TL_TRACE_ON_ENABLED,
                                      TL_TRACE_ON_OVERFLOW, TL_TRACE_ON_DEBUG_EXIT};
    if (machine->phase != TL_ETM3_RUNNING || isync->reason != TL_ETM3_PERIODIC)
        tl_batch_add(batch, TL_ELEMENT_TRACE_ON, offset)->trace_on.reason = reasons[isync->reason];
    if (machine->phase != TL_ETM3_RUNNING)
        tl_walker_set_context(&machine->walker, &(tl_context){.kind = TL_ELEMENT_CONTEXT});
    machine->phase = TL_ETM3_RUNNING;
}

bool tl_etm3_add_context(tl_etm3_machine *machine, const tl_etm3_reader *packet, tl_batch *batch,
                         uint64_t offset)
{
    const tl_etm3_packet *fields = &packet->fields;
    const tl_context *old = &machine->walker.code.context;
    tl_context now = *old;
    if (fields->has & TL_ETM3_HAS_STATE) {
        now.security = fields->non_secure ? TL_SECURITY_NON_SECURE : TL_SECURITY_SECURE;
        now.level = fields->hyp ? 2 : 0;
        now.flags = (uint8_t)((now.flags & ~TL_CONTEXT_HAS_LEVEL) |
                              (fields->hyp ? TL_CONTEXT_HAS_LEVEL : 0));
    }
    if (packet->type == TL_ETM3_BRANCH && now.security == old->security && now.level == old->level)
        return false;
    if (fields->has & TL_ETM3_HAS_CONTEXT_ID) {
        now.flags |= TL_CONTEXT_HAS_ID;
        now.id = fields->context_id;
    }
    if (packet->type == TL_ETM3_VMID) {
        now.flags |= TL_CONTEXT_HAS_VMID;
        now.vmid = (uint32_t)fields->value;
    }

    tl_context *context = &tl_batch_add(batch, TL_ELEMENT_CONTEXT, offset)->context;
    context->flags = now.flags;
    context->isa = tl_walker_position(&machine->walker).pc & 1 ? TL_ISA_T32 : TL_ISA_A32;
    context->security = now.security;
    context->level = now.level;
    context->id = now.id;
    context->vmid = now.vmid;
    tl_walker_set_context(&machine->walker, context);
    return true;
}

static void name_exception(tl_exception *exception, bool m_profile)
{
    enum { IRQ0 = 8, FIRST_HIGH_IRQ = 24 };
    static const uint8_t a_and_r[] = {
        [1] = TL_EXCEPTION_DEBUG_HALT,  [2] = TL_EXCEPTION_CALL,
        [3] = TL_EXCEPTION_TRAP,        [4] = TL_EXCEPTION_SYSTEM_ERROR,
        [8] = TL_EXCEPTION_RESET,       [9] = TL_EXCEPTION_UNDEFINED_INSTRUCTION,
        [10] = TL_EXCEPTION_CALL,       [11] = TL_EXCEPTION_INSTRUCTION_FAULT,
        [12] = TL_EXCEPTION_DATA_FAULT, [14] = TL_EXCEPTION_IRQ,
        [15] = TL_EXCEPTION_FIQ,
    };
    static const uint8_t m[FIRST_HIGH_IRQ] = {
        [9] = TL_EXCEPTION_USAGE_FAULT, [10] = TL_EXCEPTION_NMI,
        [11] = TL_EXCEPTION_SVCALL,     [12] = TL_EXCEPTION_DEBUG_MONITOR,
        [13] = TL_EXCEPTION_MEM_MANAGE, [14] = TL_EXCEPTION_PENDSV,
        [15] = TL_EXCEPTION_SYSTICK,    [17] = TL_EXCEPTION_RESET,
        [19] = TL_EXCEPTION_HARD_FAULT, [21] = TL_EXCEPTION_BUS_FAULT,
    };
    unsigned number = exception->number;
    if (!m_profile) {
        exception->type = number < TL_COUNT(a_and_r) ? a_and_r[number] : TL_EXCEPTION_OTHER;
    } else if (number <= IRQ0 || number >= FIRST_HIGH_IRQ) {
        exception->type = TL_EXCEPTION_INTERRUPT;
        exception->interrupt = (uint16_t)(number <= IRQ0 ? number % IRQ0 : number - 16);
    } else {
        exception->type = m[number];
    }
}

void tl_etm3_add_exception(const tl_etm3_machine *machine, const tl_etm3_packet *branch,
                           tl_batch *batch, uint64_t offset)
{
    if (!branch->exception)
        return;
    const tl_walker *walker = &machine->walker;
    tl_exception *exception = &tl_batch_add(batch, TL_ELEMENT_EXCEPTION, offset)->exception;
    exception->number = branch->exception;
    name_exception(exception, machine->unit.config.m_profile);
    if (tl_walker_knows_position(walker)) {
        exception->flags = TL_EXCEPTION_HAS_RETURN;
        exception->return_address = tl_code_address(&walker->code, tl_walker_position(walker).pc);
    }
}

void tl_etm3_add_remark(const tl_etm3_reader *packet, tl_batch *batch, uint64_t offset)
{
    if (packet->type == TL_ETM3_TIMESTAMP) {
        tl_timestamp *timestamp = &tl_batch_add(batch, TL_ELEMENT_TIMESTAMP, offset)->timestamp;
        timestamp->value = packet->fields.value;
        timestamp->has_cycles = packet->fields.has & TL_ETM3_HAS_CYCLES;
        timestamp->cycles = packet->fields.cycles;
    } else if (packet->type == TL_ETM3_TRIGGER) {
        tl_batch_add(batch, TL_ELEMENT_TRIGGER, offset);
    } else if (packet->type == TL_ETM3_EXCEPTION_EXIT) {
        tl_batch_add(batch, TL_ELEMENT_EXCEPTION_RETURN, offset);
    }
}
