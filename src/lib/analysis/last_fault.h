/* Finding the fault that a backtrace stops at, in one reading of the calls. */
#ifndef TRACELOOM_ANALYSIS_LAST_FAULT_H
#define TRACELOOM_ANALYSIS_LAST_FAULT_H

#include "analysis/crash.h"
#include "flow/call_reading.h"

typedef struct tl_fault {
    tl_moment at; /* Its source is NULL if there is none. */
    uint8_t exception;
    size_t order;
    size_t depth; /* The thread had so many calls. */
    uint64_t address;
    uint32_t thread;
} tl_fault;

/* It starts zeroed but for the pool, and keeps its own in each thread's note. */
typedef struct tl_fault_search {
    tl_pool *pool;
    tl_fault last;
    tl_fault suspect; /* This is the last exception that an M-profile trace gives no number. */
} tl_fault_search;

/* These take each exception, and each thread's end. A recording may say that a thread lives on. */
void tl_fault_search_move(tl_fault_search *search, tl_read_thread *thread, const tl_move *move);
void tl_fault_search_end(tl_fault_search *search, tl_read_thread *thread, bool lives_on);

/* Settles which fault is the last, and reads its story if there is one. Returns a tl_status. */
int tl_fault_search_settle(tl_fault_search *search, tl_crash_story *story, tl_error *error);

#endif
