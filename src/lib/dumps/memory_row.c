#include "dumps/memory_row.h"

#include "array.h"
#include "dumps/scan.h"

enum { SHORTEST_ADDRESS = 6, LONGEST_ADDRESS = 16, OCTAL_ADDRESS = 7, WIDEST = 8 };

typedef struct row_syntax {
    const char *before_address;
    const char *after_address;
    const char *before_value;
    bool has_label;     /* A symbol in angle brackets may follow the address. */
    bool has_text;      /* The bytes may follow as characters. */
    bool is_order_open; /* Its last value may also be shorter. */
    bool is_bytes_only;
} row_syntax;

/* The first that fits is taken. */
static const row_syntax syntaxes[] = {
    /* GDB:          0x20000000 <trace+0>:  0x03020100  0x07060504 */
    {"0x", ":", "0x", .has_label = true},
    /* OpenOCD:      0x20000000: 03020100 07060504 */
    {"0x", ": ", "", .has_text = true},
    /* J-Link:       20000000 = 00 01 02 03  .... */
    {"", " = ", "", .has_text = true},
    /* pyOCD:        20000000:  03020100 07060504    |........|
     * xxd:          00000000: 0001 0203  .... */
    {"", ":", "", .has_text = true, .is_order_open = true},
    /* hexdump -C:   00000000  00 01 02 03  |....| */
    {"", " ", "", .has_text = true, .is_bytes_only = true},
};

void tl_memory_row_reverse(tl_memory_row *row)
{
    for (size_t start = 0; start < row->size; start += row->width) {
        uint8_t *low = row->bytes + start;
        for (uint8_t *high = low + TL_MIN(row->width, row->size - start) - 1; low < high;) {
            uint8_t byte = *low;
            *low++ = *high;
            *high-- = byte;
        }
    }
}

/* Whether text is the row's bytes as characters. Spaces at its ends have been lost. */
static bool spells(const tl_memory_row *row, const char *text)
{
    size_t at = 0;
    while (at < row->size && row->bytes[at] == ' ')
        at++;
    for (; at < row->size; at++, text += *text != '\0') {
        uint8_t byte = row->bytes[at];
        if ((*text ? *text : ' ') != (byte >= ' ' && byte <= '~' ? (char)byte : '.'))
            return false;
    }
    return !*text;
}

/* Returns whether the rest of the line is surely the column of characters, and notes the order that
 * this shows. */
static bool take_text(tl_memory_row *row, const char *text)
{
    size_t size = strnlen(text, row->size + 3);
    if (size > row->size + 2)
        return false;
    bool is_as_written = spells(row, text);
    tl_memory_row_reverse(row);
    bool is_reversed = spells(row, text);
    tl_memory_row_reverse(row);
    if (is_as_written != is_reversed && row->order == TL_ROW_EITHER)
        row->order = is_reversed ? TL_ROW_LOWEST_FIRST : TL_ROW_AS_WRITTEN;
    if (is_as_written || is_reversed)
        return true;
    bool is_fenced = size > 1 && ((*text == '|' && text[size - 1] == '|') ||
                                  (*text == '>' && text[size - 1] == '<'));
    row->order = is_fenced ? TL_ROW_LOWEST_FIRST : row->order;
    return is_fenced;
}

static bool is_width(size_t size)
{
    return size && size <= WIDEST && !(size & (size - 1));
}

