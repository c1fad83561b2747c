#include "protocols/etm4/tokens.h"

#include "protocols/etm4/addresses.h"

/* A void address is written here, past the last word, where none looks. */
enum { NO_WORD = TL_MOST_WORDS + 2 };

/* How far the tokens have been taken. */
typedef struct place {
    size_t at;
    size_t words;
    size_t addresses;
    size_t times;
    size_t voids;
} place;

typedef struct measures {
    size_t length;
    size_t run;
    size_t shape;
} measures;

/* Most loops read these one token ahead. Work that waits for a load fills the processor's queues,
 * and then holds up the chain of lengths. */
TL_INLINE measures measures_at(const tl_etm4_tokens *self, size_t at)
{
    measures token = {self->window.lengths[at], self->window.runs[at], self->window.tails[at]};
    TL_LOAD_NOW(token.length);
    TL_LOAD_NOW(token.run);
    TL_LOAD_NOW(token.shape);
    return token;
}

/* Each of the next functions writes all that a token may have, and keeps only what it has. */

/* Returns the atom packets that a token starts with, where a word has them. */
TL_INLINE uint64_t packets_at(const tl_etm4_tokens *self, size_t at, size_t run)
{
    static const uint64_t masks[TL_WORD_PACKETS + 1] = {
        0, UINT64_C(0xff) << 32, UINT64_C(0xffff) << 32, UINT64_C(0xffffff) << 32,
        UINT64_C(0xffffffff) << 32};
    const uint8_t *bytes = (const uint8_t *)&self->window + offsetof(tl_etm4_window, bytes);
    return tl_load64(bytes + at - TL_WORD_PACKETS) & masks[run];
}

/* Returns where the token's other packet starts. */
TL_INLINE size_t take_word(tl_etm4_tokens *self, tl_words *words, place *now, size_t run)
{
    words->keys[now->words] = tl_word_key(packets_at(self, now->at, run) | self->view);
    words->ends[now->words] = (uint16_t)(now->at + run);
    now->words += run != 0;
    return now->at + run;
}

static inline bool is_address(size_t shape)
{
    return shape >= TL_FORM_EXACT << TL_FORM_SHIFT;
}

static inline bool is_void(size_t shape)
{
    return shape - 1 < TL_SHAPE_SIZE;
}

/* Only lists an address, to be read later. */
TL_INLINE void list_tail(tl_etm4_tokens *self, place *now, size_t tail, size_t shape)
{
    tl_etm4_token listed = {(uint16_t)tail, (uint16_t)now->words};
    self->addresses[now->addresses] = listed;
    now->addresses += is_address(shape);
    self->times[now->times] = listed;
    now->times += shape - (TL_FORM_TIME << TL_FORM_SHIFT) <= TL_SHAPE_SIZE;
}

TL_INLINE void take_any(tl_etm4_tokens *self, tl_words *words, place *now, measures token)
{
    size_t tail = take_word(self, words, now, token.run);
    list_tail(self, now, tail, token.shape);
}

/* Reads the addresses that have been listed since `from`. */
TL_INLINE void read_listed(tl_etm4_tokens *self, tl_words *words, place from, place to)
{
    for (size_t i = from.words + 1; i <= to.words; i++)
        words->pcs[i] = TL_PC_GOES_ON;
    uint64_t *newest = &self->pcs[TL_ETM4_HISTORY - 1 + from.addresses];
    uint64_t pc = *newest;
    for (size_t i = from.addresses; i < to.addresses; i++, newest++) {
        const uint8_t *packet = self->window.bytes + self->addresses[i].at;
        const tl_etm4_address_form *form =
            tl_etm4_form_of(self->window.shapes[self->addresses[i].at]);
        newest[1] = pc = tl_etm4_read_address(form, packet, newest, pc);
        words->pcs[tl_if_equal(*packet & 0x80, 0, NO_WORD, self->addresses[i].place)] = pc;
    }
}

/* The next ones take the tokens that have been measured. */

TL_WIDE static void take_dense(tl_etm4_tokens *self, tl_words *words, place *start)
{
    place now = *start;
    for (measures token = measures_at(self, now.at); TL_NEARLY_ALWAYS(token.length);) {
        size_t next_at = now.at + token.length;
        measures next = measures_at(self, next_at);
        take_any(self, words, &now, token);
        now.at = next_at;
        token = next;
    }
    read_listed(self, words, *start, now);
    *start = now;
}

/* Here a word goes on after a cycle count, for as long as it has room. */
TL_WIDE static void take_joined(tl_etm4_tokens *self, tl_words *words, place *start)
{
    place now = *start;
    uint64_t word = 0;
    size_t filled = TL_WORD_PACKETS;
    for (measures token; TL_NEARLY_ALWAYS((token = measures_at(self, now.at)).length);
         now.at += token.length) {
        /* This has all bits set if the atoms fit the open word, and none if they start the next. */
        uint64_t kept = (uint64_t)((int64_t)(filled + token.run - TL_WORD_PACKETS - 1) >> 63);
        filled &= kept;
        word = (word & kept) | packets_at(self, now.at, token.run) << 8 * filled;
        now.words += 1 + kept;
        size_t written = tl_if_equal(token.run, 0, NO_WORD + 1, now.words) - 1;
        words->keys[written] = tl_word_key(word | self->view);
        words->ends[written] = (uint16_t)(now.at + token.run);
        list_tail(self, &now, now.at + token.run, token.shape);
        now.voids += is_void(token.shape);
        filled = tl_if_equal(token.shape >> TL_FORM_SHIFT, TL_FORM_NONE, filled + token.run,
                             TL_WORD_PACKETS);
    }
    read_listed(self, words, *start, now);
    *start = now;
}

