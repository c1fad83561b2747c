/* What is known of a recording's kernel. kcore gives its bytes as they were, kallsyms its names,
 * and vmlinux its lines; vmlinux stands in for either of the other two. */
#ifndef TRACELOOM_PERF_KERNEL_FILES_H
#define TRACELOOM_PERF_KERNEL_FILES_H

#include "code/symbol_lists.h"
#include "formats/perf/changes.h"

typedef struct tl_kernel_name {
    uint64_t address;
    const char *name;
} tl_kernel_name;

typedef struct tl_kernel_files {
    tl_binaries *binaries;
    tl_capture *capture;
    tl_binary *binary; /* This is NULL if the recording has no kernel. */
    uint64_t shift;    /* An address as it ran, less this, is one of the binary's. */
    const tl_binary *kcore;
    tl_kallsyms kallsyms;
    tl_perf_changes modules; /* kcore has these modules, and no others if there are any. */
    tl_table imports;        /* This has the address of each global function, once it is needed. */
    TL_VECTOR(tl_kernel_name) names; /* These are listed when they are first needed. */
    bool has_names;
} tl_kernel_files;

/* `mapping` is the kernel's own, or NULL. */
void tl_kernel_files_find(tl_kernel_files *files, const tl_perf_change *mapping, const char *folder,
                          const tl_text *kallsyms);
void tl_kernel_files_release(tl_kernel_files *files);

/* Returns kcore's bytes from an address on, as a placement without a binary. Its size may be 0. */
tl_placement tl_kcore_part(const tl_kernel_files *files, uint64_t address, uint64_t length);

#endif
