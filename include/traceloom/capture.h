/* A capture: trace together with what is needed to decode it. It is an Arm snapshot folder,
 * a perf.data, a UIA log, an Arm NN stream or a raw file, and its content says which.
 *
 * The structs that describe a capture belong to it and last until it is closed. They may grow at
 * the end. A copy of one serves as well as the original.
 */
#ifndef TRACELOOM_CAPTURE_H
#define TRACELOOM_CAPTURE_H

#include <traceloom/decoder.h>
#include <traceloom/frames.h>

TL_BEGIN_DECLS

typedef struct tl_capture tl_capture;
struct tl_warning;

typedef struct tl_capture_options {
    size_t size;        /* sizeof(tl_capture_options) */
    const char *buffer; /* keep only the buffer of this name */
    const uint8_t *ids; /* keep only the sources with these trace IDs */
    size_t id_count;
    unsigned threads;      /* for tl_capture_visit(); 0 means one for each core */
    unsigned decode_flags; /* TL_DECODE_ bits for every source */

    /* Code and symbols. Each list ends at a NULL, and may itself be NULL. */
    const char *const *elf_files; /* "FILE" or "FILE@BASE" */
    const char *const *bin_files; /* "FILE@ADDRESS" */
    const char *symfs;            /* the folder that stands for the root of a perf.data's machine */
    const char *build_id_cache;   /* perf's, which is usually .debug in the home folder */

    /* What a raw file does not say; each is worked out when absent. The last two also overrule a
     * snapshot. */
    const char *const *sources; /* "PROTOCOL[,id=N][,REGISTER=VALUE]..." */
    const char *core;           /* a name for tl_core_find() */
    const char *framing; /* a tl_framing_name(), or "frames,offset=N"; or "declared", which trusts a
                            snapshot unchecked */

    const char *const *meta_files; /* a UIA build's uia.xml or rta.xml */
    uint64_t hertz;                /* the rate of clocks whose rate the capture does not give */
    /* NULL, or the nanoseconds that put this capture's times on the timeline of the others. */
    const int64_t *shift;

    /* Filters. A reading gives only the elements that pass all of them, though call stacks are
     * still followed through the rest. Each list ends at a NULL, and may itself be NULL. A thread
     * or process goes by its number or its last name; if none ends with that name, by an earlier
     * one. A binary goes by its name in a profile, or by the last part of that. */
    const char *const *only_threads;
    const char *const *only_processes;
    const char *const *only_binaries;
    const uint32_t *only_cpus;
    size_t only_cpu_count;
    /* NULL, or the first and last time to keep: tl_source_time() of the source's latest time, plus
     * its clock's shift. timing.h has more ways to say this. */
    const uint64_t *from;
    const uint64_t *to;

    /* Optional: takes the bytes that a visit has decoded, and how many there are or UINT64_MAX. It
     * may be called on any thread, but on one at a time. */
    void (*progress)(void *user, uint64_t done, uint64_t total);
    void *user;

    /* Only what software wrote is wanted, so code that is missing or wrong is no loss. */
    bool ignores_code;

    /* Unless this is 0, raw trace or a log from a pipe is decoded as it comes: bytes wait for no
     * longer than this for others to join them. The order in which sources take turns then depends
     * on time. */
    uint64_t pipe_wait_ms;

    /* Optional: takes what there is to say about debug files, which are read whenever a name or a
     * line is first needed. It may be called on any thread, but on one at a time. A server in
     * DEBUGINFOD_URLS is asked only if this returns true for the code "debuginfod_request". */
    bool (*notify)(void *user, const struct tl_warning *notice);

    /* Each is "OLD=NEW": a source file that the debug information puts under OLD is under NEW. */
    const char *const *source_maps;

    /* What the target's memory held when the trace ended. Each is "FILE@ADDRESS" for a dump, or
     * "FILE" for a core file. */
    const char *const *memory_files;
    /* NULL, or the offset of a circular buffer's oldest byte; for an MTB, its POSITION register. It
     * is worked out when absent. */
    const uint64_t *write_pointer;
} tl_capture_options;

/* What became of a buffer's bytes. */
typedef enum tl_byte_fate {
    TL_BYTES_DECODED,
    TL_BYTES_PADDING, /* This includes the frames' own bytes. */
    TL_BYTES_BEFORE_SYNC,
    TL_BYTES_LOST,
    TL_BYTES_UNKNOWN_ID,
    TL_BYTE_FATES,
} tl_byte_fate;

typedef enum tl_buffer_order {
    TL_ORDER_AS_SAVED,
    TL_ORDER_WRAPPED, /* It is read oldest byte first, and all offsets count from that byte. */
    TL_ORDER_UNKNOWN, /* It is read as it was saved, but it may have wrapped. */
} tl_buffer_order;

