/* Adding files of counts to an analysis, as if their recordings had been decoded. */
#ifndef TRACELOOM_ANALYSIS_STORED_H
#define TRACELOOM_ANALYSIS_STORED_H

#include "model/capture.h"

#include <traceloom/analysis.h>

/* It starts zeroed, and lives in the catalog's pool. */
typedef struct tl_stored {
    TL_VECTOR(tl_capture *) captures;
    tl_error error; /* This says why they could not be added, unless its status is TL_OK. */
} tl_stored;

/* Returns which of an export's TL_NEEDS_ bits counts cannot meet, in words; or NULL. */
const char *tl_stored_lack(unsigned needs);

/* This is the `take_counts` of an analysis's visitor. */
int tl_stored_take(void *flow, tl_capture *capture, tl_error *error);

/* Comes once the flow is finished, so that a binary which recordings have too keeps its symbols. */
void tl_stored_add(tl_analysis *analysis);

#endif
