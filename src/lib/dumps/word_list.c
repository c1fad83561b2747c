/* Hexadecimal values with no addresses: the words that a loop has read from a register, the values
 * that GDB has printed, a C array, or the digits of xxd -p. */
#include "dumps/form.h"
#include "dumps/scan.h"

enum { WORD_DIGITS = 8, MOST_DIGITS = 16, STRING = MOST_DIGITS + 1 };

/* How a value is written. */
typedef enum value_style { BARE, PREFIXED, PRINTED, STYLES } value_style;

typedef struct hex_value {
    const char *digits;
    size_t count;
    uint64_t number;
    bool has_prefix;
} hex_value;

/* What the survey has seen of one style. */
typedef struct habits {
    uint64_t digits[STRING + 1]; /* These count digits, by the length of their value. */
    bool has_zero_first[STRING + 1];
    uint64_t all_digits;
    size_t longest;
    bool has_letters;
    uint64_t lines;
    uint64_t values;
    uint64_t counting_lines; /* Their first value could be the address of the others. */
    uint64_t next_address;
} habits;

typedef struct state {
    habits habits[STYLES];
    value_style style;
    size_t digits; /* Each value has this many, or with 0 any number that fits. */
    size_t size;   /* This counts its bytes, and is 0 for strings of bytes. */
    size_t line_size;
    uint64_t history; /* This is the number of the last value that GDB printed. */
    bool has_begun;
} state;

static const char separators[] = " \t,;\"{}";

/* Returns false at the line's end, or at anything that is no value. */
static bool take_value(const char **text, hex_value *value)
{
    const char *at = *text += strspn(*text, separators);
    value->has_prefix = tl_scan_word(&at, "0x");
    value->digits = at;
    value->count = tl_scan_digits(&at, 16, &value->number);
    if (!value->count || (*at && !strchr(separators, *at)))
        return false;
    *text = at;
    return true;
}

/* Returns the number in GDB's "$1 = ", or 0. */
static uint64_t take_history(const char **text)
{
    const char *at = *text;
    uint64_t number;
    if (!tl_scan_word(&at, "$") || !tl_scan_digits(&at, 10, &number) || !tl_scan_word(&at, " = "))
        return 0;
    *text = at;
    return number;
}

/* Returns STYLES unless the line is all values of one style. Bare ones must be equally long. */
static value_style style_of(const char *text)
{
    bool is_printed = take_history(&text);
    hex_value first;
    hex_value next;
    if (!take_value(&text, &first))
        return STYLES;
    while (take_value(&text, &next))
        if (next.has_prefix != first.has_prefix || (!next.has_prefix && next.count != first.count))
            return STYLES;
    return *text || (is_printed && !first.has_prefix) ? STYLES
           : is_printed                               ? PRINTED
           : first.has_prefix                         ? PREFIXED
                                                      : BARE;
}

static bool survey(void *given, const tl_text_line *line)
{
    const char *text = line->text;
    value_style style = style_of(text);
    if (style == STYLES)
        return false;
    habits *seen = &((state *)given)->habits[style];
    uint64_t first = 0;
    size_t count = 0;
    size_t length = 0;
    take_history(&text);
    for (hex_value value; take_value(&text, &value); count++) {
        length = TL_MIN(value.count, (size_t)STRING);
        first = count ? first : value.number;
        seen->digits[length] += value.count;
        seen->all_digits += value.count;
        seen->has_zero_first[length] |= *value.digits == '0';
        seen->longest = TL_MAX(seen->longest, length);
        seen->has_letters |= strspn(value.digits, "0123456789") < value.count;
    }
    seen->lines++;
    seen->values += count;
    seen->counting_lines += count > 1 && first == seen->next_address;
    seen->next_address = first + (count - 1) * (length / 2);
    return style != BARE || length == 2 || length >= WORD_DIGITS || (length == 4 && count > 1);
}

