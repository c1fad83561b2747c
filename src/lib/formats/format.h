/* A kind of capture is one descriptor, which its folder defines and formats.c lists. */
#ifndef TRACELOOM_FORMATS_FORMAT_H
#define TRACELOOM_FORMATS_FORMAT_H

#include "detect/framing.h"

/* The file that is being opened. */
typedef struct tl_opening {
    tl_file *file;
    tl_bytes head; /* These are its first bytes, at least `head_size` if it has so many. */
    tl_framing_request framing;
    bool has_made_frames; /* They were made here, from a stream, so they need no checks. */
    uint64_t address;     /* A text dump says that its first byte lay here. */
} tl_opening;

static inline void tl_opening_set_made_frames(tl_opening *opening)
{
    opening->framing = (tl_framing_request){true, true, .layout = {TL_FRAMING_FRAMES, 0}};
    opening->has_made_frames = true;
}

typedef struct tl_capture_kind {
    const char *name;
    const char *file_in_folder; /* A folder that has this file is such a capture. It may be NULL. */
    bool (*recognise)(const tl_opening *opening); /* NULL takes any file. */
    /* Adds the buffers, sources and code. Returns a tl_status. */
    int (*load)(tl_capture *capture, const tl_opening *opening, tl_error *error);
    size_t head_size;
    /* Raw trace could pass for it, so it is not tried where the options describe raw trace. */
    bool is_weakly_marked;
    /* These are for a kind that can be read from a pipe as it comes. The first says whether the
     * bytes so far are the sound start of one, and the second stands in for `load`. */
    bool (*can_follow)(tl_bytes head);
    int (*follow)(tl_capture *capture, const tl_opening *opening, tl_error *error);
    /* This is for a form that only holds a capture, and stands in for `name` and `load`. It puts
     * another file in the opening, which the later kinds then see. Returns a tl_status. */
    int (*convert)(tl_capture *capture, tl_opening *opening, tl_error *error);
} tl_capture_kind;

extern const tl_capture_kind tl_raw_capture;

/* Whether the head of a stream is enough for tl_raw_capture to load it, or to refuse it by name. If
 * not, more bytes should be awaited. */
bool tl_raw_can_decide(const tl_capture *capture, const tl_opening *opening);

/* Whether a file is neither compressed nor of a kind that has to be read whole. */
bool tl_formats_is_raw(tl_file *file);

/* These load the capture's path, or a file that stands for it. They return a tl_status. */
int tl_formats_load_path(tl_capture *capture, tl_error *error);
int tl_formats_load_file(tl_capture *capture, tl_file *file, tl_error *error);

#endif
