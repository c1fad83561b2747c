#include "code/placement.h"
#include "code/symbols.h"

#include <traceloom/symbols.h>

tl_place tl_code_file_locate(const tl_code_file *file, uint64_t address, bool with_line)
{
    const tl_placement *placement = tl_placement_of(file);
    if (!placement || !placement->binary || !tl_placement_covers(placement, address))
        return (tl_place){.start = address, .end = address + 1};
    tl_binary *binary = placement->binary;
    const tl_symbols *symbols = with_line ? tl_lines_of(binary) : tl_symbols_of(binary);
    uint64_t linked = tl_placement_linked(placement, address);
    uint64_t span[2];
    const tl_symbol *symbol = tl_symbol_at(symbols, linked, span);
    uint64_t before = address - file->address;
    tl_place place = {.function = symbol ? tl_symbol_name(binary, symbol) : NULL,
                      .start = address - TL_MIN(linked - span[0], before),
                      .end = address + TL_MIN(span[1] - linked, file->length - before)};
    const tl_row *row = with_line ? tl_row_at(symbols, linked) : NULL;
    if (row) {
        place.source_file = row->file;
        place.line = row->line;
        const tl_inlined *inlined = tl_inlined_at(symbols, linked, NULL);
        place.inlined = inlined ? inlined->name : NULL;
    }
    return place;
}

tl_place tl_code_file_locate_outer(const tl_code_file *file, uint64_t address, size_t levels)
{
    tl_place place = tl_code_file_locate(file, address, true);
    if (!place.inlined || !levels)
        return place;
    const tl_placement *placement = tl_placement_of(file);
    const tl_symbols *symbols = tl_lines_of(placement->binary);
    uint64_t linked = tl_placement_linked(placement, address);
    const tl_inlined *inlined = tl_inlined_at(symbols, linked, NULL);
    for (; inlined && levels; levels--) {
        place.source_file = inlined->call_file;
        place.line = inlined->call_line;
        inlined = tl_inlined_at(symbols, linked, inlined);
    }
    place.inlined = inlined ? inlined->name : NULL;
    return place;
}
