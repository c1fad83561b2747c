/* Elements: what decoding yields, in the same form for every protocol. */
#ifndef TRACELOOM_ELEMENT_H
#define TRACELOOM_ELEMENT_H

#include <traceloom/instruction.h>

TL_BEGIN_DECLS

/* The comment names the member of tl_element that holds each kind's fields. */
typedef enum tl_element_kind {
    TL_ELEMENT_RANGE = 1,        /* range */
    TL_ELEMENT_UNTRACED,         /* untraced */
    TL_ELEMENT_GAP,              /* gap */
    TL_ELEMENT_TRACE_ON,         /* trace_on */
    TL_ELEMENT_CONTEXT,          /* context */
    TL_ELEMENT_EXCEPTION,        /* exception */
    TL_ELEMENT_EXCEPTION_RETURN, /* no fields */
    TL_ELEMENT_TIMESTAMP,        /* timestamp */
    TL_ELEMENT_TIMESTAMP_MARKER, /* no fields: the place that the next timestamp refers to */
    TL_ELEMENT_CYCLES,           /* cycles */
    TL_ELEMENT_EVENT,            /* event */
    TL_ELEMENT_TRANSACTION,      /* transaction */
    TL_ELEMENT_INSTRUMENTATION,  /* instrumentation */
    TL_ELEMENT_WRITE,            /* write */
    TL_ELEMENT_TRIGGER,          /* write: any value says what raised the trigger */
    TL_ELEMENT_FREQUENCY,        /* frequency */
    TL_ELEMENT_LOCAL_TIME,       /* local_time */
    TL_ELEMENT_EXCEPTION_EXIT,   /* exception: its handler has ended */
    TL_ELEMENT_EXCEPTION_RESUME, /* exception: its handler runs again; number 0 is thread mode */
    TL_ELEMENT_PC_SAMPLE,        /* pc_sample */
    TL_ELEMENT_WATCH,            /* watch */
    TL_ELEMENT_COUNTER_WRAP,     /* counter_wrap */
    TL_ELEMENT_HARDWARE,         /* hardware */
    TL_ELEMENT_MESSAGE,          /* note, and its text */
    TL_ELEMENT_SPAN_BEGIN,       /* note, and the span's name */
    TL_ELEMENT_SPAN_END,         /* the same */
    TL_ELEMENT_COUNTER,          /* note, and the counter's name */
    TL_ELEMENT_SAMPLE,   /* sample, and the event's name; it follows its timestamp, if it has one */
    TL_ELEMENT_TEXT,     /* text: it continues one of the five above */
    TL_ELEMENT_CALLER,   /* caller: it follows a sample and its text, innermost first */
    TL_ELEMENT_SYNC,     /* no fields: with TL_DECODE_OUTLINE, decoding can start at its offset */
    TL_ELEMENT_SEGMENTS, /* segments: only with TL_DECODE_SEGMENTS */
} tl_element_kind;

enum {
    TL_RANGE_TAKEN = 1 << 0, /* its last instruction took effect; for a branch, it was taken */
    /* The image's code here cannot have given this trace: it runs through an undefined opcode, or
     * its last instruction cannot lead where the trace does. The range is given all the same. */
    TL_RANGE_DOUBTFUL = 1 << 7,
};

/* Instructions that ran one after the other. A range ends at a waypoint, taken or not, at an
 * exception, or where the image ends. */
typedef struct tl_range {
    uint8_t kind;
    uint8_t flags;    /* TL_RANGE_ bits, and the last instruction's TL_INSTRUCTION_ bits */
    uint8_t isa;      /* a tl_isa */
    uint8_t waypoint; /* the last instruction's tl_waypoint */
    uint32_t instructions;
    uint64_t start;
    uint64_t end; /* exclusive */
} tl_range;

/* Instructions that ran along a path that the trace does not give (a Q element). */
typedef struct tl_untraced {
    uint8_t kind;
    bool has_start;
    bool has_count;
    uint32_t instructions;
    uint64_t start;
    uint64_t next; /* where execution went on */
} tl_untraced;

