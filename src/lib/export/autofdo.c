/* The text profile that AutoFDO reads. Addresses count from the first segment. */
#include "export/compiler.h"

static const char *write_autofdo(const tl_export *to)
{
    const tl_binary *binary = to->binary->binary;
    uint64_t base = binary->segment_count ? binary->segments[0].address : 0;
    tl_export_pairs(to, tl_export_runs(to), "-", base);
    tl_text_add(to->text, "0\n");
    tl_export_pairs(to, tl_export_branches(to, TL_BRANCHES_IN), "->", base);
    return NULL;
}

const tl_exporter tl_autofdo_exporter = {
    {"autofdo", "AutoFDO, for GCC", .is_for_each_binary = true}, TL_NEEDS_EDGES, write_autofdo};
