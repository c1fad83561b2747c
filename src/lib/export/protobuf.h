/* Writing the fields of a Protocol Buffers message. */
#ifndef TRACELOOM_EXPORT_PROTOBUF_H
#define TRACELOOM_EXPORT_PROTOBUF_H

#include "varint.h"

enum { TL_WIRE_BITS = 3, TL_WIRE_BYTES = 2 };

/* A field that is 0 is left out, as it is the default. */
static inline void tl_protobuf_number(tl_text *to, unsigned field, uint64_t value)
{
    if (!value)
        return;
    tl_text_add_varint(to, field << TL_WIRE_BITS);
    tl_text_add_varint(to, value);
}

/* Adds a string, a message or packed numbers, and empties the text that held them. */
static inline void tl_protobuf_move(tl_text *to, unsigned field, tl_text *content)
{
    tl_text_add_varint(to, field << TL_WIRE_BITS | TL_WIRE_BYTES);
    tl_text_add_varint(to, content->size);
    tl_text_add_bytes(to, content->bytes, content->size);
    to->failed |= content->failed;
    content->size = 0;
}

#endif
