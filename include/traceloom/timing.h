/* Time in a capture: typing and showing it, reading a window of it, and reading in its order.
 *
 * An element's time is that of its source's latest timestamp, as tl_source_time() gives it, plus
 * its clock's shift. What comes before a source's first timestamp has the time of that one.
 *
 * The calls that take a capture which is not const may read it, so they must not be made while a
 * reading is under way, and they may replace the totals and the health of the latest one.
 */
#ifndef TRACELOOM_TIMING_H
#define TRACELOOM_TIMING_H

#include <traceloom/capture.h>

TL_BEGIN_DECLS

typedef enum tl_time_unit {
    TL_TIME_NANOSECONDS,
    TL_TIME_TICKS, /* of a clock whose rate is not known */
    /* Each source counts these two from its own start: the sum of its cycle counts before an
     * element, or of the instructions in its ranges before it. */
    TL_TIME_CYCLES,
    TL_TIME_INSTRUCTIONS,
} tl_time_unit;

/* A moment or a duration. */
typedef struct tl_time {
    uint64_t value;
    tl_time_unit unit;
} tl_time;

typedef struct tl_time_text {
    char text[48];
} tl_time_text;

/* Writes a moment in full, such as "4.352848496 s" or "5,000,009 ticks". tl_time_parse() reads it.
 */
tl_time_text tl_time_format(tl_time moment);

/* Writes a duration to about four figures, such as "1.250 ms", "87 ns" or "1,200 ticks". */
tl_time_text tl_duration_format(tl_time duration);

/* Returns the tl_time_unit that a capture's times are in, or a negative tl_status. With no
 * timestamps at all that is TL_TIME_INSTRUCTIONS, as in flow events. */
int tl_capture_time_unit(tl_capture *capture);

/* Gives the earliest and the latest time in a unit. Where time rises this reads little, and
 * otherwise it decodes the capture once. Returns a tl_status, which is TL_ERROR_ARGUMENT if the
 * capture has no such times. */
int tl_capture_time_span(tl_capture *capture, tl_time_unit unit, uint64_t *first, uint64_t *last);

/* Reads a moment that a person has typed, for one or more captures that share a timeline:
 *
 *   4352848496, 4,352,848,496   a number in the captures' own unit
 *   1.5ms, 20 us, 2s, 300ns     these need the clock's rate
 *   900ticks, 5000cycles, 70instructions
 *   +1.5ms, start+1.5ms, start  from the start
 *   -20us, end-20us, end        back from the end
 *
 * If the clock was already past the captures' length when they began, a time such as 1.5ms that is
 * nearer to that length than to their start counts from the start too. The result is in the
 * captures' own unit unless cycles or instructions were named. Returns a tl_status. */
int tl_time_parse(tl_capture *const *captures, size_t count, const char *text, tl_time *moment,
                  tl_error *error);

/* How finely a source of instructions is timed. Between its readings, any time is an estimate. */
typedef struct tl_resolution {
    bool is_known;
    tl_time timestamps; /* the mean time from one timestamp to the next */
    tl_time readings;   /* the same, with its cycle counts as readings too */
} tl_resolution;

/* These go by what the latest reading has given. A capture's is that of its coarsest source. */
tl_resolution tl_source_resolution(const tl_source *source);
tl_resolution tl_capture_resolution(const tl_capture *capture);

/* The bytes of a buffer whose offsets are at least `from` and less than `to`. */
typedef struct tl_part {
    uint64_t from;
    uint64_t to;
} tl_part;

enum {
    /* Decode everything, so that TL_VISIT_UNSELECTED gives all that lies outside the window. */
    TL_WINDOW_READS_ALL = 1 << 0,
    /* Start just before the window even for TL_VISIT_UNSELECTED, which otherwise starts at the
     * capture's start if that is near, so that call stacks are whole. */
    TL_WINDOW_NO_HISTORY = 1 << 1,
};

typedef struct tl_time_window {
    size_t size;   /* sizeof(tl_time_window) */
    uint64_t from; /* the first and the last time to keep */
    uint64_t to;
    tl_time_unit unit; /* Nanoseconds and ticks both stand for each source's own times. */
    unsigned flags;    /* TL_WINDOW_ bits */
} tl_time_window;

/* Limits the readings of elements from now on, in place of the options' `from` and `to`. NULL
 * lifts the limit. tl_capture_read() starts again. Returns a tl_status.
 *
 * Instruction trace is then decoded only from a sync point shortly before the window to shortly
 * after it. That needs a capture of over 8 MiB, and timestamps that rise wherever they are
 * sampled. Otherwise, and with TL_DECODE_PLAIN, all of it is decoded. */
int tl_capture_set_window(tl_capture *capture, const tl_time_window *window);

/* Returns the part of its buffer in which the present or latest reading decodes a source, which is
 * from 0 to UINT64_MAX if nothing is passed over. Decoding starts at a sync point no later than the
 * first one in that part. */
tl_part tl_source_reach(const tl_source *source);

/* As tl_capture_read(), but the sources are merged in order of time, in bounded memory. Each
 * source's elements stay in order, and at equal times the source with the lower index comes first.
 * Sources with no time come before all others, and those on unrelated clocks come one clock after
 * the other; both give the warning "unrelated_clocks". A pipe is first read to its end. */
ptrdiff_t tl_capture_read_by_time(tl_capture *capture, tl_element *elements, size_t capacity,
                                  const tl_origin **origin);

TL_END_DECLS

#endif
