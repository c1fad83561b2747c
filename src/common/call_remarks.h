/* What the text and the JSON about a function's calls both say. */
#ifndef TRACELOOM_COMMON_CALL_REMARKS_H
#define TRACELOOM_COMMON_CALL_REMARKS_H

#include <traceloom/calls.h>

static const tl_time_unit tl_call_units[] = {TL_TIME_INSTRUCTIONS, TL_TIME_CYCLES,
                                             TL_TIME_NANOSECONDS, TL_TIME_TICKS};

/* Some of the calls, and what there is to say of them. */
typedef struct tl_call_remark {
    const char *key;
    size_t offset; /* of their count in the summary */
    const char *words;
} tl_call_remark;

static const tl_call_remark tl_call_remarks[] = {
    {"unreturned", offsetof(tl_calls_summary, unreturned), "left out, as no return was seen"},
    {"unseen_entries", offsetof(tl_calls_summary, unseen_entries),
     "left out, as the first instruction was not seen"},
    {"lost", offsetof(tl_calls_summary, lost), "left out, as trace was lost meanwhile"},
    {"tail_calls", offsetof(tl_calls_summary, tail_calls),
     "entered by a jump, as from a stub or a tail call"},
    {"recursive", offsetof(tl_calls_summary, recursive),
     "made within another, and so counted again in the totals"},
    {"partial", offsetof(tl_calls_summary, partial),
     "ran code that is missing or not traced, which only the elapsed time includes"},
    {"moved", offsetof(tl_calls_summary, moved),
     "changed cores, and only the elapsed time includes the wait between them"},
    {"guessed", offsetof(tl_calls_summary, guessed),
     "in tasks that had stopped with the same stack, which are taken to go on in turn"},
    {"extrapolated", offsetof(tl_calls_summary, extrapolated),
     "beyond the first or last timestamp; a time that is only a guess is in no figure"},
};

static inline uint64_t tl_call_remark_count(const tl_calls_summary *summary,
                                            const tl_call_remark *of)
{
    return *(const uint64_t *)((const char *)summary + of->offset);
}

static inline uint64_t tl_call_middle(const tl_call *call)
{
    return call->start + (call->end - call->start) / 2;
}

#endif
