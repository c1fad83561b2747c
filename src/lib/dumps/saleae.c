/* The tables of Saleae's Async Serial analyser: its own export, the search results of Logic 1, and
 * the data table of Logic 2. */
#include "dumps/cells.h"
#include "dumps/form.h"
#include "dumps/scan.h"
#include "dumps/uart.h"

typedef enum column_role { TIME, VALUE, NAME, TYPE, ERROR, OTHER_ERROR, ROLES } column_role;

static const struct {
    const char *title;
    column_role role;
} titles[] = {
    {"Time [s]", TIME},      {"start_time", TIME},
    {"Value", VALUE},        {"Decoded Protocol Result", VALUE},
    {"data", VALUE},         {"Analyzer Name", NAME},
    {"name", NAME},          {"type", TYPE},
    {"Parity Error", ERROR}, {"Framing Error", OTHER_ERROR},
    {"error", ERROR},
};

/* These stand in for a header that has been cut off. */
static const char own_header[] = "Time [s],Value,Parity Error,Framing Error";
static const char table_header[] = "name,type,start_time,duration,data,error";

typedef struct layout {
    char delimiter;        /* This is 0 until the layout is known. */
    size_t columns[ROLES]; /* One that it lacks is TL_MOST_CELLS, whose cell is always empty. */
} layout;

typedef struct state {
    layout layout;
    tl_cells cells;
    tl_uart_survey survey;
    bool is_in_quotes; /* The last byte was a line's end, so the rest of its row is on this line. */
    bool has_time;
    double time;
} state;

/* This also takes "A (0x41)". */
static int hexadecimal(const char *text)
{
    size_t size = strlen(text);
    size_t code = strlen("(0x41)");
    if (size >= code && !strncmp(text + size - code, "(0x", 3) && text[size - 1] == ')')
        return tl_uart_number((char[]){text[size - 3], text[size - 2], '\0'}, 16, 2);
    return tl_scan_word(&text, "0x") ? tl_uart_number(text, 16, 2) : -1;
}

static int binary(const char *text)
{
    char digits[TL_CELL_SIZE];
    size_t count = 0;
    tl_scan_word(&text, "0b");
    for (; *text; text++)
        if (*text != ' ')
            digits[count++] = *text;
    digits[count] = '\0';
    return tl_uart_number(digits, 2, 8);
}

static int ascii(const char *text)
{
    static const struct {
        const char *name;
        char byte;
    } names[] = {{"COMMA", ','}, {"' '", ' '},  {"\\0", '\0'}, {"\\a", '\a'},
                 {"\\b", '\b'},  {"\\t", '\t'}, {"\\n", '\n'}, {"\\v", '\v'},
                 {"\\f", '\f'},  {"\\r", '\r'}, {"\\\\", '\\'}};
    if (*text && !text[1])
        return *text;
    for (size_t i = 0; i < TL_COUNT(names); i++)
        if (!strcmp(text, names[i].name))
            return names[i].byte;
    if (tl_scan_word(&text, "\\x"))
        return tl_uart_number(text, 16, 2);
    uint64_t code;
    size_t digits = tl_scan_word(&text, "'") ? tl_scan_digits(&text, 10, &code) : 0;
    return digits && digits <= 3 && code <= UINT8_MAX && !strcmp(text, "'") ? (int)code : -1;
}

static const tl_radix radixes[] = {{"hexadecimal", hexadecimal},
                                   {"decimal", tl_uart_decimal},
                                   {"binary", binary},
                                   {"ASCII", ascii},
                                   {0}};

static char *cell(state *self, column_role role)
{
    return self->cells.items[self->layout.columns[role]];
}

/* Returns whether the line is a header. */
static bool take_header(state *self, const char *line)
{
    layout found = {.delimiter = tl_cells_delimiter(line)};
    tl_cells cells;
    tl_cells_split(&cells, line, found.delimiter);
    for (column_role role = 0; role < ROLES; role++)
        found.columns[role] = TL_MOST_CELLS;
    for (size_t column = 0; column < cells.count; column++)
        for (size_t i = 0; i < TL_COUNT(titles); i++)
            if (tl_is_word(cells.items[column], titles[i].title))
                found.columns[titles[i].role] = column;
    if (found.columns[TIME] == TL_MOST_CELLS || found.columns[VALUE] == TL_MOST_CELLS)
        return false;
    self->layout = found;
    return true;
}

static void guess_layout(state *self, const char *line)
{
    char delimiter = tl_cells_delimiter(line);
    const tl_cells *cells = &self->cells;
    tl_cells_split(&self->cells, line, delimiter);
    bool is_own = cells->count == 4 && tl_digit(cells->items[0][*line == '-']) < 10 &&
                  strpbrk(cells->items[0], ".,") && *cells->items[1] && !*cells->items[2] &&
                  !*cells->items[3];
    if (!is_own && !(cells->count > 4 && !strcmp(cells->items[1], "data")))
        return;
    take_header(self, is_own ? own_header : table_header);
    self->layout.delimiter = delimiter;
}

