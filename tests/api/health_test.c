/* Totals, warnings and remedies, which every client gets. */
#include "api/support.h"

#include <inttypes.h>

static const tl_warning *find_warning(const tl_capture *capture, const char *code)
{
    const tl_warning *warning;
    for (size_t i = 0; (warning = tl_capture_warning(capture, i)); i++)
        if (!strcmp(warning->code, code))
            break;
    return warning;
}

static size_t count_warnings(const tl_capture *capture)
{
    size_t count = 0;
    while (tl_capture_warning(capture, count))
        count++;
    return count;
}

static tl_capture *counted(const char *path, const tl_capture_options *options)
{
    tl_capture *capture = open_capture(path, options);
    assert_int_equal(tl_capture_count(capture), TL_OK);
    return capture;
}

TEST(the_totals_are_those_of_what_ran)
{
    file_bytes expected = load_file("mixed/totals");
    for (unsigned threads = 1; threads <= 3; threads++) {
        tl_capture *capture = counted("mixed", OPTIONS(.threads = threads));
        assert_int_equal(tl_capture_count(capture), TL_OK);
        char found[256] = "";
        const tl_source *source;
        for (size_t i = 0; (source = tl_capture_source(capture, i)); i++) {
            const tl_totals *totals = source->totals;
            snprintf(found + strlen(found), sizeof found - strlen(found),
                     "%" PRIu64 " %" PRIu64 " %016" PRIx64 "\n", totals->instructions,
                     totals->elements[TL_ELEMENT_RANGE], totals->path_digest);
            assert_int_equal(totals->has_time, i == 0);
        }
        assert_int_equal(strlen(found), expected.size);
        assert_memory_equal(found, expected.bytes, expected.size);
        tl_capture_close(capture);
    }
    free(expected.bytes);
}

TEST(a_count_agrees_with_the_elements)
{
    uint64_t kinds[TL_KIND_COUNT] = {0};
    uint64_t gaps[TL_GAP_REASON_COUNT] = {0};
    uint64_t instructions = 0;
    uint64_t last_ticks = 0;
    tl_capture *capture = open_capture("damaged", NULL);
    tl_element element;
    while (tl_capture_read(capture, &element, 1, NULL) > 0) {
        kinds[element.kind]++;
        if (element.kind == TL_ELEMENT_GAP)
            gaps[element.gap.reason]++;
        instructions += instructions_in(&element, 1);
        tl_element_time(&element, &last_ticks);
    }
    assert_in_range(instructions, DEMO * 9 / 10, DEMO - 1);

    const tl_totals *totals = tl_capture_source(capture, 0)->totals;
    for (int pass = 0; pass < 2; pass++) {
        assert_memory_equal(totals->elements, kinds, sizeof kinds);
        assert_memory_equal(totals->gaps, gaps, sizeof gaps);
        assert_int_equal(totals->last_ticks, last_ticks);
        assert_int_equal(tl_capture_count(capture), TL_OK);
    }
    assert_int_equal(totals->instructions, instructions);
    tl_capture_close(capture);
}

TEST(whole_captures_are_healthy)
{
    tl_capture *captures[] = {counted("demo", NULL), counted("perf.data", OPTIONS(.symfs = "root")),
                              counted("uia.bin", UIA_OPTIONS), counted("armnn.bin", NULL)};
    for (size_t i = 0; i < TL_COUNT(captures); i++) {
        const tl_health *health = tl_capture_health(captures[i]);
        assert_false(health->is_lossy || health->is_empty || health->missing_count);
        assert_null(tl_capture_warning(captures[i], 0));
        tl_capture_close(captures[i]);
    }
}

