#include "protocols/itm/habits.h"

#include "protocols/itm/hardware.h"
#include "protocols/itm/readings.h"

enum {
    DOUBTED_PACKETS = 3,
    CONVINCING_RUN = 3,
    LONGEST_PAYLOAD = 4,
    PAGE_WINDOW = 96,
};

typedef enum answer { NO, YES, NOT_YET } answer;

static bool is_text(const tl_itm_parsed *packet)
{
    return tl_count_characters(packet->fields.value, packet->fields.bits / 8U);
}

bool tl_itm_is_garbled(const tl_itm_habits *self, const tl_itm_parsed *packet)
{
    const tl_itm_packet *fields = &packet->fields;
    if (tl_itm_is_to_text_port(self, packet))
        return !is_text(packet) || tl_itm_ends_in_time_header(packet);
    return packet->type == TL_ITM_HARDWARE && fields->discriminator == TL_ITM_EXCEPTIONS &&
           !tl_itm_interpret(fields, &(tl_element){0});
}

static bool is_usual(const tl_itm_habits *self, const tl_itm_parsed *packet, uint8_t header)
{
    return packet->status == TL_PACKET_OK && self->has_seen[header] &&
           (!tl_itm_is_to_text_port(self, packet) || is_text(packet));
}

/* Parses the packet at a place, and moves on. */
static answer read_at(const tl_input *input, size_t *place, tl_itm_parsed *packet)
{
    if (*place < input->left) {
        *packet =
            tl_itm_parse(&(tl_input){.next = input->next + *place, .left = input->left - *place});
        *place += packet->size;
        if (packet->status != TL_PACKET_CUT_OFF)
            return YES;
    }
    return input->last ? NO : NOT_YET;
}

/* Whether so many usual packets follow a place. A sync packet is long, and ends the matter. */
static answer reads_well(const tl_itm_habits *self, const tl_input *input, size_t place,
                         unsigned count)
{
    for (; count; count--) {
        size_t start = place;
        tl_itm_parsed packet;
        answer read = read_at(input, &place, &packet);
        if (read != YES)
            return read;
        if (packet.type == TL_ITM_SYNC || packet.type == TL_ITM_PADDING)
            return packet.status == TL_PACKET_OK;
        if (!is_usual(self, &packet, input->next[start]))
            return NO;
    }
    return YES;
}

/* Whether reading goes well from a place, and not from the end of the packet. */
static int prefer(const tl_itm_habits *self, const tl_itm_parsed *packet, const tl_input *input,
                  size_t place, bool is_plain)
{
    answer fits = reads_well(self, input, place, CONVINCING_RUN);
    answer goes_on = is_plain ? NO : reads_well(self, input, packet->size, 2);
    if (fits == NO || goes_on == YES)
        return 0;
    return fits == NOT_YET || goes_on == NOT_YET ? TL_ITM_NEEDS_MORE : (int)place;
}

/* A write to a port of text that has lost a byte takes in the next packet's header. */
static int find_swallowed_header(const tl_itm_habits *self, const tl_itm_parsed *packet,
                                 const tl_input *input)
{
    uint8_t last = input->next[packet->size - 1];
    return last && self->has_seen[last] ? prefer(self, packet, input, packet->size - 1U, false) : 0;
}

static unsigned payload_size(uint8_t header)
{
    return 1U << (header & 3) >> 1;
}

static bool starts_text(const tl_itm_habits *self, uint8_t header)
{
    return header & 3 && !(header & 4) && self->has_seen[header] &&
           (self->has_lines & ~self->has_numbers) >> (header >> 3) & 1;
}

/* A write of text that has lost its header leaves its characters, which are taken for headers. */
static int find_stray_characters(const tl_itm_habits *self, const tl_itm_parsed *packet,
                                 const tl_input *input, uint8_t header)
{
    unsigned size = payload_size(header);
    uint64_t value = 0;
    if (!starts_text(self, header) || size == packet->size || !tl_is_character(*input->next))
        return 0;
    for (unsigned i = 0; i <= size; i++) {
        if (i == input->left)
            return input->last ? 0 : TL_ITM_NEEDS_MORE;
        value |= i < size ? (uint64_t)input->next[i] << 8 * i : 0;
        if (!tl_count_characters(value, size))
            return 0;
    }
    /* A wide value that holds the start of a write of text is evidence enough. */
    bool is_plain = packet->size > 2 && size < packet->size && starts_text(self, input->next[size]);
    return prefer(self, packet, input, size, is_plain);
}

/* A false page packet would move all later writes to other ports. The first one is not believed
 * right after a surprise, or in the middle of a line that goes on, unless another soon follows. */
