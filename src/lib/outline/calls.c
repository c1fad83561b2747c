/* Telling which system call a thread made, from the code before it. */
#include "code/a64.h"
#include "outline/draft.h"

int tl_passage_call_number(const tl_draft_source *source, const tl_draft_passage *passage)
{
    /* Linux takes the number in x8, which a "mov" sets shortly before. */
    enum { LOOKS_BACK = 8, NUMBER_REGISTER = 8 };
    const uint32_t move_mask = 0x7fe00000;
    const uint32_t move = 0x52800000;
    if (!passage->call_return || passage->context.isa != TL_ISA_A64 || passage->is_mixed)
        return -1;
    tl_view view = tl_scope_view(source->entry, &passage->passage.scope, &passage->context);
    uint64_t address = passage->call_return & ~UINT64_C(1);
    for (int i = 0; i < LOOKS_BACK; i++) {
        uint8_t bytes[4];
        address -= sizeof bytes;
        if (tl_view_read(&view, address, bytes, sizeof bytes) != sizeof bytes)
            return -1;
        uint32_t opcode = tl_load32(bytes);
        if (((opcode & TL_A64_SVC_MASK) == TL_A64_SVC) != !i ||
            tl_instruction_classify((tl_core){0}, TL_ISA_A64, address, opcode).waypoint)
            return -1;
        if (i && tl_bits(opcode, 4, 0) == NUMBER_REGISTER)
            return (opcode & move_mask) == move ? (int)tl_bits(opcode, 20, 5) : -1;
    }
    return -1;
}
