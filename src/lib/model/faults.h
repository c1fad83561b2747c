/* Which exceptions are faults, and whether the handler of one still runs. */
#ifndef TRACELOOM_MODEL_FAULTS_H
#define TRACELOOM_MODEL_FAULTS_H

#include <traceloom/element.h>

static inline bool tl_exception_is_fault(unsigned type)
{
    switch (type) {
    case TL_EXCEPTION_SYSTEM_ERROR:
    case TL_EXCEPTION_ALIGNMENT:
    case TL_EXCEPTION_INSTRUCTION_FAULT:
    case TL_EXCEPTION_DATA_FAULT:
    case TL_EXCEPTION_UNDEFINED_INSTRUCTION:
    case TL_EXCEPTION_HARD_FAULT:
    case TL_EXCEPTION_MEM_MANAGE:
    case TL_EXCEPTION_BUS_FAULT:
    case TL_EXCEPTION_USAGE_FAULT:
    case TL_EXCEPTION_SECURE_FAULT:
    case TL_EXCEPTION_LOCKUP:
        return true;
    default:
        return false;
    }
}

/* Takes the number of handlers that are open from a fault's on, and returns it as it is after an
 * element. It is 0 for good once that has returned, or the core is reset. */
static inline uint64_t tl_fault_depth_after(uint64_t depth, const tl_element *element)
{
    if (!depth || element->kind != TL_ELEMENT_EXCEPTION)
        return depth - (depth && element->kind == TL_ELEMENT_EXCEPTION_RETURN);
    return element->exception.type == TL_EXCEPTION_RESET
               ? 0
               : depth + (element->exception.type != TL_EXCEPTION_DEBUG_HALT);
}

#endif
