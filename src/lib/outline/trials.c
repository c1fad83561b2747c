#include "outline/trials.h"

#include "code/a64.h"
#include "error.h"
#include "read/source_decoder.h"

enum { BATCH = 256, READ_SIZE = 64 << 10, FRAME_SIZE = 16, REMEMBERED_CALLS = 64 };

/* It tries the layout with one index in every passage. */
typedef struct candidate {
    struct trials *all;
    size_t index;
    tl_source_decoder *decoder;
    /* These are the return addresses of the latest calls since the last passage or exception. */
    uint64_t returns[REMEMBERED_CALLS];
    size_t depth;
    size_t forgotten;
    bool is_done;      /* It has passed the last passage in question. */
    uint64_t expected; /* The last range was a return to this address, unless it is 0. */
} candidate;

typedef struct trials {
    tl_draft *draft;
    tl_draft_source *source;
    tl_layer layer;
    candidate candidates[TL_MOST_LAYOUTS];
    size_t count;        /* This many take part in the present stretch. */
    size_t last_passage; /* This is the last of that stretch that is in question. */
    tl_deformatter *deformatter;
    tl_code_cache *cache;
    uint8_t *bytes;
} trials;

bool tl_passage_is_open(const tl_draft_source *source, const tl_draft_passage *passage,
                        tl_layer layer)
{
    const tl_scope *scope = &passage->passage.scope;
    if (!passage->has_code || scope->spans[layer].first == scope->spans[layer].last)
        return false;
    tl_view view = tl_scope_view(source->entry, scope, &passage->context);
    return passage->is_mixed || (!view.everywhere && view.histories[layer]);
}

/* Lists the layouts of a passage's eras, or returns NULL if there are too many. */
static tl_trial_result *list_layouts(trials *self, const tl_scope *scope)
{
    const tl_history *history = tl_scope_history(self->draft->capture->tasks, scope, self->layer);
    tl_era_span span = scope->spans[self->layer];
    tl_trial_outcome found[TL_MOST_LAYOUTS];
    size_t count = 0;
    if (span.last - span.first >= TL_MOST_ERAS)
        return NULL;
    for (uint32_t era = span.first; era <= span.last; era++) {
        uint64_t hash = history->items[era].layout.hash;
        size_t known = 0;
        while (known < count && found[known].layout_hash != hash)
            known++;
        if (known == TL_MOST_LAYOUTS)
            return NULL;
        if (known == count)
            found[count++] = (tl_trial_outcome){era, .layout_hash = hash};
    }
    tl_trial_result *result =
        tl_pool_new(&self->draft->pool, sizeof *result + count * sizeof *found);
    if (result) {
        result->count = count;
        memcpy(result->outcomes, found, count * sizeof *found);
    }
    return result;
}

static void alter_scope(void *user, size_t passage, tl_scope *scope)
{
    const candidate *self = user;
    const tl_trial_result *result = self->all->source->passages.items[passage].results;
    if (!result)
        return;
    uint32_t era = result->outcomes[TL_MIN(self->index, result->count - 1)].era;
    scope->spans[self->all->layer] = (tl_era_span){era, era};
}

static void weigh_element(tl_trial_outcome *outcome, const tl_source_decoder *decoder,
                          const tl_element *element)
{
    const tl_view *view = &decoder->view;
    uint8_t opcode[4];
    if (element->kind == TL_ELEMENT_RANGE) {
        const tl_range *range = &element->range;
        const tl_placement *placement = tl_view_find(view, range->start, NULL);
        uint64_t place = placement && placement->binary
                             ? tl_hash((uintptr_t)placement->binary,
                                       tl_placement_linked(placement, range->start))
                             : 0;
        outcome->digest = tl_hash(tl_hash(outcome->digest, place), range->end);
        outcome->ranges++;
        outcome->mismatches += (range->flags & TL_RANGE_DOUBTFUL) != 0;
    } else if (element->kind == TL_ELEMENT_GAP && element->gap.reason == TL_GAP_MISSING_CODE) {
        const tl_placement *placement = tl_view_find(view, element->gap.address, NULL);
        *(placement ? &outcome->unread : &outcome->unmapped) += 1;
    } else if (element->kind == TL_ELEMENT_GAP) {
        outcome->mismatches += element->gap.reason == TL_GAP_WRONG_CODE ||
                               element->gap.reason == TL_GAP_EMPTY_RETURN_STACK;
    } else if (element->kind == TL_ELEMENT_CONTEXT) {
        outcome->mismatches += (element->context.flags & TL_CONTEXT_DOUBTFUL) != 0;
    } else if (element->kind == TL_ELEMENT_EXCEPTION &&
               element->exception.type == TL_EXCEPTION_CALL &&
               tl_context_is_user(&decoder->context) && decoder->context.isa == TL_ISA_A64 &&
               tl_view_read(view, element->exception.return_address - 4, opcode, 4) == 4) {
        outcome->mismatches += (tl_load32(opcode) & TL_A64_SVC_MASK) != TL_A64_SVC;
    }
}

