/* No packet has an exception's number, so its handler is looked up in the vector table. */
#ifndef TRACELOOM_MTB_VECTORS_H
#define TRACELOOM_MTB_VECTORS_H

#include "walk/code.h"

/* A chip with the Security Extension has two tables, and so has a program with a boot loader. */
enum { TL_MTB_TABLES = 2 };

typedef struct tl_mtb_handler {
    bool is_listed;
    unsigned number; /* This is 0 unless just one exception has the handler. */
} tl_mtb_handler;

tl_mtb_handler tl_mtb_find_handler(const tl_code *code, const uint32_t tables[TL_MTB_TABLES],
                                   uint32_t address);

#endif
