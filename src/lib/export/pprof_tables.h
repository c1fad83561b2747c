/* What the samples of a pprof profile refer to: strings, mappings, functions and locations. Each is
 * written when it is first needed, since a message's fields may come in any order. */
#ifndef TRACELOOM_EXPORT_PPROF_TABLES_H
#define TRACELOOM_EXPORT_PPROF_TABLES_H

#include "analysis/sites.h"
#include "export/protobuf.h"

/* It starts zeroed. */
typedef struct tl_pprof_tables {
    tl_text profile; /* These fields are not compressed yet. */
    tl_table numbers;
    uint64_t string_count;
    uint64_t function_count;
    uint64_t position_count;
    uint64_t location_count;
} tl_pprof_tables;

void tl_pprof_tables_release(tl_pprof_tables *tables);

/* Returns the index of a string, which may come from a capture. */
uint64_t tl_pprof_string(tl_pprof_tables *tables, const char *string);

/* Writes a mapping for each binary that the sites lie in. */
void tl_pprof_mappings(tl_pprof_tables *tables, const tl_sites *sites);

/* Returns the ID of an address's location, or 0 without memory. The addresses of a function that
 * have the same line, and were inlined through the same calls, share one. */
uint64_t tl_pprof_location(tl_pprof_tables *tables, const tl_function_entry *function,
                           uint64_t address);

#endif
