/* Telling text from numbers in what software writes, in the same way for logs and for timelines. */
#ifndef TRACELOOM_COMMON_WRITES_H
#define TRACELOOM_COMMON_WRITES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A wide write is a number unless it reads as characters, of which the last may be padding. */
static inline bool tl_write_is_text(const uint8_t *bytes, size_t size, bool mid_line)
{
    size_t length = size;
    while (length && !bytes[length - 1])
        length--;
    for (size_t i = 0; i < length; i++)
        if (bytes[i] < ' ' && (!bytes[i] || !strchr("\t\n\r\033", bytes[i])))
            return false;
    bool reads = length > 1 && bytes[0] < 0x7f && bytes[length - 1] < 0x7f;
    return length && (size == 1 || reads || (mid_line && (length == size || bytes[0] == '\n')));
}

#endif
