/* How well a short window of a buffer reads as frames that begin at its first byte. */
#ifndef TRACELOOM_DETECT_FRAME_FIT_H
#define TRACELOOM_DETECT_FRAME_FIT_H

#include "detect/sample.h"
#include "model/capture.h"

enum { TL_FIT_WINDOW = 32 * TL_FRAME_BYTES };

/* The sources that a buffer is known to have, with those that the options leave out. */
typedef struct tl_known_ids {
    const tl_decoder_options *options[TL_ID_COUNT]; /* This is NULL for any other ID. */
    size_t count;
    unsigned lone; /* This is the only source's ID, or TL_ID_UNKNOWN. */
} tl_known_ids;

void tl_known_ids_list(tl_known_ids *known, const tl_buffer_entry *buffer);

typedef struct tl_frame_fit {
    uint32_t marks;  /* Bit n says that frame n has a bad packet, or starts an unlikely ID. */
    unsigned faults; /* Frames that are out of step have dozens of these, and sound ones none. */
    bool has_bad_packets; /* Otherwise its faults are all in its IDs. */
    unsigned good;        /* This many bytes are in good packets. */
    bool is_noise;        /* Its IDs are too many and too odd to be any sink's. */
} tl_frame_fit;

/* It starts zeroed, and keeps what can serve again. */
typedef struct tl_fitter {
    const tl_known_ids *known;
    tl_deformatter *deformatter;
    tl_parser *parsers[TL_ID_COUNT];
    bool failed; /* Memory ran out. */
} tl_fitter;

/* Says whose frames come next. */
void tl_fitter_enter(tl_fitter *fitter, const tl_known_ids *known);
void tl_fitter_release(tl_fitter *fitter);

/* Judges up to TL_FIT_WINDOW bytes from `start` on. Those before tell which ID is in force. */
tl_frame_fit tl_fit_frames(tl_fitter *fitter, tl_bytes bytes, size_t start);

/* A sink uses these for its own markers, with one byte each. */
enum { TL_ID_FLUSH = 0x7b, TL_ID_TRIGGER = 0x7d };

static inline bool tl_id_is_reserved(unsigned id)
{
    return id > TL_ID_LAST && id < TL_ID_UNKNOWN && id != TL_ID_FLUSH && id != TL_ID_TRIGGER;
}

/* Returns the place of the first byte that is not zero, or `size`. */
size_t tl_count_zeros(const uint8_t *bytes, size_t size);

#endif
