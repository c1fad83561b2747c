/* An export format is one file of this folder, and one row of the table in export.c. */
#ifndef TRACELOOM_EXPORT_EXPORTER_H
#define TRACELOOM_EXPORT_EXPORTER_H

#include "analysis/analysis.h"
#include "support/output.h"

#include <inttypes.h>

typedef struct tl_export {
    tl_analysis *analysis;
    const tl_export_options *options;
    const tl_binary_entry *binary; /* This is set for a format that has one file for each. */
    tl_output *output;
    tl_text *text; /* This is the output's. */
} tl_export;

typedef struct tl_exporter {
    tl_export_format format;
    unsigned needs; /* TL_NEEDS_ bits */
    /* Returns NULL, or why there is nothing to write. */
    const char *(*write)(const tl_export *to);
    bool explains_time; /* The file itself says what its time is. */
} tl_exporter;

/* Writes a name from a capture, which then cannot end its line or hold any of `special`. */
static inline void tl_export_name(const tl_export *to, const char *name, const char *special)
{
    tl_text_add_escaped(to->text, name, strlen(name), special, "\\x");
}

static inline void tl_export_remark(const tl_export *to, const char *text)
{
    if (to->options->remark && *text)
        to->options->remark(to->options->user, text);
}

/* These two return what a writer of profiles or of timelines should. */
static inline const char *tl_export_why_no_profile(const tl_export *to)
{
    return to->analysis->profile.functions.count ? NULL
                                                 : "there is no instruction trace and no sample";
}

static inline const char *tl_export_why_no_timeline(const tl_export *to)
{
    return to->analysis->timeline.shown_count
               ? NULL
               : "there is no instruction trace, span, counter, sample or text";
}

/* A call tree is weighed by its instructions, or if it has none by its samples. */
static inline uint64_t tl_export_weight(const tl_export *to, tl_cost cost, uint64_t samples)
{
    return to->analysis->summary.total.instructions ? cost.instructions : samples;
}

/* Viewers take a group for a process and a track for a thread, which may not share a number. */
static inline uint64_t tl_export_process_number(const tl_track *track)
{
    return (uint64_t)track->group_index + 1;
}

static inline uint64_t tl_export_thread_number(const tl_export *to, const tl_track *track)
{
    const tl_timeline *timeline = &to->analysis->timeline;
    return tl_export_process_number(timeline->tracks.items[timeline->shown_count - 1]) +
           track->index + 1;
}

#endif
