/* Changes tasks, and saves what FreeRTOS's port for the Cortex-M4F does. */
    .syntax unified
    .thumb
    .global PendSV_Handler
    .type PendSV_Handler, %function
PendSV_Handler:
    mrs r0, psp
    tst lr, #0x10
    it eq
    vstmdbeq r0!, {s16-s31}
    stmdb r0!, {r4-r11, lr}
    bl choose_task
    ldmia r0!, {r4-r11, lr}
    tst lr, #0x10
    it eq
    vldmiaeq r0!, {s16-s31}
    msr psp, r0
    bx lr
    .size PendSV_Handler, . - PendSV_Handler