typedef enum tl_gap_reason {
    /* Decoding resumes at the next sync point, or sooner in a protocol that needs none. */
    TL_GAP_UNSYNCED = 1,       /* the bytes do not start at a sync point */
    TL_GAP_BREAK,              /* the bytes do not continue those before: a barrier, or a reset */
    TL_GAP_OVERFLOW,           /* the trace unit lost trace */
    TL_GAP_DISCARD,            /* the trace unit stopped and dropped what was still speculative */
    TL_GAP_BAD_PACKET,         /* a reserved header or a malformed packet */
    TL_GAP_BAD_SPECULATION,    /* a commit, cancel or mispredict does not fit what is outstanding */
    TL_GAP_NO_ADDRESS,         /* the address that a packet needs did not follow it */
    TL_GAP_EMPTY_RETURN_STACK, /* a return was left to the return stack, which is empty */
    /* Decoding resumes at the next address. */
    TL_GAP_MISSING_CODE = 32, /* the image has nothing at `address` */
    TL_GAP_WRONG_CODE,        /* the code at `address` cannot be what ran */
    TL_GAP_UNKNOWN_RETURN,    /* a return to a call that lay in an earlier gap */
    TL_GAP_UNKNOWN_ADDRESS,   /* ETMv3: instructions ran, and it is not known where */
    /* Decoding goes straight on. */
    TL_GAP_MASTER_OVERFLOW = 64, /* writes of one master were lost */
    TL_GAP_LOST_RECORDS,         /* `count` records of a log are missing */
} tl_gap_reason;

/* Something ran, or may have run, that cannot be shown. */
typedef struct tl_gap {
    uint8_t kind;
    uint8_t reason;  /* a tl_gap_reason */
    uint8_t spaces;  /* missing or wrong code: the TL_SPACE_ bits of the read */
    uint8_t code;    /* an overflow's error code, in a protocol that sends one */
    bool has_master; /* a master's overflow: whether `master` is known */
    uint16_t master;
    union {
        uint64_t address; /* missing or wrong code */
        uint32_t track;   /* lost records: that of their notes */
    };
    uint64_t count; /* lost records, or 0 if their number is not known */
} tl_gap;

typedef enum tl_trace_on_reason {
    TL_TRACE_ON_ENABLED, /* tracing began, or a filter let it through again */
    TL_TRACE_ON_OVERFLOW,
    TL_TRACE_ON_DEBUG_EXIT,
} tl_trace_on_reason;

/* Tracing starts again: what follows need not continue what came before. */
typedef struct tl_trace_on {
    uint8_t kind;
    uint8_t reason; /* a tl_trace_on_reason */
} tl_trace_on;

typedef enum tl_security {
    TL_SECURITY_SECURE,
    TL_SECURITY_NON_SECURE,
    TL_SECURITY_ROOT,
    TL_SECURITY_REALM,
} tl_security;

enum {
    TL_CONTEXT_HAS_LEVEL = 1 << 0,
    TL_CONTEXT_HAS_ID = 1 << 1,
    TL_CONTEXT_HAS_VMID = 1 << 2,
    /* The trace carries an ID that the registers give no size for, so they are probably wrong. */
    TL_CONTEXT_UNSIZED_ID = 1 << 3,
    /* The address that came with it is not where the code had led, so the last ranges are in doubt.
     */
    TL_CONTEXT_DOUBTFUL = 1 << 4,
};

/* The whole context of what follows. It is repeated at sync points, changed or not. */
typedef struct tl_context {
    uint8_t kind;
    uint8_t flags;    /* TL_CONTEXT_ bits */
    uint8_t isa;      /* a tl_isa; the core is in AArch64 exactly when this is A64 */
    uint8_t security; /* a tl_security */
    uint8_t level;    /* the exception level */
    uint32_t id;
    uint32_t vmid;
} tl_context;

