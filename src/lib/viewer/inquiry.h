/* What answering a question needs: the index, and the sections that were decoded lately. */
#ifndef TRACELOOM_VIEWER_INQUIRY_H
#define TRACELOOM_VIEWER_INQUIRY_H

#include "viewer/answer.h"
#include "viewer/replay.h"

#include <traceloom/symbols.h>

struct tl_viewer {
    tl_index index;
    bool is_finished;
    tl_draft_answer whole;            /* These are the figures of everything. */
    TL_VECTOR(tl_section *) sections; /* These are in order of their start on the axis. */
    TL_VECTOR(tl_replay *) replays;   /* The one that was used last comes last. */
    tl_table code_caches;             /* Each capture has one. */
    tl_disassembler *disassembler;
};

/* A question while it is answered. After a failure its status is not TL_OK, and work stops. */
typedef struct tl_inquiry {
    tl_viewer *viewer;
    tl_question question;
    tl_draft_answer *draft;
    bool keeps_replays; /* It goes to and fro among a bounded number, so none is dropped. */
    bool has_decoded;
    int status;
    tl_error *error;
} tl_inquiry;

/* Returns a decoded section, or NULL after a failure. The next call may drop it from the cache. */
const tl_replay *tl_inquiry_replay(tl_inquiry *inquiry, tl_section *section, bool needs_ranges);

/* Tells of progress, and returns whether to go on. Any decoded section may be dropped meanwhile. */
bool tl_inquiry_goes_on(tl_inquiry *inquiry, uint64_t done, uint64_t total);

/* Writes an instruction, and returns its size. */
size_t tl_inquiry_disassemble(tl_inquiry *inquiry, const tl_indexed_source *source,
                              const tl_placed_range *range, uint64_t address,
                              char text[TL_DISASSEMBLY_SIZE]);

/* Returns the size of a range's instruction, without disassembling it. */
size_t tl_placed_range_step(const tl_placed_range *range, uint64_t address);

void tl_viewer_release_caches(tl_viewer *viewer);

/* These each answer some kinds of question. */
void tl_answer_picture(tl_inquiry *inquiry);
void tl_answer_figures(tl_inquiry *inquiry);
void tl_answer_call(tl_inquiry *inquiry);
void tl_answer_neighbour(tl_inquiry *inquiry);
void tl_answer_slowest(tl_inquiry *inquiry);

static inline tl_track_entry *tl_inquiry_track(const tl_inquiry *self)
{
    return tl_vector_at(&self->viewer->index.tracks.entries, (size_t)self->question.track - 1);
}

#endif
