#include "analysis/stack_frames.h"

#include <traceloom/symbols.h>

void tl_stack_frames_add_one(tl_stack_frames *frames, tl_stack_frame frame)
{
    for (size_t levels = 0;; levels++) {
        tl_place place = tl_code_file_locate_outer(frame.file, frame.address, levels);
        frame.source_file = place.source_file;
        frame.line = place.line;
        if (!place.inlined)
            break;
        tl_vector_add(frames,
                      (tl_stack_frame){frame.origin, place.inlined, frame.binary, frame.address, 0,
                                       frame.file, place.source_file, place.line,
                                       .is_inlined = true, .is_confirmed = frame.is_confirmed,
                                       .is_disputed = frame.is_disputed});
    }
    tl_vector_add(frames, frame);
}

void tl_stack_frames_add(tl_stack_frames *frames, const tl_followed_thread *thread,
                         tl_code_address place)
{
    tl_doubts now = thread->doubts;
    const tl_open_call *above = NULL;
    for (size_t depth = thread->calls.count; depth; depth = tl_frame_base(thread, depth) - 1) {
        const tl_open_call *open = &thread->calls.items[depth - 1];
        const tl_open_call *base = &thread->calls.items[tl_frame_base(thread, depth) - 1];
        tl_code_address at = above || !place.address ? open->left_at : place;
        /* A frame is vouched for by the call that it made. */
        bool is_assumed =
            above && (above->doubts.losses != now.losses || above->doubts.guesses != now.guesses);
        bool has_called = above && above->entry != TL_ENTRY_INTERRUPT;
        tl_stack_frames_add_one(
            frames, (tl_stack_frame){is_assumed ? TL_ORIGIN_ASSUMED : TL_ORIGIN_TRACE,
                                     open->function->function.name, open->function->function.binary,
                                     at.address, has_called ? above->resumes_at : 0,
                                     at.placement ? &at.placement->file : NULL,
                                     .is_handler = tl_open_call_is_handler(base),
                                     .exception = base->exception});
        if (base->lacks_callers)
            tl_vector_add(frames, (tl_stack_frame){.origin = TL_ORIGIN_UNKNOWN});
        above = base;
    }
}

void tl_stack_frames_add_wild(tl_stack_frames *frames, const tl_followed_thread *thread,
                              const tl_taken_branch *branch)
{
    const tl_placement *placement = tl_placement_of(branch->from.file);
    size_t first = frames->count;
    tl_vector_add(frames, (tl_stack_frame){TL_ORIGIN_TRACE, "[unknown]", "[unknown]",
                                           branch->to.address, .is_wild = true});
    tl_stack_frames_add(frames, thread,
                        (tl_code_address){.placement = placement, .address = branch->from.address});
    if (frames->failed)
        return;
    size_t own = first + 1;
    while (frames->items[own].is_inlined)
        own++;
    if (branch->kind == TL_BRANCH_CALL) {
        frames->items[own].return_address = branch->from.address + branch->size;
        return;
    }
    frames->items[first].is_handler = frames->items[own].is_handler;
    frames->items[first].exception = frames->items[own].exception;
    tl_vector_remove(frames, first + 1, own - first);
}
