/* What a capture holds if it is a file of counts. */
#ifndef TRACELOOM_MODEL_COUNTS_H
#define TRACELOOM_MODEL_COUNTS_H

#include "error.h"
#include "fields.h"
#include "model/capture.h"

#include <traceloom/counts.h>

typedef struct tl_counts_content {
    tl_fields body; /* This has been checked, and is far smaller than its rows. */
    tl_counts_summary summary;
    TL_VECTOR(tl_counted_binary) binaries;
    tl_resolution resolution;
} tl_counts_content;

/* Fails for the lack of something, such as "trace". Returns a tl_status. */
static inline int tl_counts_refuse(const tl_capture *capture, const char *lack, tl_error *error)
{
    return tl_fail(error, TL_ERROR_UNSUPPORTED,
                   "%s is a file of counts, which has no %s; this needs the recordings",
                   capture->path, lack);
}

#endif
