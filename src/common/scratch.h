/* Temporary files, which tmpfile() would put in /tmp whatever the user asks. */
#ifndef TRACELOOM_COMMON_SCRATCH_H
#define TRACELOOM_COMMON_SCRATCH_H

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Returns the descriptor of an empty file in TMPDIR that has no name, or -1 with errno set. */
static inline int tl_open_scratch(void)
{
    char path[PATH_MAX];
    const char *folder = getenv("TMPDIR");
    snprintf(path, sizeof path, "%s/traceloom-XXXXXX", folder && *folder ? folder : "/tmp");
    int descriptor = mkstemp(path);
    if (descriptor >= 0) {
        unlink(path);
        fcntl(descriptor, F_SETFD, FD_CLOEXEC);
    }
    return descriptor;
}

#endif
