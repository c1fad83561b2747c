/* The variables that a Cortex-M's DWT watches, with their names and types from DWARF.
 *
 * The trace gives a value with a comparator's number, and at most the PC of the access or the low
 * half of its address. The variable is worked out from these and from the code, as docs/values.md
 * describes. The captures have to stay open for as long as the watches live. */
#ifndef TRACELOOM_WATCHES_H
#define TRACELOOM_WATCHES_H

#include <traceloom/capture.h>

TL_BEGIN_DECLS

typedef struct tl_watches tl_watches;

/* A value that was read or written. Its strings come from files, so escape them. It may grow at the
 * end. */
typedef struct tl_value {
    /* A variable or a part of one, such as "motors[1].speed". Where none is settled it is "watch
     * 2", or "watch 2 at 0x1010" with as much of the address as is known. */
    const char *name;
    const char *type; /* such as "int16_t", or "" */
    const char *text; /* by its type: "-40", "0.25", "true", "RUNNING" or "0x20000e40" */
    double number;    /* by its type too; with none, the bits are taken as unsigned */
    uint8_t comparator;
    bool is_variable;
    bool is_write;
    bool has_address;
    bool has_pc;
    uint64_t address;
    uint64_t pc; /* of the instruction that made the access */
} tl_value;

tl_watches *tl_watches_new(tl_error *error);
void tl_watches_free(tl_watches *watches);

/* Optional: reads a capture ahead, so that each value is judged by all the trace and not just by
 * what came before it. Returns 1 if the capture may have values to name, 0 if not, or a negative
 * tl_status that tl_capture_error() explains. It passes over a pipe, and what lacks an ITM or an
 * ELF file. It replaces the totals and the health of the latest reading. */
int tl_watches_survey(tl_watches *watches, tl_capture *capture);

/* Takes each of a source's elements in order, of which ranges may be left out. Returns 1 and gives
 * a value, which lasts until the next call, if the element has one; otherwise 0 or TL_ERROR_MEMORY.
 */
int tl_watches_read(tl_watches *watches, const tl_source *source, const tl_element *element,
                    const tl_value **value);

TL_END_DECLS

#endif
