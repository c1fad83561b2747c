/* The schedule that an ITM reports: handlers from its exception trace, and tasks from a comparator
 * that watches the kernel's pointer to the task that runs. */
#ifndef TRACELOOM_SCHEDULE_REPORTS_H
#define TRACELOOM_SCHEDULE_REPORTS_H

#include "schedule/slices.h"

enum { TL_COMPARATORS = 4 };

/* The watched pointer gets another value, which is 0 if it is not known. */
typedef struct tl_pointer_change {
    uint64_t offset;
    uint64_t ticks;
    uint32_t value;
    uint32_t switches; /* So many switches have begun by then. */
    bool has_ticks;
    bool is_early; /* It is written in thread mode, and counts only from the next switch. */
} tl_pointer_change;

/* What one comparator has shown. */
typedef struct tl_watched_pointer {
    TL_VECTOR(tl_pointer_change) changes;
    tl_table values;
    size_t in_switches; /* So many changes were made in a switch, */
    size_t elsewhere;   /* and so many were not. */
    bool is_ruled_out;
} tl_watched_pointer;

/* It starts zeroed, but for the first two. */
typedef struct tl_report_reader {
    tl_roster *roster;
    const tl_source_entry *source;
    tl_scheduled_turns turns;
    TL_VECTOR(tl_open_handler) nest;
    tl_watched_pointer pointers[TL_COMPARATORS];
    const tl_watched_pointer *task_pointer; /* This is set at the end, unless there is none. */
    uint64_t handlers;                      /* So many have been timed from start to end. */
    tl_switch_marks switches;
    bool has_exits;
} tl_report_reader;

/* Takes a stretch. Returns false without memory. */
bool tl_report_reader_add(tl_report_reader *reader, const tl_clues *clues);

/* Finds the pointer, and gives the turns their tasks. Without memory the pool is marked as failed.
 */
void tl_report_reader_finish(tl_report_reader *reader);

/* Labels the slices of the same core's instruction trace, as far as the two can be related. */
void tl_report_reader_label(const tl_report_reader *reader, tl_slicer *slicer);
void tl_report_reader_release(tl_report_reader *reader);

#endif
