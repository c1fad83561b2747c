/* What led to a fault or a hang, and what came after it. This takes a reading of its own. */
#ifndef TRACELOOM_ANALYSIS_CRASH_H
#define TRACELOOM_ANALYSIS_CRASH_H

#include "analysis/last_branches.h"

/* It starts zeroed, and must not move. */
typedef struct tl_crash_story {
    tl_crash shown;
    bool is_found;
    bool has_gone_on; /* The fault's handler has returned, or the core was reset. */
    tl_loop loop;
    tl_taken_branch branches[TL_SHOWN_BRANCHES];
    size_t branch_count;
} tl_crash_story;

/* Reads the story of the thread that comes first in a backtrace, which stopped at `address`.
 * Returns a tl_status. */
int tl_crash_story_read(tl_crash_story *story, const tl_backtrace_summary *summary,
                        const tl_thread_stack *stack, uint64_t address, tl_error *error);

#endif
