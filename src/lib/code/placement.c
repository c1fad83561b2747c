#include "code/placement.h"

#include "table.h"

const tl_placement *tl_placement_new(tl_pool *pool, tl_placement content)
{
    tl_code_file *file = &content.file;
    tl_placement *placement = file->length ? tl_pool_new(pool, sizeof *placement) : NULL;
    if (!placement)
        return NULL;
    if (file->length - 1 > UINT64_MAX - file->address)
        file->length = UINT64_MAX - file->address + 1;
    content.size = TL_MIN(content.size, file->length);
    if (!content.size)
        content.bytes = NULL;
    file->path = file->path ? file->path : content.binary->path;
    file->spaces = file->spaces ? file->spaces : TL_SPACE_ANY;
    file->problem = content.size ? NULL : file->problem ? file->problem : content.binary->problem;
    file->binary = content.binary->name;
    file->internal = placement;
    *placement = content;
    return placement;
}

tl_placement tl_placement_of_file(tl_binary *binary, uint64_t offset, uint64_t address,
                                  uint64_t length)
{
    bool has_bytes = offset < binary->size;
    return (tl_placement){.file = {.offset = offset, .address = address, .length = length},
                          .bytes = has_bytes ? binary->bytes + offset : NULL,
                          .size = has_bytes ? binary->size - offset : 0,
                          .binary = binary,
                          .base = offset,
                          .base_is_offset = true,
                          .bytes_file = binary->file};
}

tl_placement tl_placement_part(const tl_placement *whole, uint64_t first, uint64_t last)
{
    tl_placement part = *whole;
    uint64_t skip = first - whole->file.address;
    part.size = skip < whole->size ? whole->size - skip : 0;
    part.bytes = part.size ? whole->bytes + skip : NULL;
    part.file.offset += skip;
    part.file.address = first;
    part.file.length = last - first + 1;
    part.base += skip;
    return part;
}

const uint8_t *tl_placement_bytes(const tl_placement *placement, uint64_t address, uint64_t *size)
{
    uint64_t skip = placement ? address - placement->file.address : 0;
    *size = 0;
    if (!placement || skip >= placement->size)
        return NULL;
    tl_file *file = placement->bytes_file;
    const uint8_t *bytes = placement->bytes + skip;
    uint64_t there = TL_MIN(placement->size - skip, TL_PLACEMENT_WINDOW);
    if (file && !tl_file_load(file, (uint64_t)(bytes - file->bytes), there))
        return NULL;
    *size = there;
    return bytes;
}

void tl_placements_add(tl_placements *placements, tl_pool *pool, const tl_placement *added)
{
    size_t older = placements->count;
    if (!added || !tl_pool_add(pool, placements, added) || added->binary->elf)
        return;
    for (size_t i = 0; i < older; i++) {
        const tl_placement *hidden = placements->items[i];
        uint64_t first = TL_MAX(hidden->file.address, added->file.address);
        uint64_t last = TL_MIN(tl_placement_last(hidden), tl_placement_last(added));
        unsigned spaces = hidden->file.spaces & added->file.spaces;
        if (!hidden->binary->elf || first > last || !spaces)
            continue;
        tl_placement names = tl_placement_part(hidden, first, last);
        tl_placement both = tl_placement_part(added, first, last);
        both.file.spaces = spaces;
        both.binary = names.binary;
        both.base = names.base;
        both.base_is_offset = names.base_is_offset;
        const tl_placement *named = tl_placement_new(pool, both);
        if (named)
            tl_pool_add(pool, placements, named);
    }
}

void tl_placements_add_segments(tl_placements *placements, tl_pool *pool, tl_binary *binary,
                                uint64_t shift)
{
    /* Firmware copies functions to RAM along with its data, so every segment counts. */
    for (int executable = 0; executable < 2; executable++) {
        for (size_t i = 0; i < binary->segment_count; i++) {
            const tl_elf_segment *segment = &binary->segments[i];
            if (segment->executable != executable)
                continue;
            tl_placement content = tl_placement_of_file(binary, segment->offset,
                                                        segment->address + shift, segment->length);
            tl_placements_add(placements, pool, tl_placement_new(pool, content));
        }
    }
}

/* Returns where the bytes of address 0 would lie, or 0 if there are none. */
static uint64_t bytes_origin(const tl_placement *placement)
{
    return placement->bytes ? (uintptr_t)placement->bytes - placement->file.address : 0;
}

bool tl_placement_agrees(const tl_placement *one, const tl_placement *other)
{
    return one->binary == other->binary && bytes_origin(one) == bytes_origin(other) &&
           one->base - one->file.address == other->base - other->file.address;
}

uint64_t tl_placement_hash(const tl_placement *placement)
{
    return tl_hash(tl_hash((uintptr_t)placement->binary, bytes_origin(placement)),
                   placement->base - placement->file.address);
}
