#include "protocols/etm4/addresses.h"

/* An address is an earlier one, or else what it keeps of the latest and its payload's bits moved up
 * by 0, 1 or 2 places. That is (payload & all) + (payload & moved) + 2 * (payload & by_2), which
 * takes no shifts. */
typedef struct form {
    uint64_t keep;
    uint64_t all;
    uint64_t moved;
    uint64_t by_2;
    uint64_t thumb;
    uint64_t keep_earlier;
    int64_t earlier;
    uint64_t padding; /* This makes a shape an offset. */
} form;

// clang-format off
#define FORM(bits, direct, by_1, by_2, thumb) \
    {~(uint64_t)(bits), (direct) | (by_1) | (by_2), (by_1) | (by_2), by_2, thumb, 0, -2, 0}
#define EARLIER(index) {.keep_earlier = UINT64_MAX, .earlier = -(index)}
#define LONG_IS0(bits) FORM(bits, (bits) & ~UINT64_C(0xffff), 0x7f00, 0x7f, 0)
#define LONG_IS1(bits) FORM(bits, (bits) & ~UINT64_C(0xff), 0x7f, 0, 1)

static _Alignas(64) const form forms[TL_FORMS] = {
    [TL_FORM_EXACT] = FORM(0, 0, 0, 0, 0), EARLIER(1), EARLIER(2),
    [TL_FORM_SHORT_IS0] = FORM(0x1ff, 0, 0, 0x7f, 0), FORM(0x1ffff, 0, 0xff00, 0x7f, 0),
    [TL_FORM_SHORT_IS1] = FORM(0xff, 0, 0x7f, 0, 1), FORM(0xffff, 0xff00, 0x7f, 0, 1),
    [TL_FORM_32_IS0] = LONG_IS0(UINT64_C(0xffffffff)),
    [TL_FORM_32_IS1] = LONG_IS1(UINT64_C(0xffffffff)),
    [TL_FORM_64_IS0] = LONG_IS0(UINT64_MAX),
    [TL_FORM_64_IS1] = LONG_IS1(UINT64_MAX),
};
// clang-format on

TL_INLINE void read_all(tl_etm4_tokens *self, uint64_t mask, tl_words *words)
{
    for (size_t i = 0, count = self->word_count; i <= count; i++)
        words->pcs[i] = TL_PC_GOES_ON;
    uint64_t *newest = &self->pcs[TL_ETM4_HISTORY - 1];
    uint64_t pc = *newest;
#pragma GCC unroll 4
    for (size_t i = 0, count = self->address_count; i < count; i++, newest++) {
        size_t at = self->addresses[i].at;
        size_t shape = self->window.shapes[at] & ~(size_t)TL_SHAPE_SIZE;
        const form *how =
            (const form *)((const char *)forms + shape * (sizeof *how >> TL_FORM_SHIFT));
        uint64_t bits = tl_load64(self->window.bytes + at + 1) & how->all;
        bits = bits + how->thumb + (bits & how->moved) + 2 * (bits & how->by_2);
        bits |= newest[how->earlier] & how->keep_earlier;
        TL_OPAQUE(bits);
        newest[1] = pc = (pc & how->keep) | bits;
        words->pcs[self->addresses[i].place] = pc & mask;
    }
}

TL_WIDE static void read_all_wide(tl_etm4_tokens *self, uint64_t mask, tl_words *words)
{
    read_all(self, mask, words);
}

/* A void address is written past the last word, where none looks. */
static void set_voids_aside(tl_etm4_tokens *self)
{
    for (size_t i = 0, count = self->address_count; i < count; i++) {
        tl_etm4_token *token = &self->addresses[i];
        token->place = (uint16_t)tl_if_equal(tl_etm4_is_address(self->window.bytes[token->at]),
                                             true, token->place, TL_MOST_WORDS + 1);
    }
}

void tl_etm4_read_addresses(tl_etm4_tokens *tokens, const tl_etm4_history *history, uint64_t mask,
                            tl_words *words)
{
    for (size_t i = 0; i < TL_ETM4_HISTORY; i++)
        tokens->pcs[TL_ETM4_HISTORY - 1 - i] = history->pcs[i];
    if (tokens->has_voids)
        set_voids_aside(tokens);
    if (tl_cpu_is_wide())
        read_all_wide(tokens, mask, words);
    else
        read_all(tokens, mask, words);
}
