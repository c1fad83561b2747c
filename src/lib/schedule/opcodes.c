#include "schedule/opcodes.h"

#include "array.h"
#include "thumb.h"

/* A wide T32 instruction has its first halfword in the upper half. */
static const struct {
    uint8_t isa;
    uint32_t mask;
    uint32_t opcode;
    unsigned trait;
} patterns[] = {
    {TL_ISA_T32, 0xffffffef, 0x0000bf20, TL_OPCODES_WAIT},          /* WFE, WFI */
    {TL_ISA_T32, 0xfffffffe, 0xf3af8002, TL_OPCODES_WAIT},          /* the same, wide */
    {TL_ISA_T32, 0xffffff00, 0xf3de8f00, TL_OPCODES_LEAVE_HANDLER}, /* SUBS PC, LR; ERET */
    {TL_ISA_T32, 0xffd0ffff, 0xe810c000, TL_OPCODES_LEAVE_HANDLER}, /* RFEDB */
    {TL_ISA_T32, 0xffd0ffff, 0xe990c000, TL_OPCODES_LEAVE_HANDLER}, /* RFEIA */
    {TL_ISA_A32, 0x0ffffffe, 0x0320f002, TL_OPCODES_WAIT},          /* WFE, WFI */
    {TL_ISA_A32, 0x0dfff000, 0x005ef000, TL_OPCODES_LEAVE_HANDLER}, /* SUBS PC, LR */
    {TL_ISA_A32, 0x0ffffff0, 0x01b0f000, TL_OPCODES_LEAVE_HANDLER}, /* MOVS PC */
    {TL_ISA_A32, 0x0e508000, 0x08508000, TL_OPCODES_LEAVE_HANDLER}, /* LDM {..., PC}^ */
    {TL_ISA_A32, 0xfe50ffff, 0xf8100a00, TL_OPCODES_LEAVE_HANDLER}, /* RFE */
    {TL_ISA_A32, 0x0fffffff, 0x0160006e, TL_OPCODES_LEAVE_HANDLER}, /* ERET */
    {TL_ISA_A64, 0xffffffdf, 0xd503205f, TL_OPCODES_WAIT},          /* WFE, WFI */
};

enum { WINDOW = 256 };

static unsigned traits_of(unsigned isa, uint32_t opcode)
{
    for (size_t i = 0; i < TL_COUNT(patterns); i++)
        if ((opcode & patterns[i].mask) == patterns[i].opcode && patterns[i].isa == isa)
            return patterns[i].trait;
    return 0;
}

static uint32_t halfword_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

unsigned tl_range_traits(const tl_view *view, const tl_range *range)
{
    unsigned waits = 0;
    unsigned last = 0;
    for (uint64_t address = range->start, at = 1; at && address < range->end; address += at) {
        uint8_t bytes[WINDOW + 2] = {0};
        size_t size = tl_view_read(view, address, bytes, TL_MIN(range->end - address, WINDOW));
        for (at = 0; at + 2 <= size;) {
            uint32_t first = halfword_at(bytes + at);
            uint32_t second = halfword_at(bytes + at + 2);
            bool is_narrow = range->isa == TL_ISA_T32 && tl_thumb_is_narrow(first);
            if (!is_narrow && at + 4 > size)
                break;
            last = traits_of(range->isa, is_narrow                  ? first
                                         : range->isa == TL_ISA_T32 ? first << 16 | second
                                                                    : second << 16 | first);
            waits |= last & TL_OPCODES_WAIT;
            at += is_narrow ? 2 : 4;
        }
    }
    return waits | (range->waypoint == TL_WAYPOINT_INDIRECT ? last : 0);
}
