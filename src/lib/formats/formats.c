/* Choosing the kind of a capture by its content. */
#include "error.h"
#include "formats/compressed.h"
#include "formats/format.h"
#include "formats/wrapped/orbflow.h"
#include "support/compression.h"

#include <errno.h>
#include <unistd.h>

extern const tl_capture_kind tl_snapshot_capture, tl_perf_capture, tl_counts_capture,
    tl_text_capture, tl_armnn_capture, tl_uia_capture, tl_wrapped_capture;

/* The first that recognises a file takes it. Reading a long head takes milliseconds, so those that
 * need little of it come first. */
static const tl_capture_kind *const kinds[] = {
    &tl_snapshot_capture, &tl_perf_capture, &tl_counts_capture,  &tl_text_capture,
    &tl_armnn_capture,    &tl_uia_capture,  &tl_wrapped_capture, &tl_raw_capture,
};

/* Returns a tl_status. */
static int read_head(tl_opening *opening, size_t size, tl_error *error)
{
    size = (size_t)TL_MIN(size, opening->file->size);
    if (opening->head.start && size <= opening->head.size)
        return TL_OK;
    uint8_t *bytes = realloc((void *)opening->head.start, size + 1);
    if (!bytes)
        return tl_fail_memory(error);
    ptrdiff_t got = tl_file_read(opening->file, 0, bytes, size);
    opening->head = (tl_bytes){bytes, got < 0 ? 0 : (size_t)got};
    return got < 0 ? tl_fail(error, TL_ERROR_IO, "%s: %s", opening->file->path, strerror((int)-got))
                   : TL_OK;
}

static bool is_ruled_out(const tl_capture *capture, const tl_opening *opening,
                         const tl_capture_kind *kind)
{
    const char *const *sources = capture->options.sources;
    return kind->is_weakly_marked && ((sources && *sources) || opening->framing.has_framing);
}

/* A pipe that soon ends, or that is kept full, carries a saved file. That is better read whole,
 * since it can then be sorted. */
static bool is_trickle(const tl_capture *capture, const tl_opening *opening)
{
    enum { FULL_PIPE = 64 << 10 };
    size_t most = TL_MIN(opening->head.size + FULL_PIPE, TL_HEAD_BYTES);
    return tl_file_await(opening->file, 0, 1, most, capture->options.pipe_wait_ms) < most;
}

/* Returns the kind that an open pipe should be followed as, or NULL. */
static const tl_capture_kind *kind_to_follow(const tl_capture *capture, const tl_opening *opening)
{
    /* A filter of time needs the log's clocks, which later packets may set. */
    for (size_t i = 0; i < TL_COUNT(kinds) && !capture->filter.has_times; i++)
        if (kinds[i]->can_follow && !is_ruled_out(capture, opening, kinds[i]) &&
            kinds[i]->can_follow(opening->head) && is_trickle(capture, opening))
            return kinds[i];
    return NULL;
}

static bool holds_another(const tl_capture_kind *kind, const tl_opening *opening)
{
    return kind && kind->convert && kind->recognise(opening);
}

static bool can_decide(const tl_capture *capture, const tl_opening *opening)
{
    for (size_t i = 0; i < TL_COUNT(kinds); i++)
        if (holds_another(kinds[i], opening))
            return true;
    return !tl_orbflow_may_follow(opening->head) && tl_raw_can_decide(capture, opening);
}

/* Reads a pipe that stays open until its first bytes are known for raw trace or for a kind that is
 * then `followed`, or fill a head. Sets `most` to the bytes that may be read without waiting for
 * more. Returns a tl_status. */
static int await_head(const tl_capture *capture, tl_opening *opening, size_t *most,
                      const tl_capture_kind **followed, tl_error *error)
{
    enum { ASK_AT_EVERY_PAUSE = 16 << 10 };
    for (size_t size = 0;;) {
        size_t least = TL_MIN(size + (size < ASK_AT_EVERY_PAUSE ? 1 : size / 4), TL_HEAD_BYTES);
        size = tl_file_await(opening->file, 0, least, TL_HEAD_BYTES, capture->options.pipe_wait_ms);
        if (size >= TL_HEAD_BYTES)
            return TL_OK;
        int status = read_head(opening, size, error);
        if (status != TL_OK || (*followed = kind_to_follow(capture, opening)) ||
            can_decide(capture, opening)) {
            *most = size;
            return status;
        }
    }
}

