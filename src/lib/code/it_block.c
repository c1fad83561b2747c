#include "code/it_block.h"

#include "code/symbols.h"

#include <traceloom/symbols.h>

/* An IT lies at most so many bytes before the last instruction of its block. */
enum { LONGEST_REACH = 14, LONGEST_LOOK_BACK = 512 };

static uint32_t halfword_at(const tl_placement *placement, uint64_t address)
{
    uint64_t size = 0;
    const uint8_t *bytes = tl_placement_bytes(placement, address, &size);
    return bytes && size >= 2 ? (uint32_t)bytes[1] << 8 | bytes[0] : 0;
}

static tl_instruction classify(const tl_placement *placement, tl_isa isa, uint64_t address)
{
    uint32_t opcode = halfword_at(placement, address) | halfword_at(placement, address + 2) << 16;
    return tl_instruction_classify((tl_core){0}, isa, address, opcode);
}

static bool is_data(const tl_placement *placement, uint64_t address)
{
    return placement->binary && tl_marker_at(tl_symbols_of(placement->binary),
                                             tl_placement_linked(placement, address)) == 'd';
}

/* A halfword that cannot start a wide instruction always ends one. From there on, those that can
 * come in pairs. */
static bool starts_instruction(const tl_placement *placement, uint64_t address, uint64_t lowest)
{
    uint64_t at = address;
    while (at - lowest >= 2 && address - at < LONGEST_LOOK_BACK &&
           classify(placement, TL_ISA_T32, at - 2).size == 4 && !is_data(placement, at - 2))
        at -= 2;
    return (address - at) % 4 == 0 && !is_data(placement, address);
}

unsigned tl_it_condition_at(const tl_placement *placement, uint64_t address)
{
    if (!placement || !tl_placement_covers(placement, address))
        return TL_NO_CONDITION;
    tl_place function = tl_code_file_locate(&placement->file, address, false);
    uint64_t lowest = function.function ? function.start : placement->file.address;
    for (uint64_t back = 2; back <= TL_MIN(address - lowest, LONGEST_REACH); back += 2) {
        uint64_t it = address - back;
        unsigned length = classify(placement, TL_ISA_T32, it).it_length;
        if (!length || !starts_instruction(placement, it, lowest))
            continue;
        uint64_t at = it + 2;
        unsigned index = 0;
        for (; at < address; index++) {
            tl_instruction each = classify(placement, TL_ISA_T32, at);
            /* Only the last of a block may branch, so any block has ended here. */
            if (tl_is_branch(each))
                return TL_NO_CONDITION;
            at += each.size;
        }
        return at == address && index < length ? tl_it_condition(halfword_at(placement, it), index)
                                               : TL_NO_CONDITION;
    }
    return TL_NO_CONDITION;
}

bool tl_is_uncertain(const tl_placement *placement, tl_isa isa, uint64_t address)
{
    enum { ALWAYS = 14 };
    tl_instruction instruction = classify(placement, isa, address);
    unsigned condition = isa == TL_ISA_T32   ? tl_it_condition_at(placement, address)
                         : isa == TL_ISA_A32 ? halfword_at(placement, address + 2) >> 12
                                             : TL_NO_CONDITION;
    return placement &&
           (instruction.it_length || (condition < ALWAYS && !tl_is_branch(instruction)));
}
