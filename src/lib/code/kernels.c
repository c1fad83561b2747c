#include "code/kernels.h"

#include "array.h"

static const tl_kernel kernels[] = {
    {"FreeRTOS",
     {{"pxCurrentTCB", ""}, {"pxCurrentTCBs", ""}},
     .lists = {{"pxReadyTasksLists", "xListEnd.pxNext"},
               {"xDelayedTaskList1", "xListEnd.pxNext"},
               {"xDelayedTaskList2", "xListEnd.pxNext"},
               {"xPendingReadyList", "xListEnd.pxNext"},
               {"xSuspendedTaskList", "xListEnd.pxNext"}},
     .next = "pxNext",
     .owner = "pvOwner",
     .task_name = "pcTaskName",
     .stack_pointer = "pxTopOfStack",
     /* The other words are CONTROL, PSPLIM and the secure context, as a port has them. */
     .saved_frames = {"ref", ".ref", "er", ".erf", "..erf", "...erf", "r", ".r"}},
    {"Zephyr",
     {{"_kernel", "cpus.current"}},
     .first_function = "z_thread_entry",
     .lists = {{"_kernel", "threads"}},
     .next = "next_thread",
     .task_name = "name",
     .entry = "entry.pEntry",
     .stack_pointer = "callee_saved.psp",
     .state = "base.thread_state",
     .dead_states = 1 << 0 | 1 << 3, /* _THREAD_DUMMY and _THREAD_DEAD */
     .callee_registers = "callee_saved.v1",
     .exception_return = "arch.mode_exc_return",
     .saved_frames = {""}},
    {"ThreadX",
     {{"_tx_thread_current_ptr", ""}},
     .first_function = "_tx_thread_shell_entry",
     .lists = {{"_tx_thread_created_ptr", ""}},
     .next = "tx_thread_created_next",
     .task_name = "tx_thread_name",
     .entry = "tx_thread_entry",
     .stack_pointer = "tx_thread_stack_ptr",
     .saved_frames = {"efr"}},
};

const tl_kernel *tl_kernel_at(size_t index)
{
    return index < TL_COUNT(kernels) ? &kernels[index] : NULL;
}
