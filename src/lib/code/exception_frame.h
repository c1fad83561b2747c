/* What an M-profile core pushes as it takes an exception. */
#ifndef TRACELOOM_CODE_EXCEPTION_FRAME_H
#define TRACELOOM_CODE_EXCEPTION_FRAME_H

#include "code/memory.h"

/* The bits of EXC_RETURN, which a handler gets in its link register. */
enum {
    TL_RETURN_PROCESS_STACK = 1 << 2,
    TL_RETURN_THREAD_MODE = 1 << 3,
    TL_RETURN_NO_FLOATS = 1 << 4,
    TL_RETURN_NO_CALLEE_REGISTERS = 1 << 5,
    TL_RETURN_PLAIN = TL_RETURN_NO_FLOATS | TL_RETURN_NO_CALLEE_REGISTERS,
};

enum { TL_FRAME_PC_OFFSET = 24, TL_XPSR_EXCEPTION = 0x1ff, TL_XPSR_THUMB = 1 << 24 };

static inline bool tl_is_exception_return(uint32_t value)
{
    return (value & 0xffffff82) == 0xffffff80;
}

/* Restores the registers of a frame at an address, and the stack pointer from before it. Returns
 * false if memory lacks it, or if no core would have pushed it. */
bool tl_exception_frame_pop(const tl_memory *memory, uint32_t address, uint32_t exception_return,
                            tl_arm_registers *registers);

#endif