/* A patched branch can leave the atoms fitting both layouts, and show only in where a call returns.
 */
static void check_return(candidate *self, tl_trial_outcome *outcome, const tl_element *element)
{
    if (element->kind == TL_ELEMENT_TIMESTAMP || element->kind == TL_ELEMENT_CYCLES)
        return;
    if (element->kind != TL_ELEMENT_RANGE) {
        self->expected = self->depth = self->forgotten = 0;
        return;
    }
    const tl_range *range = &element->range;
    if (self->expected && self->expected != range->start) {
        outcome->stray_returns++;
        self->forgotten = self->depth;
    }
    self->expected = 0;
    if (!(range->flags & TL_RANGE_TAKEN))
        return;
    if (range->flags & TL_INSTRUCTION_CALL) {
        self->returns[self->depth++ % REMEMBERED_CALLS] = range->end;
        self->forgotten += self->depth - self->forgotten > REMEMBERED_CALLS;
    } else if (range->flags & TL_INSTRUCTION_RETURN && self->depth > self->forgotten) {
        self->expected = self->returns[--self->depth % REMEMBERED_CALLS];
    }
}

static int feed_candidate(candidate *self, tl_input input)
{
    tl_element batch[BATCH];
    tl_source_decoder *decoder = self->decoder;
    while (!self->is_done) {
        size_t before = decoder->passages_begun;
        ptrdiff_t count = tl_source_decoder_read(decoder, &input, batch, BATCH);
        size_t begun = decoder->passages_begun;
        const tl_draft_passage *passage =
            begun ? &self->all->source->passages.items[begun - 1] : NULL;
        tl_trial_result *result = passage ? passage->results : NULL;
        if (result && begun != before && decoder->passage_start == passage->passage.offset)
            result->has_begun = true;
        if (begun != before)
            self->expected = self->depth = self->forgotten = 0;
        self->is_done = begun > self->all->last_passage + 1;
        if (count <= 0)
            return (int)count;
        for (ptrdiff_t i = 0; result && self->index < result->count && i < count; i++) {
            weigh_element(&result->outcomes[self->index], decoder, &batch[i]);
            check_return(self, &result->outcomes[self->index], &batch[i]);
        }
    }
    return TL_OK;
}

static int feed(trials *self, tl_input input)
{
    int status = TL_OK;
    for (size_t i = 0; i < self->count && status == TL_OK; i++)
        status = feed_candidate(&self->candidates[i], input);
    return status;
}

/* The bytes before the first ID are the source's, if a sync point of its own lies among them. */
static int deframe(trials *self, tl_input input, uint64_t sync, bool *has_id)
{
    tl_piece piece;
    int status;
    while ((status = tl_deformatter_read(self->deformatter, &input, &piece)) > 0) {
        bool is_own = piece.id == self->source->entry->source.id ||
                      (piece.id == TL_ID_UNKNOWN && sync && !*has_id && piece.input.left);
        *has_id |= piece.input.last;
        while (is_own && piece.input.left && tl_input_offset(&piece.input, 0) < sync)
            tl_input_skip(&piece.input, 1);
        if (is_own && (status = feed(self, piece.input)) != TL_OK)
            break;
    }
    return status;
}

/* Decodes from a place in an extent up to an offset, through any extents that continue it. `sync`
 * is the offset of a sync point there, or 0. */
static int decode_stretch(trials *self, const tl_extent *extent, uint64_t from, uint64_t sync,
                          uint64_t to)
{
    int status = TL_OK;
    bool has_id = false;
    while (from < to && status == TL_OK) {
        uint64_t left = extent->offset + extent->length - from;
        size_t size = (size_t)TL_MIN(TL_MIN(left, to - from), READ_SIZE);
        ptrdiff_t got = tl_file_read(extent->file, extent->position + (from - extent->offset),
                                     self->bytes, size);
        if (got != (ptrdiff_t)size)
            return TL_ERROR_IO;
        tl_input input = {self->bytes, size, .offset = from};
        status = self->deformatter ? deframe(self, input, sync, &has_id) : feed(self, input);
        from += size;
        if (size == left && extent++->last)
            break;
    }
    return status == TL_OK ? feed(self, (tl_input){.offset = from, .last = true}) : status;
}

/* A stretch of the buffer that is decoded in one go. */
typedef struct stretch {
    const tl_extent *extent;
    uint64_t from;
    uint64_t sync;
    uint64_t to;
} stretch;

