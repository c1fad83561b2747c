/* Finding the number of the code file that names an address. */
#ifndef TRACELOOM_ROWS_CODE_NUMBERS_H
#define TRACELOOM_ROWS_CODE_NUMBERS_H

#include "model/origin.h"
#include "table.h"

/* Addresses that have the same code file. */
typedef struct tl_code_span {
    uint64_t first;
    uint64_t length;
    int32_t number;
} tl_code_span;

/* It starts zeroed. */
typedef struct tl_code_numbers {
    tl_table known; /* A placement's number is stored plus 2, since 0 marks a new slot. */
    bool failed;
} tl_code_numbers;

/* The span starts at the address. The origin's capture numbers its code files from `first_number`.
 */
tl_code_span tl_code_numbers_find(tl_code_numbers *numbers, const tl_origin *origin,
                                  uint64_t address, size_t first_number);

#endif
