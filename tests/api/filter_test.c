/* A filter selects the same for a reading, a visitor and an analysis. */
#include "api/support.h"

typedef struct counts {
    uint64_t selected;
    uint64_t others;
} counts;

static int visit(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count)
{
    (void)user;
    counts *own = state;
    *(origin->is_selected ? &own->selected : &own->others) += instructions_in(elements, count);
    return 0;
}

static int merge(void *user, void *state, const tl_source *source)
{
    (void)source;
    counts *all = user;
    const counts *own = state;
    all->selected += own->selected;
    all->others += own->others;
    return 0;
}

static counts visited(tl_capture *capture, unsigned flags)
{
    counts all = {0};
    tl_visitor visitor = {sizeof visitor, &all,           sizeof all,
                          .visit = visit, .merge = merge, .flags = flags};
    assert_int_equal(tl_capture_visit(capture, &visitor), 0);
    return all;
}

static uint64_t selected_in(const char *path, const tl_capture_options *options)
{
    tl_capture *capture = open_capture(path, options);
    uint64_t read = read_instructions(capture);
    counts found = visited(capture, 0);
    assert_int_equal(found.selected, read);
    assert_int_equal(found.others, 0);
    tl_analysis *analysis = analyse(capture, (tl_analysis_options){0});
    assert_int_equal(tl_analysis_summary(analysis)->total.instructions, read);
    assert_int_equal(tl_capture_health(capture)->is_empty, !read);
    tl_analysis_free(analysis);
    tl_capture_close(capture);
    return read;
}

#define SELECTED(...) selected_in("perf.data", SYSTEM_OPTIONS(__VA_ARGS__))

TEST(threads_go_by_name_or_number)
{
    assert_int_equal(SELECTED(.only_threads = WORDS("worker")), WORKER);
    assert_int_equal(SELECTED(.only_threads = WORDS("100")), TOOL);
    assert_int_equal(SELECTED(.only_threads = WORDS("101", "other")), WORKER + OTHER);
    assert_int_equal(SELECTED(.only_threads = WORDS("nobody")), 0);
}

TEST(a_process_has_all_of_its_threads)
{
    assert_int_equal(SELECTED(.only_processes = WORDS("tool")), TOOL + WORKER);
    assert_int_equal(SELECTED(.only_processes = WORDS("200")), OTHER);
}

TEST(binaries_go_by_path_or_name)
{
    assert_int_equal(SELECTED(.only_binaries = WORDS("libm.so")), LIBRARY);
    assert_int_equal(SELECTED(.only_binaries = WORDS("/tool")), TOOL + WORKER - LIBRARY);
}

TEST(cpus_go_by_number)
{
    const uint32_t cpus[] = {0, 1};
    assert_int_equal(SELECTED(.only_cpus = cpus, .only_cpu_count = 1), TOOL_ON_CPU_0 + OTHER);
    assert_int_equal(SELECTED(.only_cpus = cpus, .only_cpu_count = 2), SYSTEM);
}

TEST(an_element_must_pass_every_filter)
{
    const uint32_t cpu = 1;
    assert_int_equal(SELECTED(.only_threads = WORDS("tool"), .only_binaries = WORDS("tool"),
                              .only_cpus = &cpu, .only_cpu_count = 1),
                     TOOL - TOOL_ON_CPU_0 - LIBRARY);
    assert_int_equal(SELECTED(.only_threads = WORDS("worker"), .only_processes = WORDS("other")),
                     0);
}

TEST(two_windows_of_time_make_the_whole)
{
    const uint64_t to = 50000;
    const uint64_t from = to + 1;
    uint64_t early = selected_in("demo", OPTIONS(.to = &to));
    /* In the demo an instruction takes one tick, and timestamps are about 4,000 apart. */
    assert_in_range(early, to, to + 6000);
    assert_int_equal(early + selected_in("demo", OPTIONS(.from = &from)), DEMO);
}

TEST(a_visitor_can_ask_for_the_rest)
{
    tl_capture *capture = open_capture("perf.data", SYSTEM_OPTIONS(.only_threads = WORDS("101")));
    counts found = visited(capture, TL_VISIT_UNSELECTED | TL_VISIT_THREAD_ORDER);
    assert_int_equal(found.selected, WORKER);
    assert_int_equal(found.others, SYSTEM - WORKER);
    tl_capture_close(capture);
}

TEST(stacks_are_followed_through_what_is_left_out)
{
    tl_capture *capture =
        open_capture("perf.data", SYSTEM_OPTIONS(.only_binaries = WORDS("libm.so")));
    tl_analysis *analysis = analyse(capture, (tl_analysis_options){0});
    const tl_call_node *node;
    for (size_t i = 0; (node = tl_analysis_node(analysis, i)) && !node->own.instructions;)
        i++;
    REQUIRE(node && node->caller);
    assert_string_equal(node->name, "compute");
    assert_string_equal(node->caller->name, "main");
    tl_analysis_free(analysis);
    tl_capture_close(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_go_by_name_or_number),
        cmocka_unit_test(a_process_has_all_of_its_threads),
        cmocka_unit_test(binaries_go_by_path_or_name),
        cmocka_unit_test(cpus_go_by_number),
        cmocka_unit_test(an_element_must_pass_every_filter),
        cmocka_unit_test(two_windows_of_time_make_the_whole),
        cmocka_unit_test(a_visitor_can_ask_for_the_rest),
        cmocka_unit_test(stacks_are_followed_through_what_is_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
