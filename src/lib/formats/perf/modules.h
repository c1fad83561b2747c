/* A recording's kernel modules: their bytes from kcore or a .ko file, and their names from kallsyms
 * or that file. */
#ifndef TRACELOOM_PERF_MODULES_H
#define TRACELOOM_PERF_MODULES_H

#include "formats/perf/kernel_files.h"

/* Returns the name of the module that a mapping is of, as in "[ext4]". */
const char *tl_module_name(tl_pool *pool, const tl_perf_change *mapping);

/* Returns a binary for this one load of a module, or NULL without memory. Call it for all modules
 * before placing any, since they import from one another. */
tl_binary *tl_module_find(tl_kernel_files *files, const tl_perf_change *mapping);

/* Returns the module's placements, of which later ones hide earlier ones. */
tl_placements tl_module_placements(tl_kernel_files *files, const tl_perf_change *mapping,
                                   tl_binary *binary);

#endif
