/* The flow events of each thread. */
#include "api/support.h"

enum { MOST_THREADS = 4, MOST_DEPTH = 4096, STORY_SIZE = 256 };

typedef struct thread {
    uint32_t id;
    uint32_t process;
    const tl_function *stack[MOST_DEPTH];
    uint32_t depth;
    uint32_t deepest;
    uint64_t calls;
    uint64_t exceptions;
    int64_t time;
    /* Its first events, with "@" for a switch to a CPU, "+" to enter and "-" to leave. */
    char story[STORY_SIZE];
} thread;

/* The callback may run on any thread, where an assertion cannot, so it counts what is wrong. */
typedef struct follower {
    thread threads[MOST_THREADS];
    size_t count;
    size_t faults;
} follower;

static thread *thread_of(follower *self, uint32_t id)
{
    for (size_t i = 0; i < self->count; i++)
        if (self->threads[i].id == id)
            return &self->threads[i];
    REQUIRE(self->count < MOST_THREADS);
    self->threads[self->count].id = id;
    return &self->threads[self->count++];
}

static void follow(void *user, const tl_flow_event *event)
{
    follower *self = user;
    thread *own = thread_of(self, event->thread);
    char *end = own->story + strlen(own->story);
    size_t room = (size_t)(own->story + STORY_SIZE - end);
    own->process = event->process;
    self->faults += event->time < own->time;
    own->time = event->time;
    if (event->kind == TL_FLOW_ENTER) {
        REQUIRE(own->depth < MOST_DEPTH);
        own->stack[own->depth++] = event->function;
        self->faults += event->depth != own->depth;
        own->deepest = TL_MAX(own->deepest, own->depth);
        own->calls += event->is_call;
        snprintf(end, room, "+%s ", event->function->name);
    } else if (event->kind == TL_FLOW_LEAVE) {
        self->faults += !own->depth || event->depth != own->depth ||
                        event->function != own->stack[--own->depth];
        snprintf(end, room, "-%s ", event->function->name);
    } else if (event->kind == TL_FLOW_SWITCH) {
        snprintf(end, room, "@%d ", event->source->cpu);
    } else {
        own->exceptions += event->exception == TL_EXCEPTION_CALL;
    }
}

/* Checks that every frame is left in order, and closes the capture. The result lasts until the next
 * call. */
static follower *followed(tl_capture *capture)
{
    static follower self;
    memset(&self, 0, sizeof self);
    tl_analysis_free(analyse(capture, (tl_analysis_options){.flow = follow, .user = &self}));
    tl_capture_close(capture);
    assert_int_equal(self.faults, 0);
    assert_true(self.count);
    for (size_t i = 0; i < self.count; i++)
        assert_int_equal(self.threads[i].depth, 0);
    return &self;
}

TEST(a_thread_keeps_its_stack_on_another_cpu)
{
    for (unsigned threads = 1; threads <= 3; threads += 2) {
        follower *all = followed(open_capture("perf.data", SYSTEM_OPTIONS(.threads = threads)));
        const thread *tool = thread_of(all, TOOL_ID);
        assert_string_equal(tool->story, "@0 +main +work @1 +leaf -leaf -work "
                                         "+work +leaf -leaf -work +compute -compute -main ");
        assert_int_equal(tool->calls, 5);
        assert_int_equal(tool->exceptions, 1);
    }
}

TEST(each_thread_has_its_own_events)
{
    follower *all = followed(open_system());
    const thread *worker = thread_of(all, WORKER_ID);
    const thread *other = thread_of(all, OTHER_ID);
    assert_int_equal(all->count, 3);
    assert_int_equal(worker->process, TOOL_ID);
    assert_int_equal(worker->calls, 100);
    assert_int_equal(worker->deepest, 2);
    assert_int_equal(other->process, OTHER_ID);
    assert_int_equal(other->calls, 1000);
    assert_int_equal(other->deepest, 2);
}

TEST(every_call_of_the_demo_is_entered)
{
    /* These are the calls of partition, fibonacci, sort and the two comparisons, then the rest. */
    enum { CALLS = 258 + 1219 + 518 + 1591 + 1448 + 400 + 2 + 2 + 1 };
    follower *all = followed(open_capture("demo", NULL));
    assert_int_equal(all->count, 1);
    assert_int_equal(all->threads->calls, CALLS);
    assert_int_equal(all->threads->exceptions, 2);
    assert_non_null(strstr(all->threads->story, "+start +shuffle_and_sort +next_random -next_r"));
}

TEST(frames_balance_across_a_gap)
{
    assert_true(followed(open_capture("damaged", NULL))->threads->calls > 4000);
}

TEST(frames_balance_where_calls_and_returns_are_random)
{
    const uint8_t id = 0x10;
    assert_true(
        followed(open_capture("mixed", OPTIONS(.ids = &id, .id_count = 1)))->threads->calls);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_thread_keeps_its_stack_on_another_cpu),
        cmocka_unit_test(each_thread_has_its_own_events),
        cmocka_unit_test(every_call_of_the_demo_is_entered),
        cmocka_unit_test(frames_balance_across_a_gap),
        cmocka_unit_test(frames_balance_where_calls_and_returns_are_random),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
