/* A view: the thread that a batch ran in, and the code that it saw. */
#ifndef TRACELOOM_MODEL_VIEW_H
#define TRACELOOM_MODEL_VIEW_H

#include "model/capture.h"
#include "model/tasks.h"

/* Every tl_origin that the library hands out is the start of one. */
typedef struct tl_view {
    tl_origin origin;
    const tl_tasks *tasks; /* or NULL, and then the source's image has the code */
    const tl_process *process;
    uint64_t start_time;
    uint64_t end_time;
    uint32_t running; /* the thread, if the trace does not say */
    bool relied_on_running;
} tl_view;

/* Returns whether a context may now see other code than before. */
bool tl_view_enter(tl_view *view, const tl_extent *extent);
void tl_view_set_context(tl_view *view, const tl_context *context);

/* Of several that cover the address, one with symbols. NULL if there is none. */
const tl_mapping *tl_view_mapping(const tl_view *view, uint64_t address);

/* As a tl_code_reader, for a view that has tasks. */
size_t tl_view_read_tasks(const tl_view *view, uint64_t address, void *bytes, size_t size);

#endif
