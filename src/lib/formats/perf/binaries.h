/* Finding the files that a recording names. */
#ifndef TRACELOOM_PERF_BINARIES_H
#define TRACELOOM_PERF_BINARIES_H

#include "model/user_files.h"

/* It starts zeroed, but for the first three. */
typedef struct tl_binaries {
    tl_capture *capture;
    const tl_list *given; /* of tl_user_file */
    bool needs_arm;
    tl_table build_ids; /* by the hash of a path */
    tl_table found;     /* by the hash of a path and a build ID */
} tl_binaries;

void tl_binaries_release(tl_binaries *binaries);

/* `build_id` is in hexadecimal, and has to last. */
void tl_binaries_note(tl_binaries *binaries, const char *path, const char *build_id);

/* Adds what an MMAP record says to the capture's tasks. `part` has the recorded path. */
void tl_binaries_map(tl_binaries *binaries, uint64_t time, uint32_t process, tl_code_file part,
                     const char *build_id);

/* Shows every process the given files that have a place of their own, and warns of the rest. */
void tl_binaries_place_unused(tl_binaries *binaries);

#endif
