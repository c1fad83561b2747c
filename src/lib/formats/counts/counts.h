/* A file of counts as a capture. */
#ifndef TRACELOOM_COUNTS_COUNTS_H
#define TRACELOOM_COUNTS_COUNTS_H

#include "formats/counts/set.h"
#include "model/counts.h"

/* Fails if the capture has a filter that counts cannot apply. Returns a tl_status. */
int tl_counts_check_filters(const tl_capture *capture, tl_error *error);

/* Adds the capture's rows to a set, which then has to be joined. Its filter of binaries applies to
 * the ranges alone. */
void tl_counts_add_capture(tl_count_set *set, const tl_capture *capture);

#endif