typedef enum tl_exception_type {
    TL_EXCEPTION_OTHER, /* reserved or implementation defined: see the number */
    TL_EXCEPTION_RESET,
    TL_EXCEPTION_DEBUG_HALT,
    TL_EXCEPTION_CALL, /* SVC, HVC or SMC */
    TL_EXCEPTION_TRAP,
    TL_EXCEPTION_SYSTEM_ERROR,
    TL_EXCEPTION_INSTRUCTION_DEBUG,
    TL_EXCEPTION_DATA_DEBUG,
    TL_EXCEPTION_ALIGNMENT,
    TL_EXCEPTION_INSTRUCTION_FAULT,
    TL_EXCEPTION_DATA_FAULT,
    TL_EXCEPTION_IRQ,
    TL_EXCEPTION_FIQ,
    TL_EXCEPTION_UNDEFINED_INSTRUCTION,
    /* M profile */
    TL_EXCEPTION_NMI,
    TL_EXCEPTION_HARD_FAULT,
    TL_EXCEPTION_MEM_MANAGE,
    TL_EXCEPTION_BUS_FAULT,
    TL_EXCEPTION_USAGE_FAULT,
    TL_EXCEPTION_SECURE_FAULT,
    TL_EXCEPTION_SVCALL,
    TL_EXCEPTION_DEBUG_MONITOR,
    TL_EXCEPTION_PENDSV,
    TL_EXCEPTION_SYSTICK,
    TL_EXCEPTION_INTERRUPT, /* an external interrupt: see `interrupt` */
    TL_EXCEPTION_LAZY_FP_PUSH,
    TL_EXCEPTION_LOCKUP,
    TL_EXCEPTION_THREAD, /* no exception at all: only ever resumed */
} tl_exception_type;

enum {
    TL_EXCEPTION_HAS_RETURN = 1 << 0,
    TL_EXCEPTION_AT_BRANCH_TARGET = 1
                                    << 1, /* the return address is also the last branch's target */
    TL_EXCEPTION_FAULT_PENDING = 1 << 2,  /* M profile */
    /* The trace does not say which it is, and neither does its handler. It may be a fault. */
    TL_EXCEPTION_UNNUMBERED = 1 << 3,
};

typedef struct tl_exception {
    uint8_t kind;
    uint8_t flags;           /* TL_EXCEPTION_HAS_RETURN and the like */
    uint8_t type;            /* a tl_exception_type */
    uint16_t number;         /* in the protocol's own numbering */
    uint16_t interrupt;      /* of TL_EXCEPTION_INTERRUPT: 0 is IRQ0 */
    uint64_t return_address; /* the preferred one */
} tl_exception;

typedef struct tl_timestamp {
    uint8_t kind;
    bool has_cycles;
    uint32_t cycles; /* since the last TL_ELEMENT_CYCLES, which the next one counts again */
    uint64_t value;  /* in ticks of the trace clock */
} tl_timestamp;

/* The cycles since the previous element of this kind. */
typedef struct tl_cycles {
    uint8_t kind;
    bool has_count; /* false when the trace unit did not know it */
    uint64_t count;
} tl_cycles;

typedef struct tl_event {
    uint8_t kind;
    uint32_t mask; /* bit n: the trace unit's event n happened */
} tl_event;

typedef enum tl_transaction_state {
    TL_TRANSACTION_INSIDE, /* the trace begins within a transaction */
    TL_TRANSACTION_START,
    TL_TRANSACTION_COMMIT,
    TL_TRANSACTION_FAIL, /* the ranges since the start ran, and were undone */
} tl_transaction_state;

typedef struct tl_transaction {
    uint8_t kind;
    uint8_t state; /* a tl_transaction_state */
} tl_transaction;

/* The operand of a TRCIT instruction. */
typedef struct tl_instrumentation {
    uint8_t kind;
    uint8_t level; /* the exception level */
    uint64_t value;
} tl_instrumentation;

