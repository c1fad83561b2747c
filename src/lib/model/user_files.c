#include "model/user_files.h"

#include "error.h"
#include "numbers.h"

#include <string.h>

enum { PAGE = 4096 };

static int open_one(tl_capture *capture, const char *spec, tl_user_file *given, tl_error *error)
{
    const char *at = strrchr(spec, '@');
    given->has_base = at && tl_parse_number(at + 1, &given->base);
    if (given->is_binary && !given->has_base)
        return tl_fail(error, TL_ERROR_ARGUMENT,
                       "%s: a binary needs its address, as in FILE@0x8000000", spec);
    /* An address that is copied from a map file is hexadecimal, and C would read it as octal. */
    if (at && at[1] == '0' && at[1 + strspn(at + 1, "0123456789abcdefABCDEF")] == '\0' &&
        at[1 + strspn(at + 1, "0")])
        return tl_fail(error, TL_ERROR_ARGUMENT, "%s: write a hexadecimal address with 0x", spec);

    int problem;
    int length = (int)(given->has_base ? (size_t)(at - spec) : strlen(spec));
    const char *path = tl_pool_format(&capture->pool, "%.*s", length, spec);
    const tl_module *module = given->module = tl_capture_open_module(capture, path, &problem);
    if (!module)
        return tl_fail(error, TL_ERROR_IO, "%s: %s", path, strerror(problem));
    if (given->is_binary || module->segment_count)
        return TL_OK;
    return tl_fail(error, TL_ERROR_FORMAT,
                   module->elf
                       ? "%s: this ELF file has no loadable segment; give the linked program"
                       : "%s: not an ELF file; give plain bytes with --bin FILE@ADDRESS",
                   path);
}

int tl_user_file_open(tl_capture *capture, tl_list *list, tl_error *error)
{
    const char *const *kinds[] = {capture->options.elf_files, capture->options.bin_files};
    for (size_t kind = 0; kind < 2; kind++) {
        for (const char *const *spec = kinds[kind]; spec && *spec; spec++) {
            tl_user_file *given = tl_list_add_new(list, &capture->pool, sizeof *given);
            if (!given)
                return tl_fail_memory(error);
            given->is_binary = kind;
            int status = open_one(capture, *spec, given, error);
            if (status != TL_OK)
                return status;
        }
    }
    return TL_OK;
}

uint64_t tl_user_file_link_base(const tl_module *module)
{
    uint64_t lowest = UINT64_MAX;
    for (size_t i = 0; i < module->segment_count; i++)
        lowest = module->segments[i].address < lowest ? module->segments[i].address : lowest;
    return lowest - lowest % PAGE;
}

static void place(tl_capture *capture, tl_module *module, tl_segment segment, tl_list *mappings)
{
    if (!segment.length)
        return;
    if (segment.length - 1 > UINT64_MAX - segment.address)
        segment.length = UINT64_MAX - segment.address + 1;
    tl_mapping *mapping = tl_capture_add_mapping(capture, module,
                                                 (tl_code_file){.offset = segment.offset,
                                                                .address = segment.address,
                                                                .length = segment.length,
                                                                .spaces = TL_SPACE_ANY});
    if (mapping)
        tl_list_add(mappings, &capture->pool, mapping);
}

void tl_user_file_place(tl_capture *capture, const tl_user_file *given, tl_list *mappings)
{
    tl_module *module = given->module;
    if (given->is_binary) {
        place(capture, module, (tl_segment){given->base, 0, module->size, true}, mappings);
        return;
    }
    /* Firmware copies functions to RAM along with its data, so every segment counts. */
    uint64_t shift = given->has_base ? given->base - tl_user_file_link_base(module) : 0;
    for (int executable = 0; executable < 2; executable++) {
        for (size_t i = 0; i < module->segment_count; i++) {
            tl_segment segment = module->segments[i];
            segment.address += shift;
            if (segment.executable == executable)
                place(capture, module, segment, mappings);
        }
    }
}