static int check_page(const tl_itm_habits *self, const tl_itm_parsed *page, const tl_input *input)
{
    uint32_t open_lines = self->is_mid_line & self->has_lines & ~self->has_numbers;
    /* The packet before may have taken in the header of the one that this byte belongs to. */
    bool may_be_payload = self->last_byte & 3 && self->has_seen[self->last_byte];
    bool is_suspect = self->doubt || (tl_is_character(*input->next) && open_lines);
    if (!page->fields.value || !(is_suspect || may_be_payload))
        return 0;
    answer is_as_before =
        self->doubt
            ? YES
            : reads_well(self, input, may_be_payload ? payload_size(self->last_byte) : 1, 1);
    if (is_as_before != YES)
        return is_as_before == NOT_YET ? TL_ITM_NEEDS_MORE : 0;
    tl_input window = *input;
    window.last |= window.left >= PAGE_WINDOW;
    window.left = window.left < PAGE_WINDOW ? window.left : PAGE_WINDOW;
    for (size_t place = 1, seen = 0;; seen++) {
        tl_itm_parsed packet;
        answer read = read_at(&window, &place, &packet);
        if (read != YES)
            return read == NO ? 1 : TL_ITM_NEEDS_MORE;
        /* One loss can leave several stray characters in a row. */
        if (packet.type == TL_ITM_PAGE && seen && (!self->doubt || place > 4))
            return 0;
    }
}

static bool is_watchful(const tl_itm_habits *self)
{
    return self->calm == TL_ITM_SETTLED || self->doubt;
}

static int find_damage(const tl_itm_habits *self, const tl_itm_parsed *packet,
                       const tl_input *input)
{
    bool is_page = packet->type == TL_ITM_PAGE;
    if (!is_watchful(self) || (is_page && self->uses_pages))
        return 0;
    if (!is_page && self->has_seen[*input->next])
        return find_swallowed_header(self, packet, input);
    /* No Cortex-M sends any other extension. */
    if (packet->type == TL_ITM_EXTENSION)
        return 1;
    /* Where every write has a timestamp, the readings are weighed instead. */
    int damage = self->timed_writes == TL_ITM_ALWAYS
                     ? 0
                     : find_stray_characters(self, packet, input, self->text_header);
    return damage || !is_page ? damage : check_page(self, packet, input);
}

static void learn_write(tl_itm_habits *self, const tl_itm_parsed *packet)
{
    uint32_t port = UINT32_C(1) << packet->fields.port;
    unsigned count = tl_count_characters(packet->fields.value, packet->fields.bits / 8U);
    bool ends_line = count && (uint8_t)(packet->fields.value >> 8 * (count - 1)) == '\n';
    /* What damage leaves behind says nothing about the port. */
    if (!count && packet->fields.value && !self->doubt)
        self->has_numbers |= port;
    for (unsigned i = 0; i < count; i++)
        self->has_lines |= (uint8_t)(packet->fields.value >> 8 * i) == '\n' ? port : 0;
    self->is_mid_line = count && !ends_line ? self->is_mid_line | port : self->is_mid_line & ~port;
}

static void learn_time(tl_itm_habits *self, uint8_t type)
{
    if (self->last_type == TL_ITM_STIMULUS && type == TL_ITM_LOCAL_TIME)
        self->timed_writes = (uint8_t)(self->timed_writes + (self->timed_writes < TL_ITM_ALWAYS));
    else if (self->last_type == TL_ITM_STIMULUS &&
             (type == TL_ITM_STIMULUS || type == TL_ITM_HARDWARE))
        self->timed_writes = 0;
    self->has_local_time |= type == TL_ITM_LOCAL_TIME;
    self->last_type = type;
}

void tl_itm_note_damage(tl_itm_habits *self)
{
    self->last_type = TL_ITM_NONE;
    self->doubt = DOUBTED_PACKETS;
}

int tl_itm_realign(const tl_itm_habits *self, const tl_input *input)
{
    for (int skip = 0; self->has_settled && skip <= LONGEST_PAYLOAD; skip++) {
        answer fits = reads_well(self, input, (size_t)skip, CONVINCING_RUN);
        if (fits != NO)
            return fits == YES ? skip : TL_ITM_NEEDS_MORE;
    }
    return tl_itm_align(input);
}

int tl_itm_check(tl_itm_habits *self, const tl_itm_parsed *packet, const tl_input *input)
{
    uint8_t header = *input->next;
    bool is_common = is_usual(self, packet, header) || !header;
    int damage = is_common && packet->type != TL_ITM_PAGE ? 0 : find_damage(self, packet, input);
    if (!damage && self->has_local_time && is_watchful(self) &&
        (!is_common || tl_itm_is_garbled(self, packet)))
        damage = tl_itm_weigh(self, input);
    if (damage)
        return damage;
    /* Each short timestamp has a header of its own, so a new one is no surprise. */
    is_common |= packet->type == TL_ITM_LOCAL_TIME && self->has_seen[TL_ITM_LONG_LOCAL_TIME];
    if (!is_common && self->calm == TL_ITM_SETTLED)
        tl_itm_note_damage(self);
    else
        self->doubt = (uint8_t)(header && self->doubt ? self->doubt - 1 : 0);
    self->calm = (uint8_t)(is_common ? self->calm + (self->calm < TL_ITM_SETTLED) : 0);
    self->has_settled |= self->calm == TL_ITM_SETTLED;
    self->has_seen[header] = true;
    self->uses_pages |= packet->type == TL_ITM_PAGE && packet->fields.value;
    self->last_byte = packet->size > 1 ? input->next[packet->size - 1] : 0;
    learn_time(self, packet->type);
    if (packet->type == TL_ITM_STIMULUS)
        learn_write(self, packet);
    self->text_header = starts_text(self, header) ? header : self->text_header;
    return 0;
}
