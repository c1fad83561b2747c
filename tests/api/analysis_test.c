/* What a finished analysis gives: groups, the call tree, edges, coverage and exports. */
#include "api/support.h"

#include <unistd.h>

typedef struct analysed {
    tl_capture *capture;
    tl_analysis *analysis;
} analysed;

static analysed with_counts(tl_capture *capture)
{
    return (analysed){capture,
                      analyse(capture, (tl_analysis_options){.gathers = TL_GATHER_COUNTS})};
}

static void release(analysed self)
{
    tl_analysis_free(self.analysis);
    tl_capture_close(self.capture);
}

static void assert_groups(const tl_analysis *analysis, tl_group_kind kind, const tl_group *expected,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const tl_group *group = tl_analysis_group(analysis, kind, i);
        REQUIRE(group);
        assert_string_equal(group->name, expected[i].name);
        assert_int_equal(group->own.instructions, expected[i].own.instructions);
        if (kind != TL_BY_BINARY)
            assert_int_equal(group->id, expected[i].id);
        if (kind == TL_BY_THREAD)
            assert_int_equal(group->process, expected[i].process);
    }
    assert_null(tl_analysis_group(analysis, kind, count));
}

TEST(groups_come_costliest_first)
{
    static const tl_group threads[] = {{"other", OTHER_ID, OTHER_ID, .own.instructions = OTHER},
                                       {"worker", WORKER_ID, TOOL_ID, .own.instructions = WORKER},
                                       {"tool", TOOL_ID, TOOL_ID, .own.instructions = TOOL}};
    static const tl_group processes[] = {{"other", OTHER_ID, .own.instructions = OTHER},
                                         {"tool", TOOL_ID, .own.instructions = TOOL + WORKER}};
    static const tl_group binaries[] = {{"/other", .own.instructions = OTHER},
                                        {"/tool", .own.instructions = TOOL + WORKER - LIBRARY},
                                        {"/libm.so", .own.instructions = LIBRARY}};
    analysed system = with_counts(open_system());
    assert_groups(system.analysis, TL_BY_THREAD, threads, TL_COUNT(threads));
    assert_groups(system.analysis, TL_BY_PROCESS, processes, TL_COUNT(processes));
    assert_groups(system.analysis, TL_BY_BINARY, binaries, TL_COUNT(binaries));
    release(system);
}

TEST(samples_are_grouped_too)
{
    analysed sampled = with_counts(open_capture("sampled.data", OPTIONS(.symfs = "root")));
    const tl_function *first = tl_analysis_function(sampled.analysis, 0);
    assert_string_equal(first->name, "leaf");
    assert_string_equal(first->binary, "/tool");
    assert_int_equal(first->samples, 30);
    for (tl_group_kind kind = TL_BY_THREAD; kind <= TL_BY_BINARY; kind++)
        assert_int_equal(tl_analysis_group(sampled.analysis, kind, 0)->samples, 40);
    release(sampled);
}

/* The names go from the innermost function outward. */
static const tl_call_node *find_node(const tl_analysis *analysis, const char *const *names)
{
    const tl_call_node *node;
    for (size_t i = 0; (node = tl_analysis_node(analysis, i)); i++) {
        const tl_call_node *frame = node;
        const char *const *name = names;
        for (; frame && frame->function && *name && !strcmp(frame->name, *name); name++)
            frame = frame->caller;
        if (!*name && !(frame && frame->function))
            break;
    }
    REQUIRE(node);
    return node;
}

TEST(a_function_has_a_node_for_each_stack)
{
    analysed system = with_counts(open_system());
    const tl_call_node *in_work = find_node(system.analysis, WORDS("leaf", "work", "main"));
    const tl_call_node *in_serve = find_node(system.analysis, WORDS("leaf", "serve"));
    assert_ptr_equal(in_work->function, in_serve->function);
    assert_int_equal(in_work->calls, 2);
    assert_int_equal(in_work->own.instructions, 2 * 4);
    assert_int_equal(in_serve->calls, 100);
    assert_int_equal(in_serve->function->calls, 102);

    const tl_call_node *outermost = find_node(system.analysis, WORDS("main"));
    assert_int_equal(outermost->inclusive.instructions, TOOL);
    const tl_call_node *root = outermost->caller;
    REQUIRE(root && !root->function && !root->caller);
    assert_non_null(strstr(root->name, "tool"));
    assert_int_equal(root->inclusive.instructions, TOOL + WORKER);
    release(system);
}

TEST(the_call_tree_adds_up)
{
    analysed demo = with_counts(open_capture("demo", NULL));
    uint64_t total = 0;
    size_t fibonacci_nodes = 0;
    const tl_call_node *node;
    for (size_t i = 0; (node = tl_analysis_node(demo.analysis, i)); i++) {
        /* Callees that came before their caller would be missing from this sum. */
        uint64_t inclusive = node->own.instructions;
        const tl_call_node *later;
        for (size_t k = i + 1; (later = tl_analysis_node(demo.analysis, k)); k++)
            inclusive += later->caller == node ? later->inclusive.instructions : 0;
        assert_int_equal(node->inclusive.instructions, inclusive);
        total += node->own.instructions;
        fibonacci_nodes += !strcmp(node->name, "fibonacci");
    }
    assert_int_equal(total, DEMO);
    assert_int_equal(fibonacci_nodes, 14);
    release(demo);
}

static uint64_t count_edges(const tl_analysis *analysis, const char *from, const char *to,
                            unsigned flags)
{
    uint64_t count = 0;
    const tl_edge *edge;
    for (size_t i = 0; (edge = tl_analysis_edge(analysis, i)); i++)
        if (!strcmp(edge->from->name, from) && !strcmp(edge->to->name, to) && edge->flags == flags)
            count += edge->count;
    return count;
}

