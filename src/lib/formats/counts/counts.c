#include "formats/counts/counts.h"

#include "formats/counts/file.h"
#include "formats/format.h"

#include <inttypes.h>

static bool recognise(const tl_opening *opening)
{
    return opening->head.size >= TL_COUNTS_MAGIC_SIZE &&
           !memcmp(opening->head.start, TL_COUNTS_MAGIC, TL_COUNTS_MAGIC_SIZE);
}

int tl_counts_check_filters(const tl_capture *capture, tl_error *error)
{
    const tl_capture_options *options = &capture->options;
    const tl_filter *filter = &capture->filter;
    const char *lack = filter->has_times         ? "times to filter by"
                       : filter->threads.count   ? "code by thread to filter"
                       : filter->processes.count ? "code by process to filter"
                       : options->only_cpu_count ? "CPUs to filter by"
                       : options->id_count       ? "trace IDs to filter by"
                       : options->buffer         ? "buffers to filter by"
                                                 : NULL;
    return lack ? tl_counts_refuse(capture, lack, error) : TL_OK;
}

static bool passes(const tl_count_set *set, const tl_filter *filter, uint64_t number)
{
    const tl_count_row *row = &set->tables[TL_COUNTS_BINARIES].items[number - 1];
    tl_binary binary = {.path = tl_count_set_text(set, row->binary.path),
                        .name = tl_count_set_text(set, row->binary.name)};
    tl_filter_mark_binary(filter, &binary);
    return binary.is_selected;
}

void tl_counts_add_capture(tl_count_set *set, const tl_capture *capture)
{
    enum { FEW_ROWS = 1 << 14 };
    /* Joining whenever the rows have doubled bounds both the memory and the sorting. */
    if (tl_count_set_rows(set) > 2 * set->joined_count + FEW_ROWS)
        tl_count_set_join(set, NULL);
    tl_count_rows *ranges = &set->tables[TL_COUNTS_RANGES];
    size_t first = ranges->count;
    tl_fields body = capture->counts->body;
    tl_counts_file_read(set, &body);
    for (size_t i = first; capture->filter.binaries.count && i < ranges->count; i++) {
        tl_count_row *row = &ranges->items[i];
        if (!passes(set, &capture->filter, row->range.binary))
            row->range.count = 0;
        if (row->range.next_binary && !passes(set, &capture->filter, row->range.next_binary))
            row->range.arrivals = 0;
    }
}

static const char *keep_text(tl_capture *capture, const tl_count_set *set, uint64_t number)
{
    return tl_pool_format(&capture->pool, "%s", tl_count_set_text(set, number));
}

static void repeat_warnings(tl_capture *capture, const tl_count_set *set)
{
    const tl_count_rows *warnings = &set->tables[TL_COUNTS_WARNINGS];
    const tl_count_row *totals = set->tables[TL_COUNTS_TOTALS].items;
    for (size_t i = 0; i < warnings->count; i++) {
        const tl_count_row *row = &warnings->items[i];
        const char *code = keep_text(capture, set, row->warning.code);
        tl_capture_warn(capture, code, "%s: %s (%s) in %" PRIu64 " of %" PRIu64 " recording%s",
                        capture->path,
                        row->warning.is_lossy ? "trace was lost" : "some figures are uncertain",
                        code, row->warning.recordings, totals->totals.recordings,
                        totals->totals.recordings == 1 ? "" : "s");
        if (row->warning.is_lossy)
            tl_capture_mark_loss(capture);
    }
}

static int by_cost(const void *one, const void *other)
{
    const tl_counted_binary *a = one;
    const tl_counted_binary *b = other;
    int order = TL_COMPARE(b->instructions, a->instructions);
    order = order ? order : TL_COMPARE(b->samples, a->samples);
    order = order ? order : strcmp(a->path, b->path);
    return order ? order : strcmp(a->build_id, b->build_id);
}

