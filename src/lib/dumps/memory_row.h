/* A line on which a debugger or a hex dump tool prints an address and the values there. */
#ifndef TRACELOOM_DUMPS_MEMORY_ROW_H
#define TRACELOOM_DUMPS_MEMORY_ROW_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TL_LONGEST_MEMORY_ROW = 256 };

/* How the bytes of a value lie in memory. */
typedef enum tl_row_order {
    TL_ROW_LOWEST_FIRST,
    TL_ROW_AS_WRITTEN,
    TL_ROW_EITHER, /* xxd has both, and the row does not show which. */
    TL_ROW_ORDERS,
} tl_row_order;

typedef struct tl_memory_row {
    uint64_t address;
    size_t width; /* This counts the bytes of one value. */
    size_t size;
    uint8_t bytes[TL_LONGEST_MEMORY_ROW]; /* These are in the order of their digits. */
    bool is_order_open;                   /* Its syntax does not settle the order. */
    tl_row_order order;
    bool is_of_file; /* Its address is an offset, unless the tool was told where the file lay. */
    /* This is NULL, or what is wrong with the line. Any bytes that it still has are sound. */
    const char *fault;
    bool is_unreadable; /* The fault is the debugger's own complaint. */
} tl_memory_row;

/* Returns false if the line is not even meant as a row. */
bool tl_memory_row_parse(tl_memory_row *row, const char *text);

/* Turns each value around. */
void tl_memory_row_reverse(tl_memory_row *row);

#endif
