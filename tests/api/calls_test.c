/* Single calls, backtraces and differences. */
#include "api/support.h"

#define CALLS(...) (&(tl_calls_options){sizeof(tl_calls_options), __VA_ARGS__})

enum { PARTITIONS = 258, STOPPED = 7 };

TEST(the_slowest_call_leads_to_its_stack)
{
    tl_capture *capture = open_capture("demo", NULL);
    tl_calls *calls = tl_calls_measure(&capture, 1, CALLS(.function = "partition"), NULL);
    REQUIRE(calls);
    const tl_calls_summary *summary = tl_calls_summarize(calls);
    const tl_call *slowest = tl_calls_slowest(calls, 0);
    REQUIRE(slowest);
    assert_int_equal(summary->count, PARTITIONS);
    assert_int_equal(summary->unit, TL_TIME_TICKS);
    assert_int_equal(slowest->elapsed.time, summary->elapsed[TL_TIME_TICKS].maximum);
    assert_int_equal(tl_calls_function(calls, 0)->calls, PARTITIONS);
    assert_null(tl_calls_slowest(calls, 10));
    assert_null(tl_calls_cause(calls, 10, 0));

    uint64_t explained = 0;
    for (size_t i = 0; tl_calls_cause(calls, 0, i); i++)
        explained += tl_calls_cause(calls, 0, i)->cost;
    assert_int_equal(explained, slowest->elapsed.time);

    tl_backtrace *backtrace =
        tl_backtrace_new(&capture, 1, &(tl_time){slowest->start, slowest->unit}, NULL);
    REQUIRE(backtrace);
    const tl_stack_frame *frame = tl_backtrace_frame(backtrace, 0, 0);
    assert_int_equal(tl_backtrace_thread(backtrace, 0)->frame_count, slowest->depth);
    assert_string_equal(frame->function, "partition");
    assert_int_equal(frame->address, slowest->function->address);
    assert_null(tl_backtrace_frame(backtrace, 0, slowest->depth));
    assert_null(tl_backtrace_frame(backtrace, 1, 0));
    tl_backtrace_free(backtrace);
    tl_calls_free(calls);
    tl_capture_close(capture);
}

TEST(the_calls_of_several_captures_are_summed)
{
    tl_capture *captures[] = {open_capture("demo", NULL), open_capture("demo", NULL)};
    tl_calls *calls = tl_calls_measure(captures, 2, CALLS(.function = "partition"), NULL);
    REQUIRE(calls);
    assert_int_equal(tl_calls_summarize(calls)->count, 2 * PARTITIONS);
    assert_null(tl_calls_function(calls, 1));
    tl_calls_free(calls);
    tl_capture_close(captures[0]);
    tl_capture_close(captures[1]);
}

typedef struct tally {
    uint64_t begun;
    uint64_t ended;
    uint64_t outermost; /* This counts their instructions. */
    uint64_t limit;
} tally;

static int count_call(void *user, const tl_call *call)
{
    tally *self = user;
    ++*(call->exit == TL_EXIT_OPEN ? &self->begun : &self->ended);
    self->outermost += call->depth == 1 ? call->own.instructions : 0;
    return self->begun == self->limit ? STOPPED : 0;
}

TEST(every_call_that_begins_ends)
{
    static const char *const paths[] = {"perf.data", "damaged", "mixed"};
    for (size_t i = 0; i < TL_COUNT(paths); i++) {
        tally counted = {.limit = UINT64_MAX};
        tl_capture *capture = open_capture(paths[i], OPTIONS(.symfs = "root"));
        assert_int_equal(tl_calls_follow(&capture, 1, CALLS(.take = count_call, &counted), NULL),
                         0);
        assert_true(counted.begun);
        assert_int_equal(counted.begun, counted.ended);
        assert_true(i || counted.outermost == SYSTEM);
        tl_capture_close(capture);
    }
}

TEST(a_callback_stops_the_reading)
{
    tally counted = {.limit = 100};
    tl_capture *capture = open_capture("demo", NULL);
    assert_int_equal(tl_calls_follow(&capture, 1, CALLS(.take = count_call, &counted), NULL),
                     STOPPED);
    assert_int_equal(counted.begun, counted.limit);
    tl_capture_close(capture);
}

TEST(failures_say_why)
{
    tl_error error;
    tl_capture *capture = open_capture("demo", NULL);
    assert_null(tl_calls_measure(&capture, 1, NULL, &error));
    assert_int_equal(error.status, TL_ERROR_ARGUMENT);
    assert_int_equal(tl_calls_follow(&capture, 1, NULL, NULL), TL_ERROR_ARGUMENT);
    assert_null(tl_calls_measure(&capture, 1, CALLS(.function = "Fibonaci"), &error));
    assert_non_null(strstr(error.text, "fibonacci"));
    assert_null(tl_backtrace_new(&capture, 1, &(tl_time){UINT64_MAX / 2, TL_TIME_TICKS}, &error));
    assert_non_null(strstr(error.text, "outside"));
    tl_capture_close(capture);
    assert_null(tl_capture_open("demo", OPTIONS(.source_maps = WORDS("here")), &error));
    assert_int_equal(error.status, TL_ERROR_ARGUMENT);
}

TEST(a_difference_has_the_largest_change_first)
{
    tl_capture *all = open_system();
    tl_capture *part = open_capture("perf.data", SYSTEM_OPTIONS(.only_processes = WORDS("tool")));
    tl_analysis *runs[] = {analyse(all, (tl_analysis_options){0}),
                           analyse(part, (tl_analysis_options){0})};
    tl_difference *difference = tl_difference_new(runs[0], runs[1], NULL);
    REQUIRE(difference);
    const tl_function_change *largest = tl_difference_function(difference, 0);
    uint64_t totals[2];
    assert_string_equal(largest->name, "step");
    assert_int_equal(largest->instructions[0], 8000);
    assert_int_equal(largest->instructions[1], 0);
    assert_int_equal(tl_difference_total(difference, NULL, totals, NULL), TL_OK);
    assert_int_equal(totals[0] - totals[1], OTHER);
    assert_int_equal(tl_difference_total(difference, "step", totals, NULL), TL_ERROR_FORMAT);
    tl_difference_free(difference);
    tl_analysis_free(runs[0]);
    tl_analysis_free(runs[1]);
    tl_capture_close(all);
    tl_capture_close(part);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slowest_call_leads_to_its_stack),
        cmocka_unit_test(the_calls_of_several_captures_are_summed),
        cmocka_unit_test(every_call_that_begins_ends),
        cmocka_unit_test(a_callback_stops_the_reading),
        cmocka_unit_test(failures_say_why),
        cmocka_unit_test(a_difference_has_the_largest_change_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
