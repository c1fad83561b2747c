/* Where the time went: profiles, call stacks, coverage and timelines, summed over captures.
 *
 * Make an analysis, run its visitor over each capture, finish it, and then read or export it. The
 * captures have to stay open for as long as it lives. Its structs may grow at the end. */
#ifndef TRACELOOM_ANALYSIS_H
#define TRACELOOM_ANALYSIS_H

#include <traceloom/timing.h>

TL_BEGIN_DECLS

typedef struct tl_analysis tl_analysis;

typedef struct tl_cost {
    uint64_t instructions;
    uint64_t cycles; /* these two are shared out evenly over the instructions between two counts */
    uint64_t time;   /* in the unit of tl_source_time() */
} tl_cost;

typedef struct tl_function {
    /* A function with no symbol goes by its place, as in "libc.so.6+0x27700". Code that lies in no
     * function goes by its file's name, in brackets. */
    const char *name;
    const char *path; /* of its file, or "" */
    uint64_t address; /* as linked */
    tl_cost own;
    tl_cost inclusive; /* This leaves out the firmware's handlers that interrupted it. */
    uint64_t calls;
    uint64_t samples;           /* of the PC or of an event, so not exact */
    const uint64_t *events;     /* the periods of those samples, by tl_analysis_event() */
    const char *binary;         /* as in tl_code_file, or "[unknown]" */
    uint64_t inclusive_samples; /* This also counts the samples whose call chain it is in. */
    const char *build_id;       /* of its binary, in hexadecimal; or "" */
} tl_function;

typedef enum tl_flow_kind {
    TL_FLOW_ENTER,     /* A frame is added to the thread's stack. */
    TL_FLOW_LEAVE,     /* The top frame is taken off. */
    TL_FLOW_SWITCH,    /* The source starts to run this thread. */
    TL_FLOW_STOP,      /* The source stops running it, or the trace has a break. */
    TL_FLOW_EXCEPTION, /* An exception is taken. */
} tl_flow_kind;

/* Each thread's events come in order, on whichever cores it ran, and every frame that is entered is
 * left. An event lasts until the callback returns. */
typedef struct tl_flow_event {
    tl_flow_kind kind;
    const tl_source *source;
    uint32_t thread;
    uint32_t process;
    /* These are of a frame. The function's figures are filled in when the analysis is finished. */
    const tl_function *function;
    uint32_t depth;    /* The outermost frame has 1. */
    bool is_call;      /* It was entered by a call, and not by a jump or after a gap. */
    uint8_t exception; /* a tl_exception_type */
    bool has_time;
    int64_t time;            /* This is as tl_source_time(), or else it counts instructions. */
    const char *thread_name; /* as in tl_group */
} tl_flow_event;

enum {
    /* Count every run of code, which tl_analysis_edge() and tl_analysis_coverage() need. */
    TL_GATHER_COUNTS = 1 << 0,
    /* Leave out the call tree of tl_analysis_node(), which saves time and memory. The functions
     * have the same figures. It has no effect if a format is named. */
    TL_GATHER_NO_TREE = 1 << 1,
};

typedef struct tl_analysis_options {
    size_t size; /* sizeof(tl_analysis_options) */
    /* What it is to be exported as: the name of a tl_export_format. It gathers only what that
     * needs. NULL gathers a profile. */
    const char *format;
    /* Optional: takes the flow events, on any thread but on one at a time. The last come during
     * tl_analysis_finish(). */
    void (*flow)(void *user, const tl_flow_event *event);
    void *user;
    unsigned gathers; /* TL_GATHER_ bits, for what is wanted besides */
} tl_analysis_options;

typedef enum tl_group_kind { TL_BY_THREAD, TL_BY_PROCESS, TL_BY_BINARY } tl_group_kind;

