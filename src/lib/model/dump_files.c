#include "model/dump_files.h"

#include "error.h"

#include <inttypes.h>

static void warn_of_faults(tl_capture *capture, const char *path, const tl_dump *dump)
{
    for (size_t i = 0; i < TL_MIN(dump->fault_count, (uint64_t)TL_DUMP_FAULTS_LISTED); i++) {
        const tl_dump_fault *fault = &dump->faults[i];
        if (fault->is_loss)
            tl_capture_lose(capture, "bad_line", "%s: line %" PRIu64 ": %s", path, fault->line,
                            fault->cause);
        else
            tl_capture_warn(capture, "unused_lines", "%s: %s, so they are left out", path,
                            fault->cause);
    }
    if (dump->fault_count > TL_DUMP_FAULTS_LISTED)
        tl_capture_lose(capture, "bad_line", "%s: %" PRIu64 " more lines are bad", path,
                        dump->fault_count - TL_DUMP_FAULTS_LISTED);
}

void tl_capture_warn_of_dump(tl_capture *capture, const char *path, const tl_dump *dump,
                             bool is_one_block)
{
    warn_of_faults(capture, path, dump);
    size_t count = 0;
    for (size_t i = 1; dump->has_addresses && i < dump->pieces.count; i++) {
        const tl_dump_piece *piece = &dump->pieces.items[i];
        uint64_t from = piece[-1].address + piece[-1].size;
        bool is_meant = dump->is_sparse || piece->starts_command || piece->is_aside ||
                        piece[-1].is_aside || piece->first_line < piece[-1].last_line;
        if (piece->follows_fault || (is_meant && !is_one_block) || count++ >= TL_DUMP_FAULTS_LISTED)
            continue;
        tl_capture_lose(
            capture, "missing_line",
            "%s: line %" PRIu64 ": the %" PRIu64 " bytes at 0x%" PRIx64 " are missing %s it", path,
            piece->first_line, piece->address - from, from, piece->size ? "before" : "after");
    }
    if (count > TL_DUMP_FAULTS_LISTED)
        tl_capture_lose(capture, "missing_line", "%s: bytes are missing at %zu more places", path,
                        count - TL_DUMP_FAULTS_LISTED);
}

/* With no addresses, a line of unknown size leaves the place of all later bytes unknown. */
static void drop_unplaced(tl_capture *capture, const char *path, tl_dump *dump)
{
    for (size_t i = 1; !dump->has_addresses && i < dump->pieces.count; i++) {
        const tl_dump_piece *piece = &dump->pieces.items[i];
        if (piece->address != piece[-1].address + piece[-1].size)
            continue;
        tl_capture_lose(capture, "bad_line",
                        "%s: line %" PRIu64 ": the addresses from here on are not known, so the "
                        "rest is left out",
                        path, piece->first_line);
        dump->pieces.count = i;
    }
}

int tl_capture_read_dump(tl_capture *capture, tl_file *file, const uint64_t *base, tl_dump *dump,
                         tl_error *error)
{
    int status = tl_dump_read(dump, file, &capture->pool, error);
    if (status != TL_OK || !dump->form)
        return status;
    if (!base && (!dump->has_addresses || dump->has_offsets))
        return tl_fail(
            error, TL_ERROR_ARGUMENT,
            "%s does not say where its bytes lay, so it needs its address, as in FILE@0x20000000",
            file->path);
    tl_capture_warn_of_dump(capture, file->path, dump, false);
    drop_unplaced(capture, file->path, dump);
    uint64_t own = dump->has_addresses ? dump->pieces.items->address : 0;
    uint64_t shift = base ? *base - own : 0;
    if (shift && own)
        tl_capture_warn(capture, "moved_dump",
                        "%s says that it starts at 0x%" PRIx64 ", but is put at 0x%" PRIx64
                        " as asked",
                        file->path, own, *base);
    size_t kept = 0;
    for (size_t i = 0; i < dump->pieces.count; i++) {
        tl_dump_piece piece = dump->pieces.items[i];
        if (base && piece.address - own + piece.size > UINT64_MAX - *base)
            return tl_fail(error, TL_ERROR_ARGUMENT, "%s: it would go past the last address",
                           file->path);
        piece.address += shift;
        dump->pieces.items[kept] = piece;
        kept += piece.size != 0;
    }
    dump->pieces.count = kept;
    return TL_OK;
}
