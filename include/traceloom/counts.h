/* Files of counts, which the export format "counts" writes and docs/counts.md describes.
 *
 * Such a file is a capture with no buffers and no sources. An analysis takes it through
 * tl_capture_visit() like any other, and every reading of elements or packets refuses it. */
#ifndef TRACELOOM_COUNTS_H
#define TRACELOOM_COUNTS_H

#include <traceloom/capture.h>

TL_BEGIN_DECLS

enum { TL_COUNTS_VERSION = 1 };

typedef struct tl_counts_summary {
    uint64_t recordings;
    uint64_t lossy_recordings;
    uint64_t instructions;
    uint64_t samples;
} tl_counts_summary;

/* A binary in which something ran. */
typedef struct tl_counted_binary {
    const char *name;     /* as in tl_code_file's `binary` */
    const char *path;     /* where its file was when the counts were made */
    const char *build_id; /* in hexadecimal, or "" */
    uint64_t instructions;
    uint64_t samples;
} tl_counted_binary;

/* Returns NULL unless the capture is a file of counts. */
const tl_counts_summary *tl_capture_counts(const tl_capture *capture);

/* The costliest comes first. Returns NULL past the last. */
const tl_counted_binary *tl_capture_counted_binary(const tl_capture *capture, size_t index);

/* Says whether counts can be exported in a format, and if not why. Returns a tl_status. */
int tl_counts_check_format(const char *format, tl_error *error);

/* The path of a file that the capture's results depend on: its own, its code and their names. A
 * cache of counts is good for as long as this list and its files stay the same. Returns NULL past
 * the last, and without memory for all. */
const char *tl_capture_input(tl_capture *capture, size_t index);

TL_END_DECLS

#endif
