#include "protocols/etm4/short_forms.h"

/* How many bytes a number has, whose last is the first without bit 7; 9 if they are more than 8. */
static size_t number_size(const uint8_t *bytes)
{
    uint64_t ends = ~tl_load64(bytes) & TL_TOP_BITS;
    return TL_NEARLY_ALWAYS(ends) ? (size_t)__builtin_ctzll(ends) / 8 + 1 : 9;
}

/* Joins the groups of seven bits in `size` bytes, which are from 1 to 8. */
static uint64_t read_number(const uint8_t *bytes, size_t size)
{
    uint64_t bits = tl_load64(bytes) & ~TL_TOP_BITS >> (64 - 8 * size);
    if (TL_NEARLY_ALWAYS(size <= 2))
        return (bits & 0x7f) | (bits >> 8) << 7;
    bits = (bits & UINT64_C(0x007f007f007f007f)) | (bits & UINT64_C(0x7f007f007f007f00)) >> 1;
    bits = (bits & UINT64_C(0x00003fff00003fff)) | (bits & UINT64_C(0x3fff00003fff0000)) >> 2;
    return (bits & 0xfffffff) | (bits >> 32) << 28;
}

/* `time` is that of the timestamp before. */
static size_t read_timestamp(const tl_etm4_config *config, const uint8_t *packet, uint64_t time,
                             tl_timestamp *timestamp)
{
    size_t size = packet[1] < 0x80 ? 1 : number_size(packet + 1);
    bool has_cycles = packet[0] & 1;
    if (size == 1)
        time = (time & ~UINT64_C(0x7f)) | packet[1];
    else if (size <= 8)
        time = (time & UINT64_MAX << 7 * size) | read_number(packet + 1, size);
    else
        time = (uint64_t)packet[9] << 56 | read_number(packet + 1, 8);
    timestamp->kind = TL_ELEMENT_TIMESTAMP;
    timestamp->value = time;
    if (!has_cycles)
        return 1 + size;
    size_t more = number_size(packet + 1 + size);
    if (more > TL_ETM4_CYCLE_BYTES)
        return 0;
    timestamp->has_cycles = config->counts_cycles;
    if (config->counts_cycles)
        timestamp->cycles = (uint32_t)(read_number(packet + 1 + size, more) &
                                       tl_low_bits(config->cycle_counter_bits));
    return 1 + size + more;
}

/* `commit` is what it commits if such packets do. */
static size_t read_cycles(const tl_etm4_config *config, const uint8_t *packet, uint64_t threshold,
                          tl_cycles *cycles, uint32_t *commit)
{
    cycles->kind = TL_ELEMENT_CYCLES;
    cycles->has_count = packet[0] != 0x0f;
    if (packet[0] >= 0x10) {
        cycles->count = threshold + (packet[0] & 3U);
        *commit = tl_bits(packet[0], 3, 2) + 1;
        return 1;
    }
    if (packet[0] < 0x0e) {
        cycles->count = threshold + (packet[1] & 15U);
        *commit = (packet[1] >> 4) + (packet[0] == 0x0c ? 1 : config->max_speculation - 15);
        return 2;
    }
    size_t size = 1 + config->cycle_counts_commit;
    *commit = packet[1];
    if (config->cycle_counts_commit && *commit >= 0x80)
        return 0;
    if (!cycles->has_count)
        return size;
    size_t more = number_size(packet + size);
    if (more > TL_ETM4_CYCLE_BYTES)
        return 0;
    cycles->count = threshold + read_number(packet + size, more);
    return size + more;
}

size_t tl_etm4_read_time(const tl_etm4_config *config, const uint8_t *packet,
                         tl_etm4_history *history, tl_element *time, uint32_t *commit)
{
    size_t size = 0;
    *commit = 0;
    if ((*packet & ~1) == TL_ETM4_TIMESTAMP_HEADER) {
        size = read_timestamp(config, packet, history->timestamp, &time->timestamp);
        history->timestamp = time->timestamp.value;
    } else if (*packet >= TL_ETM4_FIRST_CYCLES_HEADER && *packet <= TL_ETM4_LAST_CYCLES_HEADER) {
        size = read_cycles(config, packet, history->cycle_threshold, &time->cycles, commit);
        *commit = config->cycle_counts_commit ? *commit : 0;
    }
    return size;
}

void tl_etm4_describe_atoms(tl_atoms headers[256])
{
    for (unsigned header = 0; header <= 0xff; header++) {
        tl_etm4_packet fields = {0};
        if (header >= TL_ETM4_FIRST_ATOM_HEADER)
            tl_etm4_parse_atoms((uint8_t)header, &fields);
        headers[header] = (tl_atoms){fields.atoms & 0xffffff, fields.atom_count};
    }
}
