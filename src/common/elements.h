/* What several kinds of element have in common. */
#ifndef TRACELOOM_COMMON_ELEMENTS_H
#define TRACELOOM_COMMON_ELEMENTS_H

#include "array.h"

#include <traceloom/element.h>

/* The address of the code that an element is about, or NULL. */
static inline const uint64_t *tl_element_address(const tl_element *element)
{
    return element->kind == TL_ELEMENT_RANGE    ? &element->range.start
           : element->kind == TL_ELEMENT_SAMPLE ? &element->sample.address
           : element->kind == TL_ELEMENT_CALLER ? &element->caller.address
           : element->kind == TL_ELEMENT_PC_SAMPLE && element->pc_sample.has_address
               ? &element->pc_sample.address
               : NULL;
}

/* Whether text elements follow it. */
static inline bool tl_element_has_text(const tl_element *element)
{
    return element->kind >= TL_ELEMENT_MESSAGE && element->kind <= TL_ELEMENT_SAMPLE;
}

/* Each protocol numbers M-profile exceptions in its own way. This is the number in IPSR. */
static inline unsigned tl_exception_number(const tl_exception *exception)
{
    enum { FIRST_INTERRUPT = 16 };
    static const uint8_t numbers[] = {
        [TL_EXCEPTION_NMI] = 2,         [TL_EXCEPTION_HARD_FAULT] = 3,
        [TL_EXCEPTION_MEM_MANAGE] = 4,  [TL_EXCEPTION_BUS_FAULT] = 5,
        [TL_EXCEPTION_USAGE_FAULT] = 6, [TL_EXCEPTION_SECURE_FAULT] = 7,
        [TL_EXCEPTION_SVCALL] = 11,     [TL_EXCEPTION_DEBUG_MONITOR] = 12,
        [TL_EXCEPTION_PENDSV] = 14,     [TL_EXCEPTION_SYSTICK] = 15,
    };
    if (exception->type == TL_EXCEPTION_INTERRUPT)
        return FIRST_INTERRUPT + (unsigned)exception->interrupt;
    return exception->type < TL_COUNT(numbers) && numbers[exception->type]
               ? numbers[exception->type]
               : exception->number;
}

#endif
