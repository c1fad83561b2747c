/* What a capture consists of. A loader builds it, and after that only readings' results change. */
#ifndef TRACELOOM_MODEL_CAPTURE_H
#define TRACELOOM_MODEL_CAPTURE_H

#include "code/search.h"
#include "model/clock.h"
#include "model/filter.h"
#include "model/outline.h"
#include "model/schedule.h"
#include "support/file.h"

#include <traceloom/capture.h>
#include <traceloom/protocol.h>

/* A part of a buffer that lies in one piece in a file. */
typedef struct tl_extent {
    tl_file *file;
    uint64_t position; /* This is its place in the file. */
    uint64_t length;
    uint64_t offset;     /* This is its place in the buffer. */
    uint64_t start_time; /* All its trace ran between these two, on the clock of the tasks. */
    uint64_t end_time;
    uint32_t thread; /* This one was running, if the trace does not say. */
    bool last;       /* The next extent does not continue it. */
} tl_extent;

typedef TL_VECTOR(tl_extent) tl_extents;
typedef TL_VECTOR(struct tl_source_entry *) tl_sources;

/* Bytes that are left out because their frames are out of step. A frame starts at `to`. */
typedef struct tl_slip {
    uint64_t from;
    uint64_t to;
} tl_slip;

typedef TL_VECTOR(tl_slip) tl_slips;

/* A source that the options leave out. Its packets still show where the frames lie. */
typedef struct tl_left_out {
    unsigned id;
    tl_decoder_options options;
    tl_register registers[TL_PROTOCOL_REGISTERS + 1];
} tl_left_out;

typedef struct tl_buffer_entry {
    tl_buffer buffer;
    tl_extents extents;
    tl_sources sources; /* These are in order of trace ID. */
    TL_VECTOR(tl_left_out *) left_out;
    unsigned first_frame; /* This is the offset at which memory frames are expected to start. */
    bool trusts_frames;   /* No search is made for frames that are out of step. */

    bool may_wrap;    /* It is a sink's memory, and the loader has not put it in order. */
    uint64_t restart; /* Unless this is 0, the time goes back here. */

    /* Optional: judges the bytes of an ID that has no source, and returns the source that it has
     * added, or NULL. `is_all` says that no more will come. */
    struct tl_source_entry *(*find_source)(void *finder, unsigned id, const uint8_t *bytes,
                                           size_t size, bool is_all);
    void *finder;

    /* The latest reading has found these. */
    tl_slips slips;
    uint64_t first_stray; /* This is the offset of data under an ID that has none, or UINT64_MAX. */
    uint64_t id_bytes[TL_ID_COUNT];
    uint64_t fates[TL_BYTE_FATES];
} tl_buffer_entry;

/* Where a context has the ID of the thread. */
typedef enum tl_thread_field {
    TL_THREAD_IN_ID,
    TL_THREAD_IN_VMID, /* The kernel runs at EL2, so code at EL1 is a guest's. */
    TL_THREAD_ABOVE_ASID
} tl_thread_field;

/* Decoding that begins at `start` finds a sync point, and then a time at `offset`. */
typedef struct tl_time_mark {
    uint64_t start;
    uint64_t offset;
    uint64_t time;
    uint64_t unsearched_to; /* A probe may find another mark between `offset` and here. */
} tl_time_mark;

/* What probes have found out about a source's time. */
typedef struct tl_time_index {
    bool is_sought; /* The next three have been found. */
    bool is_silent; /* Its buffer has no bytes of it. */
    bool has_first;
    tl_time_mark first;
    /* These are samples from the first time to the last, in order of offset. There are none unless
     * they rise, or go back only at the buffer's restart. */
    TL_VECTOR(tl_time_mark) marks;
} tl_time_index;

