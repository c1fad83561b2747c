#include "formats/raw/survey.h"

#include "detect/candidates.h"
#include "detect/saving.h"

enum { WINDOW = 32 << 10 };

/* If the samples show no trace, a file is searched this far, and for at most so many parts that are
 * more than fill. */
enum { SEARCHED_BYTES = 256 << 20, SEARCHED_PARTS = 8 };

/* A part that cannot be read is left to the reader, which says so. */
static tl_bytes read_part(tl_file *file, uint64_t position, uint8_t *room, size_t size)
{
    ptrdiff_t got = tl_file_read(file, position, room, size);
    return (tl_bytes){room, got < 0 ? 0 : (size_t)got};
}

/* The last window ends with the file. */
static void add_windows(tl_windows *windows, tl_file *file, uint8_t *room)
{
    uint64_t start = windows->items[0].size;
    uint64_t count = TL_MIN((file->size - start + WINDOW - 1) / WINDOW, TL_MOST_WINDOWS - 1U);
    uint64_t step = TL_MAX((file->size - start) / count, (uint64_t)WINDOW);
    for (uint64_t left = count; left--; room += WINDOW) {
        uint64_t position = file->size - left * step - WINDOW + TL_DSTREAM_BLOCK - 1;
        position = TL_MAX(position - position % TL_DSTREAM_BLOCK, start);
        windows->items[windows->count++] = read_part(file, position, room, WINDOW);
    }
}

/* Short trace, or the only sync packet of a long one, may lie between the windows. Each part
 * overlaps the one before, in case it lies across their border. */
static tl_explanation *search(const tl_opening *opening, tl_explanation *best, uint8_t *room,
                              uint64_t *searched)
{
    tl_file *file = opening->file;
    size_t parts = 0;
    while (best && !best->is_trace && parts < SEARCHED_PARTS &&
           *searched < TL_MIN(file->size, (uint64_t)SEARCHED_BYTES)) {
        tl_bytes part = read_part(file, *searched - WINDOW, room, TL_HEAD_BYTES + WINDOW);
        *searched = TL_MIN(*searched + TL_HEAD_BYTES, file->size);
        if (tl_skip_fill(part, 0) == part.size)
            continue;
        parts++;
        tl_explanation *next = tl_explain(&(tl_windows){{part}, 1}, &opening->framing);
        bool is_better = !next || next->is_trace;
        tl_explanation_free(is_better ? best : next);
        best = is_better ? next : best;
    }
    return best;
}

/* A small ring may have its only sync packet across its end. Its frames keep their phase. */
static tl_explanation *explain_ring(const tl_opening *opening, size_t pointer)
{
    tl_bytes head = opening->head;
    size_t newer = pointer - pointer % TL_FRAME_BYTES;
    uint8_t *bytes = malloc(head.size);
    if (!bytes)
        return NULL;
    memcpy(bytes, head.start + newer, head.size - newer);
    memcpy(bytes + head.size - newer, head.start, newer);
    tl_explanation *found = tl_explain(&(tl_windows){{{bytes, head.size}}, 1}, &opening->framing);
    free(bytes);
    return found;
}

/* In a short dump, the filler for a missing line can outweigh all the trace before it. */
static tl_explanation *explain_head(const tl_opening *opening)
{
    tl_explanation *whole = tl_explain(&(tl_windows){{opening->head}, 1}, &opening->framing);
    const tl_hole *hole = tl_holes_find(opening->file->holes, 0);
    if (!whole || whole->is_trace || !hole || !hole->from)
        return whole;
    tl_bytes part = tl_bytes_head(opening->head, (size_t)hole->from);
    tl_explanation *first = tl_explain(&(tl_windows){{part}, 1}, &opening->framing);
    bool is_better = !first || first->is_trace;
    tl_explanation_free(is_better ? whole : first);
    return is_better ? first : whole;
}

tl_explanation *tl_raw_survey(const tl_opening *opening, const uint64_t *write_pointer,
                              uint64_t *searched)
{
    tl_file *file = opening->file;
    tl_windows windows = {{opening->head}, 1};
    *searched = opening->head.size;
    if (write_pointer && *write_pointer < file->size && file->size == opening->head.size &&
        file->size % TL_FRAME_BYTES == 0)
        return explain_ring(opening, (size_t)*write_pointer);
    if (file->is_stream || opening->head.size < TL_HEAD_BYTES || file->size <= opening->head.size)
        return explain_head(opening);
    uint8_t *room = malloc(TL_HEAD_BYTES + WINDOW);
    if (!room)
        return NULL;
    add_windows(&windows, file, room);
    tl_explanation *best = search(opening, tl_explain(&windows, &opening->framing), room, searched);
    free(room);
    return best;
}

uint64_t tl_raw_skip_junk(const tl_opening *opening, const tl_identity *identity, bool *failed)
{
    if (tl_candidate_of(identity->guess.protocol)->rules->sync.size)
        return 0;
    tl_file *file = opening->file;
    tl_bytes part = opening->head;
    uint8_t *room = NULL;
    uint64_t position = 0;
    bool has_junk = false;
    size_t start;
    while ((start = tl_identity_first(identity, part, &has_junk)) == part.size &&
           part.size == TL_HEAD_BYTES && !file->is_stream &&
           position < SEARCHED_PARTS * (uint64_t)TL_HEAD_BYTES) {
        if (!room && !(room = malloc(TL_HEAD_BYTES))) {
            *failed = true;
            break;
        }
        part = read_part(file, position += part.size, room, TL_HEAD_BYTES);
    }
    free(room);
    return has_junk && start < part.size ? position + start : 0;
}
