/* Putting the bytes of several streams into CoreSight frames, so that each becomes a source. */
#ifndef TRACELOOM_WRAPPED_FRAMER_H
#define TRACELOOM_WRAPPED_FRAMER_H

#include "detect/sample.h"

/* Each frame starts with an ID, and ends with a byte of flags. */
enum { TL_FRAMER_DATA = TL_FRAME_BYTES - 2 };

/* It starts zeroed, and holds the data of the frame that is not yet full. */
typedef struct tl_framer {
    unsigned id;
    size_t size;
    uint8_t data[TL_FRAMER_DATA];
} tl_framer;

void tl_framer_add(tl_framer *framer, unsigned id, tl_bytes bytes, tl_text *frames);

/* Pads the last frame, if there is one, and adds it. */
void tl_framer_flush(tl_framer *framer, tl_text *frames);

#endif
