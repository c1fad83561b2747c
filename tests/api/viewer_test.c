/* Asking a viewer: long work, and questions that it cannot take. */
#include "api/support.h"

typedef struct viewed {
    tl_capture *capture;
    tl_viewer *viewer;
    size_t reports;
    size_t most_reports;
} viewed;

static viewed view(const char *path)
{
    viewed self = {open_capture(path, NULL), .viewer = tl_viewer_new(NULL)};
    REQUIRE(self.viewer);
    assert_int_equal(tl_capture_visit(self.capture, tl_viewer_visitor(self.viewer)), TL_OK);
    assert_int_equal(tl_viewer_finish(self.viewer, NULL), TL_OK);
    return self;
}

static void release(viewed self)
{
    tl_viewer_free(self.viewer);
    tl_capture_close(self.capture);
}

static uint64_t take_instructions(tl_answer *answer)
{
    uint64_t total = 0;
    REQUIRE(answer);
    for (size_t i = 0; i < answer->function_count; i++)
        total += answer->functions[i].instructions;
    tl_answer_free(answer);
    return total;
}

/* It asks for a picture in between, as a server does. */
static bool note_progress(void *user, uint64_t done, uint64_t total)
{
    viewed *self = user;
    tl_answer *answer;
    tl_question question = {sizeof question, TL_ASK_PICTURE, .to = 1000, .width = 100};
    assert_true(done < total);
    assert_int_equal(tl_viewer_ask(self->viewer, &question, &answer, NULL), TL_OK);
    assert_true(answer->box_count > 0);
    tl_answer_free(answer);
    return ++self->reports < self->most_reports;
}

TEST(long_work_lets_other_questions_in_and_can_be_abandoned)
{
    viewed self = view("long");
    tl_answer *answer;
    tl_question question = {sizeof question, TL_ASK_FIGURES,
                            .to = tl_viewer_axis(self.viewer)->length, .progress = note_progress,
                            .user = &self};
    assert_int_equal(tl_viewer_ask(self.viewer, &question, &answer, NULL), TL_OK);
    uint64_t all = take_instructions(answer);
    assert_int_equal(self.reports, 0);

    question.to -= 1e-3;
    self.most_reports = SIZE_MAX;
    assert_int_equal(tl_viewer_ask(self.viewer, &question, &answer, NULL), TL_OK);
    assert_int_equal(take_instructions(answer), all);
    assert_true(self.reports > 10);

    self.reports = 0;
    self.most_reports = 3;
    assert_int_equal(tl_viewer_ask(self.viewer, &question, &answer, NULL), TL_ABANDONED);
    assert_null(answer);
    assert_int_equal(self.reports, 3);
    release(self);
}

TEST(a_viewer_must_be_finished_and_have_something_to_show)
{
    tl_error error;
    tl_answer *answer;
    tl_viewer *viewer = tl_viewer_new(NULL);
    tl_question question = {sizeof question, TL_ASK_FIGURES, .to = 1};
    REQUIRE(viewer);
    assert_int_equal(tl_viewer_ask(viewer, &question, &answer, &error), TL_ERROR_ARGUMENT);
    assert_int_equal(tl_viewer_finish(viewer, &error), TL_ERROR_FORMAT);
    tl_viewer_free(viewer);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_work_lets_other_questions_in_and_can_be_abandoned),
        cmocka_unit_test(a_viewer_must_be_finished_and_have_something_to_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
