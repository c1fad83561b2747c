/* The packet of a Micro Trace Buffer: one change of the PC that is not in sequence (Arm DDI 0486,
 * section 2.3.1). */
#ifndef TRACELOOM_COMMON_MTB_PACKET_H
#define TRACELOOM_COMMON_MTB_PACKET_H

#include "bytes.h"

/* No real code runs further than the second without a taken branch. */
enum { TL_MTB_PACKET_BYTES = 8, TL_MTB_LONGEST_RUN = 64 << 10 };

typedef struct tl_mtb_packet {
    /* This is the instruction that branched, or else an exception's preferred return address. */
    uint32_t source;
    uint32_t destination;
    bool is_exception; /* This is the A bit. A debugger that changes the PC sets it too. */
    bool is_start;     /* This is the S bit: tracing was off before it. */
} tl_mtb_packet;

static inline tl_mtb_packet tl_mtb_read(const uint8_t *bytes)
{
    uint32_t first = tl_load32(bytes);
    uint32_t second = tl_load32(bytes + sizeof first);
    return (tl_mtb_packet){first & ~1U, second & ~1U, first & 1, second & 1};
}

/* Whether the bytes are cleared or erased memory, and no packet. */
static inline bool tl_mtb_is_blank(const uint8_t *bytes)
{
    uint64_t both = tl_load64(bytes);
    return !both || both == UINT64_MAX;
}

/* Bit 1 of an EXC_RETURN is clear, so a call through an erased pointer is not taken for one. */
static inline bool tl_is_exc_return(uint32_t address)
{
    return (address & 0xffffff02) == 0xffffff00;
}

#endif
