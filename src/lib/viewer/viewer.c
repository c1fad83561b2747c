#include "error.h"
#include "model/inputs.h"
#include "options.h"
#include "viewer/figures.h"
#include "viewer/inquiry.h"

#include <math.h>
#include <strings.h>

extern const unsigned char tl_page_body[], tl_page_style[], tl_page_script[];

const tl_page *tl_viewer_page(void)
{
    static const tl_page page = {(const char *)tl_page_body, (const char *)tl_page_style,
                                 (const char *)tl_page_script};
    return &page;
}

tl_viewer *tl_viewer_new(tl_error *error)
{
    tl_viewer *self = calloc(1, sizeof *self);
    if (self && tl_index_init(&self->index))
        return self;
    tl_viewer_free(self);
    tl_fail_memory(error);
    return NULL;
}

void tl_viewer_free(tl_viewer *self)
{
    if (!self)
        return;
    tl_viewer_release_caches(self);
    tl_vector_release(&self->sections);
    tl_draft_answer_release(&self->whole);
    tl_index_release(&self->index);
    free(self);
}

const tl_visitor *tl_viewer_visitor(tl_viewer *self)
{
    return tl_analysis_visitor(self->index.analysis);
}

/* Returns the status that work has had, or that of anything that went wrong beside it. */
static int check(const tl_viewer *self, int status, tl_error *error)
{
    const tl_analysis *analysis = self->index.analysis;
    const tl_catalog *catalog = &analysis->flow.catalog;
    if (analysis->timeline.problem)
        return tl_fail(error, TL_ERROR_IO, "the timeline's temporary file, in TMPDIR or /tmp: %s",
                       strerror(analysis->timeline.problem));
    for (size_t i = 0; i < catalog->captures.count; i++)
        status = tl_capture_check_inputs(catalog->captures.items[i], status, error);
    return status == TL_OK && tl_catalog_failed(catalog) ? tl_fail_memory(error) : status;
}

static int by_start(const void *one, const void *other)
{
    const tl_section *a = *(tl_section *const *)one;
    const tl_section *b = *(tl_section *const *)other;
    int order = TL_COMPARE(tl_section_from(a), tl_section_from(b));
    order = order ? order : TL_COMPARE(a->source->ruler->index, b->source->ruler->index);
    return order ? order : TL_COMPARE(a->join.position, b->join.position);
}

int tl_viewer_finish(tl_viewer *self, tl_error *error)
{
    tl_index *index = &self->index;
    if (self->is_finished)
        return TL_OK;
    int status = check(self, tl_index_finish(index, error), error);
    if (status != TL_OK)
        return status;
    if (!index->tracks.entries.count)
        return tl_fail(error, TL_ERROR_FORMAT,
                       "there is no instruction trace, span, counter, sample or text to show");
    for (size_t i = 0; i < index->sources.count; i++)
        for (tl_section *each = index->sources.items[i] ? index->sources.items[i]->first : NULL;
             each; each = each->next)
            tl_vector_add(&self->sections, each);
    tl_vector_sort(&self->sections, by_start);
    /* Replays use the tree's costs for themselves, so the whole is summed up before the first. */
    tl_figures_add_whole(&self->whole, index->analysis, index->tracks.axis.unit);
    const tl_tree *tree = &index->analysis->flow.tree;
    for (size_t i = 0; i < tree->nodes.count; i++)
        tree->nodes.items[i].calls = 0;
    self->is_finished = tl_draft_answer_finish(&self->whole) && !self->sections.failed;
    return self->is_finished ? TL_OK : tl_fail_memory(error);
}

const tl_axis *tl_viewer_axis(const tl_viewer *self)
{
    return &self->index.tracks.axis;
}

const tl_viewer_track *tl_viewer_track_at(const tl_viewer *self, size_t index)
{
    const tl_track_entry *entry = tl_vector_at(&self->index.tracks.entries, index);
    return entry ? &entry->track : NULL;
}

