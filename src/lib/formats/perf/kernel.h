/* Placing the kernel, its modules, and the code that it makes or changes as it runs. */
#ifndef TRACELOOM_PERF_KERNEL_H
#define TRACELOOM_PERF_KERNEL_H

#include "formats/perf/changes.h"

/* The changes are in order of time. `folder` may hold perf's kcore_dir, and `kallsyms` is what the
 * recording itself has of them. */
void tl_kernel_place(tl_binaries *binaries, const tl_perf_changes *changes, const char *folder,
                     const tl_text *kallsyms);

#endif
