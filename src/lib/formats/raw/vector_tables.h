/* Working out which vector tables were in use, for trace that does not number its exceptions. */
#ifndef TRACELOOM_RAW_VECTOR_TABLES_H
#define TRACELOOM_RAW_VECTOR_TABLES_H

#include "code/placement.h"
#include "detect/mtb.h"

/* Gives the addresses of the two tables that list most of the dump's handlers, the lower first.
 * Each is 0 if there is no such table. */
void tl_vector_tables_find(const tl_placements *code, const tl_mtb_dump *dump, uint32_t tables[2]);

#endif
