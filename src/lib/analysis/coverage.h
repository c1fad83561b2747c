/* How often each source line, function and conditional branch ran, among them those that never did.
 */
#ifndef TRACELOOM_ANALYSIS_COVERAGE_H
#define TRACELOOM_ANALYSIS_COVERAGE_H

#include "analysis/totals.h"

typedef enum tl_fact_kind { TL_FACT_FUNCTION, TL_FACT_BRANCH, TL_FACT_LINE } tl_fact_kind;

typedef struct tl_fact {
    const char *file;
    uint32_t line;
    tl_fact_kind kind;
    uint64_t address;
    tl_routine *routine;
    uint64_t count; /* of a line: that of its instruction which ran most */
    union {
        uint64_t instructions; /* of a line */
        uint64_t taken;        /* of a branch */
    };
} tl_fact;

/* An array of tl_fact in order of file, kind and line. A line has one for each function that it is
 * in. */
tl_text tl_coverage_facts(tl_totals *totals);

#endif