static void list_binaries(tl_capture *capture, const tl_count_set *set, tl_counts_content *content)
{
    const tl_count_rows *functions = &set->tables[TL_COUNTS_FUNCTIONS];
    for (size_t i = 0; i < functions->count;) {
        uint64_t number = functions->items[i].function.binary;
        const tl_count_row *row = &set->tables[TL_COUNTS_BINARIES].items[number - 1];
        tl_counted_binary sum = {keep_text(capture, set, row->binary.name),
                                 keep_text(capture, set, row->binary.path),
                                 .build_id = keep_text(capture, set, row->binary.id)};
        for (; i < functions->count && functions->items[i].function.binary == number; i++) {
            sum.instructions += functions->items[i].function.own.instructions;
            sum.samples += functions->items[i].function.samples;
        }
        if (sum.instructions || sum.samples)
            tl_pool_add(&capture->pool, &content->binaries, sum);
    }
    tl_vector_sort(&content->binaries, by_cost);
}

static void describe(tl_capture *capture, const tl_count_set *set, tl_counts_content *content)
{
    const tl_count_row *row = set->tables[TL_COUNTS_TOTALS].items;
    content->summary = (tl_counts_summary){row->totals.recordings, row->totals.lossy_recordings,
                                           row->totals.instructions, row->totals.samples};
    if ((row = tl_vector_last(&set->tables[TL_COUNTS_RESOLUTIONS]))) {
        tl_time_unit unit = row->resolution.in_ticks ? TL_TIME_TICKS : TL_TIME_NANOSECONDS;
        content->resolution = (tl_resolution){
            true, {row->resolution.timestamps, unit}, {row->resolution.readings, unit}};
    }
    list_binaries(capture, set, content);
    repeat_warnings(capture, set);
    capture->counts = content;
}

static int take_body(tl_capture *capture, tl_fields whole, tl_error *error)
{
    tl_counts_content *content = tl_pool_new(&capture->pool, sizeof *content);
    int status = content ? tl_counts_file_unwrap(capture->path, whole, &content->body, error)
                         : tl_fail_memory(error);
    if (!content || status != TL_OK)
        return status;
    tl_count_set set = {0};
    tl_fields rest = content->body;
    const char *damage = tl_counts_file_read(&set, &rest);
    if (!damage && tl_count_set_join(&set, NULL) == TL_OK)
        describe(capture, &set, content);
    else if (set.failed)
        status = tl_fail_memory(error);
    else
        status = tl_fail(error, TL_ERROR_FORMAT,
                         "%s: this file of counts is damaged before offset %zu: %s", capture->path,
                         whole.left - rest.left, damage ? damage : "its sums are too large");
    tl_count_set_release(&set);
    return status;
}

static int load(tl_capture *capture, const tl_opening *opening, tl_error *error)
{
    int status = tl_counts_check_filters(capture, error);
    if (status != TL_OK)
        return status;
    tl_file *file = tl_capture_make_seekable(capture, opening->file, error);
    if (!file)
        return TL_ERROR_IO;
    if (file->size > TL_MOST_COUNTS_BYTES)
        return tl_fail(error, TL_ERROR_FORMAT, "%s: a file of counts may have at most %d bytes",
                       capture->path, TL_MOST_COUNTS_BYTES);
    uint8_t *bytes = tl_pool_new(&capture->pool, (size_t)file->size);
    if (!bytes)
        return tl_fail_memory(error);
    ptrdiff_t size = tl_file_read(file, 0, bytes, (size_t)file->size);
    return size < 0 ? tl_fail(error, TL_ERROR_IO, "%s: %s", file->path, strerror((int)-size))
                    : take_body(capture, (tl_fields){bytes, .left = (size_t)size}, error);
}

const tl_capture_kind tl_counts_capture = {"counts", NULL, recognise, load,
                                           .head_size = TL_COUNTS_MAGIC_SIZE};

const tl_counts_summary *tl_capture_counts(const tl_capture *capture)
{
    return capture->counts ? &capture->counts->summary : NULL;
}

const tl_counted_binary *tl_capture_counted_binary(const tl_capture *capture, size_t index)
{
    const tl_counts_content *content = capture->counts;
    return content && index < content->binaries.count ? &content->binaries.items[index] : NULL;
}