typedef struct tl_source_entry {
    tl_source source;
    tl_capture *capture;
    tl_buffer_entry *buffer;
    tl_decoder_options options;
    tl_register registers[TL_PROTOCOL_REGISTERS + 1];
    tl_placements code; /* A recording has its code in its tasks instead. */
    tl_image *image;
    tl_clock_entry clock;
    tl_local_clock local_clock;
    bool has_task_time;   /* Its clock is that of the tasks. */
    uint8_t thread_field; /* a tl_thread_field */
    bool decodes;         /* Otherwise it can only be listed as packets. */
    tl_outline outline;
    tl_schedule schedule;
    tl_time_index times;
    bool is_limited; /* The present reading decodes it only in the chunks that `reach` touches. */
    tl_part reach;

    /* The filters have kept this time from a client that pulls. Whoever uses it clears the flag. */
    bool has_passed_time;
    uint64_t passed_ticks;

    uint64_t skipped[TL_SKIP_REASONS];
    uint64_t forgotten; /* This many of its bytes had gone by when it was found. */
    tl_totals totals;
    uint64_t element_counts[TL_KIND_COUNT];
    uint64_t gap_counts[TL_GAP_REASON_COUNT];
} tl_source_entry;

/* A code file that the options give. */
typedef struct tl_user_file {
    tl_binary *binary;
    bool is_plain; /* It is plain bytes, even if they are an ELF file's. */
    bool has_base;
    uint64_t base;
    bool is_used; /* A recording has placed it. */
} tl_user_file;

typedef struct tl_owned {
    void *thing;
    void (*release)(void *thing);
} tl_owned;

typedef TL_VECTOR(tl_warning *) tl_warnings;

/* The latest batch that a client has pulled. */
typedef struct tl_pulled {
    const tl_origin *origin;
    const tl_segments *segments; /* These may have more elements to give. */
} tl_pulled;

/* The first and last times that a whole reading has found. They go by tl_time_unit. */
typedef struct tl_time_spans {
    bool is_known;
    bool has[TL_TIME_INSTRUCTIONS + 1];
    uint64_t first[TL_TIME_INSTRUCTIONS + 1];
    uint64_t last[TL_TIME_INSTRUCTIONS + 1];
} tl_time_spans;

struct tl_capture {
    tl_pool pool;
    tl_capture_options options; /* Most of its pointers are good only while loading. */
    const char *path;
    const char *format;
    tl_filter filter;
    tl_search search;

    TL_VECTOR(tl_file *) files;
    tl_words closed_files; /* These were read while loading, and not kept open. */
    tl_words inputs;       /* tl_capture_input() fills this. */
    TL_VECTOR(tl_buffer_entry *) buffers;
    tl_sources sources; /* tl_capture_finish() fills this. */
    TL_VECTOR(tl_user_file) user_files;
    TL_VECTOR(tl_binary *) binaries;
    tl_placements code_files;
    tl_tasks *tasks;                /* Only a recording has these. */
    const struct tl_target *target; /* This is NULL without memory files. */
    TL_VECTOR(tl_owned) owned;
    const struct tl_counts_content *counts; /* Only a file of counts has this. */
    tl_words assumptions;
    tl_warnings warnings;
    const char *skipped_buffers; /* These are the names of those that the options leave out. */
    tl_table binary_paths;

    bool has_first_times;
    bool has_time_marks;
    bool has_outline;
    bool outline_is_partial; /* It covers only the sources' reaches. */
    bool has_schedule;
    bool schedule_is_partial;
    bool follows_schedule; /* The present reading does. */
    bool follows_stacks;
    bool has_row_reader;    /* Rows name their firmware task, so they need the schedule too. */
    bool lacks_history;     /* The present reading passes over trace before its window of time. */
    uint64_t history_start; /* It then has all sources' trace from this time on. */
    tl_time_spans spans;
    tl_pulled pulled;
    uint64_t visit_count; /* Each visit has caches of its own. */
    struct tl_follower
        *follower; /* If there is one, the bytes come from it and not from extents. */
    struct tl_reader *readers[2]; /* One reads packets, and the other elements. */
    struct tl_merger *merger;     /* This reads elements in order of time. */
    struct tl_review *review;     /* This is the health of the latest reading. */
    tl_error error;
    _Atomic bool is_interrupted;
};

static inline tl_source_entry *tl_source_entry_of(const tl_source *source)
{
    return source->internal;
}

static inline bool tl_source_has_trait(const tl_source *source, unsigned trait)
{
    return source->options->protocol->traits & trait;
}

/* Returns a time as filters take it. */
static inline uint64_t tl_source_moment(const tl_source *source, uint64_t ticks)
{
    return (uint64_t)tl_source_time(source, ticks) + (uint64_t)source->clock->shift;
}