/* Splits a line, and returns whether it is a row of the table. */
static bool take_row(state *self, const tl_text_line *line)
{
    if (!self->layout.delimiter)
        guess_layout(self, line->text);
    if (!self->layout.delimiter)
        return false;
    tl_cells_split(&self->cells, line->text, self->layout.delimiter);
    const char *time = cell(self, TIME);
    if (tl_digit(time[*time == '-']) >= 10)
        return false;
    /* Logic 2 puts a line's end in quotes as it is. */
    char *value = cell(self, VALUE);
    self->is_in_quotes =
        *cell(self, TYPE) && self->layout.columns[VALUE] == self->cells.count - 1 &&
        !strcmp(value, "\"") && line->text[strlen(line->text) - 2] == self->layout.delimiter;
    if (self->is_in_quotes)
        *value = line->ends_in_return ? '\r' : '\n';
    return true;
}

static bool is_of_another_analyser(state *self)
{
    return *cell(self, TYPE) && !tl_is_word(cell(self, TYPE), "data");
}

static bool survey(void *given, const tl_text_line *line)
{
    state *self = given;
    if (!take_row(self, line)) {
        take_header(self, line->text);
        return false;
    }
    return !is_of_another_analyser(self) &&
           tl_uart_survey_add(&self->survey, radixes, cell(self, NAME), cell(self, VALUE));
}

static const char *settle(void *given, tl_pool *pool)
{
    state *self = given;
    self->layout.delimiter = '\0';
    self->is_in_quotes = false;
    return tl_uart_survey_settle(&self->survey, radixes, pool);
}

/* Returns false for anything but seconds, such as a date. Either mark may be the decimal point. */
static bool parse_time(const char *text, double *time)
{
    double scale = tl_scan_word(&text, "-") ? -1 : 1;
    bool is_fraction = false;
    for (*time = 0; tl_digit(*text) < 10 || *text == '.' || *text == ','; text++) {
        bool is_digit = tl_digit(*text) < 10;
        *time = is_digit ? *time * 10 + tl_digit(*text) : *time;
        scale /= is_digit && is_fraction ? 10 : 1;
        is_fraction |= !is_digit;
    }
    uint64_t exponent = 0;
    if (tl_scan_word(&text, "e-") && tl_scan_digits(&text, 10, &exponent) > 2)
        return false;
    while (exponent--)
        scale /= 10;
    *time *= scale;
    return !*text;
}

/* A spreadsheet rounds times, so only a clear step back counts. */
static void check_time(state *self, tl_dump_builder *to)
{
    double time;
    if (!parse_time(cell(self, TIME), &time))
        return;
    if (self->has_time && self->time - time > 1e-7 + 1e-8 * (time < 0 ? -time : time))
        tl_dump_lose(to, 0, "its time goes back");
    self->has_time = true;
    self->time = time;
}

static bool is_flagged(const char *text)
{
    return *text && !tl_is_word(text, "false");
}

static void read_row(state *self, tl_dump_builder *to)
{
    const char *value = cell(self, VALUE);
    /* Where nothing is quoted, a space has gone with those around the cell. */
    bool is_space = !*value && self->survey.radix->parse == ascii &&
                    self->layout.columns[VALUE] < self->cells.count;
    int byte = is_space ? ' ' : self->survey.radix->parse(value);
    check_time(self, to);
    if (is_flagged(cell(self, ERROR)) || is_flagged(cell(self, OTHER_ERROR)) ||
        (byte < 0 && tl_mentions(value, "error")))
        tl_dump_lose(to, 0, "the analyser found an error in its byte");
    else if (byte < 0)
        tl_dump_lose(to, 0, "its value is no byte");
    else
        tl_dump_append(to, &(uint8_t){(uint8_t)byte}, 1);
}

static void read_line(void *given, const tl_text_line *line, tl_dump_builder *to)
{
    state *self = given;
    const char *text = line->text;
    bool is_rest = self->is_in_quotes && *text == '"';
    self->is_in_quotes &= !*text;
    if (is_rest && (tl_mentions(text, "framing") || tl_mentions(text, "parity"))) {
        tl_dump_retract(to, 1);
        tl_dump_lose(to, 0, "the analyser found an error in its byte");
    }
    if (is_rest || !text[strspn(text, ",;\t\" ")])
        return;
    if (!take_row(self, line)) {
        if (!take_header(self, text) && *text != '#')
            tl_dump_doubt(to);
    } else if (!is_of_another_analyser(self)) {
        read_row(self, to);
    }
}

const tl_dump_form tl_saleae_form = {
    .name = "a Saleae table of serial bytes",
    .state_size = sizeof(state),
    .survey = survey,
    .settle = settle,
    .read = read_line,
};
