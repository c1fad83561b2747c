/* A program's variables, and a dump or core file with its tasks and their stacks. The input is the
 * size of the memory file, that file, and then the program. */
#include "bytes.h"
#include "code/dump_address.h"
#include "code/rtos.h"
#include "code/unwind.h"
#include "parser.h"

static void check_variables(tl_binary *program)
{
    const tl_variable *variable;
    for (size_t i = 0; (variable = tl_variable_by_index(program, i)); i++) {
        tl_text name = {0};
        require(variable->size && tl_variable_at(program, variable->address) == variable);
        tl_part_of part =
            tl_variable_part(variable, variable->address + variable->size / 2, 1, &name);
        require(part.type && part.offset <= variable->size / 2);
        tl_text_release(&name);
    }
}

static void check_stack(tl_unwinder *unwinder, tl_arm_registers registers)
{
    tl_unwound frame = tl_unwound_at(registers);
    for (uint32_t below = 0; tl_unwinder_step(unwinder, &frame) == TL_UNWIND_CALLER;) {
        require(frame.address && frame.registers.values[TL_ARM_SP] >= below);
        below = frame.registers.values[TL_ARM_SP];
    }
}

static void check_memory(tl_pool *pool, tl_binary *program, const tl_binary *dump)
{
    tl_memory memory = {0};
    uint64_t address;
    tl_memory_add_program(&memory, pool, program);
    if (dump->type == ET_CORE)
        tl_memory_add_core(&memory, pool, dump, NULL);
    else if (tl_dump_address_find(program, dump->bytes, dump->size, &address))
        tl_pool_add(pool, &memory.regions,
                    (tl_memory_region){address, dump->size, dump->bytes, .is_dumped = true});
    tl_rtos rtos;
    tl_rtos_tasks tasks = {0};
    if (tl_rtos_find(&rtos, program))
        tl_rtos_list_tasks(&rtos, &memory, pool, &tasks);
    tl_placements code = {0};
    tl_placements_add_segments(&code, pool, program, 0);
    tl_unwinder unwinder = {
        &memory, .code = {{.fixed = &code, .spaces = TL_SPACE_ANY}, {.profile = TL_PROFILE_M}}};
    check_stack(&unwinder, memory.registers);
    for (size_t i = 0; i < tasks.count; i++) {
        require(!i || tasks.items[i - 1].block < tasks.items[i].block);
        check_stack(&unwinder, tasks.items[i].registers);
    }
    tl_unwinder_release(&unwinder);
}

/* libelf wants its bytes aligned. */
static void take_binary(tl_binary *binary, tl_pool *pool, const uint8_t *data, size_t size)
{
    uint8_t *bytes = tl_pool_new(pool, size + 1);
    require(bytes);
    tl_binary_init(binary, pool, "input", memcpy(bytes, data, size), size);
}

static void parse_target(tl_pool *pool, const uint8_t *data, size_t size)
{
    enum { HEADER = 4 };
    if (size < HEADER || tl_load32(data) > size - HEADER)
        return;
    size_t split = HEADER + (size_t)tl_load32(data);
    tl_binary dump;
    tl_binary program;
    take_binary(&dump, pool, data + HEADER, split - HEADER);
    take_binary(&program, pool, data + split, size - split);
    if (program.machine == EM_ARM && program.segment_count) {
        check_variables(&program);
        check_memory(pool, &program, &dump);
    }
    tl_binary_release(&dump);
    tl_binary_release(&program);
}

FUZZ_PARSER(target, parse_target)
