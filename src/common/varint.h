/* Numbers of seven bits a byte, lowest first, as LEB128 and Protocol Buffers have them. */
#ifndef TRACELOOM_COMMON_VARINT_H
#define TRACELOOM_COMMON_VARINT_H

#include "fields.h"
#include "text.h"

enum { TL_VARINT_ROOM = 10 };

static inline void tl_text_add_varint(tl_text *text, uint64_t value)
{
    char *to = tl_text_room(text, TL_VARINT_ROOM);
    if (!to)
        return;
    for (; value >= 0x80; value >>= 7)
        *to++ = (char)(value | 0x80);
    *to++ = (char)value;
    tl_text_end(text, to);
}

/* One that is too long counts as running out. */
static inline uint64_t tl_take_varint(tl_fields *from)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && from->left; shift += 7) {
        uint8_t byte = *from->next++;
        from->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    from->ran_out = true;
    return 0;
}

#endif
