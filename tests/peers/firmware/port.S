/* The task switch of each port, and the code that C cannot say. PORT is the form of what it saves,
 * from the stack pointer up: r is r4 to r11, e is EXC_RETURN, f is s16 to s31 and x is any word. */
    .syntax unified
    .thumb
    .cfi_sections .debug_frame

    .macro function name
    .global \name
    .type \name, %function
\name:
    .endm

    .macro push_part part
    .ifc \part, r
    subs r0, #32
    stmia r0!, {r4-r7}
    mov r4, r8
    mov r5, r9
    mov r6, r10
    mov r7, r11
    stmia r0!, {r4-r7}
    subs r0, #32
    .exitm
    .endif
    .ifc \part, f
    tst lr, #0x10
    it eq
    vstmdbeq r0!, {s16-s31}
    .exitm
    .endif
    subs r0, #4
    .ifc \part, e
    mov r1, lr
    .else
    movs r1, #0
    .endif
    str r1, [r0]
    .endm

    .macro pop_part part
    .ifc \part, r
    adds r0, #16
    ldmia r0!, {r4-r7}
    mov r8, r4
    mov r9, r5
    mov r10, r6
    mov r11, r7
    subs r0, #32
    ldmia r0!, {r4-r7}
    adds r0, #16
    .exitm
    .endif
    .ifc \part, f
    tst r2, #0x10
    it eq
    vldmiaeq r0!, {s16-s31}
    .exitm
    .endif
    .ifc \part, e
    ldr r2, [r0]
    .endif
    adds r0, #4
    .endm

    function PendSV_Handler
    mrs r0, psp
    .irpc part, REVERSED_PORT
    push_part \part
    .endr
    bl choose_task
    ldr r2, =0xfffffffd
    .irpc part, PORT
    pop_part \part
    .endr
    msr psp, r0
    bx r2
    .pool

/* These run with the stack pointer at an odd word, so the core pads its frame. */
    .macro padded name, instruction:vararg
    function \name
    .cfi_startproc
    push {lr}
    .cfi_def_cfa_offset 4
    .cfi_offset lr, -4
    \instruction
    pop {pc}
    .cfi_endproc
    .endm

    padded store_padded, str r0, [r0]
    padded call_system, svc 0

    function store_without_rules
    movs r1, #1
    str r1, [r0]
    bx lr

    function store_after_push_without_rules
    push {r4, lr}
    bl 1f
1:  str r0, [r0]
    pop {r4, pc}

    function return_to
    .cfi_startproc
    push {r4, lr}
    .cfi_def_cfa_offset 8
    .cfi_offset lr, -4
    str r0, [sp, #4]
    bl nothing
    pop {r4, pc}
    .cfi_endproc

    function nothing
    bx lr
