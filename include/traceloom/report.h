/* Reports: what the traceloom program prints with --json, for a client in any language.
 *
 * Each takes captures that have been read together, and ends with their warnings. docs/answers.md
 * and docs/calls.md list the keys, which may gain others.
 */
#ifndef TRACELOOM_REPORT_H
#define TRACELOOM_REPORT_H

#include <traceloom/calls.h>

TL_BEGIN_DECLS

/* Each report is one JSON object and a newline, in a string to free with this. Without memory it is
 * NULL. */
void tl_report_free(char *report);

/* Totals, losses and missing code, after tl_capture_count(). It calls each capture by its name. */
char *tl_report_health(tl_capture *const *captures, size_t count, const char *const *names,
                       tl_error *error);

/* A finished analysis of the captures, made with no format. Lines need TL_GATHER_COUNTS. */
char *tl_report_profile(tl_capture *const *captures, size_t count, const tl_analysis *analysis,
                        bool with_lines, tl_error *error);

/* `name` is the function that the calls were measured for. */
char *tl_report_calls(tl_capture *const *captures, size_t count, const tl_calls *calls,
                      const char *name, tl_error *error);

char *tl_report_backtrace(tl_capture *const *captures, size_t count, const tl_backtrace *backtrace,
                          tl_error *error);

typedef enum tl_profile_table {
    TL_PROFILE_BY_FUNCTION, /* Any tasks, handlers, spans and counters follow them. */
    TL_PROFILE_BY_THREAD,
    TL_PROFILE_BY_PROCESS,
    TL_PROFILE_BY_BINARY,
    TL_PROFILE_BY_LINE,
} tl_profile_table;

/* One of a profile's tables as text, in place of JSON. All but the first fail with TL_ERROR_FORMAT,
 * and say why, if they have no rows. */
char *tl_report_profile_text(tl_capture *const *captures, size_t count, const tl_analysis *analysis,
                             tl_profile_table which, tl_error *error);

/* Returns the warning "empty_capture" if the latest reading of captures[index] gave nothing, though
 * another's did and no filter is the cause. Otherwise it returns NULL. */
const tl_warning *tl_report_absence(tl_capture *const *captures, size_t count, size_t index);

/* The advice that a report adds to a warning with this remedy, in terms of the traceloom program's
 * options; or NULL. `remedy` may be NULL. */
const char *tl_report_hint(const char *remedy);

typedef struct tl_written_options {
    size_t size; /* sizeof(tl_written_options) */
    const uint16_t
        *port;       /* NULL, or the only channel to list. As text, its bytes are as they are. */
    bool is_by_time; /* Each capture is read as by tl_capture_read_by_time(). */
    bool as_text;    /* Otherwise each line is a JSON object. */
    /* Takes the next bytes of the listing, and ends it by returning non-zero. */
    int (*write)(void *user, const char *bytes, size_t size);
    /* Optional: is told if the sources' clocks are not related. */
    void (*warn)(void *user, const tl_warning *warning);
    void *user;
} tl_written_options;

/* Reads the captures, and lists the text and the values that software wrote. Several captures or
 * logs are merged in order of time. Missing code is no loss here. Returns how many writes and
 * messages there were, or a negative tl_status, which is TL_ERROR_INTERRUPTED if `write` ended it.
 */
ptrdiff_t tl_report_written(tl_capture *const *captures, size_t count,
                            const tl_written_options *options, tl_error *error);

TL_END_DECLS

#endif
