/* Rows, reports, and interrupting a reading. */
#include "api/support.h"

static void ranges_do_not_depend_on_the_batch(void **state)
{
    (void)state;
    static tl_range_row rows[1000];
    uint64_t first_digest = 0;
    for (size_t capacity = 1; capacity <= TL_COUNT(rows); capacity *= 10) {
        tl_capture *captures[] = {open_system(), open_capture("demo", NULL)};
        tl_row_reader *reader = tl_row_reader_new(captures, 2, NULL, NULL);
        uint64_t of_worker = 0;
        uint64_t total = 0;
        uint64_t digest = 0;
        ptrdiff_t count;
        while ((count = tl_row_reader_ranges(reader, rows, capacity, NULL)) > 0) {
            for (const tl_range_row *row = rows; row < rows + count; row++) {
                total += row->range.instructions;
                of_worker += row->origin.thread == WORKER_ID ? row->range.instructions : 0;
                digest = digest * 31 + row->range.end + (uint64_t)row->origin.time +
                         (uint64_t)row->origin.code_file + row->origin.source;
            }
        }
        assert_int_equal(count, 0);
        assert_int_equal(total, SYSTEM + DEMO);
        assert_int_equal(of_worker, WORKER);
        first_digest = capacity == 1 ? digest : first_digest;
        assert_int_equal(digest, first_digest);
        assert_int_equal(tl_row_reader_ranges(reader, rows, 0, NULL), TL_ERROR_ARGUMENT);
        tl_row_reader_free(reader);
        tl_capture_close(captures[0]);
        tl_capture_close(captures[1]);
    }
}

static void an_element_has_its_whole_text(void **state)
{
    (void)state;
    static const char part[] = "a text that takes many elements ";
    tl_capture *capture = open_capture("uia.bin", UIA_OPTIONS);
    tl_row_options options = {sizeof options, .kinds = 1 << TL_ELEMENT_MESSAGE};
    tl_row_reader *reader = tl_row_reader_new(&capture, 1, &options, NULL);
    tl_element_row row;
    size_t found = 0;
    while (tl_row_reader_elements(reader, &row, 1, NULL) > 0) {
        assert_int_equal(row.element.kind, TL_ELEMENT_MESSAGE);
        found += row.text_size == 9 * strlen(part) &&
                 !memcmp(tl_row_reader_text(reader) + row.text_start, part, strlen(part));
    }
    assert_int_equal(found, 1);
    tl_row_reader_free(reader);
    tl_capture_close(capture);
}

typedef struct frames {
    size_t entered;
    size_t left;
} frames;

static void count_frames(void *user, const tl_flow_row *rows, size_t count)
{
    frames *self = user;
    for (size_t i = 0; i < count; i++) {
        self->entered += rows[i].kind == TL_FLOW_ENTER && *rows[i].function->name;
        self->left += rows[i].kind == TL_FLOW_LEAVE;
    }
}

static void every_frame_of_the_flow_is_left(void **state)
{
    (void)state;
    tl_capture *capture = open_system();
    frames counted = {0};
    assert_int_equal(tl_flow_rows(&capture, 1, count_frames, &counted, NULL), TL_OK);
    assert_true(counted.entered > 1000);
    assert_int_equal(counted.left, counted.entered);
    tl_capture_close(capture);
}

static int refuse(void *user, const char *bytes, size_t size)
{
    (void)bytes;
    *(size_t *)user += size;
    return 1;
}

static void a_client_may_end_a_listing(void **state)
{
    (void)state;
    tl_capture *capture = open_capture("two_cores.bin", UIA_OPTIONS);
    size_t size = 0;
    tl_written_options options = {sizeof options, .write = refuse, .user = &size};
    assert_int_equal(tl_report_written(&capture, 1, &options, NULL), TL_ERROR_INTERRUPTED);
    assert_true(size > 0);
    assert_int_equal(tl_report_written(&capture, 1, NULL, NULL), TL_ERROR_ARGUMENT);
    tl_capture_close(capture);
}

static void an_interrupted_capture_is_neither_read_nor_exported(void **state)
{
    (void)state;
    tl_capture *capture = open_capture("demo", NULL);
    tl_analysis *analysis = analyse(capture, (tl_analysis_options){.format = "folded"});
    tl_capture_interrupt(capture);
    tl_export_options options = {sizeof options, .path = "interrupted.folded"};
    assert_int_equal(tl_analysis_export(analysis, &options, NULL), TL_ERROR_INTERRUPTED);
    assert_int_not_equal(remove(options.path), 0);
    assert_int_equal(tl_capture_count(capture), TL_ERROR_INTERRUPTED);
    assert_int_equal(tl_capture_read(capture, &(tl_element){0}, 1, NULL), TL_ERROR_INTERRUPTED);
    tl_analysis_free(analysis);
    tl_capture_close(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_do_not_depend_on_the_batch),
        cmocka_unit_test(an_element_has_its_whole_text),
        cmocka_unit_test(every_frame_of_the_flow_is_left),
        cmocka_unit_test(a_client_may_end_a_listing),
        cmocka_unit_test(an_interrupted_capture_is_neither_read_nor_exported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
