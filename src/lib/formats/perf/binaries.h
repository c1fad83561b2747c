/* Finding the files that a recording names. */
#ifndef TRACELOOM_PERF_BINARIES_H
#define TRACELOOM_PERF_BINARIES_H

#include "code/build.h"
#include "model/capture.h"

#define TL_KERNEL_PATH "[kernel.kallsyms]"

/* It starts zeroed, but for the capture. */
typedef struct tl_binaries {
    tl_capture *capture;
    bool needs_arm;
    bool lacks_erratum; /* See erratum.h. */
    tl_table build_ids; /* This has the recorded ID of each path. */
    tl_table found;     /* This has the binary for each path and ID. */
    tl_table archives;  /* This has the entries of each archive's binary. */
} tl_binaries;

void tl_binaries_release(tl_binaries *binaries);

/* `build_id` is in hexadecimal, and has to last. */
void tl_binaries_note(tl_binaries *binaries, const char *path, const char *build_id);

/* Returns the binary for a recorded path, or NULL without memory. If no file fits, it has no bytes
 * and says why. `build_id` may be NULL, and so may `name` where it is the path. */
tl_binary *tl_binaries_find(tl_binaries *binaries, const char *path, const char *build_id,
                            const char *name);

/* Returns the ELF file of a build that was once at `last_path`, or NULL with the reason. */
tl_binary *tl_binaries_find_build(tl_capture *capture, tl_build *build, const char *name,
                                  const char *last_path, const char **problem);

/* If a binary is an archive and has a library at an offset, returns that library and makes the
 * offset count from its start. Otherwise it returns the binary itself. */
tl_binary *tl_binaries_look_inside(tl_binaries *binaries, tl_binary *binary, uint64_t *offset);

/* Opens a file of any content that the recording's machine had at a path, or returns NULL. */
const tl_binary *tl_binaries_open_data(tl_binaries *binaries, const char *path);

/* Opens a file on this machine, or returns NULL. */
tl_binary *tl_binaries_open_local(tl_binaries *binaries, const char *path);

/* Returns whether an ELF file that the user gave is a kernel, or a copy of one's memory. */
bool tl_binary_is_kernel(const tl_binary *binary);

#endif