/* Adds the value that the text starts with, if it is whole and as wide as the others. */
static bool take_value(tl_memory_row *row, const row_syntax *syntax, const char **text)
{
    const char *at = *text;
    if (!tl_scan_word(&at, syntax->before_value))
        return false;
    const char *digits = at;
    size_t count = tl_scan_digits(&at, 16, &(uint64_t){0});
    size_t size = count / 2;
    bool is_short = syntax->is_order_open && size < (row->width ? row->width : WIDEST) &&
                    tl_is_space(*at) && tl_is_space(at[1]);
    bool fits = row->width ? size == row->width && row->size % size == 0
                           : is_width(size) && (size == 1 || !syntax->is_bytes_only);
    if (!size || count % 2 || (*at && !tl_is_space(*at)) || !(fits || is_short) ||
        size > sizeof row->bytes - row->size)
        return false;
    row->width = row->width ? row->width : size;
    for (size_t i = 0; i < size; i++)
        row->bytes[row->size++] = tl_hex_byte(digits + 2 * i);
    *text = at;
    return true;
}

static void take_values(tl_memory_row *row, const row_syntax *syntax, const char *text)
{
    for (size_t gap = tl_scan_spaces(&text); *text; gap = tl_scan_spaces(&text)) {
        bool may_be_text = syntax->has_text && row->size && (gap > 1 || *text == '|');
        if (may_be_text && take_text(row, text))
            return;
        if (take_value(row, syntax, &text))
            continue;
        if (tl_scan_word(&text, "Cannot access memory")) {
            row->fault = "the debugger could not read the rest";
            row->is_unreadable = true;
        } else if (!may_be_text || strlen(text) > row->size) {
            row->fault = "it has a value that is damaged or cut short";
            row->size = 0;
        }
        return;
    }
}

/* GDB's x/a prints numbers of any length, each perhaps with a symbol. */
static bool has_unpadded_values(const char *text)
{
    if (strchr(text, '<'))
        return true;
    for (; (text = strstr(text, "0x")); text++)
        if (tl_digit(text[2]) < 16 && tl_is_space(text[3]))
            return true;
    return false;
}

/* A C++ name may have angle brackets and colons of its own. */
static void skip_label(const char **text)
{
    const char *at = *text;
    if (!tl_scan_spaces(&at) || *at != '<')
        return;
    for (; (at = strstr(at, ">:")); at++)
        *text = at + 1;
}

/* Returns what follows the address, or NULL. */
static const char *take_address(tl_memory_row *row, const row_syntax *syntax, const char *text)
{
    if (!tl_scan_word(&text, syntax->before_address))
        return NULL;
    size_t digits = tl_scan_digits(&text, 16, &row->address);
    if (digits < (*syntax->before_address ? 1 : SHORTEST_ADDRESS) || digits > LONGEST_ADDRESS ||
        (syntax->is_bytes_only && digits == OCTAL_ADDRESS))
        return NULL;
    if (syntax->has_label)
        skip_label(&text);
    return tl_scan_word(&text, syntax->after_address) ? text : NULL;
}

bool tl_memory_row_parse(tl_memory_row *row, const char *line)
{
    for (const row_syntax *syntax = syntaxes; syntax < syntaxes + TL_COUNT(syntaxes); syntax++) {
        const char *text = take_address(row, syntax, line);
        if (!text)
            continue;
        const char *first = text;
        size_t gap = tl_scan_spaces(&first);
        /* GDB puts instructions and decimal numbers after the same address. */
        if (syntax->has_label ? !tl_scan_word(&first, "0x") && !tl_scan_word(&first, "Cannot ")
                              : *syntax->before_address && gap)
            continue;
        row->width = row->size = 0;
        row->fault = NULL;
        row->is_unreadable = false;
        row->is_order_open = syntax->is_order_open;
        row->order = syntax->is_order_open ? TL_ROW_EITHER : TL_ROW_LOWEST_FIRST;
        row->is_of_file = syntax->is_bytes_only || (syntax->is_order_open && gap == 1);
        take_values(row, syntax, text);
        if (syntax->has_label && !row->size && has_unpadded_values(text))
            return false;
        /* Of the two that share a syntax, only pyOCD has two spaces there. */
        if (gap == 2 && row->size > row->width)
            row->order = TL_ROW_LOWEST_FIRST;
        return row->width || (row->fault && !syntax->is_bytes_only);
    }
    return false;
}