typedef struct tl_buffer {
    size_t index;
    const char *name;
    const char *path; /* of its first file */
    uint64_t length;
    unsigned framing; /* a tl_framing */
    /* Bytes of a file that are in no buffer. Those of a log are on the account of its first. */
    uint64_t outside_padding;
    uint64_t outside_lost;
    /* What the latest reading has met so far. */
    uint64_t bytes_read;
    const uint64_t *id_bytes; /* TL_ID_COUNT counts of data bytes in frames, by trace ID */
    const uint64_t *fates;    /* by tl_byte_fate, once a reading of elements has ended */
    unsigned order;           /* a tl_buffer_order */
    uint64_t oldest;          /* where its first byte lay in the buffer as that was saved */
} tl_buffer;

/* What a source's times count. */
typedef struct tl_clock {
    const char *name; /* sources whose clocks have the same name are on one timeline */
    uint64_t hertz;   /* of its ticks; 0 if that is not known */
    int64_t
        unix_offset; /* from tl_source_time() to nanoseconds since 1970; 0 if that is not known */
    int64_t shift;   /* where the options place it on a timeline, in nanoseconds */
    bool is_placed;
} tl_clock;

enum { TL_KIND_COUNT = 32, TL_GAP_REASON_COUNT = 72 };

/* What the latest reading of a source's elements has given. */
typedef struct tl_totals {
    const uint64_t *elements; /* TL_KIND_COUNT counts, by tl_element_kind */
    const uint64_t *gaps;     /* TL_GAP_REASON_COUNT counts, by tl_gap_reason */
    bool has_time;
    uint64_t first_ticks;
    uint64_t last_ticks;
    /* Only tl_capture_count() works these two out. */
    uint64_t instructions;
    uint64_t path_digest;
} tl_totals;

typedef struct tl_source {
    size_t index;
    const char *name;
    const tl_buffer *buffer;
    const tl_decoder_options *options; /* all that a decoder or parser of your own needs */
    const char *core_name;             /* as the capture gives it, or NULL */
    uint64_t bytes;                    /* how many the latest reading has met so far */
    unsigned id; /* the trace ID; for UIA or samples the core, and for Arm NN the process */
    const tl_clock *clock;
    const uint64_t *skipped; /* by tl_skip_reason: bytes that the latest decoding has passed over */
    int32_t cpu;             /* the number of its core, or -1 if the capture does not give one */
    const tl_totals *totals;
    void *internal;
} tl_source;

/* Where a batch of elements comes from. It lasts until the next read or the end of the callback,
 * and a copy lasts until the capture is closed. */
typedef struct tl_origin {
    const tl_source *source;
    /* What the batch ran in: the latest context element before it, or all zero. */
    tl_context context;
    /* From a perf.data; otherwise the thread is the context ID, and the others are 0 and NULL. */
    uint32_t thread;
    uint32_t process;
    const char *thread_name;
    const char *process_name;
    bool is_selected; /* The batch passes the filters. See TL_VISIT_UNSELECTED. */
    uint64_t internal[14];
} tl_origin;

/* A part of a file that supplies code. */
typedef struct tl_code_file {
    const char *path;
    uint64_t offset;
    uint64_t address;
    uint64_t length;
    unsigned spaces;     /* TL_SPACE_ bits */
    const char *problem; /* why a file that a perf.data names supplies nothing, or NULL */
    /* What a profile calls it: the recorded path, "[kernel]", "[MODULE]", "[vdso]" or "[jit]". */
    const char *binary;
    const void *internal;
} tl_code_file;

/* Something that was assumed, or could not be used. When a reading of elements ends, it adds what
 * it found lost or in disagreement with the code, in place of what the last one added. */
typedef struct tl_warning {
    const char *code;    /* stable, such as "missing_dump" */
    const char *message; /* quotes the capture, so escape it for whatever shows it */
    bool lossy;          /* trace was lost */
    /* A stable word for what would help, such as "give_code", or "". docs/library.md lists them. */
    const char *remedy;
} tl_warning;

/* Code that ran, and whose bytes were not there. */
typedef struct tl_missing_code {
    const tl_code_file *file;
    double share; /* an estimate of how much of the trace it costs, from 0 to 1 */
} tl_missing_code;

/* How the latest reading of elements went, once it has ended. */
typedef struct tl_health {
    bool is_lossy; /* Trace was lost or disagreed with the code, as the warnings say. */
    bool is_empty; /* Nothing could be decoded, or nothing passed the filters. */
    const tl_missing_code *missing; /* The costliest comes first. */
    size_t missing_count;
} tl_health;

/* The path "-" is standard input. `options` may be NULL. Fails only if the capture itself cannot be
 * read: a part that cannot be used is left out with a warning. */
tl_capture *tl_capture_open(const char *path, const tl_capture_options *options, tl_error *error);
void tl_capture_close(tl_capture *capture);

/* The same for a file's bytes, which must outlive the capture. Messages call it `name`. */
tl_capture *tl_capture_open_memory(const char *name, const void *bytes, size_t size,
                                   const tl_capture_options *options, tl_error *error);

/* Makes the reading or export that is under way, and every later one, fail soon with
 * TL_ERROR_INTERRUPTED. Any thread or signal handler may call it. The capture is then good only for
 * closing. */
void tl_capture_interrupt(tl_capture *capture);

