#include "code/call_sites.h"

#include "bytes.h"
#include "code/memory.h"
#include "code/symbols.h"

enum { WORD = 4, THUMB = 1 };

/* Past these, a chain of tail calls is taken to be possible. */
enum { MOST_FUNCTIONS = 32, LARGEST_FUNCTION = 1 << 16 };

typedef struct instruction {
    tl_instruction traits;
    uint16_t first; /* These two are the halves of a T32 opcode. */
    uint16_t second;
    bool is_data; /* It is none at all: a literal, or bytes that are missing. */
} instruction;

typedef struct function_list {
    uint64_t addresses[MOST_FUNCTIONS];
    tl_isa isas[MOST_FUNCTIONS];
    size_t count;
} function_list;

tl_place tl_program_function(const tl_program_code *code, uint64_t address)
{
    const tl_placement *placement = tl_view_find(&code->view, address, NULL);
    return tl_code_file_locate(placement ? &placement->file : NULL, address, false);
}

static instruction read_instruction(const tl_program_code *code, tl_isa isa, uint64_t address)
{
    uint8_t bytes[WORD] = {0};
    const tl_placement *placement = tl_view_find(&code->view, address, NULL);
    size_t size = tl_view_read(&code->view, address, bytes, sizeof bytes);
    uint32_t opcode = tl_load32(bytes);
    tl_instruction traits = tl_instruction_classify(code->core, isa, address, opcode);
    if (!placement || size < traits.size ||
        tl_marker_at(tl_symbols_of(placement->binary), tl_placement_linked(placement, address)) ==
            'd')
        return (instruction){{.size = isa == TL_ISA_T32 ? 2 : WORD}, .is_data = true};
    return (instruction){traits, (uint16_t)opcode, (uint16_t)(opcode >> 16), false};
}

/* Returns false if the list is full. */
static bool add_function(function_list *list, uint64_t address, tl_isa isa)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->addresses[i] == address)
            return true;
    if (list->count == MOST_FUNCTIONS)
        return false;
    list->addresses[list->count] = address;
    list->isas[list->count++] = isa;
    return true;
}

/* Adds the places outside a function that it jumps or runs on to. Returns false if they are not all
 * known. */
static bool add_exits(const tl_program_code *code, tl_place function, tl_isa isa,
                      function_list *list)
{
    bool runs_on = false;
    instruction each;
    if (!function.function || function.end - function.start > LARGEST_FUNCTION)
        return false;
    for (uint64_t at = function.start; at < function.end; at += each.traits.size) {
        each = read_instruction(code, isa, at);
        tl_instruction traits = each.traits;
        bool is_direct = traits.waypoint == TL_WAYPOINT_DIRECT;
        bool is_indirect = traits.waypoint == TL_WAYPOINT_INDIRECT;
        bool is_nop = each.first == 0xbf00 || each.first == 0x46c0;
        if (!is_nop)
            runs_on = !each.is_data &&
                      ((!is_direct && !is_indirect) || traits.flags & TL_INSTRUCTION_CONDITIONAL);
        if (traits.flags & (TL_INSTRUCTION_CALL | TL_INSTRUCTION_RETURN))
            continue;
        bool leaves = traits.target - function.start >= function.end - function.start;
        if (is_indirect ||
            (is_direct && leaves && !add_function(list, traits.target, traits.target_isa)))
            return false;
    }
    return !runs_on || add_function(list, function.end, isa);
}

/* Returns whether a direct call can have led to a function, perhaps by way of tail calls. */
static bool may_lead_to(const tl_program_code *code, tl_instruction call, uint64_t callee)
{
    function_list list = {{call.target}, {call.target_isa}, 1};
    for (size_t i = 0; i < list.count; i++) {
        tl_place function = tl_program_function(code, list.addresses[i]);
        if (callee - function.start < function.end - function.start ||
            !add_exits(code, function, list.isas[i], &list))
            return true;
    }
    return false;
}

uint64_t tl_call_site_find(const tl_program_code *code, uint32_t link, uint64_t callee)
{
    tl_isa isa = link & THUMB ? TL_ISA_T32 : TL_ISA_A32;
    uint64_t next = link & ~(uint32_t)THUMB;
    if (isa == TL_ISA_A32 && (code->core.profile == TL_PROFILE_M || link % WORD))
        return 0;
    for (unsigned size = WORD; size >= (isa == TL_ISA_T32 ? 2U : WORD); size /= 2) {
        tl_instruction call = read_instruction(code, isa, next - size).traits;
        if (call.size != size || !(call.flags & TL_INSTRUCTION_CALL))
            continue;
        /* A kernel gives a new task the start of a function to return to, which may happen to
         * follow a call. Only a function that never returns is called last in another. */
        tl_place after = tl_program_function(code, next);
        bool is_last = after.function && after.start == next;
        bool is_direct = call.waypoint == TL_WAYPOINT_DIRECT;
        if (is_last ? is_direct && call.target == tl_program_function(code, callee).start
                    : !is_direct || may_lead_to(code, call, callee))
            return next - size;
    }
    return 0;
}