enum {
    TL_WRITE_HAS_MASTER = 1 << 0, /* the protocol has masters, and the trace has said which wrote */
    TL_WRITE_HAS_TIMESTAMP = 1 << 1,
    TL_WRITE_MARKED = 1 << 2, /* by convention, it starts or ends a message */
};

/* A value that software wrote to a channel: an ITM port, or one of an STM master's channels. Text
 * comes as one write after another, each with its first character in the lowest byte. */
typedef struct tl_write {
    uint8_t kind;
    uint8_t flags; /* TL_WRITE_ bits */
    uint8_t bits;  /* the size of the value: 4, 8, 16, 32 or 64, or 0 if there is none */
    uint16_t master;
    uint16_t channel;
    uint64_t value;
    uint64_t timestamp; /* in ticks of the trace clock */
} tl_write;

/* The rate of the trace clock. */
typedef struct tl_frequency {
    uint8_t kind;
    bool has_master; /* the master and channel that were selected, as in a write */
    uint16_t master;
    uint16_t channel;
    uint64_t hertz;
} tl_frequency;

enum {
    TL_LOCAL_TIME_LATE = 1 << 0,       /* it was taken some time after the packet that it dates */
    TL_LOCAL_TIME_EVENT_LATE = 1 << 1, /* that packet was made some time after its event */
};

/* The time of the elements just before it, on a clock that only this source has. */
typedef struct tl_local_time {
    uint8_t kind;
    uint8_t flags;  /* TL_LOCAL_TIME_ bits */
    uint32_t delta; /* since the last, as sent: in units of the prescaler */
    /* Every delta so far, times the prescaler. It never goes back, and so misses the time that
     * passed within a gap. */
    uint64_t value;
} tl_local_time;

/* Where the core was at one tick of a sampling timer. */
typedef struct tl_pc_sample {
    uint8_t kind;
    bool has_address; /* false when the core was asleep, or not allowed to tell */
    bool asleep;
    uint64_t address;
} tl_pc_sample;

/* The comment says what `value` holds. */
typedef enum tl_watch_type {
    TL_WATCH_MATCH,   /* nothing */
    TL_WATCH_PC,      /* the address of the instruction */
    TL_WATCH_ADDRESS, /* the address of the data */
    TL_WATCH_READ,    /* the data */
    TL_WATCH_WRITE,   /* the data */
} tl_watch_type;

/* One fact about an access that matched a watchpoint. The data follows its PC or address. */
typedef struct tl_watch {
    uint8_t kind;
    uint8_t type; /* a tl_watch_type */
    uint8_t bits; /* the size of the data, or how many low bits of the address are given */
    uint8_t comparator;
    uint64_t value;
} tl_watch;

/* The DWT's counters. Each wraps after 256 counts; that of cycles, after a set period. */
enum {
    TL_COUNTER_CPI = 1 << 0,
    TL_COUNTER_EXCEPTION = 1 << 1,
    TL_COUNTER_SLEEP = 1 << 2,
    TL_COUNTER_LOAD_STORE = 1 << 3,
    TL_COUNTER_FOLDED = 1 << 4,
    TL_COUNTER_CYCLES = 1 << 5,
};

typedef struct tl_counter_wrap {
    uint8_t kind;
    bool pmu;      /* bit n of the mask is then the PMU's counter n */
    uint32_t mask; /* the TL_COUNTER_ bits of those that wrapped */
} tl_counter_wrap;

/* A value from a hardware source, as it was sent. */
typedef struct tl_hardware {
    uint8_t kind;
    uint8_t bits; /* the size of the value */
    uint16_t discriminator;
    uint64_t value;
} tl_hardware;

enum {
    TL_NOTE_HAS_TIME = 1 << 0,
    TL_NOTE_TASK = 1 << 1,       /* the span is a task's turn on its core */
    TL_NOTE_INTERRUPT = 1 << 2,  /* the span is a handler's */
    TL_NOTE_INCOMPLETE = 1 << 3, /* the text lacks a format or string that was not given */
    TL_NOTE_INFERRED = 1 << 4,   /* the log does not state the span's name outright */
    /* A message of over TL_TEXT_MOST bytes comes in pieces, one straight after the other. */
    TL_NOTE_UNFINISHED = 1 << 5, /* the next message goes on with this one's text */
    TL_NOTE_CONTINUES = 1 << 6,  /* it goes on with the text of the message before */
};

