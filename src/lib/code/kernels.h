/* The table of RTOS kernels. A row names variables and members, whose places DWARF gives. */
#ifndef TRACELOOM_CODE_KERNELS_H
#define TRACELOOM_CODE_KERNELS_H

#include <stddef.h>

typedef struct tl_kernel_place {
    const char *variable;
    const char *member; /* This is a path as tl_type_member() takes it, which may be "". */
} tl_kernel_place;

typedef struct tl_kernel {
    const char *name;
    tl_kernel_place current[2]; /* The first that the program has counts. */
    const char *first_function; /* Every task starts in this, or it is NULL. */

    /* Each of these points to the first item of a list, and in an array each element does. The
     * list ends with a null pointer, where it began, or at an item that lies in its own head. */
    tl_kernel_place lists[6];
    const char *next;  /* This is the member of an item that points to the next. */
    const char *owner; /* This one points to its block. With NULL, an item is a block. */

    /* These are members of a control block. Each may be NULL, or absent from a build. */
    const char *task_name; /* It is an array or a pointer. */
    const char *entry;
    const char *stack_pointer;
    const char *state;
    unsigned dead_states;
    const char *callee_registers; /* With this, the block has r4 to r11, and the stack does not. */
    const char *exception_return;

    /* What each Cortex-M port pushes below the exception frame, from the stack pointer up:
     *
     *   r  r4 to r11        e  EXC_RETURN
     *   .  another word     f  s16 to s31, if EXC_RETURN says that there are floats */
    const char *saved_frames[10];
} tl_kernel;

/* Returns NULL past the last. */
const tl_kernel *tl_kernel_at(size_t index);

#endif
