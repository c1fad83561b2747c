/* Typed times, windows that are set on an open capture, and reading in order of time. */
#include "api/support.h"

#define WINDOW(...) (&(tl_time_window){sizeof(tl_time_window), __VA_ARGS__})

static tl_time parsed(tl_capture *capture, const char *text)
{
    tl_error error;
    tl_time moment = {0};
    if (tl_time_parse(&capture, 1, text, &moment, &error) != TL_OK)
        fail_msg("%s", error.text);
    return moment;
}

static void times_are_written_in_their_unit(void **state)
{
    static const struct {
        tl_time time;
        const char *moment;
        const char *duration;
    } cases[] = {
        {{87, TL_TIME_NANOSECONDS}, "87 ns", "87 ns"},
        {{1250400, TL_TIME_NANOSECONDS}, "1.250400 ms", "1.250 ms"},
        {{190600624, TL_TIME_NANOSECONDS}, "190.600624 ms", "190.6 ms"},
        {{4002848496, TL_TIME_NANOSECONDS}, "4.002848496 s", "4.003 s"},
        {{1, TL_TIME_TICKS}, "1 tick", "1 tick"},
        {{5000009, TL_TIME_CYCLES}, "5,000,009 cycles", "5,000,009 cycles"},
        {{UINT64_MAX, TL_TIME_INSTRUCTIONS},
         "18,446,744,073,709,551,615 instructions",
         "18,446,744,073,709,551,615 instructions"},
    };
    (void)state;
    for (size_t i = 0; i < TL_COUNT(cases); i++) {
        assert_string_equal(tl_time_format(cases[i].time).text, cases[i].moment);
        assert_string_equal(tl_duration_format(cases[i].time).text, cases[i].duration);
    }
}

static void a_time_is_read_against_the_span(void **state)
{
    (void)state;
    tl_capture *capture = open_system();
    uint64_t first = 0;
    uint64_t last = 0;
    assert_int_equal(tl_capture_time_unit(capture), TL_TIME_NANOSECONDS);
    assert_int_equal(tl_capture_time_span(capture, TL_TIME_NANOSECONDS, &first, &last), TL_OK);
    assert_true(first < last);
    assert_int_equal(parsed(capture, "+2us").value, first + 2000);
    assert_int_equal(parsed(capture, "end-1.5us").value, last - 1500);
    tl_time end = {last, TL_TIME_NANOSECONDS};
    assert_int_equal(parsed(capture, tl_time_format(end).text).value, last);
    assert_int_equal(tl_capture_time_span(capture, TL_TIME_CYCLES, &first, &last),
                     TL_ERROR_ARGUMENT);
    tl_capture_close(capture);
}

static void a_real_unit_needs_the_rate(void **state)
{
    (void)state;
    tl_capture *capture = open_capture("demo", NULL);
    tl_error error;
    tl_time moment;
    assert_int_equal(tl_time_parse(&capture, 1, "1ms", &moment, &error), TL_ERROR_ARGUMENT);
    assert_string_equal(tl_error_remedy(&error), "give_rate");
    assert_int_equal(parsed(capture, "1,200").unit, TL_TIME_TICKS);
    tl_capture_close(capture);
}

static uint64_t counted(tl_capture *capture)
{
    assert_int_equal(tl_capture_count(capture), TL_OK);
    return tl_capture_source(capture, 0)->totals->instructions;
}

static void an_open_capture_takes_one_window_after_another(void **state)
{
    enum { WINDOWS = 7 };
    (void)state;
    tl_capture *capture = open_capture("demo", NULL);
    uint64_t first = parsed(capture, "start").value;
    uint64_t step = (parsed(capture, "end").value - first) / WINDOWS + 1;
    uint64_t total = 0;
    for (uint64_t i = WINDOWS; i-- > 0;) {
        assert_int_equal(
            tl_capture_set_window(capture, WINDOW(first + i * step, first + (i + 1) * step - 1,
                                                  .unit = TL_TIME_TICKS)),
            TL_OK);
        uint64_t own = counted(capture);
        assert_int_equal(read_instructions(capture), own);
        assert_true(own < DEMO);
        total += own;
    }
    assert_int_equal(total, DEMO);
    assert_int_equal(tl_capture_set_window(capture, NULL), TL_OK);
    assert_int_equal(counted(capture), DEMO);
    assert_true(tl_capture_resolution(capture).is_known);
    assert_int_equal(tl_capture_set_window(capture, WINDOW(.flags = 1 << 9)), TL_ERROR_UNSUPPORTED);
    tl_capture_close(capture);
}

static void a_large_capture_is_read_only_around_the_window(void **state)
{
    (void)state;
    tl_capture *capture = open_capture("long", NULL);
    tl_capture *plain = open_capture("long", OPTIONS(.decode_flags = TL_DECODE_PLAIN));
    const tl_source *source = tl_capture_source(capture, 0);
    uint64_t from = parsed(capture, "-30,000,000").value;
    const tl_time_window *window = WINDOW(from, from + 3000000, .unit = TL_TIME_TICKS);
    assert_int_equal(tl_capture_set_window(capture, window), TL_OK);
    assert_int_equal(tl_capture_set_window(plain, window), TL_OK);
    assert_int_equal(counted(capture), counted(plain));
    assert_int_equal(source->totals->path_digest, tl_capture_source(plain, 0)->totals->path_digest);
    assert_true(source->totals->instructions && tl_source_reach(source).from);
    assert_true(source->buffer->bytes_read < source->buffer->length / 4);

    /* What precedes the window is short enough for an analysis to follow its stacks. */
    tl_analysis_free(analyse(capture, (tl_analysis_options){0}));
    assert_int_equal(tl_source_reach(source).from, 0);
    tl_capture_close(capture);
    tl_capture_close(plain);
}

static void sources_are_merged_at_any_size_of_batch(void **state)
{
    (void)state;
    for (size_t capacity = 1; capacity <= BATCH; capacity *= 16) {
        tl_capture *capture = open_system();
        tl_element batch[BATCH];
        const tl_origin *origin = NULL;
        uint64_t latest = 0;
        uint64_t total = 0;
        ptrdiff_t count;
        while ((count = tl_capture_read_by_time(capture, batch, capacity, &origin)) > 0) {
            total += instructions_in(batch, (size_t)count);
            for (ptrdiff_t i = 0; i < count; i++) {
                uint64_t before = latest;
                tl_element_time(&batch[i], &latest);
                assert_true(latest >= before);
            }
        }
        assert_int_equal(count, 0);
        assert_int_equal(total, SYSTEM);
        assert_null(tl_capture_warning(capture, 0));
        tl_capture_close(capture);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_written_in_their_unit),
        cmocka_unit_test(a_time_is_read_against_the_span),
        cmocka_unit_test(a_real_unit_needs_the_rate),
        cmocka_unit_test(an_open_capture_takes_one_window_after_another),
        cmocka_unit_test(a_large_capture_is_read_only_around_the_window),
        cmocka_unit_test(sources_are_merged_at_any_size_of_batch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
