/* What led to a fault or a hang, and what came after it. This takes a reading of its own. */
#ifndef TRACELOOM_ANALYSIS_CRASH_H
#define TRACELOOM_ANALYSIS_CRASH_H

#include "analysis/last_branches.h"

/* It must not move. */
typedef struct tl_crash_story {
    tl_crash shown;
    bool is_found;
    bool has_gone_on; /* The fault's handler has returned, or the core was reset. */
    tl_loop loop;
    tl_taken_branch branches[TL_SHOWN_BRANCHES];
    size_t branch_count;
} tl_crash_story;

typedef struct tl_crash_question {
    const tl_source *source;
    bool is_fault; /* Otherwise the story is of the source's end, and the rest is zero. */
    uint8_t exception;
    uint64_t address;
    uint32_t thread;
} tl_crash_question;

/* Returns a tl_status. */
int tl_crash_story_read(tl_crash_story *story, tl_crash_question question, tl_error *error);

/* Returns the call, jump or return that led straight to a fault where there is no code, or NULL. */
const tl_taken_branch *tl_crash_story_leap(const tl_crash_story *story);

#endif
