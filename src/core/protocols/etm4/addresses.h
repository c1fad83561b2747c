/* Reading any form of address with no branch, for the fast path. */
#ifndef TRACELOOM_ETM4_ADDRESSES_H
#define TRACELOOM_ETM4_ADDRESSES_H

#include "protocols/etm4/lengths.h"

/* An address is an earlier one, or else what it keeps of the latest and its payload's bits moved up
 * by 0, 1 or 2 places. That is (payload & all) + (payload & moved) + 2 * (payload & by_2), which
 * takes no shifts. Other packets keep all of the latest. */
typedef struct tl_etm4_address_form {
    uint64_t keep;
    uint64_t all;
    uint64_t moved;
    uint64_t by_2;
    uint64_t thumb;
    uint64_t keep_earlier;
    int64_t earlier;
    size_t count; /* This is 1 for an address. */
} tl_etm4_address_form;

extern const tl_etm4_address_form tl_etm4_address_forms[TL_FORMS]
    __attribute__((visibility("hidden")));

TL_INLINE const tl_etm4_address_form *tl_etm4_form_of(size_t shape)
{
    const size_t scale = sizeof(tl_etm4_address_form) >> TL_FORM_SHIFT;
    return (const void *)((const char *)tl_etm4_address_forms +
                          (shape & ~(size_t)TL_SHAPE_SIZE) * scale);
}

/* `newest` points at the latest address, which is `pc`, and has the two before it below. */
TL_INLINE uint64_t tl_etm4_read_address(const tl_etm4_address_form *form, const uint8_t *packet,
                                        const uint64_t *newest, uint64_t pc)
{
    uint64_t bits = tl_load64(packet + 1) & form->all;
    bits = bits + form->thumb + (bits & form->moved) + 2 * (bits & form->by_2);
    bits |= newest[form->earlier] & form->keep_earlier;
    TL_OPAQUE(bits);
    return (pc & form->keep) | bits;
}

#endif
