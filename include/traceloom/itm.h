/* The packets of a Cortex-M's ITM and DWT (Arm DDI 0403, appendix D4, and Arm DDI 0553).
 *
 * Protocol "itm" uses the register ITMTCR (default 0) for the timestamp prescaler. Its
 * protocol_data may point to a uint64_t, which has the global time's high bits until the trace
 * changes them.
 *
 * Most SWO streams have no sync packet, so reading starts at once, and the packet boundaries are
 * worked out from the bytes themselves, at the start and after damage. A packet that looks like
 * the remains of a lost byte is given as malformed, and a sync packet resets the page. With
 * TL_DECODE_WAIT_FOR_SYNC nothing is inferred: reading starts at the first sync packet, and goes on
 * right after a bad one.
 *
 *   stimulus         TL_ELEMENT_WRITE, with the port as its channel
 *   hardware         TL_ELEMENT_EXCEPTION, _EXCEPTION_EXIT, _EXCEPTION_RESUME, _PC_SAMPLE, _WATCH
 *                    or _COUNTER_WRAP; TL_ELEMENT_HARDWARE if it has no defined meaning
 *   local time       TL_ELEMENT_LOCAL_TIME
 *   global time      TL_ELEMENT_TIMESTAMP, whenever both the low and the high bits are known
 *   overflow         TL_GAP_OVERFLOW
 */
#ifndef TRACELOOM_ITM_H
#define TRACELOOM_ITM_H

#include <string.h>
#include <traceloom/packet.h>

TL_BEGIN_DECLS

/* The comment names the fields that each type fills. A packet that is malformed or cut off has the
 * type that it would have had. */
typedef enum tl_itm_type {
    TL_ITM_NONE,
    TL_ITM_SYNC,
    TL_ITM_PADDING, /* the first zeros of a run that is too long for one sync packet */
    TL_ITM_OVERFLOW,
    TL_ITM_STIMULUS,         /* port, value, bits */
    TL_ITM_HARDWARE,         /* discriminator, value, bits */
    TL_ITM_LOCAL_TIME,       /* value (the delta, as sent), bits, delays */
    TL_ITM_GLOBAL_TIME_LOW,  /* value (the low bits of the time), bits, wrapped, clock_changed */
    TL_ITM_GLOBAL_TIME_HIGH, /* value (the time from bit 26 up), bits */
    TL_ITM_PAGE,             /* value: the ports that follow are 32 * value and up */
    TL_ITM_EXTENSION,        /* any other extension: value, bits, from_hardware */
} tl_itm_type;

typedef struct tl_itm_packet {
    uint64_t value;
    uint8_t bits; /* how many bits of the value the packet gives */
    uint8_t port; /* with the page; the packet itself gives the low five bits */
    uint8_t discriminator;
    uint8_t delays; /* TL_LOCAL_TIME_ bits, which are the TC field */
    bool wrapped;   /* the high bits have changed, and will follow */
    bool clock_changed;
    bool from_hardware;
} tl_itm_packet;

static inline tl_itm_packet tl_itm_fields(const tl_packet *packet)
{
    tl_itm_packet fields;
    memcpy(&fields, packet->fields, sizeof fields);
    return fields;
}

TL_END_DECLS

#endif
