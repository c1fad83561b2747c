#include "model/target.h"

#include "code/dump_address.h"
#include "error.h"
#include "model/dump_files.h"
#include "numbers.h"

#include <errno.h>
#include <inttypes.h>

enum { MOST_REGIONS = 1024 };

/* Returns the capture's next ELF file for 32-bit Arm, or NULL. */
static tl_binary *next_program(const tl_capture *capture, size_t *index)
{
    while (*index < capture->binaries.count) {
        tl_binary *binary = capture->binaries.items[(*index)++];
        if (binary->machine == EM_ARM && binary->type != ET_CORE && binary->segment_count)
            return binary;
    }
    return NULL;
}

bool tl_capture_find_rtos(const tl_capture *capture, tl_rtos *rtos)
{
    tl_binary *program;
    *rtos = (tl_rtos){0};
    for (size_t i = 0; !capture->tasks && (program = next_program(capture, &i));)
        if (tl_rtos_find(rtos, program))
            return true;
    return false;
}

static int find_address(tl_capture *capture, const tl_binary *dump, uint64_t *address,
                        tl_error *error)
{
    const tl_binary *program;
    for (size_t i = 0; (program = next_program(capture, &i));) {
        const char *reason = tl_dump_address_find(program, dump->bytes, dump->size, address);
        if (reason) {
            tl_capture_assume(capture, "--memory %s@0x%" PRIx64, dump->path, *address);
            tl_capture_warn(capture, "assumed_address",
                            "%s is taken for the memory at 0x%" PRIx64 ", since %s", dump->path,
                            *address, reason);
            return TL_OK;
        }
    }
    return tl_fail(error, TL_ERROR_ARGUMENT,
                   "%s: this memory dump needs its address, as in FILE@0x20000000", dump->path);
}

static int add_file(tl_capture *capture, tl_memory *memory, const char *spec, tl_error *error)
{
    uint64_t address;
    const char *at = strrchr(spec, '@');
    bool has_address = at && tl_parse_number(at + 1, &address);
    int length = (int)(has_address ? (size_t)(at - spec) : strlen(spec));
    const char *path = tl_pool_format(&capture->pool, "%.*s", length, spec);
    int problem;
    const tl_binary *dump = tl_capture_open_binary(capture, path, &problem);
    if (!dump)
        return tl_fail(error, TL_ERROR_IO, "%s: %s", path,
                       problem == ENODEV ? "memory must be in a plain file" : strerror(problem));
    if (dump->type == ET_CORE)
        return tl_memory_add_core(memory, &capture->pool, dump, error);
    if (dump->elf)
        return tl_fail(error, TL_ERROR_FORMAT, "%s is a program, and not a core file or a dump",
                       path);
    tl_dump text;
    int status =
        tl_capture_read_dump(capture, dump->file, has_address ? &address : NULL, &text, error);
    for (size_t i = 0; status == TL_OK && i < text.pieces.count; i++) {
        const tl_dump_piece *piece = &text.pieces.items[i];
        tl_pool_add(
            &capture->pool, &memory->regions,
            (tl_memory_region){piece->address, piece->size, piece->bytes, .is_dumped = true});
    }
    if (status != TL_OK || text.form)
        return status;
    if (!dump->size || dump->size > UINT32_MAX)
        return tl_fail(error, TL_ERROR_FORMAT, "%s is %s", path,
                       dump->size ? "larger than a 32-bit target's memory" : "empty");
    if (!tl_binary_load(dump, 0, dump->size))
        return tl_fail(error, TL_ERROR_IO, "%s: %s", path, strerror(dump->file->problem));
    status = has_address ? TL_OK : find_address(capture, dump, &address, error);
    if (status == TL_OK)
        tl_pool_add(&capture->pool, &memory->regions,
                    (tl_memory_region){address, dump->size, dump->bytes, .is_dumped = true});
    return status;
}

int tl_target_open(tl_capture *capture, const tl_target **opened, tl_error *error)
{
    const char *const *specs = capture->options.memory_files;
    if (!specs || !*specs)
        return TL_OK;
    tl_target *target = tl_pool_new(&capture->pool, sizeof *target);
    if (!target)
        return tl_fail_memory(error);
    const tl_binary *program;
    for (size_t i = 0; (program = next_program(capture, &i));)
        tl_memory_add_program(&target->memory, &capture->pool, program);
    for (; *specs; specs++) {
        int status = add_file(capture, &target->memory, *specs, error);
        if (status != TL_OK)
            return status;
    }
    if (target->memory.regions.count > MOST_REGIONS)
        return tl_fail(error, TL_ERROR_FORMAT,
                       "the memory files and the programs' sections make %zu pieces of memory, and "
                       "at most %d are read",
                       target->memory.regions.count, MOST_REGIONS);
    if (tl_capture_find_rtos(capture, &target->rtos))
        tl_rtos_list_tasks(&target->rtos, &target->memory, &capture->pool, &target->tasks);
    *opened = target;
    return TL_OK;
}

tl_unwinder tl_target_unwinder(const tl_target *target, const tl_source *source)
{
    tl_view view = {.fixed = &tl_source_entry_of(source)->code, .spaces = TL_SPACE_ANY};
    return (tl_unwinder){&target->memory,
                         {view, source->options->core},
                         .first_function = target->rtos.first_function};
}

const tl_rtos_task *tl_target_task(const tl_target *target, uint64_t block)
{
    for (size_t i = 0; target && i < target->tasks.count; i++)
        if (target->tasks.items[i].block == block)
            return &target->tasks.items[i];
    return NULL;
}
