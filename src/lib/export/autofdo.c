/* The text profile that AutoFDO reads from version 0.20 on, as simpleperf writes it. */
#include "export/compiler.h"

/* A program's addresses are places in its file. A kernel's count from its first code. */
static uint64_t place_of(const tl_binary *binary, uint64_t address)
{
    bool is_kernel = binary->type != ET_REL && (address >> 63 || !strcmp(binary->name, "[kernel]"));
    if (address == TL_ELSEWHERE)
        return 0;
    for (size_t i = 0; binary->type != ET_REL && i < binary->segment_count; i++) {
        const tl_elf_segment *segment = &binary->segments[i];
        if (is_kernel && segment->executable)
            return address - segment->address;
        if (!is_kernel && address - segment->address < segment->length)
            return address - segment->address + segment->offset;
    }
    return address;
}

static void write_pairs(const tl_export *to, tl_address_pairs pairs, const char *between)
{
    for (size_t i = 0; i < pairs.count; i++) {
        pairs.items[i].from = place_of(to->binary->binary, pairs.items[i].from);
        pairs.items[i].to = place_of(to->binary->binary, pairs.items[i].to);
    }
    tl_export_pairs(to, pairs, between, 0);
}

static const char *write_autofdo(const tl_export *to)
{
    write_pairs(to, tl_export_runs(to), "-");
    tl_text_add(to->text, "0\n");
    write_pairs(to, tl_export_branches(to, false), "->");
    return NULL;
}

const tl_exporter tl_autofdo_exporter = {
    {"autofdo", "AutoFDO, for GCC", .is_for_each_binary = true},
    TL_NEEDS_EDGES,
    .write = write_autofdo};