TEST(edges_count_the_branches_that_were_taken)
{
    analysed system = with_counts(open_system());
    assert_int_equal(count_edges(system.analysis, "begin", "step", TL_INSTRUCTION_CALL), 1000);
    assert_int_equal(count_edges(system.analysis, "step", "begin", TL_INSTRUCTION_RETURN), 1000);
    assert_int_equal(count_edges(system.analysis, "begin", "begin", 0), 999);
    assert_int_equal(count_edges(system.analysis, "main", "compute", TL_INSTRUCTION_CALL), 1);

    const tl_edge *last = NULL;
    const tl_edge *edge;
    for (size_t i = 0; (edge = tl_analysis_edge(system.analysis, i)); i++, last = edge) {
        /* The library ran elsewhere than it was linked. */
        if (edge->flags == TL_INSTRUCTION_CALL)
            assert_int_equal(edge->to_address, edge->to->address);
        if (last && !strcmp(last->from->binary, edge->from->binary))
            assert_true(last->from_address <= edge->from_address);
    }
    release(system);
}

static const tl_coverage *find_coverage(const tl_analysis *analysis, tl_coverage_kind kind,
                                        uint32_t line)
{
    const tl_coverage *entry;
    for (size_t i = 0; (entry = tl_analysis_coverage(analysis, i)); i++)
        if (entry->kind == kind && entry->line == line)
            break;
    REQUIRE(entry);
    assert_non_null(strstr(entry->file, "demo.c"));
    return entry;
}

TEST(coverage_has_what_ran_and_what_did_not)
{
    /* These are lines of examples/demo/demo.c. */
    enum { FIBONACCI = 80, REPORT_FAILURE = 85 };
    analysed demo = with_counts(open_capture("demo", NULL));
    const tl_coverage *entry = find_coverage(demo.analysis, TL_COVERAGE_FUNCTION, FIBONACCI);
    assert_string_equal(entry->function->name, "fibonacci");
    assert_int_equal(entry->count, 1219);
    assert_int_equal(find_coverage(demo.analysis, TL_COVERAGE_LINE, FIBONACCI + 2)->count, 1219);
    entry = find_coverage(demo.analysis, TL_COVERAGE_BRANCH, FIBONACCI + 2);
    assert_int_equal(entry->count, 1219);
    assert_int_equal(entry->taken, 609);
    entry = find_coverage(demo.analysis, TL_COVERAGE_FUNCTION, REPORT_FAILURE);
    assert_string_equal(entry->function->name, "report_failure");
    assert_int_equal(entry->count, 0);

    uint64_t instructions = 0;
    for (size_t i = 0; (entry = tl_analysis_coverage(demo.analysis, i)); i++)
        instructions += entry->kind == TL_COVERAGE_LINE ? entry->instructions : 0;
    assert_int_equal(instructions, DEMO);
    release(demo);
}

TEST(the_list_of_exports_has_those_that_were_released)
{
    static const tl_export_format released[] = {
        {.name = "folded"},
        {.name = "callgrind"},
        {.name = "lcov"},
        {"llvm", .is_for_each_binary = true},
        {"autofdo", .is_for_each_binary = true},
        {"bolt", .is_for_each_binary = true},
        {"fxt", .is_timeline = true},
        {"chrome", .is_timeline = true},
        {"html", .is_timeline = true},
    };
    for (size_t i = 0; i < TL_COUNT(released); i++) {
        const tl_export_format *format;
        for (size_t k = 0; (format = tl_export_format_at(k)); k++)
            if (!strcmp(format->name, released[i].name))
                break;
        REQUIRE(format);
        assert_int_equal(format->is_for_each_binary, released[i].is_for_each_binary);
        assert_int_equal(format->is_timeline, released[i].is_timeline);
    }
    tl_error error;
    tl_analysis_options unknown = {sizeof unknown, .format = "papyrus"};
    assert_null(tl_analysis_new(&unknown, &error));
    assert_int_equal(error.status, TL_ERROR_ARGUMENT);
}

TEST(every_listed_export_can_be_written)
{
    tl_capture *capture = open_capture("demo", NULL);
    const tl_export_format *format;
    for (size_t i = 0; (format = tl_export_format_at(i)); i++) {
        assert_true(strlen(format->purpose));
        tl_analysis *analysis = analyse(capture, (tl_analysis_options){.format = format->name});
        tl_export_options options = {sizeof options, .path = "exported"};
        /* The demo has no counter, and an export that would be empty is refused. */
        bool is_empty = !strcmp(format->name, "csv");
        assert_int_equal(tl_analysis_export(analysis, &options, NULL),
                         is_empty ? TL_ERROR_FORMAT : TL_OK);
        if (!is_empty) {
            file_bytes written = load_file(options.path);
            assert_true(written.size > 100);
            free(written.bytes);
        }
        assert_int_equal(unlink(options.path), is_empty ? -1 : 0);
        tl_analysis_free(analysis);
    }
    tl_capture_close(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_come_costliest_first),
        cmocka_unit_test(samples_are_grouped_too),
        cmocka_unit_test(a_function_has_a_node_for_each_stack),
        cmocka_unit_test(the_call_tree_adds_up),
        cmocka_unit_test(edges_count_the_branches_that_were_taken),
        cmocka_unit_test(coverage_has_what_ran_and_what_did_not),
        cmocka_unit_test(the_list_of_exports_has_those_that_were_released),
        cmocka_unit_test(every_listed_export_can_be_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
