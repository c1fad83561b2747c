/* The kernel writes a switch out, changes the context ID, and then writes a switch in. So a
 * thread's turn lies between the switch out before it and the switch in after it. */
#include "formats/perf/switches.h"

#include "formats/perf/records.h"

static void add_turn(tl_tasks *tasks, tl_cpu *cpu, uint32_t thread, uint64_t from)
{
    tl_pool_add(tasks->store.pool, &cpu->turns, (tl_cpu_turn){from, UINT64_MAX, thread});
}

static void add_wide(tl_tasks *tasks, tl_cpu *cpu, const tl_perf_change *change)
{
    uint32_t leaving = change->is_out ? change->thread : change->other_thread;
    uint32_t coming = change->is_out ? change->other_thread : change->thread;
    if (!cpu->turns.count)
        add_turn(tasks, cpu, leaving, 0);
    const tl_cpu_turn *last = tl_vector_last(&cpu->turns);
    if (!last || !cpu->turns.items)
        return;
    if (last->thread != coming)
        add_turn(tasks, cpu, coming, change->is_out ? change->time : last->from);
    /* A switch out ends only the turns before the one that is leaving. */
    size_t running = change->is_out ? 2 : 1;
    for (size_t end = cpu->turns.count;
         end > running && cpu->turns.items[end - running - 1].to == UINT64_MAX; end--)
        cpu->turns.items[end - running - 1].to = change->time;
}

/* A recording of some threads has only their own switches, and nothing is traced in between. */
static void add_own(tl_tasks *tasks, tl_cpu *cpu, const tl_perf_change *change)
{
    tl_cpu_turn *last = tl_vector_last(&cpu->turns);
    bool is_running = last && last->to == UINT64_MAX;
    if (!is_running || last->thread != change->thread) {
        uint64_t since = !last ? 0 : is_running ? last->from : last->to;
        if (is_running)
            last->to = change->time;
        add_turn(tasks, cpu, change->thread, change->is_out ? since : change->time);
    }
    if (change->is_out && (last = tl_vector_last(&cpu->turns)))
        last->to = change->time;
}

void tl_switches_add(tl_tasks *tasks, const tl_perf_change *change)
{
    tl_cpu *cpu = tl_tasks_cpu(tasks, change->cpu);
    if (!cpu)
        return;
    if (change->type == TL_PERF_SWITCH_CPU_WIDE)
        add_wide(tasks, cpu, change);
    else if (change->type == TL_PERF_SWITCH && !tasks->has_all_turns)
        add_own(tasks, cpu, change);
    else if (change->type == TL_PERF_ITRACE_START && !cpu->traced_from)
        cpu->traced_from = change->time;
}