/* A thread, a process or a binary. Each task and each handler of firmware is a thread. */
typedef struct tl_group {
    const char *name; /* A thread or process has its last name, or "" if it has none. */
    uint32_t id;      /* of a thread or process */
    uint32_t process; /* of a thread */
    tl_cost own;
    uint64_t samples;

    /* The rest are of firmware. */
    bool is_task;
    bool is_handler;
    const char *function; /* This is its entry, or its outermost function that is known; or NULL. */
    uint64_t turns;       /* So often a task took over from another, or a handler was entered. */
    uint64_t guessed;     /* So many of its instructions may be another task's. */
    tl_cost asleep; /* This is an estimate of the cycles and time that it spent in WFI or WFE. */

    /* This is a binary's, or else NULL or "". Each build is a binary of its own. */
    const char *build_id;
} tl_group;

/* A node of the call tree, which stands for one call stack. */
typedef struct tl_call_node {
    const char *name;
    const tl_function *function;       /* This is NULL for a root that names a process or a task. */
    const struct tl_call_node *caller; /* This is NULL for a root. */
    uint64_t calls;
    tl_cost own;
    tl_cost inclusive;
    uint64_t samples;
    uint64_t inclusive_samples;
} tl_call_node;

/* A branch that was taken. Its addresses are as linked. */
typedef struct tl_edge {
    const tl_function *from;
    const tl_function *to;
    uint64_t from_address;
    uint64_t to_address;
    uint64_t count;
    unsigned flags; /* the TL_INSTRUCTION_ bits for a call, a return or an exception return */
} tl_edge;

typedef enum tl_coverage_kind {
    TL_COVERAGE_FUNCTION,
    TL_COVERAGE_BRANCH,
    TL_COVERAGE_LINE
} tl_coverage_kind;

/* How often a function, a conditional branch or a line ran, which may be never. A line has one of
 * these for each function that it is in. A function has the place of its declaration. */
typedef struct tl_coverage {
    tl_coverage_kind kind;
    const char *file;
    uint32_t line;
    const tl_function *function;
    uint64_t address;
    uint64_t count;        /* For a line, this is that of its instruction which ran most. */
    uint64_t instructions; /* of a line */
    uint64_t taken;        /* of a branch */
    /* The line has conditional instructions that were reached, and trace does not say whether they
     * took effect. They are not in its count, so a count of 0 does not mean that it never ran. */
    bool is_uncertain;
} tl_coverage;

/* The median and p99 are costs that occurred: the least that 50% and 99% do not exceed. */
typedef struct tl_spread {
    uint64_t count; /* So many have a cost in this unit. */
    uint64_t minimum;
    uint64_t median;
    uint64_t p99;
    uint64_t maximum;
    uint64_t total; /* A recursive call counts again in each call around it. */
} tl_spread;

enum { TL_TIME_UNITS = TL_TIME_INSTRUCTIONS + 1 };

/* The runs of one of firmware's handlers. A run lasts from its first instruction to the end of its
 * return, and only one that does so with no trace lost has costs. */
typedef struct tl_handler_total {
    const char *name;     /* such as "PendSV" or "Interrupt 3" */
    const char *function; /* as the trace or the vector table gives it, or NULL */
    unsigned number;      /* as in tl_exception */
    uint64_t count;
    uint64_t tail_chained; /* So many followed another handler's return at once, */
    uint64_t nested;       /* interrupted another handler, */
    uint64_t preempted;    /* or were interrupted by one. */
    tl_time_unit unit;     /* This is the best that it has costs in. */
    /* These go by tl_time_unit. Only the elapsed costs have the handlers that interrupted it. */
    tl_spread own[TL_TIME_UNITS];
    tl_spread elapsed[TL_TIME_UNITS];
} tl_handler_total;

/* The spans of one name that have both ends. */
typedef struct tl_span_total {
    const char *name;
    uint64_t count;
    uint64_t total; /* these three are in nanoseconds, unless `in_ticks` */
    uint64_t least;
    uint64_t most;
    bool in_ticks;
    bool in_cycles;                  /* The ticks are the core's cycles. */
    const tl_handler_total *handler; /* They are the runs of this, unless it is NULL. */
} tl_span_total;

