/* Where a batch of elements comes from: its thread, and the code that it saw. */
#ifndef TRACELOOM_MODEL_ORIGIN_H
#define TRACELOOM_MODEL_ORIGIN_H

#include "model/capture.h"

/* What a tl_origin holds in its internal part. */
typedef struct tl_origin_detail {
    tl_view view;
    uint64_t view_key;
    const tl_thread *thread;   /* This and the rest may be NULL. */
    const tl_program *program; /* It is set only where it is certain. */
    const tl_extent *extent;
    const tl_scheduled_turn *turn;
} tl_origin_detail;

static inline tl_origin_detail tl_origin_detail_of(const tl_origin *origin)
{
    _Static_assert(sizeof(tl_origin_detail) <= sizeof origin->internal, "the detail must fit");
    tl_origin_detail detail;
    memcpy(&detail, origin->internal, sizeof detail);
    return detail;
}

/* Gives the ID of the thread that a context names, and returns whether it names one. */
bool tl_context_thread(const tl_source_entry *source, const tl_context *context, uint32_t *id);

/* Returns the scope of trace that ran at some time from `earliest` to `latest`. The extent, which
 * may be NULL, gives the thread where the trace does not. */
tl_scope tl_context_scope(const tl_source_entry *source, const tl_context *context,
                          const tl_extent *extent, uint64_t earliest, uint64_t latest);

tl_view tl_scope_view(const tl_source_entry *source, const tl_scope *scope,
                      const tl_context *context);

/* `time` says which of its names the thread has. */
tl_origin tl_origin_make(const tl_source_entry *source, const tl_scope *scope,
                         const tl_context *context, const tl_extent *extent, uint64_t time);

/* Makes an origin that of a turn in its source's schedule. */
void tl_origin_set_turn(tl_origin *origin, const tl_scheduled_turn *turn);

static inline bool tl_context_is_user(const tl_context *context)
{
    return context->flags & TL_CONTEXT_HAS_LEVEL && !context->level;
}

static inline bool tl_context_is_kernel(const tl_context *context)
{
    return context->flags & TL_CONTEXT_HAS_LEVEL && context->level;
}

#endif
