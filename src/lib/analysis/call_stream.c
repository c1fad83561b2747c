/* Every call, given to a client as it begins and as it ends. */
#include "analysis/function_name.h"
#include "flow/call_reading.h"
#include "options.h"

typedef struct stream {
    tl_call_reading reading;
    tl_calls_options options;
    tl_function_name name;
    bool has_met;
} stream;

static void give(stream *self, const tl_followed_thread *thread, const tl_open_call *open,
                 tl_call_exit exit)
{
    if (self->reading.stop || (self->name.text && !open->note))
        return;
    tl_call call = tl_open_call_describe(thread, open, exit);
    self->reading.stop = self->options.take(self->options.user, &call);
}

static void enter(void *user, tl_followed_thread *thread, tl_open_call *open)
{
    stream *self = user;
    if (self->name.text && tl_function_name_matches(&self->name, open->function)) {
        self->has_met = true;
        open->note = self;
    }
    if (open->is_selected)
        give(self, thread, open, TL_EXIT_OPEN);
}

static void leave(void *user, tl_followed_thread *thread, tl_open_call *open, tl_call_exit exit,
                  bool is_selected)
{
    if (open->is_selected || is_selected)
        give(user, thread, open, exit);
}

int tl_calls_follow(tl_capture *const *captures, size_t count, const tl_calls_options *given,
                    tl_error *error)
{
    stream self = {0};
    int status =
        tl_options_copy(&self.options, sizeof self.options, given, "tl_calls_options", error);
    if (status != TL_OK)
        return status;
    if (!self.options.take)
        return tl_fail(error, TL_ERROR_ARGUMENT, "following calls needs a callback");
    self.name.text = self.options.function;
    status = tl_call_reading_run(
        &self.reading, captures, count,
        (tl_call_reading_options){.consumer = {enter, leave, &self}, .keeps_order = true}, error);
    if (status == TL_OK && self.name.text && !self.has_met)
        status = tl_function_name_explain(&self.name, &self.reading.flow.catalog, error);
    tl_function_name_release(&self.name);
    tl_call_reading_release(&self.reading);
    return status;
}
