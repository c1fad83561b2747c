/* A timeline that zooms from whole captures to one instruction.
 *
 * Make a viewer, run its visitor over each capture, finish it, and then ask it questions. The pass
 * keeps only checkpoints and an overview, and each question decodes the part that it is about. So
 * the captures have to stay open and unchanged. Use a viewer on one thread at a time.
 *
 * A place on the axis is a double that counts from the start. Between two timestamps it is an
 * estimate. Names come from the captures, so escape them. The structs may grow at the end. */
#ifndef TRACELOOM_VIEWER_H
#define TRACELOOM_VIEWER_H

#include <traceloom/analysis.h>

TL_BEGIN_DECLS

typedef struct tl_viewer tl_viewer;

enum {
    TL_MOST_ROWS = 256, /* Frames that lie deeper are not drawn, and their track says so. */
    TL_MOST_WIDTH = 8192,
    TL_EVERY_TRACK = 0,
};

typedef struct tl_axis {
    double length;
    double from; /* These two are a first view: the captures' window, less any wild timestamps. */
    double to;
    /* "ns", "ticks", "cycles", "instructions" or "records"; or "units", if the sources differ. */
    const char *unit;
    bool has_origin; /* Adding the origin to a place then gives a time that the filters take. */
    int64_t origin;
    /* The mean step between the timestamps or cycle counts of instruction trace, or 0. */
    double resolution;
    const char *remark; /* This says in words what a reader must know of the axis, or is "". */
} tl_axis;

typedef enum tl_track_kind {
    TL_TRACK_CORE,     /* which thread a core ran */
    TL_TRACK_HANDLERS, /* the innermost exception handler of a core */
    TL_TRACK_GAPS,
    TL_TRACK_CALLS, /* a thread's stack, with a row for each depth */
    TL_TRACK_SPANS,
    TL_TRACK_INSTANTS, /* text, samples and the like */
    TL_TRACK_COUNTER,
} tl_track_kind;

typedef struct tl_viewer_track {
    uint32_t number; /* This counts from 1. */
    tl_track_kind kind;
    const char *group; /* a source or a process */
    const char *name;
    uint32_t rows; /* A close view may find more. */
    uint64_t instructions;
    double least; /* These four are of a counter. */
    double most;
    const char *type; /* This is a watched variable's, such as "uint32_t"; or "". */
    bool is_address;
} tl_viewer_track;

enum {
    TL_BOX_ASLEEP = 1 << 0, /* The frame is open, but its thread is not running. */
    TL_BOX_INSTRUCTION = 1 << 1,
    TL_BOX_LOST = 1 << 2,   /* The gap is trace that is missing, and not just code. */
    TL_BOX_COARSE = 1 << 3, /* It stands for a sample of the stack, from the overview. */
    TL_BOX_CUT = 1 << 4,    /* There are deeper frames than the rows show. */
};

/* Something to draw. Things that are narrower than a pixel are merged, under the longest's name. */
typedef struct tl_box {
    double from;
    double to;
    const char *name;
    uint32_t track;
    uint32_t row;
    uint32_t count;
    uint32_t flags; /* TL_BOX_ bits */
    double value;   /* These three are of a counter. This is the last. */
    double least;
    double most;
} tl_box;

/* A function's figures, or those of one call stack. Only the lengths are estimates. */
typedef struct tl_figures {
    const char *name;
    const char *binary;
    uint32_t caller; /* For a stack, this is 1 more than its caller's index, or 0. */
    uint64_t calls;
    uint64_t instructions;
    uint64_t inclusive_instructions;
    uint64_t samples;
    uint64_t inclusive_samples;
    double length;
    double inclusive_length;
} tl_figures;

/* One stay of a function on a thread's stack. */
typedef struct tl_viewer_call {
    const char *name;
    const char *binary;
    uint32_t track;
    uint32_t row;
    double from;
    double to;
    bool has_start; /* Otherwise it was on the stack already when it was first seen. */
    bool has_end;
    bool ends_in_jump;
} tl_viewer_call;

