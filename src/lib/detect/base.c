/* Most addresses in a trace are returns, which land just after a call. Loading keeps the low 12
 * bits, so each address votes for the bases at which it would follow one of the file's calls. */
#include "detect/base.h"

#include "bytes.h"

#include <traceloom/etm4.h>

enum { PAGE = 4096, BATCH = 128, MOST_ADDRESSES = 4096, MOST_VOTES = 1 << 20, LEAST_VOTES = 3 };

bool tl_base_gather(tl_table *addresses, const tl_decoder_options *options, tl_bytes bytes)
{
    tl_parser *parser = tl_parser_new(options, NULL);
    tl_input input = {.next = bytes.start, .left = bytes.size};
    tl_packet packets[BATCH];
    bool whole = parser;
    ptrdiff_t count;
    while (whole && addresses->count < MOST_ADDRESSES &&
           (count = tl_parser_read(parser, &input, packets, BATCH)) > 0)
        for (ptrdiff_t i = 0; i < count; i++)
            if (packets[i].type == TL_ETM4_ADDRESS && packets[i].status == TL_PACKET_OK)
                whole &= tl_table_slot_for(addresses,
                                           TL_KEY(tl_etm4_fields(&packets[i]).address)) != NULL;
    tl_parser_free(parser);
    return whole;
}

static int by_page_offset(const void *one, const void *other)
{
    return TL_COMPARE(*(const uint64_t *)one % PAGE, *(const uint64_t *)other % PAGE);
}

static bool vote(tl_table *votes, const uint64_t *sorted, size_t count, uint64_t site)
{
    size_t at;
    TL_COUNT_WHILE(at, count, i, sorted[i] % PAGE < site % PAGE);
    for (; at < count && sorted[at] % PAGE == site % PAGE && votes->count < MOST_VOTES; at++) {
        tl_table_slot *slot = tl_table_slot_for(votes, TL_KEY(sorted[at] - site));
        if (!slot)
            return false;
        slot->number++;
    }
    return true;
}

static bool collect_votes(tl_table *votes, const tl_binary *binary, const uint64_t *sorted,
                          size_t count)
{
    bool whole = vote(votes, sorted, count, binary->entry);
    for (const tl_elf_segment *segment = binary->segments;
         segment < binary->segments + binary->segment_count; segment++) {
        if (!segment->executable || !tl_binary_load(binary, segment->offset, segment->length))
            continue;
        for (uint64_t at = 0; at + 4 <= segment->length && whole; at += 4) {
            uint32_t opcode = tl_load32(binary->bytes + segment->offset + at);
            if (tl_instruction_classify((tl_core){0}, TL_ISA_A64, 0, opcode).flags &
                TL_INSTRUCTION_CALL)
                whole = vote(votes, sorted, count, segment->address + at + 4);
        }
    }
    return whole;
}

bool tl_base_detect(tl_user_file *file, const tl_table *addresses)
{
    uint64_t *sorted = malloc((addresses->count + 1) * sizeof *sorted);
    if (!sorted)
        return false;
    size_t count = 0;
    for (size_t i = 0; i < addresses->capacity; i++)
        if (addresses->slots[i].used)
            sorted[count++] = addresses->slots[i].key.words[0];
    tl_sort(sorted, count, sizeof *sorted, by_page_offset);

    tl_table votes = {0};
    bool whole = collect_votes(&votes, file->binary, sorted, count);
    tl_table_slot first = {0};
    uint64_t second = 0;
    for (size_t i = 0; i < votes.capacity; i++) {
        tl_table_slot slot = votes.slots[i];
        uint64_t beaten = slot.number > first.number ? first.number : slot.number;
        second = beaten > second ? beaten : second;
        first = slot.number > first.number ? slot : first;
    }
    file->has_base = first.number >= LEAST_VOTES && first.number >= 2 * second;
    file->base = first.key.words[0] + tl_binary_link_base(file->binary);
    tl_table_release(&votes);
    free(sorted);
    return whole;
}
