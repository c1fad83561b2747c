#include "rows/code_numbers.h"

#include <traceloom/rows.h>

enum { STORED_BIAS = 1 - TL_NO_CODE_FILE };

static bool has_same_names(const tl_placement *listed, const tl_placement *found, uint64_t address)
{
    return listed->binary == found->binary && tl_placement_covers(listed, address) &&
           tl_placement_linked(listed, address) == tl_placement_linked(found, address);
}

/* A patch, or bytes that lie over an ELF file, is not listed. The file whose names it keeps is. */
static int32_t search(const tl_placements *listed, const tl_placement *found, uint64_t address,
                      size_t first_number)
{
    int32_t number = TL_NO_CODE_FILE;
    for (size_t i = 0; i < listed->count; i++) {
        if (listed->items[i] == found)
            return (int32_t)(first_number + i);
        if (has_same_names(listed->items[i], found, address))
            number = (int32_t)(first_number + i);
    }
    return number;
}

tl_code_span tl_code_numbers_find(tl_code_numbers *self, const tl_origin *origin, uint64_t address,
                                  size_t first_number)
{
    tl_origin_detail detail = tl_origin_detail_of(origin);
    uint64_t last;
    const tl_placement *found = tl_view_find(&detail.view, address, &last);
    tl_code_span span = {address, last - address + 1, TL_NO_CODE_FILE};
    if (!found)
        return span;
    tl_table_slot *slot = tl_table_slot_for(&self->known, TL_KEY((uintptr_t)found));
    self->failed |= !slot;
    if (!slot)
        return span;
    const tl_placements *listed = &tl_source_entry_of(origin->source)->capture->code_files;
    if (!slot->number)
        slot->number = (uint64_t)search(listed, found, address, first_number) + STORED_BIAS;
    span.number = (int32_t)slot->number - STORED_BIAS;
    return span;
}
