#include "protocols/mtb/packets.h"

#include "mtb_packet.h"

size_t tl_mtb_peek(bool *is_aligned, const tl_input *input, tl_packet_status *status)
{
    if (!input->left)
        return 0;
    *is_aligned |= tl_input_offset(input, 0) % TL_MTB_PACKET_BYTES == 0;
    if (!*is_aligned) {
        *status = TL_PACKET_UNSYNCED;
        return 1;
    }
    if (input->left < TL_MTB_PACKET_BYTES) {
        *status = TL_PACKET_CUT_OFF;
        return input->last ? input->left : 0;
    }
    *status = tl_mtb_is_blank(input->next) ? TL_PACKET_MALFORMED : TL_PACKET_OK;
    return TL_MTB_PACKET_BYTES;
}

ptrdiff_t tl_mtb_packets(bool *is_aligned, tl_input *input, tl_packet *packets, size_t capacity)
{
    size_t count = 0;
    tl_packet_status status;
    for (size_t size; count < capacity && (size = tl_mtb_peek(is_aligned, input, &status));) {
        tl_packet *packet = memset(&packets[count++], 0, sizeof *packet);
        packet->offset = tl_input_offset(input, 0);
        packet->status = (uint8_t)status;
        packet->size = (uint8_t)size;
        memcpy(packet->bytes, input->next, size);
        tl_input_skip(input, size);
    }
    return (ptrdiff_t)count;
}

static const char *name_of(const tl_mtb_packet *packet)
{
    if (packet->is_exception)
        return tl_is_exc_return(packet->source) ? "resume" : "exception";
    return tl_is_exc_return(packet->destination) ? "exception_return" : "branch";
}

void tl_mtb_describe(const tl_packet *packet, tl_description *description)
{
    tl_mtb_packet fields = tl_mtb_read(packet->bytes);
    description->name = name_of(&fields);
    tl_description_add(description, "source", TL_FIELD_HEX, fields.source);
    tl_description_add(description, "destination", TL_FIELD_HEX, fields.destination);
    tl_description_add(description, "start", TL_FIELD_FLAG, fields.is_start);
}
