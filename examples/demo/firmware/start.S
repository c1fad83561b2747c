/* The vector table, start-up, and a fault handler that keeps the exception frame and halts. */
    .syntax unified
    .thumb
    .cfi_sections .debug_frame

    .macro function name
    .section .text.\name, "ax"
    .global \name
    .type \name, %function
\name:
    .endm

    .section .vectors, "a"
    .word stack_top, Reset_Handler, NMI_Handler, HardFault_Handler, 0, 0, 0, 0
    .word 0, 0, 0, SVC_Handler, 0, 0, PendSV_Handler, 0
    .weak NMI_Handler, SVC_Handler

    function Reset_Handler
#ifdef __ARM_FP
    ldr r0, =0xe000ed88 /* CPACR */
    ldr r1, =0xf00000
    str r1, [r0]
    isb
#endif
    ldr r0, =stack_top - 0x400 /* The first switch saves what it takes for a task here. */
    msr psp, r0
    bl main
    b .

    function task_yield
    ldr r0, =0xe000ed04 /* ICSR */
    ldr r1, =1 << 28
    str r1, [r0]
    isb
    bx lr

    function HardFault_Handler
    .cfi_startproc
    mrs r0, msp
    mov r1, lr
    lsls r1, #29
    bpl 1f
    mrs r0, psp
1:  ldr r1, =fault_record
    ldmia r0!, {r2, r3}
    stmia r1!, {r2, r3}
    ldmia r0!, {r2, r3}
    stmia r1!, {r2, r3}
    ldmia r0!, {r2, r3}
    stmia r1!, {r2, r3}
    ldmia r0!, {r2, r3}
    stmia r1!, {r2, r3}
halt:
    b halt
    .cfi_endproc
    .pool
    .size HardFault_Handler, . - HardFault_Handler
