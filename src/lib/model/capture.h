/* What a capture consists of. A loader builds it; after that only the counters change. */
#ifndef TRACELOOM_MODEL_CAPTURE_H
#define TRACELOOM_MODEL_CAPTURE_H

#include "model/clock.h"
#include "code/binary.h"
#include "table.h"

#include <traceloom/capture.h>
#include <traceloom/protocol.h>

/* A part of a buffer that lies in one piece in a file. */
typedef struct tl_extent {
    tl_file *file;
    uint64_t position; /* in the file */
    uint64_t length;
    uint64_t offset;     /* in the buffer */
    uint64_t start_time; /* on the clock of the capture's tasks */
    uint64_t end_time;
    uint32_t thread; /* that was running, if the trace does not say */
    bool last;       /* the next extent does not continue it */
} tl_extent;

typedef struct tl_buffer_entry {
    tl_buffer buffer;
    tl_extent *extents;
    size_t extent_count;
    size_t extent_capacity;
    tl_list sources; /* of tl_source_entry, by trace ID */
    uint64_t id_bytes[TL_ID_COUNT];
} tl_buffer_entry;

/* Where a context has the ID of the thread. */
typedef enum tl_thread_field {
    TL_THREAD_IN_ID,
    TL_THREAD_IN_VMID,
    TL_THREAD_ABOVE_ASID
} tl_thread_field;

typedef struct tl_source_entry {
    tl_source source;
    tl_decoder_options options;
    tl_register registers[TL_PROTOCOL_REGISTERS + 1];
    tl_image *image;
    tl_list mappings; /* of tl_mapping: what the image holds, oldest first */
    tl_clock_entry clock;
    uint64_t skipped[TL_SKIP_REASONS];
    bool tells_task_time; /* a timestamp before each context is on the clock of the tasks */
    uint8_t thread_field; /* a tl_thread_field */
    bool decodes;         /* or else it can only be listed as packets */
} tl_source_entry;

struct tl_capture {
    tl_pool pool;
    tl_capture_options options; /* its pointers are good only while loading */
    const char *path;
    tl_list files;               /* of tl_file */
    tl_list buffers;             /* of tl_buffer_entry */
    tl_list sources;             /* of tl_source_entry, filled by tl_capture_finish() */
    tl_list modules;             /* of tl_module */
    tl_list code_files;          /* of tl_mapping */
    tl_list owned;               /* see tl_capture_own() */
    tl_list assumptions;         /* of strings */
    tl_list warnings;            /* of tl_warning */
    const char *skipped_buffers; /* the names of those that the options leave out */
    tl_table module_paths;       /* a path's hash to its module */
    struct tl_tasks *tasks; /* if code depends on the thread and the time, and is not in images */
    struct tl_reader *readers[2]; /* of packets and of elements */
    tl_error error;
};

/* An empty capture, or NULL. */
tl_capture *tl_capture_start(const char *path, const tl_capture_options *options, tl_error *error);

__attribute__((format(printf, 3, 4))) void tl_capture_warn(tl_capture *capture, const char *code,
                                                           const char *format, ...);

/* The same, for trace that is lost. */
#define tl_capture_lose(capture, ...) \
    (tl_capture_warn(capture, __VA_ARGS__), tl_capture_mark_loss(capture))
void tl_capture_mark_loss(tl_capture *capture);

__attribute__((format(printf, 2, 3))) void tl_capture_assume(tl_capture *capture,
                                                             const char *format, ...);

/* These return NULL with an errno value in `problem`. The capture keeps the file and a copy of the
 * path, and has one module for each path. */
tl_file *tl_capture_open_file(tl_capture *capture, const char *path, int *problem);
tl_file *tl_capture_open_scratch(tl_capture *capture, int *problem);
tl_module *tl_capture_open_module(tl_capture *capture, const char *path, int *problem);

/* A file that can be read at any place: `file` itself, or a copy of a stream. NULL on failure. */
tl_file *tl_capture_make_seekable(tl_capture *capture, tl_file *file, tl_error *error);

/* NULL if the options leave the buffer out, or without memory. */
tl_buffer_entry *tl_capture_add_buffer(tl_capture *capture, const char *name, unsigned framing);

/* Appends an extent, and sets its offset. */
void tl_buffer_add_extent(tl_capture *capture, tl_buffer_entry *buffer, tl_extent extent);

/* Adds a source with an empty image; or returns NULL if the options leave it out, without memory,
 * or with a warning that starts with `origin`. Register names must outlive the capture. */
tl_source_entry *tl_capture_add_source(tl_capture *capture, tl_buffer_entry *buffer,
                                       const char *name, unsigned id,
                                       const tl_decoder_options *options, const char *origin);

/* Lists a part of a module as code, and returns the list's entry or NULL. */
tl_mapping *tl_capture_add_mapping(tl_capture *capture, tl_module *module, tl_code_file part);

/* Puts a mapping, which may be NULL, in a source's image, over what is there. */
void tl_capture_show_code(tl_capture *capture, tl_source_entry *source, tl_mapping *mapping);

/* Has something freed when the capture is closed; or at once, and returns false, without memory. */
bool tl_capture_own(tl_capture *capture, void *thing, void (*release)(void *thing));

/* Numbers the sources. Returns a tl_status. */
int tl_capture_finish(tl_capture *capture, tl_error *error);

/* Frees all but the readers. */
void tl_capture_release(tl_capture *capture);

#endif