static int convert(tl_capture *capture, const tl_capture_kind *kind, tl_opening *opening,
                   size_t *most, tl_error *error)
{
    int status = kind->convert(capture, opening, error);
    const tl_capture_kind *followed;
    opening->head.size = 0;
    *most = SIZE_MAX;
    return status == TL_OK ? await_head(capture, opening, most, &followed, error) : status;
}

/* A capture that is refused gives no warnings, and a missing line may be the reason. */
static void add_first_loss(const tl_capture *capture, size_t first_warning, tl_error *error)
{
    for (size_t i = first_warning; i < capture->warnings.count; i++) {
        if (!capture->warnings.items[i]->lossy)
            continue;
        tl_error refusal = *error;
        tl_fail(error, refusal.status, "%s; %s", capture->warnings.items[i]->message, refusal.text);
        tl_suggest(error, tl_error_remedy(&refusal), refusal.status);
        return;
    }
}

int tl_formats_load_file(tl_capture *capture, tl_file *file, tl_error *error)
{
    tl_opening opening = {.file = file};
    const tl_capture_options *options = &capture->options;
    int status = tl_framing_parse(options->framing, &opening.framing, error);
    size_t first_warning = capture->warnings.count;
    size_t most = SIZE_MAX;
    const tl_capture_kind *followed = NULL;
    if (status == TL_OK)
        status = tl_capture_expand(capture, &opening.file, error);
    if (status == TL_OK)
        status = await_head(capture, &opening, &most, &followed, error);
    if (followed) {
        capture->format = followed->name;
        status = followed->follow(capture, &opening, error);
    }
    for (size_t i = 0; i < TL_COUNT(kinds) && status == TL_OK && !capture->format; i++) {
        const tl_capture_kind *kind = kinds[i];
        if (is_ruled_out(capture, &opening, kind) ||
            (status = read_head(&opening, TL_MIN(kind->head_size, most), error)) != TL_OK ||
            (kind->recognise && !kind->recognise(&opening)))
            continue;
        capture->format = kind->name;
        status = kind->convert ? convert(capture, kind, &opening, &most, error)
                               : kind->load(capture, &opening, error);
    }
    if (status == TL_ERROR_FORMAT && opening.file->holes && error)
        add_first_loss(capture, first_warning, error);
    free((void *)opening.head.start);
    return status;
}

bool tl_formats_is_raw(tl_file *file)
{
    tl_opening opening = {.file = file};
    bool is_raw = read_head(&opening, TL_HEAD_BYTES, NULL) == TL_OK &&
                  !tl_compression_find(opening.head.start, opening.head.size);
    for (size_t i = 0; is_raw && kinds[i] != &tl_wrapped_capture; i++)
        is_raw = !kinds[i]->recognise(&opening);
    free((void *)opening.head.start);
    return is_raw;
}

/* Returns the file that a folder holds, or if it has none, the one that a snapshot would. */
static const char *file_in_folder(tl_capture *capture)
{
    const char *first = NULL;
    for (size_t i = 0; i < TL_COUNT(kinds); i++) {
        if (!kinds[i]->file_in_folder)
            continue;
        const char *path =
            tl_pool_format(&capture->pool, "%s/%s", capture->path, kinds[i]->file_in_folder);
        if (!access(path, F_OK))
            return path;
        first = first ? first : path;
    }
    return first;
}

int tl_formats_load_path(tl_capture *capture, tl_error *error)
{
    int problem;
    const char *path = capture->path;
    tl_file *file = tl_capture_open_file(capture, path, &problem);
    if (!file && problem == EISDIR)
        file = tl_capture_open_file(capture, path = file_in_folder(capture), &problem);
    return file ? tl_formats_load_file(capture, file, error)
                : tl_fail(error, TL_ERROR_IO, "%s: %s", path, strerror(problem));
}
