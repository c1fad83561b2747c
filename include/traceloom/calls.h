/* Single calls: what each cost, which were open at a moment, and how two runs differ.
 *
 * The functions that take captures read them, once or twice, and the captures have to stay open for
 * as long as the result lives. Names come from files, so escape them. The structs may grow at the
 * end. Times include their clock's shift. */
#ifndef TRACELOOM_CALLS_H
#define TRACELOOM_CALLS_H

#include <traceloom/analysis.h>
#include <traceloom/timing.h>

TL_BEGIN_DECLS

/* Whatever has a call stack of its own. */
typedef struct tl_call_thread {
    /* A thread with no name is called "thread", or if it has no ID either, after its source. */
    const char *name;
    uint32_t id; /* as in tl_origin */
    uint32_t process;
    bool needs_no_id; /* It is firmware's, and no other thread of its core has the name. */
} tl_call_thread;

typedef enum tl_call_entry {
    TL_ENTRY_CALL,
    TL_ENTRY_JUMP, /* A tail call lies within its caller, and the two return together. */
    TL_ENTRY_SYSTEM_CALL,
    TL_ENTRY_INTERRUPT, /* This is any other exception, or a signal. */
    TL_ENTRY_UNSEEN,    /* The trace does not have its first instruction. */
} tl_call_entry;

typedef enum tl_call_exit {
    TL_EXIT_OPEN, /* It has only just begun. */
    TL_EXIT_RETURNED,
    TL_EXIT_UNWOUND, /* It was left by a longjmp, a C++ exception or an exec. */
    TL_EXIT_UNSEEN,  /* The trace ends first, or it was no longer open after a gap. */
} tl_call_exit;

/* A call lasts from its first instruction to the end of its return. */
typedef struct tl_call {
    const tl_function *function; /* Its figures are not filled in. */
    const tl_source *source;     /* It began there, */
    uint64_t address;            /* and at this address, as it ran. */
    tl_call_thread thread;
    uint32_t depth;    /* The outermost has 1. */
    uint8_t entry;     /* a tl_call_entry */
    uint8_t exit;      /* a tl_call_exit */
    uint8_t exception; /* This is the tl_exception_type that entered it, if one did. */

    tl_time_unit unit; /* With no timestamps, these count the source's instructions. */
    uint64_t start;
    uint64_t end;
    /* This is the smallest window that holds the call. A window goes by the latest timestamp, so it
     * may begin before the call does. */
    uint64_t from;
    uint64_t to;

    tl_cost own;     /* This has its callees and system calls, but no interrupt or other thread. */
    tl_cost elapsed; /* This has whatever came between as well. */
    bool has_cycles;
    /* Each of its ends lies between two timestamps, or two cycle counts, that are at most so far
     * apart. With 0 both ends are measured, and otherwise they are estimates. */
    uint64_t time_resolution;
    uint64_t cycle_resolution;
    bool is_extrapolated; /* An end has no timestamp on one side, so its time is only a guess. */

    bool spans_loss; /* Trace was lost meanwhile, so its ends may not even be of one call. */
    bool is_partial; /* Code ran in it that is missing or was not traced, and is not counted. */
    bool has_moved;  /* It changed cores, and only its elapsed time has the wait between them. */
    bool is_guessed; /* Its task could not be told from another that had stopped with it. */
} tl_call;

typedef struct tl_calls_options {
    size_t size; /* sizeof(tl_calls_options) */
    /* A function goes by its name, which may be as linked or lack C++'s parameters, or by its
     * address as linked, such as "0x400120". A name also stands for the compiler's copies. */
    const char *function;
    /* For tl_calls_follow(): takes each call as it begins and as it ends, on any thread but on one
     * at a time. It stops the reading by returning non-zero. */
    int (*take)(void *user, const tl_call *call);
    void *user;
} tl_calls_options;

/* Gives out the calls that begin or end in what the filters select. With a function, it gives only
 * that one's calls and those within them. Each thread's come in order, and the sources take
 * turns in an order that depends only on the captures. Returns 0, a negative tl_status, or what the
 * callback stopped it with. */
int tl_calls_follow(tl_capture *const *captures, size_t count, const tl_calls_options *options,
                    tl_error *error);

/* The costs of the calls of one function. */
typedef struct tl_calls tl_calls;

typedef struct tl_calls_summary {
    uint64_t count; /* These began in what the filters select, and returned with no trace lost. */
    tl_spread own[TL_TIME_UNITS]; /* These two go by tl_time_unit. */
    tl_spread elapsed[TL_TIME_UNITS];
    tl_time_unit unit; /* The histogram and the slowest calls go by the elapsed cost in this. */
    uint64_t time_resolution; /* These are the largest of any call. */
    uint64_t cycle_resolution;

    /* Of those that count, so many are each of these. An extrapolated time is in the spreads only
     * if timestamps measure a part of it. */
    uint64_t tail_calls;
    uint64_t recursive;
    uint64_t extrapolated;
    uint64_t partial;
    uint64_t moved;
    uint64_t guessed;

    /* These do not count. */
    uint64_t unreturned;
    uint64_t unseen_entries;
    uint64_t lost;
    bool is_also_inlined; /* Where it is inlined, there is no call. */
} tl_calls_summary;

