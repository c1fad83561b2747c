/* The unsymbolised profile that llvm-profgen reads. Addresses count from the first page of code. */
#include "export/compiler.h"

static const char *write_llvm(const tl_export *to)
{
    enum { PAGE = 4096 };
    const tl_binary *binary = to->binary->binary;
    uint64_t base = 0;
    for (size_t i = binary->segment_count; i-- > 0;)
        base = binary->segments[i].executable ? binary->segments[i].address / PAGE * PAGE : base;
    tl_export_pairs(to, tl_export_runs(to), "-", base);
    tl_export_pairs(to, tl_export_branches(to, false), "->", base);
    return NULL;
}

const tl_exporter tl_llvm_exporter = {
    {"llvm", "llvm-profgen, for Clang", .is_for_each_binary = true},
    TL_NEEDS_EDGES,
    .write = write_llvm};
