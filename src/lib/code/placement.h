/* A placement: code at the addresses where it ran. Its bytes and its names are separate, so that
 * kcore can give the one and kallsyms the other. */
#ifndef TRACELOOM_CODE_PLACEMENT_H
#define TRACELOOM_CODE_PLACEMENT_H

#include "code/binary.h"

#include <traceloom/capture.h>

typedef struct tl_placement {
    tl_code_file file;    /* This has its addresses, and says where its bytes come from. */
    const uint8_t *bytes; /* These lie at file.address. */
    uint64_t size;        /* This counts the bytes that there are, which may be none. */
    tl_binary *binary;    /* This names the code. It is NULL only where nothing is known. */
    uint64_t base;        /* This is where file.address lies in the binary. */
    bool base_is_offset;  /* The base is a place in the binary's file, not a linked address. */
    tl_file *bytes_file;  /* If the bytes lie in a file, tl_placement_bytes() loads them from it. */
} tl_placement;

/* Later ones hide earlier ones. */
typedef TL_VECTOR(const tl_placement *) tl_placements;

/* Returns a lasting copy with its public part filled in, or NULL if it is empty or without memory.
 * A NULL path stands for the binary's, and a length that passes the last address is cut. */
const tl_placement *tl_placement_new(tl_pool *pool, tl_placement content);

/* Describes a part of a binary's own file at an address. */
tl_placement tl_placement_of_file(tl_binary *binary, uint64_t offset, uint64_t address,
                                  uint64_t length);

/* Describes the part of a placement from `first` to `last`, which must lie within it. */
tl_placement tl_placement_part(const tl_placement *whole, uint64_t first, uint64_t last);

/* Adds a placement, which may be NULL, over the others. Where plain bytes hide an ELF file, they
 * keep that file's names. */
void tl_placements_add(tl_placements *placements, tl_pool *pool, const tl_placement *added);

/* Adds the segments of an ELF file, moved by `shift`. Those with code come last. */
void tl_placements_add_segments(tl_placements *placements, tl_pool *pool, tl_binary *binary,
                                uint64_t shift);

/* Returns whether the two give the same bytes and names wherever both apply. */
bool tl_placement_agrees(const tl_placement *one, const tl_placement *other);

/* Placements that agree have the same hash. */
uint64_t tl_placement_hash(const tl_placement *placement);

static inline uint64_t tl_placement_last(const tl_placement *placement)
{
    return placement->file.address + (placement->file.length - 1);
}

static inline bool tl_placement_covers(const tl_placement *placement, uint64_t address)
{
    return address - placement->file.address < placement->file.length;
}

/* Returns the one that shows at an address, or NULL. */
static inline const tl_placement *tl_placements_at(const tl_placements *all, uint64_t address)
{
    for (size_t i = all->count; i-- > 0;)
        if (tl_placement_covers(all->items[i], address))
            return all->items[i];
    return NULL;
}

/* Whether memory ran out while any of their names or lines were read. */
static inline bool tl_placements_lacked_memory(const tl_placements *all)
{
    bool lacked = false;
    for (size_t i = 0; i < all->count; i++)
        lacked |= all->items[i]->binary && all->items[i]->binary->lacked_memory;
    return lacked;
}

/* Returns the address by which the binary's symbols and lines know one that ran. */
static inline uint64_t tl_placement_linked(const tl_placement *placement, uint64_t address)
{
    uint64_t place = address - placement->file.address + placement->base;
    return placement->base_is_offset ? tl_binary_address(placement->binary, place) : place;
}

enum { TL_PLACEMENT_WINDOW = 4096 };

/* Returns the bytes at an address and how many there are, up to TL_PLACEMENT_WINDOW; or NULL.
 * `placement` may be NULL. */
const uint8_t *tl_placement_bytes(const tl_placement *placement, uint64_t address, uint64_t *size);

static inline const tl_placement *tl_placement_of(const tl_code_file *file)
{
    return file ? file->internal : NULL;
}

#endif
