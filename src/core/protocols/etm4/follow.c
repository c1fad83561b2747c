#include "protocols/etm4/follow.h"

#include "protocols/etm4/times.h"

#include "array.h"
#include "walk/direct.h"
#include "walk/segment_list.h"

enum { LEAST_REACH = 64, DENSE_BYTES = 128 };

/* One call's work. */
typedef struct pass {
    tl_etm4_follower *own;
    const tl_input *input;
    bool is_resolved;
    bool omits_cycles;
    tl_segment_list *list;
    size_t taken;
    bool goes_on; /* An atom comes next, and only the window or the room has ended. */
    bool is_stuck;

    /* These are of the latest window. */
    size_t word_count; /* So many of its words may be taken. */
    size_t time_count;
    tl_etm4_tokens tokens;
} pass;

void tl_etm4_follower_init(tl_etm4_follower *self, const tl_etm4_config *config,
                           tl_etm4_history *history, tl_etm4_machine *machine)
{
    *self = (tl_etm4_follower){config, history, machine, .reach = LEAST_REACH,
                               .density = TL_MOST_WORDS};
    tl_etm4_describe_atoms(self->headers);
}

/* The queue keeps a time, and all after it, until an atom follows. So a window ends before its last
 * word, or else right after it. */
static void find_end(pass *self, const tl_input *rest)
{
    const tl_etm4_machine *machine = self->own->machine;
    const tl_etm4_tokens *tokens = &self->tokens;
    tl_words *words = &self->list->words;
    size_t count = tokens->time_count;
    while (count && tokens->times[count - 1].place == tokens->word_count)
        count--;
    uint64_t until =
        machine->marks_timestamps && !machine->seen_marker ? 0 : machine->walker.pause_offset;
    self->time_count = tl_etm4_read_times(tokens, count, self->own->config, self->own->history,
                                          rest, until, self->list->times + self->list->time_count);
    self->word_count =
        self->time_count < count ? tokens->times[self->time_count].place : tokens->word_count;
    self->goes_on = !tokens->has_stopped && self->time_count == count && self->word_count > 1;
    if (self->goes_on) {
        self->word_count--;
        return;
    }
    words->pcs[self->word_count] = TL_PC_GOES_ON;
    while (self->time_count && tokens->times[self->time_count - 1].place == self->word_count)
        self->time_count--;
}

static void read_window(pass *self, size_t most)
{
    tl_etm4_follower *own = self->own;
    const tl_etm4_machine *machine = own->machine;
    tl_etm4_dialect dialect = {own->config, self->is_resolved,
                               own->config->marks_timestamps && machine->seen_marker, own->is_dense,
                               self->omits_cycles};
    tl_input rest = *self->input;
    tl_input_skip(&rest, self->taken);
    self->tokens.origin = self->taken;
    self->tokens.view = tl_words_view(&machine->walker);
    self->tokens.pc_mask = tl_code_pc_mask(&machine->walker.code) | 1;
    for (size_t i = 0; i < TL_ETM4_HISTORY; i++)
        self->tokens.pcs[TL_ETM4_HISTORY - 1 - i] = own->history->pcs[i];
    tl_etm4_tokenize(&self->tokens, &self->list->words, &dialect, &rest,
                     TL_MIN(TL_MIN(most, own->reach), rest.left));
    self->list->words.keys[0] += tl_word_key(own->skip);
    find_end(self, &rest);
}

