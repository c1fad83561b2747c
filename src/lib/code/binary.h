/* A module: a file that supplies code, and what it says of itself if it is an ELF file. */
#ifndef TRACELOOM_MODEL_MODULE_H
#define TRACELOOM_MODEL_MODULE_H

#include "support/file.h"
#include "support/pool.h"

#include <libelf.h>
#include <pthread.h>
#include <traceloom/capture.h>

enum { TL_BUILD_ID_SIZE = 20 };

/* A loadable segment, as far as the file has its bytes. */
typedef struct tl_segment {
    uint64_t address; /* as linked */
    uint64_t offset;
    uint64_t length;
    bool executable;
} tl_segment;

typedef struct tl_module {
    const char *path;
    const uint8_t *bytes;
    uint64_t size; /* 0 for one that was not found */

    Elf *elf; /* or NULL, and the rest is zero */
    tl_segment *segments;
    size_t segment_count;
    unsigned type;    /* such as ET_DYN */
    unsigned machine; /* such as EM_ARM */
    uint64_t entry;
    char build_id[2 * TL_BUILD_ID_SIZE + 1]; /* in hexadecimal, or "" */

    const char *symfs; /* or NULL */
    /* What the layer above has read of it, on first use. */
    void *_Atomic symbols;
    void (*release_symbols)(void *symbols);
    _Atomic bool lacked_memory; /* so that is not all of it */
    pthread_mutex_t lock;
} tl_module;

/* A part of a module, at the address where it ran. */
typedef struct tl_mapping {
    tl_code_file part;
    tl_module *module;
} tl_mapping;

void tl_module_init(tl_module *module, tl_pool *pool, const tl_file *file);
void tl_module_release(tl_module *module);

/* The address that a byte of the file was linked at; in a file that is not ELF, its offset. */
uint64_t tl_module_address(const tl_module *module, uint64_t offset);

/* The bytes at such an address, and how many there are; or NULL. */
const uint8_t *tl_module_code(const tl_module *module, uint64_t address, size_t *size);

/* The name of the architecture that it was built for, for tl_core_find(); or NULL. */
const char *tl_module_core(const tl_module *module);

typedef void tl_symbol_taker(void *user, const char *name, uint64_t address);
void tl_module_symbols(const tl_module *module, tl_symbol_taker *take, void *user);

/* The address of a symbol, or 0. */
uint64_t tl_module_symbol(const tl_module *module, const char *name);

/* Writes up to TL_BUILD_ID_SIZE bytes as a module's build_id has them. */
void tl_build_id_text(char *text, const uint8_t *bytes, size_t size);

/* Adds a mapping to an image. Returns a tl_status. */
int tl_mapping_show(const tl_mapping *mapping, tl_image *image);

static inline bool tl_mapping_covers(const tl_mapping *mapping, uint64_t address)
{
    return address - mapping->part.address < mapping->part.length;
}

/* Where an address lies in the mapping's file. */
static inline uint64_t tl_mapping_offset(const tl_mapping *mapping, uint64_t address)
{
    return address - mapping->part.address + mapping->part.offset;
}

#endif
