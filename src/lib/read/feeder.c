#include "read/feeder.h"

enum { BATCH = 2048, STRETCH_BUDGET = 256 << 10 /* for a state that grows */ };

struct tl_visited {
    tl_visited *next;
    max_align_t state[];
};

void tl_visited_free(const tl_visitor *visitor, tl_visited *list)
{
    while (list) {
        tl_visited *next = list->next;
        if (visitor->release)
            visitor->release(visitor->user, list->state);
        free(list);
        list = next;
    }
}

int tl_feeder_merge(const tl_feeder *self, tl_visited *list)
{
    const tl_visitor *visitor = self->visitor;
    int status = 0;
    for (tl_visited *at = list; at && !status; at = at->next)
        status = visitor->merge(visitor->user, at->state, &self->source->source);
    tl_visited_free(visitor, list);
    return status;
}

static int end_stretch(tl_feeder *self)
{
    const tl_visitor *visitor = self->visitor;
    tl_visited *ended = self->open;
    self->open = NULL;
    int status = ended && visitor->finish
                     ? visitor->finish(visitor->user, ended->state, &self->source->source)
                     : 0;
    if (status) {
        tl_visited_free(visitor, ended);
        return status;
    }
    if (!ended || !self->kept)
        return tl_feeder_merge(self, ended);
    *self->kept = ended;
    self->kept = &ended->next;
    *self->budget -= self->cost < *self->budget ? self->cost : *self->budget;
    return 0;
}

static int visit_batch(tl_feeder *self, const tl_element *elements, size_t count)
{
    const tl_visitor *visitor = self->visitor;
    if (!self->open) {
        self->open = calloc(1, sizeof *self->open + visitor->state_size);
        self->cost = 0;
    }
    if (!self->open)
        return TL_ERROR_MEMORY;
    self->cost += count * visitor->element_cost;
    int status =
        visitor->visit(visitor->user, self->open->state, &self->decoder->origin, elements, count);
    return status || self->cost < STRETCH_BUDGET ? status : end_stretch(self);
}

/* Segments that a decoder holds would not outlast its use of this thread's cache. */
static bool is_spent(const tl_feeder *self)
{
    return self->kept && !*self->budget && !tl_turn_cursor_holds(&self->decoder->turns);
}

int tl_feeder_take_piece(tl_feeder *self, size_t left, bool visiting)
{
    _Alignas(64) tl_element batch[BATCH];
    tl_input *input = &self->feed.input;
    bool last = input->last;
    ptrdiff_t count = 0;
    int status = 0;
    tl_source_decoder_share(self->decoder, self->cache);
    input->left -= left;
    input->last = last && !left;
    while (!status && !is_spent(self) &&
           (count = tl_source_decoder_read(self->decoder, input, batch, BATCH)) > 0)
        status = visiting ? visit_batch(self, batch, (size_t)count) : 0;
    input->left += left;
    input->last = last;
    return count < 0 ? (int)count : status;
}

bool tl_feeder_next_piece(tl_feeder *self)
{
    return tl_feed_advance(&self->feed, self->chunk, self->source->source.id);
}

int tl_feeder_run(tl_feeder *self, const tl_feed *stop)
{
    int status;
    bool arrived;
    do {
        arrived = stop && self->feed.next_piece == stop->next_piece;
        status = tl_feeder_take_piece(self, arrived ? stop->input.left : 0, true);
    } while (!status && !arrived && !is_spent(self) && tl_feeder_next_piece(self));
    if (status) {
        tl_visited_free(self->visitor, self->open);
        return status;
    }
    return end_stretch(self);
}
