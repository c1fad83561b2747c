/* Telling text from numbers by the whole use of an ITM port or STM channel. One write cannot tell:
 * 16706 is also "BA". Each size of write is judged by itself, since a port may carry bytes of text
 * and words of numbers. */
#ifndef TRACELOOM_COMMON_PORTS_H
#define TRACELOOM_COMMON_PORTS_H

#include "writes.h"

#include <stdio.h>
#include <traceloom/element.h>

enum { TL_WRITE_SIZES = 4, TL_SHORTEST_WORD = 2, TL_SHORTEST_CLEAN_LINE = 4 };

typedef struct tl_size_use {
    uint64_t writes;
    uint64_t unreadable;
    uint64_t full;     /* These are characters in every byte. */
    uint64_t in_lines; /* These were part of a line with nothing unreadable in it. */
    uint64_t in_run;   /* These came since the last end of a line or unreadable write. */
    bool ends_lines;
} tl_size_use;

/* It starts zeroed. */
typedef struct tl_port_use {
    tl_size_use sizes[TL_WRITE_SIZES];
    uint64_t run;       /* This counts the characters of the writes that are `in_run`. */
    uint8_t utf8_owed;  /* So many more bytes belong to the latest character. */
    uint8_t owing_size; /* This is the index of the size of the write that began it. */
    bool is_mid_line;
    bool has_words; /* It has had a character that shows. */
    bool has_lines;
} tl_port_use;

typedef enum tl_write_sort {
    TL_WRITE_UNREADABLE,
    TL_WRITE_CHARACTERS,
    TL_WRITE_LINE_END, /* It has a newline, is marked, or is the zero after a string. */
} tl_write_sort;

enum { TL_CHANNEL_NAME_SIZE = 32 };

static inline void tl_channel_name(const tl_write *write, char name[TL_CHANNEL_NAME_SIZE])
{
    if (write->flags & TL_WRITE_HAS_MASTER)
        snprintf(name, TL_CHANNEL_NAME_SIZE, "master %u channel %u", write->master, write->channel);
    else
        snprintf(name, TL_CHANNEL_NAME_SIZE, "channel %u", write->channel);
}

static inline unsigned tl_write_size(const tl_write *write)
{
    return write->bits < 64 ? write->bits / 8U : 8;
}

static inline unsigned tl_write_size_index(const tl_write *write)
{
    return write->bits <= 8 ? 0 : write->bits <= 16 ? 1 : write->bits <= 32 ? 2 : 3;
}

/* Follows UTF-8 through a write, and returns whether it is well formed so far. */
static inline bool tl_follow_utf8(uint8_t *owed, uint64_t value)
{
    bool is_valid = true;
    for (; value; value >>= 8) {
        uint8_t byte = (uint8_t)value;
        bool continues = (byte & 0xc0) == 0x80;
        is_valid &= continues ? *owed > 0 : !*owed && byte <= 0xf4 && (byte & 0xfe) != 0xc0;
        *owed = continues ? (uint8_t)(*owed - !!*owed)
                          : (uint8_t)((byte >= 0xc0) + (byte >= 0xe0) + (byte >= 0xf0));
    }
    *owed = is_valid ? *owed : 0;
    return is_valid;
}

static inline void tl_port_end_run(tl_port_use *use, bool is_line)
{
    for (tl_size_use *size = use->sizes; size < use->sizes + TL_WRITE_SIZES; size++) {
        size->in_lines += is_line && use->run >= TL_SHORTEST_CLEAN_LINE ? size->in_run : 0;
        size->in_run = 0;
    }
    use->run = 0;
}

static inline tl_write_sort tl_port_observe(tl_port_use *use, const tl_write *write)
{
    tl_size_use *size = &use->sizes[tl_write_size_index(write)];
    if (tl_is_plain_text(write->value, tl_write_size(write)) && use->has_words && !use->utf8_owed &&
        !(write->flags & TL_WRITE_MARKED)) {
        size->writes++;
        size->full++;
        size->in_run++;
        use->run += tl_write_size(write);
        use->is_mid_line = true;
        return TL_WRITE_CHARACTERS;
    }
    /* A character that is broken off by a write of another size was a number, such as 235. */
    if (use->utf8_owed && size != &use->sizes[use->owing_size] && (write->value & 0xc0) != 0x80) {
        use->sizes[use->owing_size].unreadable++;
        use->utf8_owed = 0;
    }
    use->owing_size = (uint8_t)tl_write_size_index(write);
    unsigned count = tl_count_characters(write->value, tl_write_size(write));
    bool ends_string = use->is_mid_line && !write->value && write->bits != 4;
    bool is_readable = tl_follow_utf8(&use->utf8_owed, write->value) && count;
    bool is_marked = write->flags & TL_WRITE_MARKED;
    bool has_newline = false;
    size->writes += write->bits >= 8;
    if (!is_readable && !ends_string) {
        size->unreadable += write->bits >= 8;
        use->is_mid_line = false;
        tl_port_end_run(use, false);
        return TL_WRITE_UNREADABLE;
    }
    size->full += count == tl_write_size(write);
    size->in_run++;
    for (unsigned i = 0; i < count; i++) {
        uint8_t byte = (uint8_t)(write->value >> 8 * i);
        size->ends_lines |= byte == '\n' && use->run + i >= TL_SHORTEST_WORD;
        has_newline |= byte == '\n';
        use->has_words |= byte > ' ' && (byte < 0x7f || !use->utf8_owed);
        use->is_mid_line = byte != '\n';
    }
    use->run += count;
    if (!has_newline && !is_marked && !ends_string)
        return TL_WRITE_CHARACTERS;
    /* A marker ends any record, so only after several characters does it suggest text. */
    size->ends_lines |= count > TL_SHORTEST_WORD && is_marked;
    use->has_lines |= size->ends_lines;
    use->is_mid_line &= !ends_string && !is_marked;
    tl_port_end_run(use, has_newline || is_marked);
    return TL_WRITE_LINE_END;
}

/* Whether the port's writes of this one's size are text. */
static inline bool tl_port_is_text(const tl_port_use *use, const tl_write *write)
{
    unsigned index = tl_write_size_index(write);
    const tl_size_use *size = &use->sizes[index];
    bool is_packed = 2 * size->full >= size->writes - size->unreadable;
    /* Small numbers in words look just like single characters, so they get less allowance. */
    bool is_readable = size->unreadable * (is_packed ? 8 : 16) <= size->writes ||
                       size->in_lines * (is_packed ? 3 : 4) >= size->writes * (is_packed ? 1 : 3);
    if (write->bits < 8 || !use->has_words || !is_readable)
        return false;
    return !index || size->ends_lines ||
           (is_packed && (index > 1 || use->has_lines || size->in_lines));
}

#endif
