#include "stream/sync.h"

enum { SYNC_END = 0x80, GROUP = 16 };

/* The zeros just before bytes[end], up to `needed`. `carried` more come before bytes[0]. */
static unsigned zeros_before(const uint8_t *bytes, size_t end, unsigned carried, unsigned needed)
{
    unsigned zeros = 0;
    while (zeros < needed && zeros < end && !bytes[end - 1 - zeros])
        zeros++;
    if (zeros == end)
        zeros += carried;
    return zeros < needed ? zeros : needed;
}

/* The index of the first sync packet's last byte, or `size`. */
static size_t find_sync_end(const uint8_t *bytes, size_t size, unsigned carried, unsigned needed)
{
    for (size_t at = 0; at < size; at++) {
        const uint8_t *end = memchr(bytes + at, SYNC_END, size - at);
        if (!end)
            break;
        at = (size_t)(end - bytes);
        if (zeros_before(bytes, at, carried, needed) == needed)
            return at;
    }
    return size;
}

bool tl_hunt_sync(tl_hunt *hunt, unsigned needed, tl_input *input, tl_batch *batch)
{
    size_t end = find_sync_end(input->next, input->left, hunt->zeros, needed);
    bool found = end < input->left;
    unsigned zeros = zeros_before(input->next, end, hunt->zeros, needed);

    if (!hunt->explained) {
        if (!hunt->seen && input->left)
            hunt->start = tl_input_offset(input, 0);
        size_t seen = hunt->seen + end;
        bool skipped = seen > zeros || (seen && input->last && !found);
        if (skipped)
            tl_batch_add_gap(batch, TL_GAP_UNSYNCED, hunt->start);
        hunt->explained = skipped || found;
        hunt->seen = (uint8_t)zeros;
    }
    /* The sync packet's own zeros are not skipped, as far as they were counted. */
    hunt->passed += end;
    hunt->skipped[hunt->after_loss] += end - (!found                  ? 0
                                              : hunt->passed < needed ? hunt->passed
                                                                      : needed);
    hunt->passed = found ? 0 : hunt->passed;
    hunt->zeros = found ? 0 : (uint8_t)zeros;
    tl_input_skip(input, end + found);
    return found;
}

void tl_packet_take(tl_packet *packet, tl_input *input, size_t size, unsigned type, unsigned status)
{
    /* For one memset() of this size, compilers choose an instruction that is slow to start. */
    static const tl_packet empty;
    memcpy(packet, &empty, sizeof *packet / 2);
    memcpy((char *)packet + sizeof *packet / 2, &empty, sizeof *packet / 2);
    packet->offset = tl_input_offset(input, 0);
    packet->type = (uint16_t)type;
    packet->status = (uint8_t)status;
    packet->size = (uint8_t)size;
    if (size == 1)
        *packet->bytes = *input->next;
    else
        memcpy(packet->bytes, input->next, size);
    tl_input_skip(input, size);
}

size_t tl_list_unsynced(unsigned needed, tl_input *input, tl_packet *packets, size_t capacity,
                        bool *found)
{
    size_t count = 0;
    while (input->left && count < capacity) {
        size_t reach = input->left < GROUP + needed ? input->left : GROUP + needed;
        size_t end = find_sync_end(input->next, reach, 0, needed);
        size_t size = reach < GROUP ? reach : GROUP;
        if (end < reach)
            size = end - needed;
        else if (reach < GROUP + needed && !input->last)
            break;
        if (!size) {
            *found = true;
            break;
        }
        tl_packet_take(&packets[count++], input, size, 0, TL_PACKET_UNSYNCED);
    }
    return count;
}
