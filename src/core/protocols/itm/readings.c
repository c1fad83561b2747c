#include "protocols/itm/readings.h"

#include "protocols/itm/hardware.h"

enum { LONGEST_WINDOW = 32, LONGEST_REMAINS = 5, IMPOSSIBLE = 1 << 16 };

/* These prices are in bits. A loss costs more than a header that is new, so a packet is never
 * dropped just for being the first of its kind. */
enum {
    USUAL_HEADER = 2,
    NEW_TIME_HEADER = 5,
    NEW_HEADER = 14,
    NONSENSE = 6,
    BAD_PACKET = 30,
    BROKEN_HABIT = 10,
    STRAY_HEADER = 22,
    CHARACTER = 5,
    TIME_BYTE = 7,
    ANY_BYTE = 8,
    LOSS = 18,
};

static unsigned price_of_payload(const tl_itm_habits *habits, const tl_itm_parsed *packet)
{
    unsigned size = packet->size - 1U;
    tl_element meaning = {0};
    switch (packet->type) {
    case TL_ITM_STIMULUS:
        if (!tl_itm_is_to_text_port(habits, packet))
            return ANY_BYTE * size;
        if (packet->fields.value == '\n' || tl_is_plain_text(packet->fields.value, size))
            return CHARACTER * size;
        if (tl_itm_ends_in_time_header(packet))
            return ANY_BYTE * size + STRAY_HEADER;
        return ANY_BYTE * size + (tl_itm_is_garbled(habits, packet) ? BROKEN_HABIT : 0U);
    case TL_ITM_PAGE:
        return habits->uses_pages ? 0 : BROKEN_HABIT;
    case TL_ITM_HARDWARE:
        if (!tl_itm_interpret(&packet->fields, &meaning))
            return ANY_BYTE * size + NONSENSE;
        return packet->fields.discriminator == TL_ITM_EXCEPTIONS ? ANY_BYTE : ANY_BYTE * size;
    case TL_ITM_SYNC:
    case TL_ITM_PADDING:
        return 0;
    default:
        return TIME_BYTE * size;
    }
}

static bool breaks_habit(const tl_itm_habits *habits, unsigned before, unsigned type)
{
    if (type == TL_ITM_LOCAL_TIME)
        return before == TL_ITM_LOCAL_TIME;
    /* Only hardware packets come in groups that share a time. */
    return habits->timed_writes == TL_ITM_ALWAYS &&
           ((before == TL_ITM_STIMULUS && (type == TL_ITM_STIMULUS || type == TL_ITM_HARDWARE)) ||
            (before == TL_ITM_HARDWARE && type == TL_ITM_STIMULUS));
}

/* A comparator's value follows its PC or address, so its header is no further surprise. */
static bool is_value_of(uint8_t before, uint8_t header)
{
    enum { PAIR_BITS = 0xf4, MATCH = 0x44, VALUE = 0x84, COMPARATOR = 0x30 };
    return before & 3 && (before & PAIR_BITS & ~COMPARATOR) == MATCH && header & 3 &&
           (header & PAIR_BITS) == (VALUE | (before & COMPARATOR));
}

/* The packets have to end just where the bytes do. `before` is the type of the one before them. */
static unsigned price_of(const tl_itm_habits *habits, unsigned before, const uint8_t *bytes,
                         size_t size)
{
    unsigned price = 0;
    unsigned new_header = 0;
    for (size_t at = 0, start = 0; at < size;) {
        tl_itm_parsed packet = tl_itm_parse(&(tl_input){.next = bytes + at, .left = size - at});
        bool is_new = bytes[at] && !habits->has_seen[bytes[at]] && bytes[at] != new_header &&
                      !is_value_of(bytes[start], bytes[at]);
        if (packet.status == TL_PACKET_CUT_OFF)
            return IMPOSSIBLE;
        if (packet.status != TL_PACKET_OK)
            price += BAD_PACKET;
        else if (is_new)
            price += packet.type == TL_ITM_LOCAL_TIME ? NEW_TIME_HEADER : NEW_HEADER;
        else
            price += USUAL_HEADER;
        price += price_of_payload(habits, &packet);
        price += breaks_habit(habits, before, packet.type) ? BROKEN_HABIT : 0U;
        new_header = is_new ? bytes[at] : new_header;
        before = packet.type == TL_ITM_PAGE ? before : packet.type;
        start = at;
        at += packet.size;
    }
    return price;
}

/* Finds where the bytes, as they are, seem in step again: after a usual timestamp, or two other
 * usual packets. Returns 0 if that is too far away, or TL_ITM_NEEDS_MORE. */
static int find_window(const tl_itm_habits *habits, const tl_input *input)
{
    size_t most = input->left < LONGEST_WINDOW ? input->left : LONGEST_WINDOW;
    for (size_t at = 0, usual = 0; at < most;) {
        tl_itm_parsed packet =
            tl_itm_parse(&(tl_input){.next = input->next + at, .left = most - at});
        if (packet.status == TL_PACKET_CUT_OFF)
            break;
        bool is_usual = at && packet.status == TL_PACKET_OK && habits->has_seen[input->next[at]];
        usual = is_usual ? usual + 1 : 0;
        at += packet.size;
        if (usual == 2 || (is_usual && packet.type == TL_ITM_LOCAL_TIME))
            return (int)at;
    }
    return most == LONGEST_WINDOW || input->last ? 0 : TL_ITM_NEEDS_MORE;
}

int tl_itm_weigh(const tl_itm_habits *habits, const tl_input *input)
{
    int window = find_window(habits, input);
    if (window <= 0)
        return window;
    size_t size = (size_t)window;
    uint8_t mended[1 + LONGEST_WINDOW];
    memcpy(mended + 1, input->next, size);
    unsigned least = price_of(habits, habits->last_type, input->next, size);
    int dropped = 0;
    /* The header was lost, or the packet before took it in. */
    for (unsigned header = 1; header < sizeof habits->has_seen; header++) {
        mended[0] = (uint8_t)header;
        unsigned price = habits->has_seen[header]
                             ? LOSS + price_of(habits, habits->last_type, mended, 1 + size)
                             : IMPOSSIBLE;
        int rest = price < least
                       ? tl_itm_parse(&(tl_input){.next = mended, .left = 1 + size}).size - 1
                       : 0;
        if (rest) {
            least = price;
            dropped = rest;
        }
    }
    /* These are the remains of some other packet. */
    for (unsigned skip = 1; skip <= LONGEST_REMAINS && skip < size; skip++) {
        unsigned price =
            LOSS + ANY_BYTE * skip + price_of(habits, TL_ITM_NONE, input->next + skip, size - skip);
        if (price < least) {
            least = price;
            dropped = (int)skip;
        }
    }
    return dropped;
}
