/* What the instructions of a 32-bit Arm program say about its calls and its stack. */
#ifndef TRACELOOM_CODE_CALL_SITES_H
#define TRACELOOM_CODE_CALL_SITES_H

#include "code/view.h"

#include <traceloom/symbols.h>

typedef struct tl_program_code {
    tl_view view;
    tl_core core;
} tl_program_code;

/* Gives the function at an address, without its line. */
tl_place tl_program_function(const tl_program_code *code, uint64_t address);

/* Returns the address of the call that gave this link register, or 0 if no call there can have led
 * to the function at `callee`. */
uint64_t tl_call_site_find(const tl_program_code *code, uint32_t link, uint64_t callee);

/* Returns whether the T32 function at an address leaves the stack pointer and the link register
 * alone. */
bool tl_is_plain_leaf(const tl_program_code *code, uint64_t address);

/* Returns whether the function at an address is known to have no return instruction. */
bool tl_never_returns(const tl_program_code *code, tl_isa isa, uint64_t address);

/* Returns how far the T32 instructions from `start` up to `end` or the first branch lower the stack
 * pointer, or -1 if that is not known. */
int64_t tl_stack_growth(const tl_program_code *code, uint64_t start, uint64_t end);

#endif
