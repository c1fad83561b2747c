#include "protocols/etm4/tokens.h"

/* How far the tokens have been taken. */
typedef struct place {
    size_t at;
    size_t words;
    size_t addresses;
    size_t times;
} place;

/* Takes one token with no branch. Everything is written, and kept only if the token has it. */
TL_INLINE void take(tl_etm4_tokens *self, tl_words *words, place *now, const bool may_be_time)
{
    static const uint64_t masks[TL_WORD_PACKETS + 1] = {
        0, UINT64_C(0xff) << 32, UINT64_C(0xffff) << 32, UINT64_C(0xffffff) << 32,
        UINT64_C(0xffffffff) << 32};
    const tl_etm4_window *window = &self->window;
    const uint8_t *bytes = (const uint8_t *)window + offsetof(tl_etm4_window, bytes);
    size_t run = window->runs[now->at];
    size_t tail = now->at + run;
    size_t shape = window->tails[now->at];
    words->keys[now->words] =
        tl_word_key((tl_load64(bytes + now->at - TL_WORD_PACKETS) & masks[run]) | self->view);
    words->ends[now->words] = (uint16_t)(self->origin + tail);
    now->words += run != 0;

    tl_etm4_token token = {(uint16_t)tail, (uint16_t)now->words};
    self->addresses[now->addresses] = token;
    now->addresses += shape >= TL_FORM_EXACT << TL_FORM_SHIFT;
    if (may_be_time) {
        self->times[now->times] = token;
        now->times += shape - (TL_FORM_TIME << TL_FORM_SHIFT) <= TL_SHAPE_SIZE;
    }
}

/* Takes the tokens that have been measured. */
TL_INLINE void take_many(tl_etm4_tokens *self, tl_words *words, place *start, size_t limit,
                         const bool may_be_time)
{
    place now = *start;
    for (size_t length; TL_NEARLY_ALWAYS(now.at < limit) &&
                        TL_NEARLY_ALWAYS(length = self->window.lengths[now.at]);
         now.at += length)
        take(self, words, &now, may_be_time);
    *start = now;
}

typedef void taker(tl_etm4_tokens *self, tl_words *words, place *now, size_t limit);

#define TAKE_AS(name, attributes, may_be_time)                                                   \
    attributes static void name(tl_etm4_tokens *self, tl_words *words, place *now, size_t limit) \
    {                                                                                            \
        take_many(self, words, now, limit, may_be_time);                                         \
    }
TAKE_AS(take_sparse, TL_WIDE, false)
TAKE_AS(take_dense, TL_WIDE, true)

void tl_etm4_tokenize(tl_etm4_tokens *self, tl_words *words, const tl_etm4_dialect *dialect,
                      const tl_input *input, size_t limit)
{
    taker *take_measured = !tl_cpu_is_wide() ? NULL : dialect->is_dense ? take_dense : take_sparse;
    tl_etm4_window_fill(&self->window, dialect, input, limit);
    place now = {0};
    for (;; now.at += self->window.lengths[now.at]) {
        if (take_measured)
            take_measured(self, words, &now, limit);
        if (now.at >= limit)
            break;
        tl_etm4_window_measure(&self->window, dialect, now.at);
        if (!self->window.lengths[now.at])
            break;
        take(self, words, &now, true);
    }
    self->address_count = now.addresses;
    self->has_voids = dialect->is_resolved;
    self->word_count = now.words;
    self->time_count = now.times;
    self->has_stopped = now.at < limit || now.at >= input->left;
}