/* ThumbExpandImm() of the Arm architecture. */
static uint32_t expand_immediate(uint32_t bits)
{
    static const uint32_t patterns[] = {1, 0x00010001, 0x01000100, 0x01010101};
    uint32_t rotation = bits >> 7;
    uint32_t value = (bits & 0x7f) | 0x80;
    return bits >> 10 ? value >> rotation | value << (32 - rotation)
                      : (bits & 0xff) * patterns[bits >> 8];
}

/* Returns how far an instruction lowers the stack pointer, or -1 if it may change that otherwise.
 */
static int64_t growth_of(instruction each)
{
    uint32_t first = each.first;
    uint32_t second = each.second;
    if (each.traits.size == 2) {
        if ((first & 0xfe00) == 0xb400) /* PUSH */
            return (int64_t)WORD * __builtin_popcount(first & 0x1ff);
        if ((first & 0xff80) == 0xb080) /* SUB SP */
            return (int64_t)WORD * (first & 0x7f);
        /* These are POP, ADD SP, and a move or addition into SP. */
        return -((first & 0xfe00) == 0xbc00 || (first & 0xff80) == 0xb000 ||
                 (first & 0xfd87) == 0x4485);
    }
    uint32_t immediate =
        tl_bits(first, 10, 10) << 11 | tl_bits(second, 14, 12) << 8 | tl_bits(second, 7, 0);
    bool is_arithmetic =
        (first & 0xf800) == 0xf000 ? !(second & 0x8000) : (first & 0xfe00) == 0xea00;
    bool writes_sp = is_arithmetic && tl_bits(second, 11, 8) == TL_ARM_SP;
    if (first == 0xe92d) /* PUSH.W */
        return (int64_t)WORD * __builtin_popcount(second);
    if (first == 0xf84d && (second & 0xfff) == 0xd04) /* PUSH.W of one register */
        return WORD;
    if ((first & 0xffbf) == 0xed2d) /* VPUSH */
        return (int64_t)WORD * (second & 0xff);
    if (writes_sp && (first & 0xfbef) == 0xf1ad) /* SUB.W SP */
        return expand_immediate(immediate);
    if (writes_sp && (first & 0xfbff) == 0xf2ad) /* SUBW SP */
        return immediate;
    /* These are the loads and stores that write their base back. */
    bool writes_base =
        (first & 0xfa20) == 0xe820 || ((first & 0xfe80) == 0xf800 && (second & 0x900) == 0x900);
    return -(writes_sp || (writes_base && tl_bits(first, 3, 0) == TL_ARM_SP));
}

/* Returns whether the function at an address is known, and no instruction of it meets a test. */
static bool lacks(const tl_program_code *code, tl_isa isa, uint64_t address,
                  bool (*test)(instruction each))
{
    tl_place function = tl_program_function(code, address);
    instruction each;
    if (!function.function || function.end - function.start > LARGEST_FUNCTION)
        return false;
    for (uint64_t at = function.start; at < function.end; at += each.traits.size) {
        each = read_instruction(code, isa, at);
        if (test(each))
            return false;
    }
    return true;
}

static bool makes_frame(instruction each)
{
    return growth_of(each) || each.traits.flags & TL_INSTRUCTION_CALL;
}

bool tl_is_plain_leaf(const tl_program_code *code, uint64_t address)
{
    return lacks(code, TL_ISA_T32, address, makes_frame);
}

static bool returns(instruction each)
{
    return each.traits.flags & TL_INSTRUCTION_RETURN;
}

bool tl_never_returns(const tl_program_code *code, tl_isa isa, uint64_t address)
{
    return lacks(code, isa, address, returns);
}

int64_t tl_stack_growth(const tl_program_code *code, uint64_t start, uint64_t end)
{
    int64_t total = 0;
    for (uint64_t at = start; at < end;) {
        instruction each = read_instruction(code, TL_ISA_T32, at);
        int64_t growth = each.is_data ? -1 : growth_of(each);
        if (growth < 0)
            return -1;
        if (each.traits.waypoint == TL_WAYPOINT_DIRECT ||
            each.traits.waypoint == TL_WAYPOINT_INDIRECT)
            break;
        total += growth;
        at += each.traits.size;
    }
    return total;
}
