/* A file that is being written, which takes its name only once all of it is written. */
#ifndef TRACELOOM_SUPPORT_OUTPUT_H
#define TRACELOOM_SUPPORT_OUTPUT_H

#include "escape.h"

#include <traceloom/base.h>

typedef struct tl_output {
    tl_text text; /* not yet written */
    const char *path;
    tl_text target;    /* the path with its links followed */
    tl_text temporary; /* empty for a device or pipe, which is written directly */
    int descriptor;
    int problem; /* an errno value */
} tl_output;

/* A failure shows when it is closed. */
void tl_output_open(tl_output *output, const char *path);

/* Writes the text if there is enough of it. */
void tl_output_drain(tl_output *output);

/* Writes all the text, and gives the file its name though more may follow. */
void tl_output_publish(tl_output *output);

/* Returns a tl_status. Unless `keep`, or after a failure, any older file stays as it was. */
int tl_output_close(tl_output *output, bool keep, tl_error *error);

#endif
