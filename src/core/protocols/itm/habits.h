/* Noticing lost bytes. Nearly any bytes parse as ITM, so a loss seldom makes a bad packet. It shows
 * as a packet that this stream does not otherwise send, among bytes that read as usual from a
 * slightly different place. */
#ifndef TRACELOOM_ITM_HABITS_H
#define TRACELOOM_ITM_HABITS_H

#include "protocols/itm/parse.h"
#include "writes.h"

/* It starts zeroed. The masks have a bit for each port of a page. */
typedef struct tl_itm_habits {
    bool has_seen[256]; /* by header */
    uint32_t has_lines;
    uint32_t has_numbers;
    uint32_t is_mid_line;
    uint8_t text_header; /* This is that of the latest write to a port of text. */
    uint8_t last_byte;   /* This ended the latest packet's payload, or is 0. */
    uint8_t calm;        /* So many usual packets came in a row, up to a limit. */
    uint8_t doubt;       /* So many more packets count as being right after a surprise. */
    uint8_t last_type;
    uint8_t timed_writes; /* So many writes in a row had a timestamp, up to TL_ITM_ALWAYS. */
    bool has_local_time;
    bool has_settled;
    bool uses_pages;
} tl_itm_habits;

enum {
    TL_ITM_NEEDS_MORE = -1,
    TL_ITM_SETTLED = 12,
    TL_ITM_ALWAYS = 24,
    TL_ITM_LONG_LOCAL_TIME = 0xc0
};

static inline bool tl_itm_is_to_text_port(const tl_itm_habits *habits, const tl_itm_parsed *packet)
{
    return packet->type == TL_ITM_STIMULUS &&
           (habits->has_lines & ~habits->has_numbers) >> packet->fields.port & 1;
}

/* UTF-8 never has this byte. */
static inline bool tl_itm_ends_in_time_header(const tl_itm_parsed *write)
{
    return write->fields.value >> (write->fields.bits - 8) == TL_ITM_LONG_LOCAL_TIME;
}

/* Whether it is a write to a port of text that is not text, or exception trace with no meaning. */
bool tl_itm_is_garbled(const tl_itm_habits *habits, const tl_itm_parsed *packet);

/* Takes the good packet that the input starts with. Returns 0 if it is what was sent, and learns
 * from it; or how many bytes to drop, since it is not; or TL_ITM_NEEDS_MORE. */
int tl_itm_check(tl_itm_habits *habits, const tl_itm_parsed *packet, const tl_input *input);

/* Does the same for a write that follows another and is plainly more of the same, and returns
 * false for any other. */
static inline bool tl_itm_check_usual_write(tl_itm_habits *habits, uint8_t header, uint32_t value,
                                            unsigned size)
{
    uint32_t port = UINT32_C(1) << (header >> 3);
    bool is_number = habits->has_numbers & port;
    if (!habits->has_seen[header] || habits->calm < TL_ITM_SETTLED || habits->doubt ||
        !(is_number || tl_is_plain_text(value, size)))
        return false;
    habits->is_mid_line |= port;
    habits->timed_writes = 0;
    habits->last_byte = (uint8_t)(value >> 8 * (size - 1));
    habits->text_header = !is_number && habits->has_lines & port ? header : habits->text_header;
    return true;
}

void tl_itm_note_damage(tl_itm_habits *habits);

/* As tl_itm_align(), but it prefers a place from which the packets are this stream's usual ones. */
int tl_itm_realign(const tl_itm_habits *habits, const tl_input *input);

#endif
