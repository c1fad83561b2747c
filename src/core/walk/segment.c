#include "walk/segment.h"

#include "digest.h"
#include "walk/spelling.h"

/* A walk through the graph, with the calls that it has itself made. */
typedef struct walk {
    tl_link at;
    tl_link calls[TL_RETURN_DEPTH];
    unsigned depth;
    unsigned peak;
    unsigned count;
    unsigned shallow_count; /* After so many atoms, no more calls were open than a segment holds. */
    uint32_t instructions;
    uint64_t digest;
} walk;

/* Follows at most `most` atoms, and lists their steps. Returns false if the graph is full. */
static bool follow(walk *result, tl_graph *graph, const tl_cached_segment *segment,
                   tl_spelling word, unsigned most, uint32_t *steps)
{
    const uint64_t start = segment->given.start;
    const uint8_t call_flag = graph->indirect == TL_LINK_RETURN ? TL_INSTRUCTION_CALL : 0;
    tl_link next = tl_graph_probe(graph, start);
    unsigned depth = 0;
    unsigned count = 0;
    uint32_t place = TL_WORD_PACKETS - tl_word_packets(tl_key_word(segment->key));
    uint32_t instructions = 0;
    uint64_t digest = 0;
    result->peak = result->shallow_count = 0;
    for (; count < most; word.atoms >>= 1, word.packet_ends >>= 1) {
        tl_link at = next;
        unsigned kept = depth;
        if (at & TL_LINK_KIND) {
            if (at == TL_LINK_RETURN && kept)
                at = tl_graph_edge(graph, result->calls[--kept], false)->next;
            if (at == TL_LINK_RETURN || at == TL_LINK_UNKNOWN)
                break;
            if (!(at = tl_graph_enter(graph, at, (tl_position){start, 0})))
                return false;
            if (at & TL_LINK_KIND)
                break;
        }
        bool taken = word.atoms & 1;
        const tl_range *range = tl_graph_range(graph, at, taken);
        if (range->flags & TL_RANGE_DOUBTFUL || instructions + range->instructions > UINT16_MAX)
            break;
        if (range->flags & call_flag && taken) {
            if (kept == TL_RETURN_DEPTH)
                break;
            result->calls[kept++] = at;
            result->peak = kept > result->peak ? kept : result->peak;
        }
        depth = kept;
        steps[count++] = (uint32_t)(2 * tl_link_block(at) + taken) << TL_STEP_SHIFT | place;
        result->shallow_count = depth <= TL_SEGMENT_PUSHES ? count : result->shallow_count;
        place += word.packet_ends & 1;
        instructions += range->instructions;
        digest = tl_digest_add(digest, range->start, range->end);
        next = tl_graph_edge(graph, at, taken)->next;
    }
    result->at = next;
    result->depth = depth;
    result->count = count;
    result->instructions = instructions;
    result->digest = digest;
    return true;
}

/* Makes the walk the segment, if one can end there. */
static void mark_end(tl_cached_segment *segment, const tl_graph *graph, const walk *done)
{
    if (done->depth > TL_SEGMENT_PUSHES)
        return;
    for (unsigned i = 0; i < done->depth; i++) {
        const tl_range *call = tl_graph_range(graph, done->calls[i], true);
        if (!tl_pc_is_known(segment->pushes[i] = tl_pc(call->end, call->isa)))
            return;
    }
    if (tl_link_names_block(done->at)) {
        tl_position end = tl_graph_position(graph, done->at);
        if (end.it_left || !tl_pc_is_known(segment->given.end = end.pc))
            return;
    } else if (done->at == TL_LINK_RETURN) {
        segment->given.end = done->depth ? segment->pushes[done->depth - 1] : TL_PC_RETURN;
    } else {
        segment->given.end = TL_PC_UNKNOWN;
    }
    segment->given.ranges = (uint8_t)done->count;
    segment->given.instructions = (uint16_t)done->instructions;
    segment->given.digest = done->digest;
    segment->given.stack_effect = (uint8_t)(done->peak << TL_SEGMENT_PEAK_SHIFT | done->depth |
                                            (done->at == TL_LINK_RETURN ? TL_SEGMENT_RETURNS : 0));
}

bool tl_segment_make(tl_cached_segment *segment, tl_graph *graph, const tl_atoms *headers,
                     uint32_t steps[TL_SEGMENT_RANGES])
{
    tl_spelling word = tl_spell(headers, tl_key_word(segment->key));
    unsigned most = word.count < TL_SEGMENT_RANGES ? word.count : TL_SEGMENT_RANGES;
    segment->given.ranges = TL_SEGMENT_STUCK;
    while (most && segment->given.ranges == TL_SEGMENT_STUCK) {
        walk done;
        if (!follow(&done, graph, segment, word, most, steps))
            return false;
        if (!done.count)
            break;
        mark_end(segment, graph, &done);
        most = done.shallow_count - (done.shallow_count == done.count);
    }
    if (segment->given.ranges <= TL_SEGMENT_RANGES && segment->given.ranges < word.count)
        segment->rest =
            tl_word_key(tl_word_rest(tl_key_word(segment->key), word, segment->given.ranges));
    return true;
}
