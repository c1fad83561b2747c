#include "protocols/etm3/totals.h"

#include "array.h"
#include "bytes.h"
#include "protocols/etm3/atoms.h"
#include "walk/segment_list.h"

/* Each byte of a word has up to seven atoms, and a 1 above them. */
enum { BYTE_ATOMS = 7, WORD_ATOMS = BYTE_ATOMS * TL_WORD_PACKETS };

enum {
    /* No word is made of the latest header's atoms, so that it can be given back. */
    MOST_PENDING = WORD_ATOMS + TL_ETM3_MOST_ATOMS,
    MOST_ATOMS = TL_SEGMENTS_MOST - 3 * MOST_PENDING,
    LEAST_ATOMS = 12, /* Fewer cost less as elements. */
    MOST_MARKS = TL_MOST_WORDS / 4,
    BRANCH_BYTES = 5,
};

/* A place in the trace, with all that has come before it. */
typedef struct mark {
    size_t at;
    size_t words;
    size_t atoms; /* These are in the words. */
    size_t cycle_counts;
    uint32_t pc; /* This is the latest address, with bit 0 set for Thumb. */
} mark;

typedef struct scan {
    const tl_etm3_header *headers;
    const uint8_t *bytes;
    size_t end;
    bool has_short_groups; /* The last byte of an address has a flag in place of its top bit. */
    uint64_t view;
    tl_words *words;
    mark now;
    uint64_t pending;
    unsigned pending_count;
} scan;

void tl_etm3_totals_init(tl_etm3_totals *self, const tl_etm3_unit *unit)
{
    for (unsigned byte = 2; byte <= 0xff; byte++) {
        unsigned count = 31 - (unsigned)__builtin_clz(byte);
        self->word_bytes[byte] = (tl_atoms){(byte ^ 1U << count) & 0xff, count & 0xff};
        tl_etm3_reader packet;
        tl_etm3_parse(unit, &(tl_input){.next = &(uint8_t){(uint8_t)byte}, .left = 1}, &packet);
        const tl_etm3_packet *fields = &packet.fields;
        if (packet.status == TL_PACKET_OK && packet.type == TL_ETM3_ATOM)
            self->headers[byte] = (tl_etm3_header){
                (uint16_t)fields->atoms, fields->atom_count,
                unit->config.cycle_accurate ? (uint8_t)TL_MAX(fields->atom_count, 1) : 0};
    }
}

static inline void add_word(scan *self, unsigned count)
{
    uint64_t atoms = self->pending & ((UINT64_C(1) << count) - 1);
    uint64_t bytes = (atoms & 0x7f) | (atoms << 1 & 0x7f00) | (atoms << 2 & 0x7f0000) |
                     (atoms << 3 & 0x7f000000);
    unsigned full = (count - 1) / BYTE_ATOMS;
    bytes |= (0x808080 & ((UINT64_C(1) << 8 * full) - 1)) | UINT64_C(1) << (count + full);
    self->words->keys[self->now.words] = tl_word_key(bytes << TL_WORD_PACKETS_SHIFT | self->view);
    /* Every word then seems to start at the input's first byte. */
    self->words->ends[self->now.words] = (uint16_t)(full + 1);
    self->words->pcs[++self->now.words] = TL_PC_GOES_ON;
    self->now.atoms += count;
    self->pending >>= count;
    self->pending_count -= count;
}

static inline void add_pending(scan *self)
{
    while (self->pending_count)
        add_word(self, TL_MIN(self->pending_count, WORD_ATOMS));
}

static inline void take_headers(scan *self)
{
    for (; self->now.at < self->end; self->now.at++) {
        tl_etm3_header header = self->headers[self->bytes[self->now.at]];
        if (!(header.atom_count | header.cycle_counts))
            return;
        if (self->pending_count >= MOST_PENDING) {
            if (self->now.atoms >= MOST_ATOMS)
                return;
            add_word(self, WORD_ATOMS);
        }
        self->pending |= (uint64_t)header.atoms << self->pending_count;
        self->pending_count += header.atom_count;
        self->now.cycle_counts += header.cycle_counts;
    }
}

/* Reads a branch to Arm or Thumb code that has no exception, and returns its size; or else 0. */
static inline size_t read_branch(const scan *self, uint32_t *pc)
{
    uint64_t bytes = tl_load64(self->bytes + self->now.at);
    unsigned size = (unsigned)__builtin_ctzll((~bytes & 0x8080808080) | UINT64_C(1) << 47) / 8 + 1;
    uint64_t last = bytes >> 8 * (size - 1);
    bool is_whole = size == BRANCH_BYTES;
    bool has_flag = is_whole | (self->has_short_groups & (size > 1));
    if (!(bytes & 1) || size > BRANCH_BYTES || (has_flag & tl_bit(last, 6)) ||
        (is_whole & (tl_bit(last, 5) | !(last & 0x18))))
        return 0;
    uint32_t thumb = is_whole ? tl_bit(last, 4) : *pc & 1;
    uint64_t low = (bytes >> 1 & 0x3f) | (bytes >> 2 & 0x1fc0) | (bytes >> 3 & 0xfe000) |
                   (bytes >> 4 & 0x7f00000) | (bytes >> 5 & 0xf8000000);
    unsigned shift = 2 - thumb;
    *pc = (uint32_t)tl_replace_low_bits(*pc, low << shift, 7 * size - 1 - has_flag + shift) | thumb;
    return size;
}

