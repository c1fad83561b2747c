/* The notes that a record gives: its message, and any span or counter that it stands for. */
#ifndef TRACELOOM_UIA_NOTE_WRITER_H
#define TRACELOOM_UIA_NOTE_WRITER_H

#include "formats/logs/recent.h"
#include "formats/logs/stream.h"
#include "formats/uia/build.h"

/* A block of memory whose pieces are still coming. */
typedef struct tl_uia_snapshot {
    tl_element message; /* of its first piece; all zero if there is none */
    tl_text title;
    tl_text bytes;
    uint32_t id;
    uint32_t address;
    size_t size;
    bool is_text;
} tl_uia_snapshot;

/* It starts zeroed, but for the first two. */
typedef struct tl_uia_note_writer {
    tl_log_stream *stream;
    const tl_uia_build *build;
    tl_recent open_spans;
    tl_text text;
} tl_uia_note_writer;

/* `message` has the record's place, time and track. `snapshot` is its logger's. */
void tl_uia_note(tl_uia_note_writer *notes, const tl_uia_record *record, tl_uia_event event,
                 tl_element message, tl_uia_snapshot *snapshot);

/* Gives what there is of a snapshot, and frees it. */
void tl_uia_end_snapshot(tl_uia_note_writer *notes, tl_uia_snapshot *snapshot);

#endif