static const char *settle(void *given, tl_pool *pool)
{
    (void)pool;
    state *self = given;
    for (value_style style = BARE; style < STYLES; style++)
        if (self->habits[style].all_digits > self->habits[self->style].all_digits)
            self->style = style;
    const habits *seen = &self->habits[self->style];
    size_t usual = 0;
    for (size_t length = 1; length <= STRING; length++)
        usual = seen->digits[length] > seen->digits[usual] ? length : usual;
    bool is_padded =
        usual > 1 && !(usual & (usual - 1)) &&
        (seen->digits[usual] == seen->all_digits ||
         (seen->has_zero_first[usual] && seen->digits[usual] > seen->all_digits / 4 * 3));
    self->digits = is_padded ? usual : 0;
    self->size = is_padded              ? usual / 2
                 : usual == STRING      ? 0
                 : seen->longest <= 2   ? 1
                 : usual <= WORD_DIGITS ? WORD_DIGITS / 2
                                        : MOST_DIGITS / 2;
    self->line_size = seen->lines == seen->values ? self->size : 0;
    if (seen->counting_lines > seen->lines / 2)
        return "its first column may be either addresses or values";
    if (self->style != BARE)
        return NULL;
    if (!seen->has_letters && !seen->has_zero_first[usual])
        return "they may be decimal; write each with 0x";
    return self->size == 2 || self->size == MOST_DIGITS / 2
               ? "each may be either a number or a row of bytes; write numbers with 0x"
               : NULL;
}

static bool fits(const state *self, const hex_value *value)
{
    return self->digits ? value->count == self->digits
           : self->size ? value->count <= 2 * self->size
                        : value->count % 2 == 0;
}

static void add_value(const state *self, const hex_value *value, tl_dump_builder *to)
{
    for (size_t i = 0; i < (self->size ? self->size : value->count / 2); i++) {
        uint8_t byte =
            (uint8_t)(self->size ? value->number >> 8 * i : tl_hex_byte(value->digits + 2 * i));
        tl_dump_append(to, &byte, 1);
    }
}

/* Whether a line that has no values was meant to. A row of memory is a look at a register. */
static bool is_damaged(const state *self, const char *text)
{
    size_t size = strlen(text);
    size_t digits = 0;
    for (size_t i = 0; i < size; i++)
        digits += tl_digit(text[i]) < 16 || text[i] == 'x' || strchr(separators, text[i]);
    if (strpbrk(text, ":=") || !strpbrk(text, "0123456789"))
        return false;
    return self->style == PREFIXED && self->line_size
               ? tl_scan_word(&text, "0x") && size <= 2 * MOST_DIGITS
               : self->has_begun && 4 * digits >= 3 * size;
}

static bool tells_of_failure(const char *text)
{
    return tl_mentions(text, "error") || tl_mentions(text, "cannot access") ||
           tl_mentions(text, "could not read") || tl_mentions(text, "failed");
}

static void read_line(void *given, const tl_text_line *line, tl_dump_builder *to)
{
    state *self = given;
    const char *text = line->text;
    uint64_t history = take_history(&text);
    if (self->style == PRINTED && self->has_begun && history > self->history + 1)
        tl_dump_lose(to, history == self->history + 2 ? self->line_size : 0,
                     "the value that GDB printed before this one is missing");
    self->history = history ? history : self->history;
    if (style_of(line->text) != self->style) {
        if (history ? self->style == PRINTED && tl_scan_word(&text, "0x") : is_damaged(self, text))
            tl_dump_lose(to, self->line_size, "its value is damaged");
        else if (tells_of_failure(text))
            tl_dump_doubt(to);
        return;
    }
    for (hex_value value; take_value(&text, &value);) {
        if (fits(self, &value))
            add_value(self, &value, to);
        else if (self->has_begun || self->style != BARE)
            tl_dump_lose(to, self->size, "its value is not as long as the others");
        self->has_begun |= fits(self, &value);
    }
}

const tl_dump_form tl_word_list_form = {
    .name = "a list of values",
    .state_size = sizeof(state),
    .is_weakly_marked = true,
    .survey = survey,
    .settle = settle,
    .read = read_line,
};
