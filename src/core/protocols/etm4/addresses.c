#include "protocols/etm4/addresses.h"

// clang-format off
#define FORM(bits, direct, by_1, by_2, thumb) \
    {~(uint64_t)(bits), (direct) | (by_1) | (by_2), (by_1) | (by_2), by_2, thumb, 0, -2, 1}
#define EARLIER(index) {.keep_earlier = UINT64_MAX, .earlier = -(index), .count = 1}
#define NO_ADDRESS {.keep = UINT64_MAX, .earlier = -2}
#define LONG_IS0(bits) FORM(bits, (bits) & ~UINT64_C(0xffff), 0x7f00, 0x7f, 0)
#define LONG_IS1(bits) FORM(bits, (bits) & ~UINT64_C(0xff), 0x7f, 0, 1)

_Alignas(64) const tl_etm4_address_form tl_etm4_address_forms[TL_FORMS] = {
    [TL_FORM_NONE] = NO_ADDRESS, [TL_FORM_TIME] = NO_ADDRESS,
    [TL_FORM_EXACT] = FORM(0, 0, 0, 0, 0), EARLIER(1), EARLIER(2),
    [TL_FORM_SHORT_IS0] = FORM(0x1ff, 0, 0, 0x7f, 0), FORM(0x1ffff, 0, 0xff00, 0x7f, 0),
    [TL_FORM_SHORT_IS1] = FORM(0xff, 0, 0x7f, 0, 1), FORM(0xffff, 0xff00, 0x7f, 0, 1),
    [TL_FORM_32_IS0] = LONG_IS0(UINT64_C(0xffffffff)),
    [TL_FORM_32_IS1] = LONG_IS1(UINT64_C(0xffffffff)),
    [TL_FORM_64_IS0] = LONG_IS0(UINT64_MAX),
    [TL_FORM_64_IS1] = LONG_IS1(UINT64_MAX),
};
// clang-format on
