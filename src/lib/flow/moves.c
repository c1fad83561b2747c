#include "flow/moves.h"

static uint64_t time_of(const tl_core_state *core, bool is_after)
{
    return tl_meter_has_value(&core->time, core->position)
               ? tl_meter_value(&core->time, core->position, is_after) +
                     (uint64_t)core->source->clock->shift
               : core->position;
}

/* A timestamp at the end of a run does not measure what lies within it. */
static void add_time(tl_moment *at, const tl_core_state *core, bool is_run)
{
    const tl_meter_place *place = &core->time.place;
    bool is_stamped = place->block && place->after.position == core->position;
    bool is_between = place->block && place->has_before;
    at->has_time = true;
    at->stamp = (is_stamped || !place->has_before ? place->after : place->before).value +
                (uint64_t)core->source->clock->shift;
    at->is_extrapolated = !is_stamped && !is_between;
    at->time_resolution =
        is_between && (is_run || !is_stamped) && place->after.value > place->before.value
            ? place->after.value - place->before.value
            : 0;
}

static void add_cycles(tl_moment *at, const tl_core_state *core)
{
    const tl_meter_place *place = &core->cycles.place;
    bool is_counted = place->block && place->after.position == core->position;
    at->cycles = TL_MAX(core->cycles.given, core->entry_cycles);
    at->has_cycles = is_counted || place->has_before;
    if (place->has_before && !is_counted)
        at->cycle_resolution =
            (uint32_t)TL_MIN(place->after.shared - place->before.shared, UINT32_MAX);
}

void tl_core_move(tl_core_state *core, tl_move *move)
{
    move->transfer = core->transfer;
    if (move->kind != TL_MOVE_RUN)
        move->from = core->stack->last_place;
    move->at = (tl_moment){core->source, core->position, .time = time_of(core, core->is_arriving),
                           .stamp = core->position};
    if (tl_meter_has_value(&core->time, core->position))
        add_time(&move->at, core, move->kind == TL_MOVE_RUN);
    add_cycles(&move->at, core);
    core->observer.move(core->observer.user, core, move);
}

void tl_core_move_on(tl_core_state *core, tl_function_entry *function)
{
    /* The cycles of an exception's entry are counted with the instructions that it cut short. Where
     * it cut none short, they go to the interrupted call all the same. */
    if (core->stack->pause == TL_PAUSE_INTERRUPTED && !core->is_chained)
        core->entry_cycles = tl_meter_given_after(&core->cycles, core->position);
    tl_core_move(core,
                 &(tl_move){TL_MOVE_ARRIVE, .function = function, .since = time_of(core, false)});
}

/* Working out the time of every run would take longer than all the rest. */
static bool may_reach_moment(const tl_core_state *core, uint64_t instructions)
{
    const tl_meter_place *place = &core->time.place;
    uint64_t end = core->position + instructions;
    uint64_t moment = core->sought->value;
    if (core->source->options->flags & TL_DECODE_PLAIN)
        return true;
    if (core->sought->unit == TL_TIME_INSTRUCTIONS)
        return core->position <= moment && moment < end;
    moment -= (uint64_t)core->source->clock->shift;
    return !place->block || !place->has_before || place->after.position < end ||
           (place->before.value <= moment && moment <= place->after.value);
}

void tl_core_move_through(tl_core_state *core, const tl_run *run, size_t part,
                          uint64_t instructions)
{
    const tl_run_part *parts = run->total->parts;
    uint64_t shift = run->start.address - parts->start;
    bool is_told = core->sought && may_reach_moment(core, instructions);
    uint64_t since = is_told ? time_of(core, core->is_arriving) : 0;
    tl_code_address place = run->start;
    tl_core_spend(core, instructions, place.is_selected);
    place.address = parts[part].start + shift;
    if (is_told)
        tl_core_move(core, &(tl_move){TL_MOVE_RUN, .isa = run->isa, .count = instructions,
                                      .since = since, .from = place});
    place.address = parts[part].last + shift;
    core->stack->last_place = place;
}
