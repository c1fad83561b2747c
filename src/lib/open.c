/* Opening and closing a capture of any kind. */
#include "error.h"
#include "formats/format.h"
#include "health/review.h"
#include "model/inputs.h"
#include "model/target.h"
#include "model/user_files.h"
#include "read/merger.h"
#include "read/order.h"
#include "read/reader.h"

static tl_capture *finish_opening(tl_capture *capture, int status, tl_error *error)
{
    if (status == TL_OK)
        status = tl_target_open(capture, &capture->target, error);
    if (status == TL_OK || capture->pool.failed)
        status = tl_capture_finish(capture, error);
    if (status == TL_OK)
        status = tl_buffers_put_in_order(capture, error);
    status = tl_capture_check_inputs(capture, status, error);
    for (size_t i = 0; i < capture->files.count; i++)
        tl_file_seal(capture->files.items[i]);
    if (status == TL_OK)
        status = tl_review_start(capture, error);
    if (status == TL_OK)
        return capture;
    tl_capture_close(capture);
    return NULL;
}

tl_capture *tl_capture_open(const char *path, const tl_capture_options *options, tl_error *error)
{
    tl_capture *capture = tl_capture_start(path, options, error);
    if (!capture)
        return NULL;
    int status = tl_user_files_open(capture, error);
    return finish_opening(capture, status == TL_OK ? tl_formats_load_path(capture, error) : status,
                          error);
}

tl_capture *tl_capture_open_memory(const char *name, const void *bytes, size_t size,
                                   const tl_capture_options *options, tl_error *error)
{
    if (size && !bytes) {
        tl_fail(error, TL_ERROR_ARGUMENT, "a capture in memory needs its bytes");
        return NULL;
    }
    tl_capture *capture = tl_capture_start(name, options, error);
    if (!capture)
        return NULL;
    tl_file *file = tl_pool_new(&capture->pool, sizeof *file);
    int status = file ? tl_user_files_open(capture, error) : TL_ERROR_MEMORY;
    if (status == TL_OK) {
        *file = tl_file_borrow(capture->path, bytes, size);
        status = tl_formats_load_file(capture, file, error);
    }
    return finish_opening(capture, status, error);
}

void tl_capture_close(tl_capture *capture)
{
    if (!capture)
        return;
    tl_reader_free(capture->readers[0]);
    tl_reader_free(capture->readers[1]);
    tl_merger_free(capture->merger);
    tl_review_free(capture->review);
    tl_capture_release(capture);
    free(capture);
}
