/* Where a RAM dump lay, as far as the program settles that. */
#ifndef TRACELOOM_CODE_DUMP_ADDRESS_H
#define TRACELOOM_CODE_DUMP_ADDRESS_H

#include "code/binary.h"

/* Returns why the dump lay at `address`, or NULL if that is not settled. */
const char *tl_dump_address_find(const tl_binary *program, const uint8_t *bytes, uint64_t size,
                                 uint64_t *address);

#endif