TEST(damage_is_reported_once_however_often_it_is_read)
{
    tl_capture *capture = open_capture("damaged", NULL);
    assert_null(find_warning(capture, "bad_packet"));
    read_instructions(capture);
    size_t warnings = count_warnings(capture);
    assert_int_equal(tl_capture_count(capture), TL_OK);
    assert_int_equal(count_warnings(capture), warnings);
    const tl_warning *warning = find_warning(capture, "bad_packet");
    REQUIRE(warning);
    assert_true(warning->lossy && tl_capture_health(capture)->is_lossy);

    const tl_buffer *buffer = tl_capture_buffer(capture, 0);
    uint64_t bytes = 0;
    for (size_t fate = 0; fate < TL_BYTE_FATES; fate++)
        bytes += buffer->fates[fate];
    assert_int_equal(bytes, buffer->length);
    assert_in_range(buffer->fates[TL_BYTES_LOST], 1, 1100);
    tl_capture_close(capture);
}

static void assert_remedy(const tl_capture *capture, const char *code, const char *remedy)
{
    const tl_warning *warning = find_warning(capture, code);
    REQUIRE(warning);
    assert_string_equal(warning->remedy, remedy);
    /* Only a program knows what its flags are called. */
    assert_null(strstr(warning->message, "--"));
}

TEST(a_missing_binary_is_named_with_its_share)
{
    tl_capture *capture = open_capture("perf.data", OPTIONS(.symfs = "partial"));
    assert_int_equal(read_instructions(capture), TOOL + WORKER);
    const tl_health *health = tl_capture_health(capture);
    assert_true(health->is_lossy && !health->is_empty);
    assert_int_equal(health->missing_count, 1);
    assert_string_equal(health->missing->file->binary, "/other");
    assert_non_null(health->missing->file->problem);
    assert_in_range((int)(100 * health->missing->share), 75, 100);
    assert_remedy(capture, "missing_binary", "give_code");
    tl_capture_close(capture);
}

TEST(missing_code_is_no_loss_if_code_is_ignored)
{
    tl_capture *capture = counted("perf.data", OPTIONS(.symfs = "partial", .ignores_code = true));
    assert_false(tl_capture_health(capture)->is_lossy);
    tl_capture_close(capture);
}

TEST(a_log_without_its_metadata_asks_for_it)
{
    tl_capture *capture = counted("uia.bin", NULL);
    assert_remedy(capture, "missing_text", "give_metadata");
    assert_false(tl_capture_health(capture)->is_lossy);
    tl_capture_close(capture);
}

TEST(an_empty_result_has_findings)
{
    tl_capture *capture =
        counted("demo/trace.bin", OPTIONS(.elf_files = WORDS("demo/demo.elf@0x800000")));
    assert_true(tl_capture_health(capture)->is_empty);
    bool names_the_address = false;
    const tl_warning *finding;
    for (size_t i = 0; (finding = tl_capture_finding(capture, i)); i++) {
        assert_null(strstr(finding->message, "--"));
        names_the_address |= strstr(finding->message, "0x400410") != NULL;
    }
    assert_true(names_the_address);
    tl_capture_close(capture);
}

TEST(an_error_has_a_remedy_of_its_own)
{
    tl_error error;
    assert_null(
        tl_capture_open("demo/trace.bin", OPTIONS(.elf_files = WORDS("app.rta.xml")), &error));
    assert_string_equal(tl_error_remedy(&error), "give_bytes");
    assert_null(tl_capture_open("no such file", NULL, &error));
    assert_int_equal(error.status, TL_ERROR_IO);
    assert_string_equal(tl_error_remedy(&error), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_totals_are_those_of_what_ran),
        cmocka_unit_test(a_count_agrees_with_the_elements),
        cmocka_unit_test(whole_captures_are_healthy),
        cmocka_unit_test(damage_is_reported_once_however_often_it_is_read),
        cmocka_unit_test(a_missing_binary_is_named_with_its_share),
        cmocka_unit_test(missing_code_is_no_loss_if_code_is_ignored),
        cmocka_unit_test(a_log_without_its_metadata_asks_for_it),
        cmocka_unit_test(an_empty_result_has_findings),
        cmocka_unit_test(an_error_has_a_remedy_of_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