static inline bool is_wait(const scan *self, size_t at)
{
    const tl_etm3_header *header = &self->headers[self->bytes[at]];
    return !header->atom_count && header->cycle_counts;
}

/* Takes a branch only if atoms follow it. */
static inline bool take_branch(scan *self)
{
    uint32_t pc = self->now.pc;
    size_t size = self->now.at + sizeof(uint64_t) <= self->end ? read_branch(self, &pc) : 0;
    size_t next = self->now.at + size;
    while (size && next < self->end && is_wait(self, next))
        next++;
    if (!size || next == self->end || !self->headers[self->bytes[next]].atom_count)
        return false;
    add_pending(self);
    self->now.at += size;
    self->words->pcs[self->now.words] = self->now.pc = pc;
    return true;
}

/* Goes back to just after the atoms or the branch that came before the latest atoms. */
static inline void give_back(scan *self, size_t start)
{
    bool has_atoms = false;
    while (self->now.at > start && (!has_atoms || is_wait(self, self->now.at - 1))) {
        const tl_etm3_header *header = &self->headers[self->bytes[--self->now.at]];
        self->pending_count -= header->atom_count;
        self->now.cycle_counts -= header->cycle_counts;
        has_atoms |= header->atom_count;
    }
}

/* Marks the start, the end of each branch, and the end. Returns the index of the last. */
static size_t make_words(scan self, mark marks[MOST_MARKS])
{
    size_t count = 0;
    do {
        marks[count++] = self.now;
        take_headers(&self);
    } while (count < MOST_MARKS - 1 && self.now.atoms < MOST_ATOMS && take_branch(&self));
    give_back(&self, marks[count - 1].at);
    add_pending(&self);
    marks[count] = self.now;
    return count;
}

/* Whether the segments reach a mark, and do not lead elsewhere than a branch there says. */
static bool is_reached(const tl_segment_list *list, tl_words_end end, const mark *place)
{
    if (place->words > end.word)
        return false;
    const tl_segment *last = &list->items[list->words.first_items[place->words] - 1];
    uint64_t target = list->words.pcs[place->words];
    return target == TL_PC_GOES_ON || !tl_pc_is_known(last->end) || last->end == target;
}

static bool can_start(const tl_etm3_totals *self, tl_etm3_machine *machine, const tl_input *input)
{
    const tl_etm3_history *history = &machine->unit.history;
    return self->headers[*input->next].atom_count && tl_input_offset(input, 0) >= self->next_try &&
           (history->isa == TL_ETM3_ISA_ARM || history->isa == TL_ETM3_ISA_THUMB) &&
           !history->alternative_isa;
}

tl_segment_list *tl_etm3_totals_follow(tl_etm3_totals *self, tl_etm3_machine *machine,
                                       tl_input *input)
{
    tl_walker *walker = &machine->walker;
    tl_etm3_history *history = &machine->unit.history;
    tl_segment_cache *cache = &walker->cache->segments;
    tl_segment_list *list = can_start(self, machine, input) ? tl_segment_list_start(walker) : NULL;
    if (!list || !tl_words_can_start(walker))
        return NULL;
    mark marks[MOST_MARKS];
    size_t last = make_words(
        (scan){self->headers, input->next, input->left, machine->unit.config.alternative_branches,
               tl_words_view(walker), &list->words,
               .now.pc = history->address | (history->isa == TL_ETM3_ISA_THUMB)},
        marks);
    if (marks[last].atoms < LEAST_ATOMS || tl_segment_cache_rests(cache)) {
        self->next_try = tl_input_offset(input, marks[last].at) + 1;
        cache->rest -= TL_MIN(cache->rest, marks[last].words);
        return NULL;
    }

    uint64_t start = tl_walker_position(walker).pc;
    cache->headers = self->word_bytes;
    tl_words_end end = tl_words_follow(walker, list, marks[last].words, TL_SEGMENTS_MOST);
    size_t good = 0;
    while (good < last && is_reached(list, end, &marks[good + 1]))
        good++;
    const mark *stop = &marks[good];
    if (good < last) {
        self->next_try = tl_input_offset(input, stop[1].at);
        tl_walker_jump(walker, good ? stop->pc : start);
    }
    if (!good)
        return NULL;
    list->count = list->words.first_items[stop->words];
    list->range_count = stop->atoms;
    list->omitted_count = stop->cycle_counts;
    history->address = stop->pc & ~1U;
    history->isa = stop->pc & 1 ? TL_ETM3_ISA_THUMB : TL_ETM3_ISA_ARM;
    tl_hunt_note(&machine->hunt, input->next, stop->at);
    tl_input_skip(input, stop->at);
    return list;
}
