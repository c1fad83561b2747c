/* Copies types out of DWARF. Each entry is copied once. */
#ifndef TRACELOOM_CODE_TYPE_READER_H
#define TRACELOOM_CODE_TYPE_READER_H

#include "code/variables.h"
#include "table.h"

#include <elfutils/libdw.h>

typedef struct tl_unfilled_type {
    tl_type *type;
    Dwarf_Die entry;
} tl_unfilled_type;

/* It starts zeroed but for the pool, which the types live in and which notes any failure. */
typedef struct tl_type_reader {
    tl_pool *pool;
    tl_table copies;
    TL_VECTOR(tl_unfilled_type) unfilled;
} tl_type_reader;

/* Returns the type that an entry has, or NULL. It lacks its members until the reader finishes. */
const tl_type *tl_type_reader_type_of(tl_type_reader *reader, Dwarf_Die *entry);

void tl_type_reader_finish(tl_type_reader *reader);
void tl_type_reader_release(tl_type_reader *reader);

#endif
