#include "walk/direct.h"

#include "array.h"
#include "base/cpu.h"
#include "walk/spelling.h"

/* Takes atoms for as long as they lead through ordinary blocks and make no call that the return
 * stack needs. Returns how many it took. */
TL_INLINE unsigned take_ordinary(tl_walker *walker, tl_spelling word, unsigned most,
                                 const tl_input *input, size_t packet, tl_element *out)
{
    const char *edges = (const char *)walker->cache->graph.edges;
    const char *ranges = (const char *)walker->cache->graph.ranges;
    const unsigned call_flag = walker->settings.return_stack ? TL_INSTRUCTION_CALL : 0;
    const tl_input from = *input;
    size_t at = walker->at;
    unsigned count = 0;
    for (; count < most && !(at & TL_LINK_KIND); count++) {
        /* Each link waits for the one before, so nothing is added to it, and it is loaded first. */
        size_t side = (word.atoms & 1) * TL_LINK_TAKEN;
        const char *sides = edges + side;
        TL_OPAQUE(sides);
        size_t next = ((const tl_edge *)(sides + at))->next;
        TL_LOAD_NOW(next);
        const tl_range *range =
            (const void *)(ranges + (at + side) * (sizeof *out / sizeof(tl_edge)));
        if (call_flag && range->flags & call_flag)
            break;
        at = next;
        out[count].range = *range;
        out[count].offset = tl_input_offset(&from, packet);
        packet += word.packet_ends & 1;
        word.atoms >>= 1;
        word.packet_ends >>= 1;
    }
    if (count)
        walker->position.pc = tl_pc(out[count - 1].range.start, out[count - 1].range.isa);
    walker->at = (tl_link)at;
    return count;
}

/* Returns the key of what it leaves of a word, or 0. */
TL_INLINE uint64_t take_word(tl_walker *walker, const tl_words *words, size_t index,
                             const tl_input *input, tl_batch *batch)
{
    for (uint64_t key = words->keys[index];;) {
        tl_walker_take_return(walker);
        if (!tl_walker_knows_position(walker) || tl_batch_room(batch) < TL_WALKER_ROOM)
            return key;
        if (walker->at & TL_LINK_KIND)
            tl_walker_enter_block(walker);
        uint64_t word = tl_key_word(key);
        tl_spelling spelt = tl_spell(walker->cache->segments.headers, word);
        size_t packet = tl_words_start(words, index, key);
        unsigned most = (unsigned)TL_MIN(TL_MIN(spelt.count, TL_MOST_SPELT), tl_batch_room(batch));
        unsigned count = take_ordinary(walker, spelt, most, input, packet, batch->next);
        batch->next += count;
        if (!count) {
            tl_walker_atom(walker, spelt.atoms & 1, batch, tl_input_offset(input, packet));
            count = 1;
        }
        if (count == spelt.count)
            return 0;
        key = tl_word_key(tl_word_rest(word, spelt, count));
    }
}

tl_words_end tl_words_walk(tl_walker *walker, const tl_words *words, size_t first, size_t end,
                           const tl_input *input, tl_batch *batch)
{
    for (size_t at = first; at < end; at++) {
        uint64_t left = take_word(walker, words, at, input, batch);
        if (left)
            return (tl_words_end){at, left, !tl_walker_knows_position(walker)};
        if (words->pcs[at + 1] != TL_PC_GOES_ON)
            tl_walker_jump(walker, words->pcs[at + 1]);
    }
    return (tl_words_end){.word = end};
}
