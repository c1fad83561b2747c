/* Little-endian numbers at any alignment, on a host of either byte order, and their bit fields. */
#ifndef TRACELOOM_COMMON_BYTES_H
#define TRACELOOM_COMMON_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t tl_load32(const uint8_t *bytes)
{
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap32(value) : value;
}

static inline uint64_t tl_load64(const uint8_t *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(value) : value;
}

static inline void tl_store64(void *bytes, uint64_t value)
{
    value = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(value) : value;
    memcpy(bytes, &value, sizeof value);
}

/* The lowest `count` bits, from 0 to 64. */
static inline uint64_t tl_low_bits(unsigned count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* value[high:low], in the notation of Arm's manuals; at most 32 bits. */
static inline uint32_t tl_bits(uint64_t value, unsigned high, unsigned low)
{
    return (uint32_t)(value >> low & tl_low_bits(high - low + 1));
}

static inline bool tl_bit(uint64_t value, unsigned index)
{
    return value >> index & 1;
}

/* `old` with its lowest `count` bits taken from `low`. */
static inline uint64_t tl_replace_low_bits(uint64_t old, uint64_t low, unsigned count)
{
    return (old & ~tl_low_bits(count)) | (low & tl_low_bits(count));
}

static inline uint64_t tl_from_gray(uint64_t value)
{
    for (unsigned shift = 1; shift < 64; shift *= 2)
        value ^= value >> shift;
    return value;
}

#endif
