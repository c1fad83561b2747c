/* The loads and stores of T32 functions, with the addresses that the code alone settles. */
#ifndef TRACELOOM_CODE_ACCESSES_H
#define TRACELOOM_CODE_ACCESSES_H

#include "code/placement.h"
#include "table.h"

typedef enum tl_certainty { TL_VARIES, TL_CONSTANT, TL_ON_STACK } tl_certainty;

/* What is known of a register or an address, on every path that leads to an instruction. */
typedef struct tl_known {
    tl_certainty certainty;
    uint32_t number; /* This is 0 unless it is constant. */
} tl_known;

typedef struct tl_access {
    uint32_t pc;
    tl_known address;
    tl_known value; /* This is what a store of one item stores. */
    uint8_t size;   /* These three are as in tl_t32_effect. */
    uint8_t count;
    bool stores;
} tl_access;

/* A call, or a jump out of the function. */
typedef struct tl_call_site {
    tl_known target;
    tl_known argument; /* This is the first. */
} tl_call_site;

typedef struct tl_function_accesses {
    TL_VECTOR(tl_access) accesses; /* These are in order. */
    TL_VECTOR(tl_call_site) calls;
} tl_function_accesses;

/* It starts zeroed, but for the first two. It reads each function once, and keeps it in the pool.
 */
typedef struct tl_accesses {
    const tl_placements *code;
    tl_pool *pool;
    tl_table by_start;
    bool has_all;
    TL_VECTOR(const tl_function_accesses *) functions; /* These have been read. */
} tl_accesses;

/* Returns the function at an address, or NULL if none is known there. */
const tl_function_accesses *tl_accesses_of(tl_accesses *accesses, uint64_t address);

/* Returns the access of the instruction at an address, or NULL if it makes none. */
const tl_access *tl_access_at(const tl_function_accesses *function, uint64_t pc);

/* Reads every function that has not been. */
void tl_accesses_read_all(tl_accesses *accesses);
void tl_accesses_release(tl_accesses *accesses);

#endif
