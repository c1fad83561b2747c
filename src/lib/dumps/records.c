/* Intel HEX and Motorola S-records. Each record is a mark, and bytes in hexadecimal: first their
 * count, and last a checksum. */
#include "dumps/form.h"
#include "dumps/scan.h"
#include "fields.h"

enum { LONGEST_RECORD = 260, SHORTEST_RECORD = 4 };
enum { HEX_DATA, HEX_END, HEX_SEGMENT, HEX_SEGMENT_START, HEX_LINEAR, HEX_LINEAR_START };

typedef struct record_syntax {
    size_t uncounted; /* So many bytes are not in the count. */
    uint8_t sum;
} record_syntax;

static const record_syntax intel = {5, 0};
static const record_syntax motorola = {1, 0xff};

typedef struct state {
    uint8_t bytes[LONGEST_RECORD];
    uint64_t base;
    bool lacks_base;
    bool has_ended;
    uint64_t data_records;
} state;

/* Gives a record's bytes without the checksum, and returns NULL or what is wrong with it. */
static const char *unpack(state *self, const char *text, record_syntax syntax, tl_fields *record)
{
    size_t size = 0;
    uint8_t sum = 0;
    for (; size < LONGEST_RECORD && tl_digit(text[0]) < 16 && tl_digit(text[1]) < 16; text += 2)
        sum = (uint8_t)(sum + (self->bytes[size++] = tl_hex_byte(text)));
    *record = (tl_fields){self->bytes, size ? size - 1 : 0, .big_endian = true};
    if (*text && !tl_is_space(*text) && tl_digit(*text) == 16)
        return "the record has a character that is no hexadecimal digit";
    if (size < SHORTEST_RECORD || tl_digit(*text) < 16 || size != *self->bytes + syntax.uncounted)
        return "the record's length is not what it says";
    return sum == syntax.sum ? NULL : "the record's checksum is wrong";
}

static void place(tl_dump_builder *to, uint64_t address, tl_fields data)
{
    if (data.left)
        tl_dump_place(to, (tl_dump_piece){address, data.next, .size = data.left});
}

static bool survey_intel(void *given, const tl_text_line *line)
{
    return *line->text == ':' && !unpack(given, line->text + 1, intel, &(tl_fields){0});
}

static void lose_intel(state *self, const char *text, const char *fault, tl_dump_builder *to)
{
    /* Without its base, what follows would be put in the wrong place. */
    bool is_data =
        strlen(text) > strlen(":02000004000000") || !strncmp(text + strnlen(text, 7), "00", 2);
    bool is_base = !is_data && tl_scan_word(&text, ":02");
    self->lacks_base |= is_base;
    tl_dump_lose(to, 0,
                 is_base ? "the record of a base address is damaged, so those under it are left out"
                         : fault);
}

static void read_intel(void *given, const tl_text_line *line, tl_dump_builder *to)
{
    state *self = given;
    tl_fields record;
    if (*line->text != ':')
        return;
    const char *fault = unpack(self, line->text + 1, intel, &record);
    if (fault) {
        lose_intel(self, line->text, fault, to);
        return;
    }
    tl_take(&record, 1);
    uint64_t offset = tl_take16(&record);
    uint64_t type = tl_take_number(&record, 1);
    self->has_ended = type == HEX_END;
    if (type == HEX_DATA && !self->lacks_base)
        place(to, self->base + offset, record);
    if (type == HEX_END || type == HEX_SEGMENT || type == HEX_LINEAR) {
        self->base = (uint64_t)tl_take16(&record) << (type == HEX_SEGMENT ? 4 : 16);
        self->lacks_base = false;
    }
    if (type > HEX_LINEAR_START)
        tl_dump_lose(to, 0, "the record's type is not known");
}

static void finish_intel(void *given, tl_dump_builder *to)
{
    const state *self = given;
    if (!self->has_ended && !to->has_fault)
        tl_dump_lose(to, 0, "no end record follows, so the file is cut off");
}

static bool is_motorola(const char *text)
{
    return tl_lower(text[0]) == 's' && tl_digit(text[1]) < 10;
}

static bool survey_motorola(void *given, const tl_text_line *line)
{
    return is_motorola(line->text) && !unpack(given, line->text + 2, motorola, &(tl_fields){0});
}

static void read_motorola(void *given, const tl_text_line *line, tl_dump_builder *to)
{
    static const uint8_t address_sizes[] = {2, 2, 3, 4, 0, 2, 3, 4, 3, 2};
    state *self = given;
    tl_fields record;
    if (!is_motorola(line->text))
        return;
    unsigned type = tl_digit(line->text[1]);
    bool is_data = type >= 1 && type <= 3;
    bool is_count = type == 5 || type == 6;
    const char *fault = unpack(self, line->text + 2, motorola, &record);
    tl_take(&record, 1);
    uint64_t address = tl_take_number(&record, address_sizes[type]);
    if (fault || record.ran_out)
        tl_dump_lose(to, 0, fault ? fault : "the record is too short for its address");
    else if (is_data)
        place(to, address, record);
    else if (is_count && address > self->data_records)
        tl_dump_lose(to, 0, "it counts more records than came before it");
    self->data_records += is_data;
}

const tl_dump_form tl_intel_hex_form = {
    .name = "Intel HEX",
    .state_size = sizeof(state),
    .is_sparse = true,
    .survey = survey_intel,
    .read = read_intel,
    .finish = finish_intel,
};

const tl_dump_form tl_s_records_form = {
    .name = "S-records",
    .state_size = sizeof(state),
    .is_sparse = true,
    .survey = survey_motorola,
    .read = read_motorola,
};