/* "snapshot", "perf", "counts", "armnn", "uia" or "raw". */
const char *tl_capture_format(const tl_capture *capture);

/* Each returns NULL past the last. Sources are in order of buffer, then of trace ID. */
const tl_buffer *tl_capture_buffer(const tl_capture *capture, size_t index);
const tl_source *tl_capture_source(const tl_capture *capture, size_t index);
const tl_code_file *tl_capture_code_file(const tl_capture *capture, size_t index);
const tl_warning *tl_capture_warning(const tl_capture *capture, size_t index);

const tl_health *tl_capture_health(const tl_capture *capture);

/* Says, a line at a time, what the latest reading met in each buffer and source. This is what a
 * user needs to know when the result is empty. Returns NULL past the last. */
const tl_warning *tl_capture_finding(tl_capture *capture, size_t index);

/* A time from one of the source's elements, on its clock: in nanoseconds if the rate is known, and
 * otherwise still in ticks. */
int64_t tl_source_time(const tl_source *source, uint64_t ticks);

/* Something that was worked out, as the flags of the traceloom program that would say it. */
const char *tl_capture_assumption(const tl_capture *capture, size_t index);

/* The file that a batch's code at `address` lies in, or NULL. Any thread may call it. */
const tl_code_file *tl_origin_code_file(const tl_origin *origin, uint64_t address);

/* Says whether a result may be written to a path: it is none of the capture's own files, is not
 * read-only, and lies in a folder that can be written. Returns a tl_status. */
int tl_capture_check_output(const tl_capture *capture, const char *path, tl_error *error);

/* Why the last call that returned a negative status failed. */
const tl_error *tl_capture_error(const tl_capture *capture);

/* Decodes the next batch, which is all of one source; `origin` may be NULL. Returns the number of
 * elements, 0 at the end, or a negative tl_status.
 *
 * Each source's elements are in order. Buffers come one after the other, and the sources of a
 * buffer take turns as its bytes go by, in an order that depends on nothing but the capture.
 */
ptrdiff_t tl_capture_read(tl_capture *capture, tl_element *elements, size_t capacity,
                          const tl_origin **origin);

/* The same for packets. It keeps a place of its own. */
ptrdiff_t tl_capture_read_packets(tl_capture *capture, tl_packet *packets, size_t capacity,
                                  const tl_source **source);

/* Copies a buffer's bytes, oldest first. Returns how many, which is less than `size` only at
 * the buffer's end, or a negative tl_status. */
ptrdiff_t tl_capture_read_bytes(tl_capture *capture, const tl_buffer *buffer, uint64_t offset,
                                void *bytes, size_t size);

enum {
    /* Also take the batches that the filters leave out. */
    TL_VISIT_UNSELECTED = 1 << 0,
    /* First find the order in which threads ran on the cores, and let the buffers take turns in
     * that order. Call stacks need this to follow a thread that migrates. */
    TL_VISIT_THREAD_ORDER = 1 << 1,
    /* A batch may end in a TL_ELEMENT_SEGMENTS, which is good only during the call. */
    TL_VISIT_SEGMENTS = 1 << 2,
    /* The segments may be as TL_DECODE_TOTALS allows, without their cycle counts. */
    TL_VISIT_TOTALS = 1 << 3,
};

/* A consumer that can run where the decoding does. The elements come in stretches, each all of one
 * source and with a state of its own. Where stretches begin is unspecified, so a visitor must give
 * the same result for any division. A callback stops the run by returning non-zero.
 */
typedef struct tl_visitor {
    size_t size; /* sizeof(tl_visitor) */
    void *user;
    size_t state_size; /* each stretch's state starts as this many zero bytes */
    /* About how many bytes a state gains with each element, or 0 if it does not grow so. Stretches
     * are then kept short, and few wait to be merged. */
    size_t element_cost;
    /* Takes one stretch's batches in order. Other stretches may be visited at the same time, and
     * some are decoded on trial and never merged, so it must change nothing but the state. */
    int (*visit)(void *user, void *state, const tl_origin *origin, const tl_element *elements,
                 size_t count);
    /* Takes finished stretches one at a time, in the order of tl_capture_read(); but with no
     * element_cost, sources take longer turns. */
    int (*merge)(void *user, void *state, const tl_source *source);
    /* Optional: frees what a state holds, whether it was merged or not. */
    void (*release)(void *user, void *state);
    unsigned flags; /* TL_VISIT_ bits */
    /* Optional: follows a stretch's last batch, on the same thread and under the same rules. */
    int (*finish)(void *user, void *state, const tl_source *source);
    /* Optional: takes a file of counts, which has no elements, and returns a tl_status. */
    int (*take_counts)(void *user, tl_capture *capture, tl_error *error);
} tl_visitor;

/* Decodes the whole capture from its start. Returns 0, a negative tl_status, or what the callback
 * that stopped it returned. */
int tl_capture_visit(tl_capture *capture, const tl_visitor *visitor);

/* Decodes the whole capture only for its sources' totals and its health. Returns a tl_status. */
int tl_capture_count(tl_capture *capture);

TL_END_DECLS

#endif
