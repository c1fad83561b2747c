#include "health/holes.h"

#include "health/review.h"

#include <inttypes.h>

enum { MOST_CAUSES = 8, ALWAYS_TOLD = 8 };

void tl_review_holes(tl_capture *capture, const tl_buffer_entry *buffer)
{
    const tl_holes *holes = buffer->extents.count ? buffer->extents.items->file->holes : NULL;
    struct {
        const tl_hole *first;
        size_t count;
    } causes[MOST_CAUSES] = {0};
    for (size_t i = 0; holes && i < holes->count; i++) {
        const tl_hole *hole = &holes->items[i];
        if (!hole->cause)
            continue;
        size_t k = 0;
        while (k < MOST_CAUSES - 1 && causes[k].count &&
               strcmp(causes[k].first->cause, hole->cause) != 0)
            k++;
        if (!causes[k].count++)
            causes[k].first = hole;
    }
    for (size_t k = 0; k < MOST_CAUSES && causes[k].count; k++)
        tl_review_warn(capture, (tl_warning){"broken_stream", .lossy = true},
                       "%s: %s, %zu time%s, first at byte %" PRIu64 " of the file",
                       buffer->buffer.path, causes[k].first->cause, causes[k].count,
                       causes[k].count == 1 ? "" : "s", causes[k].first->place);
}

/* Later ones are told once their number has doubled, so that they cannot drown the listing. */
void tl_warn_of_live_hole(tl_capture *capture, const tl_hole *hole, size_t number)
{
    if (number <= ALWAYS_TOLD || !(number & (number - 1)))
        tl_capture_lose(capture, "broken_stream", "%s: %s at byte %" PRIu64 " (%zu so far)",
                        capture->path, hole->cause, hole->place, number);
}