/* Something that software reported. */
typedef struct tl_note {
    uint8_t kind;
    uint8_t flags; /* TL_NOTE_ bits */
    uint16_t text_size;
    uint32_t track; /* the thread or logger that it belongs to */
    uint64_t time;  /* in ticks of the source's clock */
    union {
        uint64_t sequence; /* of a message */
        uint64_t key;      /* pairs a span's end with its beginning, within a source */
        double value;      /* of a counter */
    };
} tl_note;

/* Where a core was when a perf_event counter had counted `period` more events. */
typedef struct tl_event_sample {
    uint8_t kind;
    bool in_kernel;
    uint16_t text_size;
    uint32_t event; /* numbers the capture's events from 0 */
    uint64_t address;
    uint64_t period;
} tl_event_sample;

/* One frame of a sample's call chain. */
typedef struct tl_caller {
    uint8_t kind;
    uint64_t address; /* lies in the caller's call, or in the instruction that was interrupted */
} tl_caller;

typedef struct tl_segments tl_segments;

/* It stands for many ranges, and ends its batch. It has the offset of the last. See segments.h. */
typedef struct tl_segments_link {
    uint8_t kind;
    const tl_segments *list;
} tl_segments_link;

enum { TL_TEXT_BYTES = 23, TL_TEXT_MOST = 60 * TL_TEXT_BYTES };

/* A batch with room for 64 elements never parts an element from its text. */
typedef struct tl_text_part {
    uint8_t kind;
    char bytes[TL_TEXT_BYTES];
} tl_text_part;

/* Always 32 bytes and free of pointers, with unused bytes zero, so elements can be copied, compared
 * and queued as plain memory. New facts come as new kinds, and whatever outgrows 24 bytes (text,
 * arguments, counter values) continues in further elements. Only TL_ELEMENT_SEGMENTS, which has to
 * be asked for, holds a pointer. */
typedef struct tl_element {
    union {
        uint8_t kind; /* a tl_element_kind */
        tl_range range;
        tl_untraced untraced;
        tl_gap gap;
        tl_trace_on trace_on;
        tl_context context;
        tl_exception exception;
        tl_timestamp timestamp;
        tl_cycles cycles;
        tl_event event;
        tl_transaction transaction;
        tl_instrumentation instrumentation;
        tl_write write;
        tl_frequency frequency;
        tl_local_time local_time;
        tl_pc_sample pc_sample;
        tl_watch watch;
        tl_counter_wrap counter_wrap;
        tl_hardware hardware;
        tl_note note;
        tl_event_sample sample;
        tl_text_part text;
        tl_caller caller;
        tl_segments_link segments;
    };
    uint64_t offset; /* in the buffer, of the packet that it comes from */
} tl_element;

/* Copies the text that continues elements[0], as far as `count` elements hold it, to a string with
 * room for TL_TEXT_MOST + 1. Returns its length. It comes from the capture, so escape it. */
size_t tl_element_text(const tl_element *elements, size_t count, char *text);

/* If the element says what time it is, in ticks of its source's clock, gives that and returns true.
 * A reading of a capture dates an ITM's elements by the timestamps that follow them, on the global
 * clock where that is known, and this gives those times too. */
bool tl_element_time(const tl_element *element, uint64_t *ticks);

/* Static names, such as "range", "missing_code" and "HardFault"; "unknown" for any other value. */
const char *tl_element_kind_name(unsigned kind);
const char *tl_gap_reason_name(unsigned reason);
const char *tl_exception_type_name(unsigned type);
const char *tl_security_name(unsigned security);

TL_END_DECLS

#endif
