/* Decoding one source from somewhere in its buffer, on this thread. It leaves the capture's
 * counters and health as the last whole reading left them. */
#ifndef TRACELOOM_READ_EXCERPT_H
#define TRACELOOM_READ_EXCERPT_H

#include "model/origin.h"

typedef struct tl_excerpt {
    const tl_source_entry *source;
    tl_code_cache *cache;
    uint64_t offset;
    uint64_t lead; /* Decoding starts at least so many bytes earlier, if there are as many. */
    /* Takes each batch, and ends the excerpt by returning false. */
    bool (*take)(void *user, const tl_origin *origin, const tl_element *elements, size_t count);
    void *user;
    uint64_t
        count; /* Where the window counts instructions or cycles, so many come before the lead. */
    bool is_from_start; /* This is set if the lead reached the buffer's start. */
} tl_excerpt;

/* The buffer must not be a stream. Returns a tl_status. */
int tl_excerpt_read(tl_excerpt *excerpt, tl_error *error);

#endif
