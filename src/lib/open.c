/* Opening a capture of any kind. */
#include "formats/armnn/armnn.h"
#include "error.h"
#include "model/user_files.h"
#include "formats/uia/uia.h"

#include "formats/perf/perf.h"
#include "formats/raw/raw.h"
#include "read/reader.h"
#include "formats/snapshot/snapshot.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct opening {
    tl_capture *capture;
    tl_framing_request framing;
    tl_list given; /* of tl_user_file */
    tl_error *error;
} opening;

static int load_snapshot(opening *self, const char *folder)
{
    tl_capture *capture = self->capture;
    if (capture->options.sources && *capture->options.sources)
        return tl_fail(
            self->error, TL_ERROR_ARGUMENT,
            "%s: a snapshot describes its own sources; give its trace file to use --source",
            folder);
    int status = tl_snapshot_load(capture, folder, &self->framing, self->error);

    tl_list mappings = {0};
    for (size_t i = 0; i < self->given.count; i++)
        tl_user_file_place(capture, self->given.items[i], &mappings);
    for (size_t i = 0; i < capture->buffers.count; i++) {
        const tl_list *sources = &((tl_buffer_entry *)capture->buffers.items[i])->sources;
        for (size_t k = 0; k < sources->count * mappings.count; k++)
            tl_capture_show_code(capture, sources->items[k / mappings.count],
                                 mappings.items[k % mappings.count]);
    }
    return status;
}

static int load_content(opening *self, tl_file *file, tl_bytes head)
{
    if (head.size >= SELFMAG && !memcmp(head.start, ELFMAG, SELFMAG))
        return tl_fail(self->error, TL_ERROR_FORMAT,
                       "%s is a program, not trace; give it with --elf", file->path);

    const tl_capture_options *options = &self->capture->options;
    bool declared_raw = (options->sources && *options->sources) || self->framing.has_framing;
    if (!declared_raw && tl_armnn_recognise(head.start, head.size))
        return tl_armnn_load(self->capture, file, self->error);
    if (!declared_raw && tl_uia_recognise(head.start, head.size))
        return tl_uia_load(self->capture, file, &self->given, self->error);
    return tl_raw_load(self->capture, file, head, &self->framing, &self->given, self->error);
}

static int load_file(opening *self, tl_file *file)
{
    /* Reading the whole head takes milliseconds, and a perf.data has no use for it. */
    uint8_t magic[8];
    ptrdiff_t got = tl_file_read(file, 0, magic, sizeof magic);
    if (got > 0 && tl_perf_recognise(magic, (size_t)got))
        return tl_perf_load(self->capture, file, &self->given, self->error);

    size_t size = file->size < TL_HEAD_BYTES ? (size_t)file->size : TL_HEAD_BYTES;
    uint8_t *head = malloc(size + 1);
    got = head ? tl_file_read(file, 0, head, size) : -ENOMEM;
    int status = got < 0 ? tl_fail(self->error, head ? TL_ERROR_IO : TL_ERROR_MEMORY, "%s: %s",
                                   file->path, strerror((int)-got))
                         : load_content(self, file, (tl_bytes){head, (size_t)got});
    free(head);
    return status;
}

/* `perf record --kcore` and System Analyzer each write a folder around their file. */
static int load_folder(opening *self, const char *folder)
{
    static const char *const names[] = {"data", "systemAnalyzerData.bin"};
    tl_pool *pool = &self->capture->pool;
    for (size_t i = 0;
         i < TL_COUNT(names) && access(tl_pool_format(pool, "%s/snapshot.ini", folder), F_OK);
         i++) {
        int problem;
        tl_file *file = tl_capture_open_file(
            self->capture, tl_pool_format(pool, "%s/%s", folder, names[i]), &problem);
        if (file)
            return load_file(self, file);
    }
    return load_snapshot(self, folder);
}

static int load_path(opening *self, const char *path)
{
    tl_capture *capture = self->capture;
    const char *slash = strrchr(path, '/');
    if (!strcmp(slash ? slash + 1 : path, "snapshot.ini"))
        return load_snapshot(
            self, slash ? tl_pool_format(&capture->pool, "%.*s", (int)(slash - path), path) : ".");
    int problem;
    tl_file *file = tl_capture_open_file(capture, path, &problem);
    if (file)
        return load_file(self, file);
    if (problem == EISDIR)
        return load_folder(self, path);
    return tl_fail(self->error, TL_ERROR_IO, "%s: %s", path, strerror(problem));
}

static int load(tl_capture *capture, tl_error *error)
{
    opening self = {.capture = capture, .error = error};
    int status = tl_framing_parse(capture->options.framing, &self.framing, error);
    if (status == TL_OK)
        status = tl_user_file_open(capture, &self.given, error);
    return status == TL_OK ? load_path(&self, capture->path) : status;
}

tl_capture *tl_capture_open(const char *path, const tl_capture_options *options, tl_error *error)
{
    tl_capture *capture = tl_capture_start(path, options, error);
    if (!capture)
        return NULL;
    int status = load(capture, error);
    if (status == TL_OK || capture->pool.failed)
        status = tl_capture_finish(capture, error);
    if (status == TL_OK)
        return capture;
    tl_capture_close(capture);
    return NULL;
}

void tl_capture_close(tl_capture *capture)
{
    if (!capture)
        return;
    tl_reader_free(capture->readers[0]);
    tl_reader_free(capture->readers[1]);
    tl_capture_release(capture);
    free(capture);
}