static inline tl_time_unit tl_source_unit(const tl_source *source)
{
    return source->clock->hertz ? TL_TIME_NANOSECONDS : TL_TIME_TICKS;
}

/* Whether a timestamp is before an earlier one, and not merely past the end of a narrow counter. */
static inline bool tl_ticks_go_back(uint64_t earlier, uint64_t later)
{
    if (later >= earlier)
        return false;
    static const uint8_t widths[] = {24, 26, 32, 40, 48, 56, 64};
    for (size_t i = 0; i < sizeof widths; i++) {
        uint64_t most = UINT64_MAX >> (64 - widths[i]);
        if (earlier <= most && ((later - earlier) & most) <= most / 16)
            return false;
    }
    return true;
}

/* Returns an empty capture, or NULL. */
tl_capture *tl_capture_start(const char *path, const tl_capture_options *options, tl_error *error);

__attribute__((format(printf, 3, 4))) void tl_capture_warn(tl_capture *capture, const char *code,
                                                           const char *format, ...);

/* The same, for trace that is lost. */
#define tl_capture_lose(capture, ...) \
    (tl_capture_warn(capture, __VA_ARGS__), tl_capture_mark_loss(capture))
void tl_capture_mark_loss(tl_capture *capture);

/* Gives the latest warning a remedy. */
void tl_capture_suggest(tl_capture *capture, const char *remedy);

__attribute__((format(printf, 2, 3))) void tl_capture_assume(tl_capture *capture,
                                                             const char *format, ...);

/* These return NULL with an errno value in `problem`. The capture keeps the file and a copy of the
 * path, and opens each path as a binary only once. */
tl_file *tl_capture_open_file(tl_capture *capture, const char *path, int *problem);
tl_file *tl_capture_open_scratch(tl_capture *capture, int *problem);
tl_binary *tl_capture_open_binary(tl_capture *capture, const char *path, int *problem);

/* Returns a new binary of bytes that outlive the capture, which may be none; or NULL. */
tl_binary *tl_capture_add_binary(tl_capture *capture, const char *path, const uint8_t *bytes,
                                 uint64_t size);

/* Returns a file that can be read at any place: `file` itself, or a copy of a stream. It returns
 * NULL on failure. */
tl_file *tl_capture_make_seekable(tl_capture *capture, tl_file *file, tl_error *error);

/* Copies the buffers' streams, so that they can be read again. Returns a tl_status. */
int tl_capture_keep_streams(tl_capture *capture);

/* Returns NULL if the options leave the buffer out, or without memory. */
tl_buffer_entry *tl_capture_add_buffer(tl_capture *capture, const char *name, unsigned framing);

/* Appends an extent, and sets its offset. */
void tl_buffer_add_extent(tl_capture *capture, tl_buffer_entry *buffer, tl_extent extent);

/* Says that the buffer's next extent does not continue its last. */
void tl_buffer_add_break(tl_buffer_entry *buffer);

typedef struct tl_new_source {
    const char *name;
    unsigned id;
    int32_t cpu;                       /* This is -1 if it is not known. */
    const tl_decoder_options *options; /* Its register names must outlive the capture. */
    const char *described_in;          /* A warning about the source starts with this. */
} tl_new_source;

/* Adds a source that has no code yet. It returns NULL if the options leave the source out, without
 * memory, or with a warning. */
tl_source_entry *tl_capture_add_source(tl_capture *capture, tl_buffer_entry *buffer,
                                       tl_new_source description);

/* Whether a source has the ID, even one that the options leave out. */
bool tl_buffer_knows_id(const tl_buffer_entry *buffer, unsigned id);

/* Numbers a source that was added after tl_capture_finish(). */
void tl_capture_admit_source(tl_capture *capture, tl_source_entry *source);

/* Returns a lasting placement that is listed among the capture's code files, or NULL. */
const tl_placement *tl_capture_add_code(tl_capture *capture, tl_placement content);

/* Has something freed when the capture is closed; or at once, and returns false, without memory. */
bool tl_capture_own(tl_capture *capture, void *thing, void (*release)(void *thing));

/* Numbers the sources and prepares the filters. Returns a tl_status. */
int tl_capture_finish(tl_capture *capture, tl_error *error);

/* Frees all but the readers and the review. */
void tl_capture_release(tl_capture *capture);

#endif
