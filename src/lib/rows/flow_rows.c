/* Flow events as rows. */
#include "error.h"
#include "model/capture.h"
#include "table.h"

#include <traceloom/rows.h>

enum { BATCH = 1 << 15 };

typedef struct collector {
    tl_flow_row_taker *take;
    void *user;
    tl_table first_sources; /* This has the number of each capture's first source. */
    size_t count;
    tl_flow_row rows[BATCH];
} collector;

static void hand_over(collector *self)
{
    if (self->count)
        self->take(self->user, self->rows, self->count);
    self->count = 0;
}

static void add(void *user, const tl_flow_event *event)
{
    collector *self = user;
    const tl_capture *capture = tl_source_entry_of(event->source)->capture;
    uint64_t first = tl_table_number(&self->first_sources, TL_KEY((uintptr_t)capture));
    uint64_t shift = event->has_time ? (uint64_t)event->source->clock->shift : 0;
    self->rows[self->count++] = (tl_flow_row){.time = (int64_t)((uint64_t)event->time + shift),
                                              .function = event->function,
                                              .thread_name = event->thread_name,
                                              .source = (uint32_t)(first + event->source->index),
                                              .thread = event->thread,
                                              .process = event->process,
                                              .depth = event->depth,
                                              .kind = (uint8_t)event->kind,
                                              .exception = event->exception,
                                              .is_call = event->is_call,
                                              .has_time = event->has_time};
    if (self->count == BATCH)
        hand_over(self);
}

static int follow(collector *self, tl_analysis *analysis, tl_capture *const *captures, size_t count,
                  tl_error *error)
{
    size_t sources = 0;
    for (size_t i = 0; i < count; i++) {
        tl_table_slot *slot =
            tl_table_slot_for(&self->first_sources, TL_KEY((uintptr_t)captures[i]));
        if (!slot)
            return tl_fail_memory(error);
        slot->number = sources;
        if (tl_capture_visit(captures[i], tl_analysis_visitor(analysis)) != TL_OK)
            return tl_pass_on(error, &captures[i]->error);
        sources += captures[i]->sources.count;
    }
    int status = tl_analysis_finish(analysis, error);
    if (status == TL_OK)
        hand_over(self);
    return status;
}

int tl_flow_rows(tl_capture *const *captures, size_t count, tl_flow_row_taker *take, void *user,
                 tl_error *error)
{
    if (!take)
        return tl_fail(error, TL_ERROR_ARGUMENT, "flow events need a callback");
    collector *self = calloc(1, sizeof *self);
    if (!self)
        return tl_fail_memory(error);
    self->take = take;
    self->user = user;
    tl_analysis_options options = {sizeof options, .flow = add, .user = self};
    tl_analysis *analysis = tl_analysis_new(&options, error);
    int status = analysis ? follow(self, analysis, captures, count, error) : TL_ERROR_MEMORY;
    tl_analysis_free(analysis);
    tl_table_release(&self->first_sources);
    free(self);
    return status;
}