/* How often one of a Cortex-M's counters has wrapped. See tl_counter_wrap. */
typedef struct tl_counter_total {
    const char *name; /* such as "sleep" or "pmu 2" */
    uint64_t wraps;
} tl_counter_total;

typedef struct tl_summary {
    tl_cost total;
    uint64_t samples;
    bool in_ticks;     /* some time is on a clock whose rate is not known */
    bool is_unaligned; /* The timeline has clocks that nothing relates. */
    tl_cost asleep;    /* as in tl_group */
    /* This sums the threads. It also has what an ITM times, and entries to handlers, which go to no
     * function. */
    tl_cost thread_total;
} tl_summary;

tl_analysis *tl_analysis_new(const tl_analysis_options *options, tl_error *error);
void tl_analysis_free(tl_analysis *analysis);

/* For tl_capture_visit(), once for each capture. */
const tl_visitor *tl_analysis_visitor(tl_analysis *analysis);

/* Returns a tl_status. */
int tl_analysis_finish(tl_analysis *analysis, tl_error *error);

/* The first four return NULL past the last. Functions and spans come costliest first. */
const tl_function *tl_analysis_function(const tl_analysis *analysis, size_t index);
const tl_span_total *tl_analysis_span(const tl_analysis *analysis, size_t index);
const tl_counter_total *tl_analysis_counter(const tl_analysis *analysis, size_t index);
const char *tl_analysis_event(const tl_analysis *analysis, size_t index);
const tl_summary *tl_analysis_summary(const tl_analysis *analysis);

/* Returns NULL past the last. Handlers are in order of number. */
const tl_handler_total *tl_analysis_handler(const tl_analysis *analysis, size_t index);

/* These return NULL past the last. Groups come costliest first, and a node comes after its caller.
 * An analysis for lcov or for a compiler has no threads, processes or nodes. */
const tl_group *tl_analysis_group(const tl_analysis *analysis, tl_group_kind kind, size_t index);
const tl_call_node *tl_analysis_node(const tl_analysis *analysis, size_t index);

/* The same, with TL_GATHER_COUNTS. Edges are in order of binary and address, and coverage in order
 * of file, kind and line. */
const tl_edge *tl_analysis_edge(const tl_analysis *analysis, size_t index);
const tl_coverage *tl_analysis_coverage(const tl_analysis *analysis, size_t index);

typedef struct tl_export_format {
    const char *name;    /* such as "folded" */
    const char *purpose; /* This says in a few words what reads it. */
    bool is_for_each_binary;
    bool is_timeline;
} tl_export_format;

/* Returns NULL past the last. */
const tl_export_format *tl_export_format_at(size_t index);

typedef struct tl_export_options {
    size_t size; /* sizeof(tl_export_options) */
    /* The compiler formats write one file for each binary. With several, each gets this path, a dot
     * and the binary's name. A file is written whole or not at all; "-" is standard output. */
    const char *path;
    const char *const *warnings; /* for a format that shows them; ends at a NULL, or is NULL */
    /* Optional: takes what the user should know, such as the files written and the time axis. */
    void (*remark)(void *user, const char *text);
    void *user;
    /* In counts, a binary's path loses the first of these that it starts with. They then do not
     * depend on where a capture was copied to. It ends at a NULL, or is NULL. */
    const char *const *path_prefixes;
} tl_export_options;

/* Returns a tl_status. An export that would be empty is TL_ERROR_FORMAT, with the reason. */
int tl_analysis_export(tl_analysis *analysis, const tl_export_options *options, tl_error *error);

/* Puts clocks on one timeline: adding shifts[i] to a time on clocks[i] gives its place there.
 * Returns false if some are unrelated, which then lie side by side and are not aligned. */
bool tl_timeline_align(const tl_clock *const *clocks, size_t count, int64_t *shifts);

TL_END_DECLS

#endif
