/* Naming watched variables, with and without a survey, and a monitor's periods. */
#include "api/support.h"

static tl_capture *open_swo(void)
{
    return open_capture("swo.bin", OPTIONS(.elf_files = WORDS("firmware.elf"),
                                           .sources = WORDS("itm"), .framing = "none"));
}

/* Checks the two values of the capture, of which the last is -40 in `level`. */
static void check_values(tl_watches *watches, tl_capture *capture, const char *first_name,
                         double first_number)
{
    tl_element element;
    const tl_origin *origin;
    const tl_value *value = NULL;
    size_t count = 0;
    while (tl_capture_read(capture, &element, 1, &origin) > 0) {
        if (tl_watches_read(watches, origin->source, &element, &value) != 1)
            continue;
        assert_string_equal(value->name, count ? "level" : first_name);
        assert_true(value->number == (count ? -40 : first_number));
        assert_true(value->is_write && value->has_pc && value->comparator == 1);
        if (!count++)
            continue;
        assert_string_equal(value->type, "int16_t");
        assert_string_equal(value->text, "-40");
        assert_int_equal(value->address, 0x20000008);
    }
    assert_int_equal(count, 2);
    tl_watches_free(watches);
    tl_capture_close(capture);
}

TEST(a_value_is_judged_by_what_came_before_it)
{
    check_values(tl_watches_new(NULL), open_swo(), "watch 1", 0xffff);
}

TEST(after_a_survey_it_is_judged_by_all)
{
    tl_watches *watches = tl_watches_new(NULL);
    tl_capture *capture = open_swo();
    assert_int_equal(tl_watches_survey(watches, capture), 1);
    check_values(watches, capture, "level", -1);
}

TEST(a_monitor_s_table_changes_only_when_a_period_ends)
{
    tl_capture *capture = open_capture("demo", NULL);
    tl_monitor *monitor = tl_monitor_new(NULL);
    const tl_monitor_table *table = tl_monitor_table_of(monitor);
    tl_element batch[BATCH];
    const tl_origin *origin;
    uint64_t total = 0;
    for (ptrdiff_t count; (count = tl_capture_read(capture, batch, BATCH, &origin)) > 0;) {
        assert_int_equal(tl_monitor_add(monitor, origin, batch, (size_t)count), TL_OK);
        assert_int_equal(table->weight.total, total);
        assert_int_equal(tl_monitor_end_period(monitor, false), TL_OK);
        assert_int_equal(table->weight.recent, instructions_in(batch, (size_t)count));
        total += table->weight.recent;
    }
    assert_int_equal(table->weight.total, DEMO);
    assert_non_null(tl_monitor_function_at(monitor, table->function_count - 1));
    assert_null(tl_monitor_function_at(monitor, table->function_count));
    tl_monitor_free(monitor);
    tl_capture_close(capture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_is_judged_by_what_came_before_it),
        cmocka_unit_test(after_a_survey_it_is_judged_by_all),
        cmocka_unit_test(a_monitor_s_table_changes_only_when_a_period_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
