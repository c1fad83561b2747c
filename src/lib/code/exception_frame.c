/* From the lowest address, a frame has:
 *
 *   signature, reserved, r4-r11    only where Secure code gave way to a Non-secure handler
 *   r0-r3, r12, lr, pc, xPSR
 *   s0-s15, FPSCR, reserved        only with floating-point state
 *   padding                        only if bit 9 of that xPSR is set */
#include "code/exception_frame.h"

enum { WORD = 4, FLOAT_WORDS = 18, XPSR_PADDED = 1 << 9, XPSR_RESERVED = 0xc00000 };

bool tl_exception_frame_pop(const tl_memory *memory, uint32_t address, uint32_t exception_return,
                            tl_arm_registers *registers)
{
    static const uint8_t stacked[] = {0, 1, 2, 3, 12, TL_ARM_LR, TL_ARM_PC, TL_ARM_STATUS};
    bool is_whole = address % WORD == 0;
    if (!(exception_return & TL_RETURN_NO_CALLEE_REGISTERS)) {
        address += 2 * WORD;
        for (unsigned number = 4; number <= 11; number++, address += WORD)
            tl_memory_restore(memory, address, registers, number);
    }
    for (size_t i = 0; i < sizeof stacked; i++, address += WORD)
        is_whole &= tl_memory_restore(memory, address, registers, stacked[i]);
    uint32_t status = registers->values[TL_ARM_STATUS];
    address += exception_return & TL_RETURN_NO_FLOATS ? 0 : FLOAT_WORDS * WORD;
    tl_arm_set(registers, TL_ARM_SP, address + (status & XPSR_PADDED ? WORD : 0));
    return is_whole && !(status & XPSR_RESERVED) &&
           !(status & TL_XPSR_EXCEPTION) == !!(exception_return & TL_RETURN_THREAD_MODE);
}