/* So many calls cost from `least` to `most`. */
typedef struct tl_call_bin {
    uint64_t least;
    uint64_t most;
    uint64_t count;
} tl_call_bin;

typedef enum tl_cause_kind {
    TL_CAUSE_SELF,   /* This is the function's own code. */
    TL_CAUSE_CALLEE, /* It is called directly, and has the cost of its own callees. */
    TL_CAUSE_SYSTEM_CALL,
    TL_CAUSE_INTERRUPT,
    TL_CAUSE_WAIT, /* The thread did not run, or was not traced. */
} tl_cause_kind;

/* A share of a call's elapsed cost, beside its mean in the calls that are within 3% of the median.
 */
typedef struct tl_cause {
    tl_cause_kind kind;
    const tl_function *function; /* This is a callee or a handler, or NULL. */
    uint8_t exception;           /* a tl_exception_type */
    uint64_t calls;
    uint64_t cost;
    double usual_calls;
    uint64_t usual_cost;
} tl_cause;

/* Fails, and says why, if no function that ran has the name. `calls` is set for each of those that
 * tl_calls_function() gives. */
tl_calls *tl_calls_measure(tl_capture *const *captures, size_t count,
                           const tl_calls_options *options, tl_error *error);
void tl_calls_free(tl_calls *calls);

const tl_calls_summary *tl_calls_summarize(const tl_calls *calls);

/* These return NULL past the last. There are at most ten of the slowest calls. The causes of each
 * add up to its elapsed cost, and the one that exceeds its usual cost most comes first. */
const tl_function *tl_calls_function(const tl_calls *calls, size_t index);
const tl_call_bin *tl_calls_bin(const tl_calls *calls, size_t index);
const tl_call *tl_calls_slowest(const tl_calls *calls, size_t index);
const tl_cause *tl_calls_cause(const tl_calls *calls, size_t slowest, size_t index);

/* Every thread's stack at one moment. */
typedef struct tl_backtrace tl_backtrace;

typedef enum tl_frame_origin {
    TL_ORIGIN_TRACE,
    /* The trace had it before a gap, or before a task switch that it does not settle. */
    TL_ORIGIN_ASSUMED,
    TL_ORIGIN_UNKNOWN, /* It stands for any number of frames, and has no other field. */
    TL_ORIGIN_MEMORY,  /* The target's memory has it, and the trace does not settle it. */
} tl_frame_origin;

typedef struct tl_stack_frame {
    tl_frame_origin origin;
    const char *function;
    const char *binary;
    /* This is of the instruction that runs, calls or was interrupted, as it ran; or 0. */
    uint64_t address;
    uint64_t return_address;  /* of a call, or 0 */
    const tl_code_file *file; /* This and the next may be NULL. */
    const char *source_file;
    unsigned line;
    bool is_inlined;   /* It is part of the next frame's function. */
    bool is_handler;   /* An exception or a signal entered it. */
    uint8_t exception; /* a tl_exception_type */
    bool is_confirmed; /* It is from the trace, and memory has it too. */
    bool is_disputed;  /* It is from the trace, and memory has something else. */
    bool is_wild;      /* A branch led to its address, which has no code and may be 0. */
} tl_stack_frame;

typedef enum tl_thread_state {
    TL_THREAD_FAULTED,
    TL_THREAD_RUNNING,
    TL_THREAD_WAITING, /* It does not run, or is not traced. */
    TL_THREAD_EXITED,
} tl_thread_state;

typedef struct tl_thread_stack {
    tl_call_thread thread;
    tl_thread_state state;
    const tl_source *source; /* It ran there last. */
    tl_time time;            /* It ran then last. */
    size_t frame_count;
    uint64_t resolution; /* If it runs, this and the next are of the moment, as in tl_call. */
    bool is_extrapolated;
    bool is_untraced; /* Only memory shows this task, so it has no time. */
} tl_thread_stack;

typedef struct tl_backtrace_summary {
    tl_time time;
    bool is_fault;
    uint8_t exception; /* This is the fault's tl_exception_type. */
    bool
        is_unaligned; /* No clock relates some of the sources, so their moments are not the same. */
} tl_backtrace_summary;

/* With NULL for `at`, the moment is that of the last fault, or else the end. Outside M profile a
 * fault counts only if its handler never returns, since page faults are routine. The stacks are of
 * the threads that the filters select. It fails if no thread has run by then.
 *
 * Where a capture has memory files and nothing but a fault's handler has run since the moment, they
 * complete its stacks and add its other tasks. If they disagree, the capture gains a warning. */
tl_backtrace *tl_backtrace_new(tl_capture *const *captures, size_t count, const tl_time *at,
                               tl_error *error);
void tl_backtrace_free(tl_backtrace *backtrace);

