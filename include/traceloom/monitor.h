/* A running table of a stream: its functions, handlers, values and latest lines of text.
 *
 * Give a monitor each batch, from a listener or from a capture, end a period now and then, and ask
 * for the table. Its memory does not grow with the length of the stream. The batches' capture has
 * to stay open for as long as it lives. Its strings come from the capture, so escape them. The
 * structs may grow at the end. */
#ifndef TRACELOOM_MONITOR_H
#define TRACELOOM_MONITOR_H

#include <traceloom/timing.h>

TL_BEGIN_DECLS

typedef struct tl_monitor tl_monitor;

enum { TL_MONITOR_LINES = 100, TL_MONITOR_VALUES = 1024 };

typedef struct tl_monitor_count {
    uint64_t total;
    uint64_t recent; /* This is of the latest period that has ended. */
} tl_monitor_count;

typedef struct tl_monitor_function {
    const char *name;       /* or "[asleep]", "[unknown]", or a file's name in brackets */
    tl_monitor_count count; /* of its own instructions, or of samples */
} tl_monitor_function;

typedef struct tl_monitor_handler {
    const char *name;       /* such as "SysTick" or "Interrupt 3" */
    const char *function;   /* from the vector table, or "" */
    tl_monitor_count count; /* of entries */
    /* So many runs were timed, from start to end and with the handlers that interrupted them. */
    uint64_t timed;
    uint64_t least;
    uint64_t most;
    uint64_t sum;
    tl_time_unit unit;
} tl_monitor_handler;

/* A watched variable, a port of numbers, or a counter. */
typedef struct tl_monitor_value {
    const char *name;
    const char *text;       /* This is the latest value. */
    tl_monitor_count count; /* of values */
} tl_monitor_value;

typedef struct tl_monitor_line {
    const tl_source *source;
    const char *text;
    uint64_t number; /* This counts all lines, from 1. */
} tl_monitor_line;

typedef struct tl_monitor_table {
    bool is_sampled;           /* There is no instruction trace, so functions count samples. */
    tl_monitor_count weight;   /* of all functions */
    tl_monitor_count elements; /* of all that were decoded, but for gaps */
    tl_monitor_count gaps;     /* where trace was lost */
    tl_monitor_count lines;
    uint64_t missing_code; /* Instruction trace ran into code that is not there so many times. */
    size_t function_count;
    size_t handler_count;
    size_t value_count;
    size_t line_count;
    bool lacks_values; /* There are more than TL_MONITOR_VALUES, and the later ones are left out. */
} tl_monitor_table;

tl_monitor *tl_monitor_new(tl_error *error);
void tl_monitor_free(tl_monitor *monitor);

/* Optional, for a finished capture: reads it ahead as tl_watches_survey() does. Returns a
 * tl_status. */
int tl_monitor_survey(tl_monitor *monitor, tl_capture *capture);

/* This and the next return TL_OK, or TL_ERROR_MEMORY once that has run out. */
int tl_monitor_add(tl_monitor *monitor, const tl_origin *origin, const tl_element *elements,
                   size_t count);

/* Ends a period, and puts the rows in order. The last also gives the lines that have no end. */
int tl_monitor_end_period(tl_monitor *monitor, bool is_last);

/* The table and its rows are as of the end of the latest period, and last until the next. Functions
 * and handlers come busiest first, values by name, and lines oldest first. Each function for a row
 * returns NULL past the last. */
const tl_monitor_table *tl_monitor_table_of(const tl_monitor *monitor);
const tl_monitor_function *tl_monitor_function_at(const tl_monitor *monitor, size_t index);
const tl_monitor_handler *tl_monitor_handler_at(const tl_monitor *monitor, size_t index);
const tl_monitor_value *tl_monitor_value_at(const tl_monitor *monitor, size_t index);
const tl_monitor_line *tl_monitor_line_at(const tl_monitor *monitor, size_t index);

TL_END_DECLS

#endif