/* Gives the decoder the state at the place where following has stopped. */
static void end_window(pass *self, tl_words_end end)
{
    tl_etm4_follower *own = self->own;
    tl_etm4_tokens *tokens = &self->tokens;
    const tl_words *words = &self->list->words;
    const tl_element *times = self->list->times + self->list->time_count;
    size_t start = self->taken;
    if (end.word == self->word_count)
        end.key = self->goes_on ? words->keys[end.word] : 0;
    self->taken = end.key ? tl_etm4_tokens_word_start(tokens, words, end.word, end.key)
                          : words->ends[end.word - 1];
    self->is_stuck = end.is_stuck;
    self->goes_on = end.key && !end.is_stuck;
    own->skip = tl_word_skip(tl_key_word(end.key));
    tl_etm4_tokens_cut(tokens, self->taken - start, own->history);
    self->list->omitted_count += tokens->omitted_count;

    while (self->time_count && start + tokens->times[self->time_count - 1].at >= self->taken)
        self->time_count--;
    size_t stamp = self->time_count;
    while (stamp && times[stamp - 1].kind != TL_ELEMENT_TIMESTAMP)
        stamp--;
    if (stamp)
        own->history->timestamp = times[stamp - 1].timestamp.value;

    size_t used = self->taken - start;
    size_t reach = self->goes_on ? 2 * own->reach : (own->reach + 2 * used) / 2;
    own->reach = TL_MIN(TL_MAX(reach, LEAST_REACH), TL_MOST_WORDS);
    own->is_dense = tokens->time_count + tokens->omitted_count > used / DENSE_BYTES + 1;
}

/* Adds at most `room` ranges and times to the list. Returns whether they all had room. */
static bool follow_window(pass *self, size_t most_bytes, size_t room)
{
    tl_segment_list *list = self->list;
    read_window(self, most_bytes);
    tl_words_end end = tl_words_follow(&self->own->machine->walker, list, self->word_count,
                                       room - self->time_count);
    end_window(self, end);
    for (size_t i = 0; i < self->time_count; i++)
        list->time_places[list->time_count + i] =
            list->words.first_items[self->tokens.times[i].place];
    list->time_count += self->time_count;
    return end.word == self->word_count;
}

/* Returns how many bytes should nearly fill some room. Their times cannot take all of it. */
static size_t bytes_for(const tl_etm4_follower *own, size_t room)
{
    size_t likely =
        TL_MIN(room, TL_SEGMENTS_MOST) * (TL_MOST_WORDS - TL_MOST_WORDS / 8) / own->density;
    return TL_MIN(likely + 1, room - TL_SEGMENT_RANGES);
}

static void note_density(const pass *self, size_t elements)
{
    if (self->taken)
        self->own->density = elements * TL_MOST_WORDS / self->taken + 1;
}

static void gather_elements(pass *self, const tl_batch *batch)
{
    size_t room = TL_MIN(tl_batch_room(batch), TL_SEGMENTS_MOST);
    follow_window(self, bytes_for(self->own, room), room);
    note_density(self, self->list->range_count + self->list->time_count);
}

static void gather_segments(pass *self)
{
    const tl_segment_list *list = self->list;
    /* Where cycle counts commit, they matter to more than the time. */
    self->omits_cycles = self->own->machine->gives_totals && !self->is_resolved &&
                         !self->own->config->cycle_counts_commit;
    for (size_t room = TL_SEGMENTS_MOST;;) {
        bool is_whole = follow_window(self, TL_MOST_WORDS, room);
        room = TL_SEGMENTS_MOST - TL_MAX(list->count, list->time_count);
        if (!self->goes_on || !is_whole || room < TL_SEGMENTS_MOST / 2 ||
            self->taken + TL_MOST_WORDS + TL_ETM4_MARGIN > TL_LIST_BYTES)
            return;
    }
}

/* The times are given their room first. */
static void walk_window(pass *self, tl_batch *batch)
{
    tl_walker *walker = &self->own->machine->walker;
    size_t room = tl_batch_room(batch);
    read_window(self, bytes_for(self->own, room));
    tl_batch rest = {batch->next, batch->end - self->time_count};
    tl_words_end end = {0};
    for (size_t time = 0;; time++) {
        size_t next = time < self->time_count ? self->tokens.times[time].place : self->word_count;
        end = tl_words_walk(walker, &self->list->words, end.word, next, self->input, &rest);
        if (end.key || time == self->time_count)
            break;
        *rest.next++ = self->list->times[time];
        rest.end++;
    }
    end_window(self, end);
    note_density(self, (size_t)(rest.next - batch->next));
    batch->next = rest.next;
    tl_segment_cache *cache = &walker->cache->segments;
    cache->rest -= TL_MIN(cache->rest, end.word + 1);
}

