/* Under a kernel at EL2, a thread that runs a virtual machine has two kinds of code at EL0: its own
 * and the guest's. Nothing in a context tells them apart, so only what is proved counts as its own.
 *
 * Only the host's code makes system calls to EL2, and only a system call leads from it to the
 * guest.
 */
#include "outline/draft.h"

enum { IOCTL = 29, GUEST_KERNEL_LEVEL = 1, HOST_KERNEL_LEVEL = 2 };

static bool is_at_level(const tl_draft_passage *passage, unsigned level)
{
    return passage->context.flags & TL_CONTEXT_HAS_LEVEL && passage->context.level == level;
}

static bool runs_guest(tl_draft_slice *const *slices, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (const tl_draft_passage *at = tl_passages_start(slices[i]);
             at < tl_passages_end(slices[i]); at++)
            if (at->has_code && is_at_level(at, GUEST_KERNEL_LEVEL))
                return true;
    return false;
}

/* Takes the passages at EL0 from `first` on, and returns the one after them. */
static tl_draft_passage *take_user_code(const tl_draft_slice *slice, tl_draft_passage *first,
                                        bool *is_in_host)
{
    tl_draft_passage *end = first;
    const tl_draft_passage *last = first;
    for (; end < tl_passages_end(slice) && (is_at_level(end, 0) || !end->has_code); end++)
        last = end->has_code ? end : last;
    bool goes_to_host = end < tl_passages_end(slice) && is_at_level(end, HOST_KERNEL_LEVEL);
    bool goes_to_guest = end < tl_passages_end(slice) && !goes_to_host;
    bool is_host = !goes_to_guest && (*is_in_host || (last->call_return && goes_to_host));
    for (tl_draft_passage *at = first; at < end && !is_host; at++)
        if (is_at_level(at, 0))
            at->passage.scope.kind = TL_SCOPE_GUEST;
    int number = tl_passage_call_number(slice->source, last);
    *is_in_host = is_host && (!last->call_return || (number >= 0 && number != IOCTL));
    return end;
}

static void mark_thread(tl_draft_slice *const *slices, size_t count)
{
    bool is_in_host = false;
    for (size_t i = 0; i < count; i++) {
        const tl_draft_slice *slice = slices[i];
        is_in_host &= !slice->after_loss && !slice->slice.is_unordered;
        for (tl_draft_passage *at = tl_passages_start(slice); at < tl_passages_end(slice);) {
            is_in_host &= !at->has_code || !is_at_level(at, GUEST_KERNEL_LEVEL);
            at = at->has_code && is_at_level(at, 0) ? take_user_code(slice, at, &is_in_host)
                                                    : at + 1;
        }
    }
}

void tl_draft_find_guests(tl_draft *draft)
{
    tl_draft_slice *const *slices = draft->by_thread.items;
    for (size_t first = 0, end = 0; first < draft->by_thread.count; first = end) {
        while (end < draft->by_thread.count && slices[end]->thread == slices[first]->thread)
            end++;
        if (slices[first]->source->entry->thread_field == TL_THREAD_IN_VMID &&
            runs_guest(slices + first, end - first))
            mark_thread(slices + first, end - first);
    }
}
