#include "formats/perf/erratum.h"

#include "array.h"

#include <stdio.h>
#include <stdlib.h>

enum { PAGE = 4096 };

bool tl_erratum_is_ruled_out(tl_fields feature)
{
    /* These are the implementer and the part number in MIDR_EL1. */
    const uint32_t core = 0xff00fff0;
    const uint32_t cortex_a53 = 0x4100d030;
    const uint32_t kryo_2xx_silver = 0x51008010;
    char text[sizeof "0x0123456789abcdef"];
    tl_take32(&feature);
    snprintf(text, sizeof text, "%.*s", TL_STRING_IN(feature));
    uint64_t named = strtoull(text, NULL, 16) & core;
    return named && named != cortex_a53 && named != kryo_2xx_silver;
}

/* An ADRP is safe once its section is aligned past the lowest clear bit of its offset, from bit 3
 * up. Where a page is not enough for that, it gets a veneer instead. */
static uint64_t safe_alignment(const tl_binary *module, Elf_Scn *relocations)
{
    Elf_Data *data = tl_binary_section(module, relocations);
    uint64_t most = 1;
    GElf_Rela each;
    for (int i = 0; data && gelf_getrela(data, i, &each); i++) {
        uint64_t type = GELF_R_TYPE(each.r_info);
        uint64_t set = each.r_offset | 7;
        uint64_t needed = 2 * (~set & (set + 1));
        if ((type == R_AARCH64_ADR_PREL_PG_HI21 || type == R_AARCH64_ADR_PREL_PG_HI21_NC) &&
            needed <= PAGE)
            most = TL_MAX(most, needed);
    }
    return most;
}

uint64_t tl_erratum_first_moved(const tl_binary *module)
{
    uint64_t first = UINT64_MAX;
    GElf_Shdr header;
    if (module->machine != EM_AARCH64)
        return first;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(module->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA ||
            !gelf_getshdr(elf_getscn(module->elf, header.sh_info), &header) || !header.sh_size)
            continue;
        size_t at;
        TL_COUNT_WHILE(at, module->segment_count, i, module->segments[i].offset < header.sh_offset);
        const tl_elf_segment *segment = &module->segments[at];
        if (at < module->segment_count && segment->offset == header.sh_offset &&
            segment->address % safe_alignment(module, section))
            first = TL_MIN(first, segment->address);
    }
    return first;
}