static void add_outline(pass *self, tl_batch *batch)
{
    tl_etm4_machine *machine = self->own->machine;
    const tl_words *words = &self->list->words;
    read_window(self, (tl_batch_room(batch) - 1) / 2);
    end_window(self, (tl_words_end){.word = self->word_count});
    for (size_t i = 0, word = 0; i <= self->time_count; i++) {
        size_t next_word = i < self->time_count ? self->tokens.times[i].place : self->word_count;
        if (word < next_word && !machine->is_untraced) {
            size_t start = tl_words_start(words, word, words->keys[word]);
            tl_etm4_add_untraced(machine, batch, tl_input_offset(self->input, start));
        }
        word = next_word;
        if (i < self->time_count) {
            *batch->next++ = self->list->times[i];
            machine->is_untraced = false;
        }
    }
}

/* Has the walker take what is left of an atom packet. Returns false if a return fails. */
static bool walk_packet(tl_etm4_follower *self, uint8_t header, uint64_t offset, tl_batch *batch)
{
    tl_walker *walker = &self->machine->walker;
    tl_atoms atoms = self->headers[header];
    unsigned first = self->skip;
    self->skip = 0;
    for (unsigned i = first; i < atoms.count; i++) {
        if (!tl_walker_resolve_return(walker, batch, offset))
            return false;
        tl_walker_atom(walker, tl_bit(atoms.bits, i), batch, offset);
    }
    return true;
}

/* Trace of code that is not in the image is common, and has nothing to give. */
static size_t pass_unknown(tl_etm4_follower *self, const tl_input *input)
{
    size_t count = 1;
    while (count < input->left && input->next[count] >= TL_ETM4_FIRST_ATOM_HEADER)
        count++;
    self->skip = 0;
    tl_walker_lose_track(&self->machine->walker);
    return count;
}

/* Returns whether the walker has to take the next atom. */
static bool take_segments(pass *self, tl_batch *batch)
{
    tl_walker *walker = &self->own->machine->walker;
    walker->cache->segments.headers = self->own->headers;
    size_t room = tl_batch_room(batch);
    if (tl_segment_cache_rests(&walker->cache->segments))
        walk_window(self, batch);
    else if (!tl_words_can_start(walker))
        return true;
    else if (walker->gives_segments)
        gather_segments(self);
    else
        gather_elements(self, batch);
    tl_segment_list_add(self->list, walker, self->input, batch);
    /* What is left of the batch would take a short window, which costs nearly as much. */
    if (self->goes_on && tl_batch_room(batch) < room - room / 3)
        tl_batch_close(batch);
    return self->is_stuck;
}

size_t tl_etm4_follow(tl_etm4_follower *follower, const tl_input *input, bool is_resolved,
                      tl_batch *batch, bool *has_failed)
{
    tl_etm4_machine *machine = follower->machine;
    if (!machine->outlines && machine->walker.at == TL_LINK_UNKNOWN)
        return pass_unknown(follower, input);
    pass self;
    self.own = follower;
    self.input = input;
    self.is_resolved = is_resolved;
    self.omits_cycles = false;
    self.list = tl_segment_list_start(&machine->walker);
    self.taken = 0;
    if (machine->outlines && self.list) {
        add_outline(&self, batch);
        return self.taken;
    }
    if (machine->outlines) {
        tl_etm4_add_untraced(machine, batch, tl_input_offset(input, 0));
        return 1;
    }
    if ((self.list && !take_segments(&self, batch)) || tl_batch_room(batch) < TL_PROTOCOL_ROOM)
        return self.taken;
    *has_failed =
        !walk_packet(follower, input->next[self.taken], tl_input_offset(input, self.taken), batch);
    return self.taken + 1;
}
