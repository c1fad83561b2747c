/* What compilers read of one binary: counts of straight runs, and of taken branches. */
#ifndef TRACELOOM_EXPORT_COMPILER_H
#define TRACELOOM_EXPORT_COMPILER_H

#include "export/exporter.h"

/* This stands for an address in another binary. */
#define TL_ELSEWHERE UINT64_MAX

typedef struct tl_address_pair {
    uint64_t from;
    uint64_t to;
    uint64_t count;
} tl_address_pair;

typedef TL_VECTOR(tl_address_pair) tl_address_pairs;

/* Returns whether the binary at an index gets a file. One file stands for all the entries of a
 * build, which are several if recordings have their names from different places. */
bool tl_export_gets_file(const tl_catalog *catalog, size_t index);

/* These return the pairs in order, each once. A run ends at the start of its last instruction.
 * Branches from other binaries are always among them, and those to others with `has_outward`. */
tl_address_pairs tl_export_runs(const tl_export *to);
tl_address_pairs tl_export_branches(const tl_export *to, bool has_outward);

/* Writes the number of pairs and then each, less `base`, and releases them. */
void tl_export_pairs(const tl_export *to, tl_address_pairs pairs, const char *between,
                     uint64_t base);

enum { TL_PAIR_ROOM = 80 }; /* This is enough for the line of one pair in any format. */

#endif
