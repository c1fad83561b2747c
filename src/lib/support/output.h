/* A file that is being written, which takes its name only once all of it is written. */
#ifndef TRACELOOM_SUPPORT_OUTPUT_H
#define TRACELOOM_SUPPORT_OUTPUT_H

#include "escape.h"

#include <traceloom/base.h>

typedef struct tl_output {
    tl_text text; /* not yet written */
    const char *path;
    tl_text target;    /* the path with its links followed */
    tl_text temporary; /* This is the name that it has for now, if it has one. */
    bool is_unnamed;   /* It is a new file that would vanish with the process. */
    int descriptor;
    int problem; /* an errno value */
} tl_output;

/* Returns why a path could not be written, as an errno value, or 0. It creates nothing. */
int tl_output_check(const char *path);

/* A failure shows when it is closed. */
void tl_output_open(tl_output *output, const char *path);

/* Writes the text if there is enough of it. */
void tl_output_drain(tl_output *output);

/* Writes all the text, and gives the file its name though more may follow. */
void tl_output_publish(tl_output *output);

/* Returns a tl_status. Unless `keep`, or after a failure, any older file stays as it was. */
int tl_output_close(tl_output *output, bool keep, tl_error *error);

#endif
