/* The ways in which the code settles the address that a comparator watches. Each returns whether it
 * does, and gives the address. Some read all the functions, so callers keep the answers. */
#ifndef TRACELOOM_WATCH_ADDRESSES_H
#define TRACELOOM_WATCH_ADDRESSES_H

#include "code/accesses.h"
#include "watch/evidence.h"

/* The instruction at the sighting's PC always accesses one address. */
bool tl_address_by_pc(tl_accesses *code, const tl_sighting *sighting, uint32_t *address);

/* Of all that the sighting may be of, only one variable has its low half. */
bool tl_address_by_low_half(tl_accesses *code, const tl_sighting *sighting, uint32_t *address);

/* The program itself sets the comparator, always to one address and with no mask. */
bool tl_address_by_setup(tl_accesses *code, unsigned comparator, uint32_t *address);

/* A handler and all that it calls store items of this size at only one address, beside the stack.
 * If the values vary, the stores of one constant are left out. */
bool tl_address_by_handler(tl_accesses *code, unsigned exception, unsigned size, bool varies,
                           uint32_t *address);

#endif