/* Here they have no times, and reading the addresses at once fills the waits for lengths. */
TL_INLINE void take_untimed(tl_etm4_tokens *self, tl_words *words, place *start,
                            const bool has_voids)
{
    place now = *start;
    uint64_t *newest = &self->pcs[TL_ETM4_HISTORY - 1 + now.addresses];
    uint64_t pc = *newest;
    measures token = measures_at(self, now.at);
    for (const tl_etm4_address_form *form = tl_etm4_form_of(token.shape);
         TL_NEARLY_ALWAYS(token.length); form = tl_etm4_form_of(token.shape)) {
        size_t next_at = now.at + token.length;
        measures next = measures_at(self, next_at);
        if (has_voids)
            words->pcs[now.words + 1] = TL_PC_GOES_ON;
        const uint8_t *packet = self->window.bytes + take_word(self, words, &now, token.run);
        newest[1] = pc = tl_etm4_read_address(form, packet, newest, pc);
        if (has_voids)
            words->pcs[tl_if_equal(form->count & *packet >> 7, 0, NO_WORD, now.words)] = pc;
        else
            words->pcs[now.words] = tl_if_equal(form->count, 0, TL_PC_GOES_ON, pc);
        newest += form->count;
        now.at = next_at;
        token = next;
    }
    now.addresses = (size_t)(newest - &self->pcs[TL_ETM4_HISTORY - 1]);
    *start = now;
}

TL_WIDE static void take_sparse(tl_etm4_tokens *self, tl_words *words, place *start)
{
    take_untimed(self, words, start, false);
}

TL_WIDE static void take_resolved(tl_etm4_tokens *self, tl_words *words, place *start)
{
    take_untimed(self, words, start, true);
}

void tl_etm4_tokenize(tl_etm4_tokens *self, tl_words *words, const tl_etm4_dialect *dialect,
                      const tl_input *input, size_t limit)
{
    tl_etm4_window_fill(&self->window, dialect, input, limit);
    place now = {0};
    for (;; now.at += self->window.lengths[now.at]) {
        if (tl_cpu_is_wide())
            (dialect->is_dense      ? (dialect->omits_cycles ? take_joined : take_dense)
             : dialect->is_resolved ? take_resolved
                                    : take_sparse)(self, words, &now);
        if (now.at >= limit)
            break;
        tl_etm4_window_measure(&self->window, dialect, now.at);
        if (!self->window.lengths[now.at])
            break;
        place before = now;
        take_any(self, words, &now, measures_at(self, now.at));
        read_listed(self, words, before, now);
        now.voids += dialect->omits_cycles && is_void(self->window.tails[now.at]);
    }
    for (size_t i = 0; self->origin && i < now.words; i++)
        words->ends[i] = (uint16_t)(words->ends[i] + self->origin);
    for (size_t i = 1; ~self->pc_mask && i <= now.words; i++)
        words->pcs[i] &= self->pc_mask;
    self->omitted_count = now.voids;
    self->end = now.at;
    self->address_count = now.addresses;
    self->word_count = now.words;
    self->time_count = now.times;
    self->has_stopped = now.at < limit || now.at >= input->left;
}

/* An atom packet has no shape of its own, and gets that of one void byte. */
static size_t packet_shape(const tl_etm4_tokens *self, size_t at)
{
    return self->window.bytes[at] < TL_ETM4_FIRST_ATOM_HEADER ? self->window.shapes[at] : 1;
}

size_t tl_etm4_tokens_word_start(const tl_etm4_tokens *self, const tl_words *words, size_t index,
                                 uint64_t key)
{
    if (!self->omitted_count)
        return tl_words_start(words, index, key);
    size_t passed =
        tl_word_packets(tl_key_word(words->keys[index])) - tl_word_packets(tl_key_word(key));
    size_t at = index ? words->ends[index - 1] - self->origin : 0;
    while (self->window.bytes[at] < TL_ETM4_FIRST_ATOM_HEADER || passed--)
        at += packet_shape(self, at) & TL_SHAPE_SIZE;
    return self->origin + at;
}

void tl_etm4_tokens_cut(tl_etm4_tokens *self, size_t end, tl_etm4_history *history)
{
    size_t voids = 0;
    for (size_t at = end, shape; at < self->end; at += shape & TL_SHAPE_SIZE) {
        shape = packet_shape(self, at);
        self->address_count -= is_address(shape);
        voids += is_void(shape) & (self->window.bytes[at] < TL_ETM4_FIRST_ATOM_HEADER);
    }
    self->omitted_count -= self->omitted_count ? voids : 0;
    for (size_t i = 0; i < TL_ETM4_HISTORY; i++)
        history->pcs[i] = self->pcs[TL_ETM4_HISTORY - 1 + self->address_count - i];
}