/* Finds the stretch around a passage, from the sync point before it to the one after it. */
static stretch stretch_around(const trials *self, size_t index)
{
    const tl_draft_source *source = self->source;
    const tl_extents *extents = &source->entry->buffer->extents;
    uint64_t start = source->passages.items[index].passage.offset;
    uint64_t end = index + 1 < source->passages.count
                       ? source->passages.items[index + 1].passage.offset
                       : UINT64_MAX;
    size_t count;
    size_t after;
    TL_COUNT_WHILE(count, extents->count, i, extents->items[i].offset <= start);
    const tl_extent *first = &extents->items[count - 1];
    const tl_extent *last = first;
    while (first > extents->items && !first[-1].last)
        first--;
    while (!last->last)
        last++;
    TL_COUNT_WHILE(count, source->syncs.count, i, source->syncs.items[i] <= start);
    TL_COUNT_WHILE(after, source->syncs.count, i, source->syncs.items[i] <= end);
    stretch around = {first, first->offset, 0, last->offset + last->length};
    if (after < source->syncs.count)
        around.to = TL_MIN(around.to, source->syncs.items[after] + FRAME_SIZE);
    const tl_slips *slips = &source->entry->buffer->slips;
    size_t slipped;
    TL_COUNT_WHILE(slipped, slips->count, i, slips->items[i].to <= start);
    if (slipped)
        around.from = TL_MAX(around.from, slips->items[slipped - 1].to);
    if (slipped < slips->count)
        around.to = TL_MIN(around.to, slips->items[slipped].from);
    if (count && source->syncs.items[count - 1] > around.from) {
        around.sync = source->syncs.items[count - 1];
        around.from =
            around.sync - (self->deformatter ? (around.sync - around.from) % FRAME_SIZE : 0);
    }
    while (around.extent < last && around.extent->offset + around.extent->length <= around.from)
        around.extent++;
    return around;
}

static int try_stretch(trials *self, stretch whole)
{
    for (size_t i = 0; i < self->count; i++) {
        candidate *each = &self->candidates[i];
        if (!each->decoder &&
            !(each->decoder = tl_source_decoder_new(self->source->entry, TL_DECODE_CHECK_PATH)))
            return TL_ERROR_MEMORY;
        *each = (candidate){self, i, .decoder = each->decoder};
        each->decoder->alter_scope = alter_scope;
        each->decoder->user = each;
        tl_source_decoder_share(each->decoder, self->cache);
        tl_source_decoder_reset(each->decoder);
    }
    if (self->deformatter)
        tl_deformatter_reset(self->deformatter);
    return self->count ? decode_stretch(self, whole.extent, whole.from, whole.sync, whole.to)
                       : TL_OK;
}

static int try_all(trials *self)
{
    tl_draft_source *source = self->source;
    stretch whole = {0};
    int status = TL_OK;
    for (size_t i = 0; i < source->passages.count && status == TL_OK; i++) {
        tl_draft_passage *passage = &source->passages.items[i];
        if (!tl_passage_is_open(source, passage, self->layer))
            continue;
        stretch around = stretch_around(self, i);
        if (!self->count || around.from >= whole.to) {
            status = try_stretch(self, whole);
            whole = around;
            self->count = 0;
        }
        whole.to = around.to;
        self->last_passage = i;
        if ((passage->results = list_layouts(self, &passage->passage.scope)))
            self->count = TL_MAX(self->count, passage->results->count);
    }
    return status == TL_OK ? try_stretch(self, whole) : status;
}

int tl_trials_run(tl_draft *draft, tl_draft_source *source, tl_layer layer)
{
    bool is_needed = false;
    for (size_t i = 0; i < source->passages.count; i++) {
        source->passages.items[i].results = NULL;
        is_needed = is_needed || tl_passage_is_open(source, &source->passages.items[i], layer);
    }
    if (!is_needed)
        return TL_OK;

    /* The decoders find their scopes in the source's outline, which holds the draft's for now. */
    trials self = {draft, source, layer, .cache = tl_code_cache_new(0), .bytes = malloc(READ_SIZE)};
    tl_outline *outline = &source->entry->outline;
    for (size_t i = 0; i < source->passages.count; i++)
        tl_vector_add(&outline->passages, source->passages.items[i].passage);
    bool is_framed = source->entry->buffer->buffer.framing != TL_FRAMING_NONE;
    if (is_framed)
        self.deformatter = tl_deformatter_new(NULL, NULL);
    int status =
        self.bytes && self.cache && !outline->passages.failed && (self.deformatter || !is_framed)
            ? try_all(&self)
            : TL_ERROR_MEMORY;
    for (size_t i = 0; i < TL_MOST_LAYOUTS; i++)
        tl_source_decoder_free(self.candidates[i].decoder);
    tl_deformatter_free(self.deformatter);
    tl_code_cache_free(self.cache);
    free(self.bytes);
    tl_vector_release(&outline->passages);
    return status == TL_OK ? TL_OK
                           : tl_fail(&draft->capture->error, status, "%s: %s",
                                     source->entry->buffer->buffer.path, tl_status_text(status));
}
