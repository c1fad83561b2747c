/* The call frame information of Arm programs, which says where a function has put its caller's
 * registers. One thread at a time may use it. */
#ifndef TRACELOOM_CODE_FRAME_RULES_H
#define TRACELOOM_CODE_FRAME_RULES_H

#include "code/memory.h"
#include "code/placement.h"

/* It starts zeroed. */
typedef TL_VECTOR(struct tl_frame_file *) tl_frame_files;

typedef enum tl_saved_kind {
    TL_SAVED_NOWHERE,
    TL_SAVED_IN_REGISTER,
    TL_SAVED_IN_FRAME,
} tl_saved_kind;

/* The frame's address is the stack pointer before the call. It is `base` plus `offset`. */
typedef struct tl_frame_rules {
    unsigned base;
    uint32_t offset;
    uint64_t since; /* These rules have held from this address on. */
    bool is_outermost;
    struct {
        tl_saved_kind kind;
        uint32_t place; /* This is a register, or an offset from the frame's address. */
    } saved[TL_ARM_PC];
} tl_frame_rules;

/* Returns whether there are rules for an address, as it ran. */
bool tl_frame_rules_at(tl_frame_files *files, const tl_placement *placement, uint64_t address,
                       tl_frame_rules *rules);

void tl_frame_files_release(tl_frame_files *files);

#endif
