/* Probes: short looks at a buffer, which start anywhere and need no code. */
#ifndef TRACELOOM_READ_PROBE_H
#define TRACELOOM_READ_PROBE_H

#include "read/chunk.h"
#include "read/source_decoder.h"

typedef enum tl_probe_goal {
    TL_PROBE_FIRST_TIME,
    TL_PROBE_LAST_TIME,
} tl_probe_goal;

/* What is asked about one source, and the answer. */
typedef struct tl_probe_result {
    bool is_wanted;
    bool has_bytes;
    bool is_found;
    tl_time_mark mark;
    tl_source_decoder *decoder;
} tl_probe_result;

typedef struct tl_prober {
    tl_capture *capture;
    tl_buffer_entry *buffer;
    TL_VECTOR(tl_probe_result) results; /* These go by the source's place in the buffer. */
    tl_chunk_iterator iterator;
    tl_chunk chunk;
} tl_prober;

/* No source is wanted yet. Returns a tl_status. Release it either way. */
int tl_prober_init(tl_prober *prober, tl_capture *capture, tl_buffer_entry *buffer);
void tl_prober_release(tl_prober *prober);

/* Reads about this part of the buffer, until each wanted source has reached the goal. Returns a
 * tl_status. */
int tl_probe(tl_prober *prober, tl_part part, tl_probe_goal goal);

/* Whether a capture's bytes are decoded as they come, so that nothing can be read ahead. */
bool tl_capture_is_followed(const tl_capture *capture);

/* Finds each source's first time, unless the capture is followed. Returns a tl_status. */
int tl_probe_first_times(tl_capture *capture);

#endif