/* An instruction that a call ran in its own frame. */
typedef struct tl_executed {
    uint64_t address;
    uint32_t size;
    uint64_t count;
    const char *text;
    const char *source_file; /* or NULL */
    uint32_t line;
    /* It is no branch and has a condition, or is an IT. Trace says only how often it was reached.
     */
    bool is_uncertain;
} tl_executed;

/* Each question fills in its own parts, and leaves the others empty. */
typedef struct tl_answer {
    const tl_box *boxes;
    size_t box_count;
    bool is_coarse; /* Stacks were drawn from the overview. */

    const tl_figures *functions; /* The costliest comes first. */
    size_t function_count;
    const tl_figures *stacks; /* Each comes after its caller. */
    size_t stack_count;
    bool lacks_stacks; /* The pass met too many to keep. See `needs_stacks`. */
    const tl_span_total *spans;
    size_t span_count;

    const tl_viewer_call *call; /* or NULL */
    uint64_t calls_compared;    /* It is the slowest of so many. */
    const char *const *callers; /* These go by row, and are the names of the frames below it. */
    size_t caller_count;
    const tl_executed *executed; /* These are in order of address. */
    size_t executed_count;
} tl_answer;

typedef enum tl_question_kind {
    /* The boxes from `from` to `to`, for a picture of `width` pixels. */
    TL_ASK_PICTURE,
    /* The functions, stacks and spans from `from` to `to`. An instruction counts where its middle
     * lies, so ranges that adjoin add up. */
    TL_ASK_FIGURES,
    /* The functions whose names contain `name`, whatever the case, with their figures in all. */
    TL_ASK_FUNCTIONS,
    /* The call in `row` of `track` at `from`, with its callers and what it executed. */
    TL_ASK_CALL,
    /* A call of the function `name`: the first to start after `from`, the last to start before it,
     * or the longest of those that were traced whole. That one lasts until its return, through any
     * tail call. */
    TL_ASK_NEXT,
    TL_ASK_PREVIOUS,
    TL_ASK_SLOWEST,
} tl_question_kind;

typedef struct tl_question {
    size_t size; /* sizeof(tl_question) */
    tl_question_kind kind;
    double from;
    double to;
    uint32_t width;
    uint32_t track; /* Figures may be of one thread's track, or of TL_EVERY_TRACK. */
    uint32_t row;
    const char *name;
    bool needs_stacks; /* The figures of everything are to have them, even if that is long work. */
    /* Optional: is called during long work, which it ends by returning false. Until it returns,
     * other questions may be asked, on any one thread. */
    bool (*progress)(void *user, uint64_t done, uint64_t total);
    void *user;
} tl_question;

enum { TL_ABANDONED = 1 };

tl_viewer *tl_viewer_new(tl_error *error);
void tl_viewer_free(tl_viewer *viewer);

/* For tl_capture_visit(), once for each capture. */
const tl_visitor *tl_viewer_visitor(tl_viewer *viewer);

/* Returns a tl_status. The functions below need it to have succeeded. */
int tl_viewer_finish(tl_viewer *viewer, tl_error *error);

const tl_axis *tl_viewer_axis(const tl_viewer *viewer);

/* Returns NULL past the last. A group's tracks come together. */
const tl_viewer_track *tl_viewer_track_at(const tl_viewer *viewer, size_t index);

/* Returns TL_OK with an answer, TL_ABANDONED, or a negative tl_status. Free the answer before the
 * viewer. */
int tl_viewer_ask(tl_viewer *viewer, const tl_question *question, tl_answer **answer,
                  tl_error *error);
void tl_answer_free(tl_answer *answer);

/* The page that shows a viewer's answers, which docs/view.md describes. */
typedef struct tl_page {
    const char *body; /* HTML, which needs the other two */
    const char *style;
    const char *script;
} tl_page;

const tl_page *tl_viewer_page(void);

TL_END_DECLS

#endif
