/* Trace as a text dump. Its bytes go into a scratch file, each at the offset that it would have in
 * the binary, and are then loaded as that would be. */
#include "error.h"
#include "formats/format.h"
#include "model/dump_files.h"

#include <inttypes.h>

enum { LONGEST_HOLE = 64 << 10, MOST_MISSING = 64 << 20, LARGEST_REGISTER_BLOCK = 256 };

/* Some pieces that lie near each other, so that they may be one buffer. */
typedef struct block {
    size_t first;
    size_t count;
    uint64_t size; /* This counts only the bytes that are there. */
} block;

static bool recognise(const tl_opening *opening)
{
    return tl_dump_recognise(opening->head.start, opening->head.size);
}

static uint64_t hole_before(const tl_dump_piece *piece)
{
    return piece->address - piece[-1].address - piece[-1].size;
}

static bool starts_block(const tl_dump *dump, const tl_dump_piece *piece)
{
    uint64_t hole = hole_before(piece);
    return dump->has_addresses &&
           (hole > LONGEST_HOLE ||
            (piece->starts_command && hole > TL_MAX(piece->size, piece[-1].size)));
}

static block block_at(const tl_dump *dump, size_t first)
{
    block found = {.first = first};
    const tl_dump_piece *piece = &dump->pieces.items[first];
    do
        found.size += piece++->size;
    while (first + ++found.count < dump->pieces.count && !starts_block(dump, piece));
    return found;
}

static void leave_out(tl_capture *capture, const char *path, const tl_dump_piece *piece,
                      size_t *count)
{
    if (piece->size && ++*count <= TL_DUMP_FAULTS_LISTED)
        tl_capture_warn(capture, "unused_lines",
                        "%s: line %" PRIu64 ": what is at 0x%" PRIx64
                        " lies apart from the rest, so it is not taken for trace",
                        path, piece->first_line, piece->address);
}

static void drop_asides(tl_capture *capture, const char *path, tl_dump *dump, size_t *count)
{
    size_t kept = 0;
    bool has_others = false;
    for (size_t i = 0; i < dump->pieces.count; i++)
        has_others |= dump->pieces.items[i].size && !dump->pieces.items[i].is_aside;
    for (size_t i = 0; i < dump->pieces.count; i++) {
        const tl_dump_piece *piece = &dump->pieces.items[i];
        if (piece->is_aside && has_others)
            leave_out(capture, path, piece, count);
        else
            dump->pieces.items[kept++] = *piece;
    }
    dump->pieces.count = kept;
}

/* A session may also have looked at registers. Returns a tl_status. */
static int keep_buffer(tl_capture *capture, const char *path, tl_dump *dump, tl_error *error)
{
    size_t left_out = 0;
    drop_asides(capture, path, dump, &left_out);
    block best = {0};
    block each;
    for (size_t i = 0; i < dump->pieces.count; i += each.count)
        if ((each = block_at(dump, i)).size > best.size)
            best = each;
    tl_dump_piece *pieces = dump->pieces.items;
    for (size_t i = 0; i < dump->pieces.count; i += each.count) {
        each = block_at(dump, i);
        if (i == best.first)
            continue;
        if (each.size > TL_MIN(best.size / 2, (uint64_t)LARGEST_REGISTER_BLOCK))
            return tl_fail(
                error, TL_ERROR_FORMAT,
                "%s has %" PRIu64 " bytes at 0x%" PRIx64 ", from line %" PRIu64 ", and %" PRIu64
                " at 0x%" PRIx64 ", from line %" PRIu64 "; keep only the lines of the trace",
                path, best.size, pieces[best.first].address, pieces[best.first].first_line,
                each.size, pieces[i].address, pieces[i].first_line);
        leave_out(capture, path, &pieces[i], &left_out);
    }
    memmove(pieces, pieces + best.first, best.count * sizeof *pieces);
    dump->pieces.count = best.count;
    const tl_dump_piece *last = &pieces[best.count - 1];
    if (last->address + last->size - pieces->address - best.size > MOST_MISSING)
        return tl_fail(error, TL_ERROR_FORMAT, "%s: more than 64 MiB are missing among its lines",
                       path);
    return TL_OK;
}

/* Returns 0 or an errno value. */
static int write_pieces(const tl_dump *dump, tl_file *file)
{
    static const uint8_t filler[4096];
    int problem = 0;
    for (size_t i = 0; i < dump->pieces.count && !problem; i++) {
        const tl_dump_piece *piece = &dump->pieces.items[i];
        uint64_t end = file->size + (i ? hole_before(piece) : 0);
        if (i)
            tl_holes_add(file->holes, (tl_hole){file->size, .to = end});
        while (file->size < end && !problem)
            problem = tl_file_append(file, filler, (size_t)TL_MIN(end - file->size, sizeof filler));
        problem = problem ? problem : tl_file_append(file, piece->bytes, piece->size);
    }
    return problem;
}

static void release_holes(void *holes)
{
    tl_vector_release((tl_holes *)holes);
}

static int convert(tl_capture *capture, tl_opening *opening, tl_error *error)
{
    const char *path = opening->file->path;
    tl_file *text = opening->file = tl_capture_make_seekable(capture, opening->file, error);
    if (!text)
        return TL_ERROR_IO;
    tl_dump dump;
    int status = tl_dump_read(&dump, text, &capture->pool, error);
    if (status != TL_OK || !dump.form || (status = keep_buffer(capture, path, &dump, error)))
        return status;
    tl_capture_warn_of_dump(capture, path, &dump, true);
    tl_holes *holes = tl_pool_new(&capture->pool, sizeof *holes);
    if (!holes || !tl_capture_own(capture, holes, release_holes))
        return tl_fail_memory(error);
    int problem;
    tl_file *file = tl_capture_open_scratch(capture, &problem);
    if (file) {
        file->path = path;
        file->holes = holes;
        problem = write_pieces(&dump, file);
    }
    if (problem)
        return tl_fail(error, TL_ERROR_IO, "%s: writing its bytes into TMPDIR or /tmp: %s", path,
                       strerror(problem));
    opening->file = file;
    opening->address = dump.has_addresses ? dump.pieces.items->address : 0;
    return holes->failed ? tl_fail_memory(error) : TL_OK;
}

const tl_capture_kind tl_text_capture = {
    .recognise = recognise, .convert = convert, .head_size = TL_DUMP_HEAD};
