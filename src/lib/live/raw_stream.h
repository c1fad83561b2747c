/* Decoding raw trace as it comes. What the options do not say is worked out from its first bytes.
 */
#ifndef TRACELOOM_LIVE_RAW_STREAM_H
#define TRACELOOM_LIVE_RAW_STREAM_H

#include "detect/framing.h"
#include "formats/wrapped/unwrapper.h"
#include "live/receiver.h"
#include "read/late.h"
#include "read/splitter.h"

/* It starts zeroed. */
typedef struct tl_raw_stream {
    tl_framing_request framing;
    tl_text head; /* These are the bytes as they came, until it is known what they are. */
    tl_unwrapper unwrapper;
    tl_file file;    /* This lends the first of the trace to the loader. */
    size_t tried;    /* The head had this size when it was last judged. */
    size_t next_try; /* Detection waits until it has this size. */
    bool is_refused;
    tl_buffer_entry *buffer;
    size_t holes_passed;
    size_t assumptions_told;
    /* Only framed bytes need the rest. */
    tl_splitter *splitter;
    tl_known_ids known;
    tl_split split;
    tl_late late;
} tl_raw_stream;

/* Checks the options, since a mistake has to show before any bytes can replace an older file.
 * Returns false with the receiver's error set. */
bool tl_raw_stream_start(tl_raw_stream *stream, tl_receiver *receiver);

/* These are members of a tl_transport whose state starts with a tl_raw_stream. */
void tl_raw_stream_release(void *state);
void tl_raw_stream_decode(tl_receiver *receiver, void *state, tl_input input);
void tl_raw_stream_pause(tl_receiver *receiver, void *state, bool last);

#endif
