#include "model/user_files.h"

#include "error.h"
#include "model/dump_files.h"
#include "numbers.h"
#include "paths.h"
#include "support/compression.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Placing each piece of a text dump takes time for each that came before it. */
enum { MOST_PIECES = 4096 };

static int add_file(tl_capture *capture, tl_user_file file, tl_error *error)
{
    return file.binary && tl_pool_add(&capture->pool, &capture->user_files, file)
               ? TL_OK
               : tl_fail_memory(error);
}

/* Each piece is plain bytes at an address. */
static int add_pieces(tl_capture *capture, const char *path, const tl_dump *dump, tl_error *error)
{
    if (dump->pieces.count > MOST_PIECES)
        return tl_fail(error, TL_ERROR_FORMAT, "%s has more than %d separate pieces", path,
                       MOST_PIECES);
    int status = TL_OK;
    for (size_t i = 0; i < dump->pieces.count && status == TL_OK; i++) {
        const tl_dump_piece *piece = &dump->pieces.items[i];
        tl_binary *binary = tl_capture_add_binary(capture, path, piece->bytes, piece->size);
        status =
            add_file(capture, (tl_user_file){binary, true, true, .base = piece->address}, error);
    }
    return status;
}

/* Gives a dump with no form unless the file is text. Returns a tl_status. */
static int read_form(tl_capture *capture, const tl_user_file *file, tl_dump *dump, tl_error *error)
{
    const tl_binary *binary = file->binary;
    if (!binary || binary->elf)
        return TL_OK;
    const tl_compression *compression = tl_compression_find(binary->bytes, (size_t)binary->size);
    if (compression)
        return tl_fail(error, TL_ERROR_FORMAT, "%s is compressed; expand it first with %s -d",
                       binary->path, tl_compression_name(compression));
    return tl_capture_read_dump(capture, binary->file, file->has_base ? &file->base : NULL, dump,
                                error);
}

static int open_one(tl_capture *capture, const char *spec, tl_user_file *file, tl_error *error)
{
    const char *at = strrchr(spec, '@');
    file->has_base = at && tl_parse_number(at + 1, &file->base);
    /* An address that is copied from a map file is hexadecimal, and C would read it as octal. */
    if (at && at[1] == '0' && at[1 + strspn(at + 1, "0123456789abcdefABCDEF")] == '\0' &&
        at[1 + strspn(at + 1, "0")])
        return tl_fail(error, TL_ERROR_ARGUMENT, "%s: write a hexadecimal address with 0x", spec);

    int problem;
    int length = (int)(file->has_base ? (size_t)(at - spec) : strlen(spec));
    const char *path = tl_pool_format(&capture->pool, "%.*s", length, spec);
    const tl_binary *binary = file->binary = tl_capture_open_binary(capture, path, &problem);
    if (!binary && (file->has_base || !file->is_plain))
        return tl_fail(error, TL_ERROR_IO, "%s: %s", path,
                       problem == ENODEV ? "code must be in a plain file" : strerror(problem));
    tl_dump dump = {0};
    int status = read_form(capture, file, &dump, error);
    if (status != TL_OK || dump.form)
        return status != TL_OK ? status : add_pieces(capture, binary->path, &dump, error);
    if (!binary || (file->is_plain && !file->has_base))
        return tl_fail(error, TL_ERROR_ARGUMENT,
                       "%s: a binary needs its address, as in FILE@0x8000000", spec);
    if (!binary->size)
        return tl_fail(error, TL_ERROR_FORMAT, "%s is empty", path);
    /* A recording says where a kernel module was. */
    if (file->is_plain || binary->segment_count ||
        (binary->type == ET_REL && !file->has_base && strstr(tl_base_name(path), ".ko")))
        return add_file(capture, *file, error);
    if (binary->is_cut ||
        (!binary->elf && !memcmp(binary->bytes, ELFMAG, TL_MIN(binary->size, SELFMAG))))
        return tl_fail(error, TL_ERROR_FORMAT,
                       "%s: this ELF file is cut off or damaged; copy it again", path);
    if (binary->elf)
        return tl_fail(error, TL_ERROR_FORMAT,
                       "%s: this ELF file has no loadable segment; give the linked program", path);
    return tl_suggest(error, "give_bytes",
                      tl_fail(error, TL_ERROR_FORMAT, "%s: not an ELF file", path));
}

int tl_user_files_open(tl_capture *capture, tl_error *error)
{
    const char *const *kinds[] = {capture->options.elf_files, capture->options.bin_files};
    capture->search.notify = capture->options.notify;
    capture->search.user = capture->options.user;
    for (size_t kind = 0; kind < TL_COUNT(kinds); kind++) {
        for (const char *const *spec = kinds[kind]; spec && *spec; spec++) {
            tl_user_file file = {.is_plain = kind};
            int status = open_one(capture, *spec, &file, error);
            if (status != TL_OK)
                return status;
        }
    }
    return TL_OK;
}

void tl_user_files_load(tl_capture *capture)
{
    enum { MOST_HELD = 256 << 20 };
    for (size_t i = 0; i < capture->user_files.count; i++)
        tl_binary_load(capture->user_files.items[i].binary, 0, MOST_HELD);
}

/* A linker may start a segment with the ELF header and padding. These are never written to flash,
 * so they must not hide what is, such as a bootloader. Returns NULL without memory. */
static const tl_placement *spare_others(tl_pool *pool, const tl_placement *segment,
                                        const tl_placements *others)
{
    uint64_t padding = segment->file.offset ? 0 : tl_binary_first_section(segment->binary);
    uint64_t start = segment->file.address;
    for (size_t i = 0; padding && padding < segment->file.length && i < others->count; i++)
        if (others->items[i]->file.address < start + padding &&
            tl_placement_last(others->items[i]) >= start)
            return tl_placement_new(
                pool, tl_placement_part(segment, start + padding, tl_placement_last(segment)));
    return segment;
}

void tl_user_file_place(tl_capture *capture, const tl_user_file *file, tl_placements *placements)
{
    tl_binary *binary = file->binary;
    tl_placements own = {0};
    if (file->is_plain)
        tl_placements_add(
            &own, &capture->pool,
            tl_placement_new(&capture->pool,
                             tl_placement_of_file(binary, 0, file->base, binary->size)));
    else
        tl_placements_add_segments(&own, &capture->pool, binary,
                                   file->has_base ? file->base - tl_binary_link_base(binary) : 0);
    for (size_t i = 0; i < own.count; i++) {
        const tl_placement *added =
            file->is_plain ? own.items[i] : spare_others(&capture->pool, own.items[i], placements);
        if (added && tl_pool_add(&capture->pool, &capture->code_files, added))
            tl_placements_add(placements, &capture->pool, added);
    }
}
