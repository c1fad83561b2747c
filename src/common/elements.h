/* What several kinds of element have in common. */
#ifndef TRACELOOM_COMMON_ELEMENTS_H
#define TRACELOOM_COMMON_ELEMENTS_H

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

#endif
