/* Where a sink has stopped or been flushed. It then fills its last frame with zeros under the null
 * ID, and whatever it writes next begins with an ID. */
#ifndef TRACELOOM_READ_STOPS_H
#define TRACELOOM_READ_STOPS_H

#include "model/capture.h"

enum { TL_MOST_STOPS = 64 };

typedef struct tl_stop {
    uint64_t offset; /* This is that of the first frame after the padding. */
    bool is_cut;     /* That frame was not the next to be written. */
} tl_stop;

typedef struct tl_stops {
    size_t count; /* Past the most, only the first that is cut is listed, in the last place. */
    size_t cut_count;
    tl_stop items[TL_MOST_STOPS];
    bool ends_padded; /* The part ends in padding, or in frames of nothing but zeros. */
} tl_stops;

/* Lists the stops in a part of a buffer. One that is not in frames has none. */
void tl_stops_find(tl_capture *capture, const tl_buffer_entry *buffer, tl_part part,
                   tl_stops *stops);

#endif