static bool contains(const char *name, const char *part)
{
    for (size_t length = strlen(part); strncasecmp(name, part, length) != 0; name++)
        if (!*name)
            return false;
    return true;
}

static void answer_functions(tl_inquiry *inquiry)
{
    const tl_figure_rows *all = &inquiry->viewer->whole.functions;
    for (size_t i = 0; i < all->count; i++)
        if (contains(all->items[i].name, inquiry->question.name))
            tl_vector_add(&inquiry->draft->functions, all->items[i]);
}

static bool is_about_whole(const tl_viewer *self, const tl_question *question)
{
    return question->kind == TL_ASK_FIGURES && question->track == TL_EVERY_TRACK &&
           !(question->needs_stacks && self->whole.answer.lacks_stacks) && question->from <= 0 &&
           question->to >= self->index.tracks.axis.length;
}

/* Returns NULL if the question can be answered. */
static const char *fault_of(const tl_inquiry *inquiry)
{
    const tl_question *question = &inquiry->question;
    const tl_track_entry *track = tl_inquiry_track(inquiry);
    tl_question_kind kind = question->kind;
    if (!inquiry->viewer->is_finished)
        return "the viewer is not finished";
    if ((unsigned)kind > TL_ASK_SLOWEST)
        return "the question is of no known kind";
    if (!isfinite(question->to - question->from) ||
        (kind <= TL_ASK_FIGURES && question->from >= question->to))
        return "a range must be finite, and end after its start";
    if (kind == TL_ASK_PICTURE && (!question->width || question->width > TL_MOST_WIDTH ||
                                   !isnormal((question->to - question->from) / question->width)))
        return "a picture must be from 1 to 8192 pixels wide";
    if ((kind == TL_ASK_CALL || (kind == TL_ASK_FIGURES && question->track)) &&
        (!track || track->track.kind != TL_TRACK_CALLS))
        return "the track is not a thread's";
    return (kind == TL_ASK_FUNCTIONS || kind >= TL_ASK_NEXT) && !question->name
               ? "the question needs a name"
               : NULL;
}

int tl_viewer_ask(tl_viewer *self, const tl_question *question, tl_answer **answer, tl_error *error)
{
    static void (*const answerers[])(tl_inquiry *) = {
        [TL_ASK_PICTURE] = tl_answer_picture,  [TL_ASK_FIGURES] = tl_answer_figures,
        [TL_ASK_FUNCTIONS] = answer_functions, [TL_ASK_CALL] = tl_answer_call,
        [TL_ASK_NEXT] = tl_answer_neighbour,   [TL_ASK_PREVIOUS] = tl_answer_neighbour,
        [TL_ASK_SLOWEST] = tl_answer_slowest,
    };
    tl_error unwanted;
    tl_inquiry inquiry = {self, .error = error ? error : &unwanted};
    *answer = NULL;
    int status =
        tl_options_copy(&inquiry.question, sizeof inquiry.question, question, "tl_question", error);
    const char *fault = status == TL_OK ? fault_of(&inquiry) : NULL;
    if (status != TL_OK || fault)
        return fault ? tl_fail(error, TL_ERROR_ARGUMENT, "%s", fault) : status;
    if (!(inquiry.draft = calloc(1, sizeof *inquiry.draft)))
        return tl_fail_memory(error);
    if (is_about_whole(self, &inquiry.question)) {
        *answer = &inquiry.draft->answer;
        **answer = self->whole.answer;
        return TL_OK;
    }
    answerers[inquiry.question.kind](&inquiry);
    status = inquiry.status == TL_ABANDONED ? TL_ABANDONED : check(self, inquiry.status, error);
    if (status == TL_OK && !tl_draft_answer_finish(inquiry.draft))
        status = tl_fail_memory(error);
    if (status == TL_OK)
        *answer = &inquiry.draft->answer;
    else
        tl_answer_free(&inquiry.draft->answer);
    return status;
}
