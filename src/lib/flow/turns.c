#include "flow/turns.h"

#include "flow/frames.h"
#include "flow/moves.h"
#include "model/faults.h"

static void count_turn(tl_core_state *core, const tl_scheduled_turn *turn)
{
    tl_thread_total *thread = core->stack->thread;
    tl_turn_costs *costs = &core->turns;
    bool is_handler = thread->group.is_handler;
    if (core->spent.instructions || core->spent.cycles)
        thread->group.turns +=
            is_handler ? (turn->flags & TL_TURN_BEGINS) != 0 : thread != costs->last_task;
    costs->last_task = is_handler ? costs->last_task : thread;
    thread->group.guessed += turn->flags & TL_TURN_UNSURE ? core->spent.instructions : 0;
    thread->awake = &costs->awake;
    if (turn->flags & TL_TURN_SLEEPS)
        tl_cost_add(&thread->sleeping, core->spent);
    else
        tl_cost_add(&costs->awake, tl_cost_since(tl_core_cost(core), costs->start));
}

void tl_core_begin_turn(tl_core_state *core)
{
    tl_stack *stack = core->stack;
    const tl_firmware_thread *thread = stack->thread->firmware;
    unsigned flags = core->runner.is_turn_new ? core->runner.turn->flags : 0;
    core->runner.is_turn_new = false;
    if (flags & TL_TURN_GUESSED && core->observer.move)
        tl_core_move(core, &(tl_move){.kind = TL_MOVE_GUESS});
    if (!(flags & (TL_TURN_BEGINS | TL_TURN_UNSEEN)))
        return;
    core->transfer = (tl_transfer){.kind = TL_TRANSFER_UNSEEN};
    if (flags & TL_TURN_BEGINS || thread->is_unknown || thread->is_handler)
        tl_frames_pop_to(core, 0);
    stack->pause = flags & TL_TURN_BEGINS ? TL_PAUSE_STARTING : TL_PAUSE_LOST;
    /* A fault comes of what it stops. A timeline has each thread's own frames alone, though. */
    if (thread->is_handler && tl_exception_is_fault(thread->exception) && !core->observer.attach)
        stack->root = core->turns.last_node;
}

/* Where an exception's entry has a cycle count of its own, that goes to the thread that it stops,
 * and to no function. */
static void spend_entry(tl_core_state *core)
{
    uint64_t cycles = tl_meter_given_after(&core->cycles, core->position) - core->cycles.given;
    core->cycles.given += cycles;
    core->spent.cycles += core->turns.is_exception_selected ? cycles : 0;
}

static void end_on_stack(tl_core_state *core, const tl_scheduled_turn *turn)
{
    tl_stack *stack = core->stack;
    const tl_frame *top = tl_frames_top(core);
    core->turns.last_node = top ? top->node : stack->root;
    if (turn->flags & TL_TURN_ENDS) {
        core->transfer = (tl_transfer){.kind = TL_TRANSFER_RETURN};
        tl_frames_pop_to(core, 0);
        stack->pause = TL_PAUSE_LOST;
    } else if (stack->pause == TL_PAUSE_INTERRUPTED) {
        spend_entry(core);
    }
    count_turn(core, turn);
}

void tl_core_end_turn(tl_core_state *core, const tl_scheduled_turn *next, bool is_selected)
{
    const tl_scheduled_turn *turn = core->runner.turn;
    if (turn && core->stack)
        end_on_stack(core, turn);
    if ((turn || next) && core->observer.turn)
        core->observer.turn(core->observer.user, core, next, is_selected);
    core->turns.start = tl_core_cost(core);
}

static uint64_t excess(uint64_t spent, uint64_t instructions, uint64_t usual, uint64_t per)
{
    double expected = (double)instructions * (per ? (double)usual / (double)per : 0);
    return (double)spent > expected ? spent - (uint64_t)expected : 0;
}

tl_cost tl_thread_asleep(const tl_thread_total *thread)
{
    const tl_cost *awake = thread->awake;
    tl_cost all = thread->sleeping;
    if (!awake)
        return (tl_cost){0};
    return (tl_cost){0, excess(all.cycles, all.instructions, awake->cycles, awake->instructions),
                     excess(all.time, all.instructions, awake->time, awake->instructions)};
}
