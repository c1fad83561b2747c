/* A kernel module's code as Linux lays it out and links it, worked out from its .ko file. */
#ifndef TRACELOOM_CODE_KERNEL_MODULE_H
#define TRACELOOM_CODE_KERNEL_MODULE_H

#include "code/binary.h"

/* Returns the address of a symbol that a module imports, or 0 if it is not known. */
typedef uint64_t tl_import_finder(void *user, const char *name);

typedef struct tl_module_code {
    uint8_t *bytes;
    uint64_t size;
    /* These are the offsets of the branches whose target is not known. Each is four bytes long. */
    TL_VECTOR(uint64_t) holes;
} tl_module_code;

/* Gives the binary a segment for each section of code that stays loaded, from address 0. */
void tl_module_lay_out(tl_binary *binary, tl_pool *pool);

/* Moves the segments to where the binary's listed symbols say that they were. The kernel aligns
 * sections further on cores with an erratum, such as the Cortex-A53, and no file shows that. */
void tl_module_fit(tl_binary *binary);

/* Returns the code of a module that is laid out, as it is at `base`. It lives in the pool. */
tl_module_code tl_module_link(const tl_binary *binary, tl_pool *pool, uint64_t base,
                              tl_import_finder *find, void *user);

/* Calls `take` for each global symbol in the code of a module that is laid out. */
void tl_module_exports(const tl_binary *binary, tl_symbol_taker *take, void *user);

/* On arm64, a module reaches code that is too far for a branch through a veneer. */
enum { TL_VENEER_SIZE = 12 };

/* Returns where the veneer at an address leads, or 0 if these bytes are not one. */
uint64_t tl_veneer_target(const uint8_t *bytes, uint64_t address);

#endif
