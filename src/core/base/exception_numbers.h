/* The numbers of M-profile exceptions, as IPSR and the vector table have them. */
#ifndef TRACELOOM_BASE_EXCEPTION_NUMBERS_H
#define TRACELOOM_BASE_EXCEPTION_NUMBERS_H

#include <traceloom/element.h>

enum { TL_FIRST_INTERRUPT = 16 };

/* A reserved number gives TL_EXCEPTION_OTHER. */
static inline tl_exception_type tl_exception_type_of(unsigned number)
{
    static const uint8_t types[TL_FIRST_INTERRUPT] = {
        [0] = TL_EXCEPTION_THREAD,      [1] = TL_EXCEPTION_RESET,
        [2] = TL_EXCEPTION_NMI,         [3] = TL_EXCEPTION_HARD_FAULT,
        [4] = TL_EXCEPTION_MEM_MANAGE,  [5] = TL_EXCEPTION_BUS_FAULT,
        [6] = TL_EXCEPTION_USAGE_FAULT, [7] = TL_EXCEPTION_SECURE_FAULT,
        [11] = TL_EXCEPTION_SVCALL,     [12] = TL_EXCEPTION_DEBUG_MONITOR,
        [14] = TL_EXCEPTION_PENDSV,     [15] = TL_EXCEPTION_SYSTICK,
    };
    return number < TL_FIRST_INTERRUPT ? types[number] : TL_EXCEPTION_INTERRUPT;
}

static inline void tl_exception_set_number(tl_exception *exception, unsigned number)
{
    exception->number = (uint16_t)number;
    exception->type = (uint8_t)tl_exception_type_of(number);
    if (number >= TL_FIRST_INTERRUPT)
        exception->interrupt = (uint16_t)(number - TL_FIRST_INTERRUPT);
}

#endif
