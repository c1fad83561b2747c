/* A set of counts: the tables of docs/counts.md, in memory.
 *
 * Every cell is a number. A row's first cells are its key, and rows with one key are joined by
 * sums, minimums and maximums alone. That is why sets merge in any order and grouping. */
#ifndef TRACELOOM_COUNTS_SET_H
#define TRACELOOM_COUNTS_SET_H

#include "vector.h"

#include <traceloom/analysis.h>

/* A table refers only to those before it, by a row's number from 1. The text 0 is "". */
typedef enum tl_count_table {
    TL_COUNTS_NONE,
    TL_COUNTS_TEXTS,
    TL_COUNTS_TOTALS,
    TL_COUNTS_WARNINGS,
    TL_COUNTS_RESOLUTIONS,
    TL_COUNTS_BINARIES,
    TL_COUNTS_SEGMENTS,
    TL_COUNTS_RANGES,
    TL_COUNTS_FUNCTIONS,
    TL_COUNTS_EVENTS,
    TL_COUNTS_THREADS,
    TL_COUNTS_HANDLERS,
    TL_COUNTS_HANDLER_RUNS,
    TL_COUNTS_SPANS,
    TL_COUNTS_COUNTERS,
    TL_COUNTS_TABLES
} tl_count_table;

enum { TL_MOST_COLUMNS = 16, TL_MOST_COUNTED_THREADS = 4096 };

/* How a range ends. */
enum { TL_ENDS_IN_BRANCH = 1, TL_ENDS_IN_CALL = 2, TL_ENDS_IN_RETURN = 4, TL_ENDS_HANDLER = 8 };

enum { TL_THREAD_IS_TASK = 1, TL_THREAD_IS_HANDLER };

typedef union tl_count_row {
    uint64_t cells[TL_MOST_COLUMNS + 1]; /* While rows are sorted, the last has their numbers. */
    struct {
        uint64_t recordings, lossy_recordings, instructions, samples, has_ticks, lacks_thread_ids;
    } totals;
    struct {
        uint64_t code, is_lossy, recordings;
    } warning;
    struct {
        uint64_t readings, timestamps, in_ticks;
    } resolution;
    struct {
        uint64_t id, stand_in, size, content, is_elf, symbols, name, path, base, type;
    } binary;
    struct {
        uint64_t binary, index, address, offset, length, is_executable;
    } segment;
    struct {
        uint64_t binary, start, last, end, instructions, isa, ending, next_binary, next;
        uint64_t count, arrivals;
    } range;
    struct {
        uint64_t binary, label, start, has_symbol, end, name;
        tl_cost own, inclusive;
        uint64_t calls, samples, inclusive_samples;
    } function;
    struct {
        uint64_t function, name, period;
    } event;
    struct {
        uint64_t process_name, name, process, process_use, id, use, kind, function;
        tl_cost own;
        uint64_t samples, turns, guessed, asleep_cycles, asleep_time;
    } thread;
    struct {
        uint64_t name, function, number, count, tail_chained, nested, preempted;
    } handler;
    struct {
        uint64_t handler, is_elapsed, unit, cost, count;
    } handler_run;
    struct {
        uint64_t name, in_ticks, count, total, least, most;
    } span;
    struct {
        uint64_t name, wraps;
    } counter;
} tl_count_row;

typedef enum tl_join_rule { TL_IS_KEY, TL_JOIN_SUM, TL_JOIN_LEAST, TL_JOIN_MOST } tl_join_rule;

typedef struct tl_count_column {
    uint8_t rule;   /* a tl_join_rule */
    uint8_t refers; /* a tl_count_table */
    /* A file holds its difference from the cell so many places before it, or with 0 above it. */
    uint8_t near;
} tl_count_column;

typedef struct tl_count_schema {
    const tl_count_column *columns;
    size_t count;
} tl_count_schema;

extern const tl_count_schema tl_count_schemas[TL_COUNTS_TABLES];

typedef TL_VECTOR(tl_count_row) tl_count_rows;

/* It starts zeroed. */
typedef struct tl_count_set {
    TL_VECTOR(char *) texts;
    tl_count_rows tables[TL_COUNTS_TABLES];
    size_t joined_count; /* It had so many rows when it was last joined. */
    bool failed;         /* Memory ran out. */
    bool has_overflowed;
} tl_count_set;

void tl_count_set_release(tl_count_set *set);

/* These return the number of what they have added, or 0 without memory. */
uint64_t tl_count_set_add(tl_count_set *set, tl_count_table table, tl_count_row row);
uint64_t tl_count_set_add_text(tl_count_set *set, const char *text, size_t length);

size_t tl_count_set_size(const tl_count_set *set, tl_count_table table);

/* Counts the rows of all tables. */
size_t tl_count_set_rows(const tl_count_set *set);

static inline const char *tl_count_set_text(const tl_count_set *set, uint64_t number)
{
    return number ? set->texts.items[number - 1] : "";
}

/* Sorts the tables, and joins the rows that have one key. Returns a tl_status. */
int tl_count_set_join(tl_count_set *set, tl_error *error);

#endif