const tl_backtrace_summary *tl_backtrace_summarize(const tl_backtrace *backtrace);

/* These return NULL past the last. Threads are in order of state, and then the latest to run comes
 * first. Frames are innermost first, and a tail call takes its caller's place. */
const tl_thread_stack *tl_backtrace_thread(const tl_backtrace *backtrace, size_t index);
const tl_stack_frame *tl_backtrace_frame(const tl_backtrace *backtrace, size_t thread,
                                         size_t index);

/* An address as it ran, for tl_code_file_locate(). */
typedef struct tl_code_point {
    uint64_t address;
    const tl_code_file *file; /* This may be NULL. */
    bool is_known;
} tl_code_point;

typedef enum tl_branch_kind {
    TL_BRANCH_JUMP,
    TL_BRANCH_CALL,
    TL_BRANCH_RETURN,
    TL_BRANCH_EXCEPTION,
    TL_BRANCH_EXCEPTION_RETURN,
    TL_BRANCH_GAP, /* Code ran that the trace does not show. */
} tl_branch_kind;

/* A branch that was taken. */
typedef struct tl_taken_branch {
    tl_branch_kind kind;
    tl_code_point from;
    tl_code_point to;
    uint8_t size;       /* This is of its instruction, in bytes. */
    uint8_t exception;  /* a tl_exception_type */
    uint16_t interrupt; /* as in tl_exception */
    /* So many branches up to this one were taken so many times in a row; or both are 0. */
    unsigned loop_length;
    uint64_t turns;
} tl_taken_branch;

/* A loop that a trace ends in. */
typedef struct tl_loop {
    tl_code_point start;
    uint64_t repeats;      /* It began again so often, */
    uint64_t instructions; /* and ran so many since it first did. */
    bool is_endless;       /* Otherwise it has a condition, and lies in a fault's handler. */
} tl_loop;

typedef struct tl_crash_register {
    const char *name; /* such as "r0", "lr" or "cfsr" */
    uint64_t value;
} tl_crash_register;

/* How the first thread came to its fault. With no fault, it is how firmware came to hang. */
typedef struct tl_crash {
    tl_code_point instruction; /* This faulted. */
    uint8_t isa;               /* a tl_isa */
    const tl_taken_branch
        *wild;           /* This led to the fault, at an address that has no code; or NULL. */
    const tl_loop *loop; /* This may be NULL. */
} tl_crash;

/* Returns NULL if the backtrace is of neither. */
const tl_crash *tl_backtrace_crash(const tl_backtrace *backtrace);

/* These return NULL past the last. There are at most 16 branches, and the latest comes last. The
 * registers are those at the fault that memory has, and the causes are what its fault status
 * registers say. */
const tl_taken_branch *tl_backtrace_branch(const tl_backtrace *backtrace, size_t index);
const tl_crash_register *tl_backtrace_register(const tl_backtrace *backtrace, size_t index);
const char *tl_backtrace_cause(const tl_backtrace *backtrace, size_t index);

/* Notices that the elements so far end in a loop which hides what came before. */
typedef struct tl_loop_finder tl_loop_finder;

typedef enum tl_loop_role {
    TL_LOOP_OUTSIDE, /* No loop goes on at this element. */
    TL_LOOP_FIRST,   /* It is the first to repeat what came just before. */
    TL_LOOP_REPEAT,
    TL_LOOP_ASIDE, /* It comes while the loop goes on, and is no part of it. */
} tl_loop_role;

/* Returns NULL without memory. */
tl_loop_finder *tl_loop_finder_new(void);
void tl_loop_finder_free(tl_loop_finder *finder);

tl_loop_role tl_loop_finder_add(tl_loop_finder *finder, const tl_origin *origin,
                                const tl_element *element);

/* Returns the loop, which lasts until the next element is added; or NULL. */
const tl_loop *tl_loop_finder_loop(const tl_loop_finder *finder);

/* How the instructions of two runs differ. */
typedef struct tl_difference tl_difference;

/* All the functions of one name. The first of each pair is the old run's. */
typedef struct tl_function_change {
    const char *name;
    uint64_t instructions[2];
    uint64_t inclusive[2];
    uint64_t calls[2];
} tl_function_change;

/* Takes two finished profiles, which must outlive it. Where only one has a compiler's copy of a
 * function, such as "parse.constprop.0", all its copies count as the function. It fails if either
 * has no instructions. */
tl_difference *tl_difference_new(const tl_analysis *old_run, const tl_analysis *new_run,
                                 tl_error *error);
void tl_difference_free(tl_difference *difference);

/* Returns NULL past the last. The largest change of instructions, either way, comes first. */
const tl_function_change *tl_difference_function(const tl_difference *difference, size_t index);

/* Gives the inclusive instructions of a function in both runs, or with NULL the totals. Returns a
 * tl_status, which is a failure unless the function ran in both. */
int tl_difference_total(const tl_difference *difference, const char *function, uint64_t totals[2],
                        tl_error *error);

TL_END_DECLS

#endif
