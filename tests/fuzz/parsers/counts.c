/* A file of counts. The input is also read as a body, since no mutation keeps the checksum right.
 */
#include "formats/counts/file.h"
#include "parser.h"

#include <traceloom.h>

static bool rewrite(tl_fields body, tl_text *file)
{
    tl_count_set set = {0};
    bool is_sound = !tl_counts_file_read(&set, &body) && tl_count_set_join(&set, NULL) == TL_OK &&
                    tl_counts_file_write(&set, file) && !file->failed;
    tl_count_set_release(&set);
    return is_sound;
}

/* The filter keeps an export from making a file for each binary. */
static void analyse(const tl_text *file, const char *format)
{
    static const char *const binaries[] = {"libshared.so", NULL};
    tl_capture *capture =
        tl_capture_open_memory("input", file->bytes, file->size,
                               &(tl_capture_options){sizeof(tl_capture_options),
                                                     .only_binaries = format ? binaries : NULL},
                               NULL);
    require(capture);
    tl_analysis_options options = {sizeof options, format, .gathers = TL_GATHER_COUNTS};
    tl_analysis *analysis = tl_analysis_new(&options, NULL);
    if (analysis && !tl_capture_visit(capture, tl_analysis_visitor(analysis)) &&
        !tl_analysis_finish(analysis, NULL) && format)
        tl_analysis_export(analysis, &(tl_export_options){sizeof(tl_export_options), .path = "out"},
                           NULL);
    tl_analysis_free(analysis);
    tl_capture_close(capture);
}

static void parse_counts(tl_pool *pool, const uint8_t *data, size_t size)
{
    tl_fields body = {data, .left = size};
    tl_fields written;
    tl_text once = {0};
    tl_text twice = {0};
    (void)pool;
    tl_counts_file_unwrap("input", body, &written, NULL);
    if (rewrite(body, &once)) {
        tl_fields file = {(const uint8_t *)once.bytes, .left = once.size};
        require(tl_counts_file_unwrap("input", file, &written, NULL) == TL_OK);
        require(rewrite(written, &twice) && twice.size == once.size &&
                !memcmp(once.bytes, twice.bytes, once.size));
        analyse(&once, NULL);
        analyse(&once, "autofdo");
    }
    tl_text_release(&once);
    tl_text_release(&twice);
}

FUZZ_PARSER(counts, parse_counts)
