/* The kind and the length of the packet and of the token that would start at each byte. */
#ifndef TRACELOOM_ETM4_LENGTHS_H
#define TRACELOOM_ETM4_LENGTHS_H

#include "protocols/etm4/short_forms.h"
#include "walk/words.h"

/* A packet's shape has its form in the high four bits, and its size in the low four. */
enum {
    TL_FORM_NONE, /* With a size, it is void. */
    TL_FORM_TIME,
    TL_FORM_EXACT,                         /* and the next two */
    TL_FORM_SHORT_IS0 = TL_FORM_EXACT + 3, /* and the next, which has a second byte */
    TL_FORM_SHORT_IS1 = TL_FORM_SHORT_IS0 + 2,
    TL_FORM_32_IS0 = TL_FORM_SHORT_IS1 + 2,
    TL_FORM_32_IS1,
    TL_FORM_64_IS0,
    TL_FORM_64_IS1,
    TL_FORMS,
    TL_FORM_SHIFT = 4,
    TL_SHAPE_SIZE = 15,
};

/* Which packets, besides atoms and addresses, are tokens. */
typedef struct tl_etm4_dialect {
    const tl_etm4_config *config;
    bool is_resolved;
    bool has_markers;
    bool is_dense;     /* Times are common, so the vector code should know them too. */
    bool omits_cycles; /* Cycle counts are void, and a word may go on after one. */
} tl_etm4_dialect;

enum { TL_WINDOW_VECTOR = 32, TL_WINDOW_BYTES = TL_MOST_WORDS + 3 * TL_WINDOW_VECTOR };

/* It need not start zeroed. */
typedef struct tl_etm4_window {
    /* A word's load starts in `before`. Zeros follow the input's end, and no token starts so. */
    _Alignas(TL_WINDOW_VECTOR) uint8_t before[TL_WINDOW_VECTOR];
    uint8_t bytes[TL_WINDOW_BYTES];
    uint8_t shapes[TL_WINDOW_BYTES]; /* This is 0 for an atom, and where it is not known. */
    /* These three are of the token: its atom packets, the shape after those, and its length. */
    uint8_t runs[TL_WINDOW_BYTES];
    uint8_t tails[TL_WINDOW_BYTES];
    uint8_t lengths[TL_WINDOW_BYTES];
} tl_etm4_window;

/* Copies the input, and measures the tokens that start before `limit`. It may leave any of them
 * with the length 0, which those just after the limit have too. */
void tl_etm4_window_fill(tl_etm4_window *window, const tl_etm4_dialect *dialect,
                         const tl_input *input, size_t limit);

/* These go by the low four bits of an address's header. Bit 7 of the next byte adds the second. */
extern const uint8_t tl_etm4_address_shapes[16] __attribute__((visibility("hidden")));
extern const uint8_t tl_etm4_address_growth[16] __attribute__((visibility("hidden")));

TL_INLINE uint8_t tl_etm4_address_shape(const uint8_t *packet)
{
    return (uint8_t)(tl_etm4_address_shapes[*packet % 16] +
                     (tl_etm4_address_growth[*packet % 16] & -(packet[1] >> 7)));
}

/* The twin of the vector code, for one token. Its length stays 0 only if there is none. */
void tl_etm4_window_measure(tl_etm4_window *window, const tl_etm4_dialect *dialect, size_t at);

#endif
