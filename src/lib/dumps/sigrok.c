/* The annotations of sigrok's UART decoder, as sigrok-cli prints and PulseView exports them:
 *
 *     uart-1: 41
 *     210-290 uart-1: "41"
 *     210-290 UART: RX data: 41
 */
#include "dumps/form.h"
#include "dumps/scan.h"
#include "dumps/uart.h"

#include <stdio.h>

enum { DATA_BITS = 8, LONGEST_TEXT = 24 };

typedef struct annotation {
    char channel[TL_CHANNEL_NAME];
    char text[LONGEST_TEXT];
} annotation;

typedef struct state {
    tl_uart_survey survey;
    /* A 0 or a 1 is a bit, or else a byte in decimal or in ASCII. Where bits are shown, eight come
     * before each byte, also before those that look like a ninth. */
    uint64_t lone_digits;
    uint64_t bytes_after_bits;
    bool has_bits;
    unsigned bits;
    bool awaits_byte; /* A start bit has come. */
    bool may_retract; /* An error would be about the last byte. */
} state;

static int hexadecimal(const char *text)
{
    return tl_uart_number(text, 16, 2);
}

static int octal(const char *text)
{
    return tl_uart_number(text, 8, 3);
}

static int binary(const char *text)
{
    return tl_uart_number(text, 2, DATA_BITS);
}

/* A space has been lost with the line's end. */
static int ascii(const char *text)
{
    if (!*text || !text[1])
        return *text ? *text : ' ';
    bool is_code = text[0] == '[' && tl_digit(text[1]) < 16 && tl_digit(text[2]) < 16;
    return is_code && !strcmp(text + 3, "]") ? tl_hex_byte(text + 1) : -1;
}

static const tl_radix radixes[] = {{"hexadecimal", hexadecimal},
                                   {"decimal", tl_uart_decimal},
                                   {"octal", octal},
                                   {"binary", binary},
                                   {"ASCII", ascii},
                                   {0}};

/* Returns false if the line is not the decoder's. A row of bits gets a text that means nothing. */
static bool parse(annotation *to, const char *line)
{
    line += strspn(line, "0123456789-");
    tl_scan_spaces(&line);
    const char *colon = strchr(line, ':');
    if (!colon || !tl_scan_word(&(const char *){line}, "uart"))
        return false;
    const char *text = colon + 1;
    tl_scan_spaces(&text);
    const char *row = text;
    bool has_row = (tl_scan_word(&text, "RX") || tl_scan_word(&text, "TX")) && strchr(text, ':');
    bool is_bit = has_row && (tl_scan_word(&text, " bit") || tl_scan_word(&text, " data bit") ||
                              tl_scan_word(&text, "-data-bit"));
    text = has_row ? strchr(text, ':') + 1 : row;
    tl_scan_spaces(&text);
    size_t size = strlen(text);
    size_t quotes = size > 2 && *text == '"' && text[size - 1] == '"';
    snprintf(to->channel, sizeof to->channel, "%.*s%s%.*s", (int)TL_MIN(colon - line, LONGEST_TEXT),
             line, has_row ? " " : "", has_row ? 2 : 0, row);
    snprintf(to->text, sizeof to->text, "%.*s", (int)TL_MIN(size - 2 * quotes, LONGEST_TEXT - 1U),
             text + quotes);
    if (is_bit)
        strcpy(to->text, "Data bit");
    return true;
}

static bool is_lone_digit(const char *text)
{
    return tl_digit(*text) < 2 && !text[1];
}

static bool survey(void *given, const tl_text_line *line)
{
    state *self = given;
    annotation found;
    if (!parse(&found, line->text))
        return false;
    self->lone_digits += is_lone_digit(found.text);
    if (is_lone_digit(found.text) ||
        !tl_uart_survey_add(&self->survey, radixes, found.channel, found.text))
        return false;
    self->bytes_after_bits += self->lone_digits % (DATA_BITS + 1) == DATA_BITS;
    self->lone_digits = 0;
    return true;
}

static const char *settle(void *given, tl_pool *pool)
{
    state *self = given;
    self->has_bits = self->bytes_after_bits > self->survey.bytes / 4 * 3;
    return tl_uart_survey_settle(&self->survey, radixes, pool);
}

static void read_remark(state *self, const char *text, tl_dump_builder *to)
{
    bool is_start = tl_is_word(text, "Start bit");
    bool is_stop = tl_is_word(text, "Stop bit");
    if (tl_mentions(text, "error") || tl_mentions(text, "break")) {
        tl_dump_retract(to, self->may_retract);
        tl_dump_lose(to, 0, "the analyser found an error in a byte");
        self->may_retract = self->awaits_byte = false;
    } else if (is_start || is_stop) {
        if (self->awaits_byte)
            tl_dump_lose(to, 0, "the byte before it is missing");
        self->awaits_byte = is_start;
        self->may_retract = false;
        self->bits = 0;
    } else if (!tl_mentions(text, " bit")) {
        tl_dump_lose(to, 0, "its value is no byte");
        self->may_retract = self->awaits_byte = false;
    }
}

static void read_line(void *given, const tl_text_line *line, tl_dump_builder *to)
{
    state *self = given;
    annotation found;
    if (!parse(&found, line->text)) {
        if (*line->text)
            tl_dump_doubt(to);
        return;
    }
    int byte = self->survey.radix->parse(found.text);
    if (self->has_bits && is_lone_digit(found.text) && (self->bits++ < DATA_BITS || byte < 0))
        return;
    if (byte < 0) {
        read_remark(self, found.text, to);
        return;
    }
    tl_dump_append(to, &(uint8_t){(uint8_t)byte}, 1);
    self->bits = 0;
    self->awaits_byte = false;
    self->may_retract = true;
}

const tl_dump_form tl_sigrok_form = {
    .name = "the text of sigrok's UART decoder",
    .state_size = sizeof(state),
    .survey = survey,
    .settle = settle,
    .read = read_line,
};
