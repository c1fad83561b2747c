#include "dumps/text_lines.h"

#include "dumps/scan.h"

#include <errno.h>

enum { BLOCK = 16 << 10 };
enum { ESCAPE = 0x1b, TCL_END = 0x1a, TELNET_COMMAND = 0xff };
enum { NO_BREAK_SPACE = 0xa0, BYTE_ORDER_MARK = 0xfeff };

typedef enum text_encoding { BYTES, UTF16_LITTLE, UTF16_BIG } text_encoding;
typedef enum escape { PLAIN, ESCAPED, IN_CONTROL, IN_TITLE } escape;

typedef struct reader {
    tl_text_line_taker *take;
    void *user;
    text_encoding encoding;
    bool has_line_feeds;
    escape escape;
    uint32_t recent; /* These are the last bytes, the latest lowest. */
    bool has_return; /* The line has ended, but a line feed may yet belong to it. */
    uint64_t number;
    tl_text text;
} reader;

static text_encoding encoding_of(const uint8_t *head, size_t size)
{
    if (size < 4)
        return BYTES;
    if ((head[0] == 0xff && head[1] == 0xfe) || (head[0] && !head[1] && head[2] && !head[3]))
        return UTF16_LITTLE;
    if ((head[0] == 0xfe && head[1] == 0xff) || (!head[0] && head[1] && !head[2] && head[3]))
        return UTF16_BIG;
    return BYTES;
}

static size_t unit_size(text_encoding encoding)
{
    return encoding == BYTES ? 1 : 2;
}

static unsigned unit_at(const uint8_t *bytes, text_encoding encoding)
{
    return encoding == BYTES          ? bytes[0]
           : encoding == UTF16_LITTLE ? (unsigned)bytes[1] << 8 | bytes[0]
                                      : (unsigned)bytes[0] << 8 | bytes[1];
}

/* A telnet server sends commands of three bytes, and zeros to keep the connection alive. */
bool tl_is_text(const uint8_t *head, size_t size)
{
    text_encoding encoding = encoding_of(head, size);
    size_t step = unit_size(encoding);
    size_t printed = 0;
    size_t zeros = 0;
    size_t others = 0;
    for (size_t at = 0; at + step <= size; at += step) {
        unsigned unit = unit_at(head + at, encoding);
        at += unit == TELNET_COMMAND && encoding == BYTES ? 2 : 0;
        printed += unit >= ' ' && unit <= '~';
        zeros += !unit;
        others += unit && unit < ' ' && !strchr("\a\b\t\n\f\r\032\033", (int)unit);
    }
    return printed && 8 * zeros <= printed && 64 * others <= printed;
}

/* A pager's question stays on the line with the answer to it, or with the next output. */
static const char *skip_pager(const char *text)
{
    static const char *const pagers[][2] = {
        {"--Type <RET>", "paging--"}, {"---Type <return>", "quit---"}, {"--More", "--"}};
    for (size_t i = 0; *text == '-' && i < TL_COUNT(pagers); i++) {
        const char *rest = text;
        if (!tl_scan_word(&rest, pagers[i][0]) || !(rest = strstr(rest, pagers[i][1])))
            continue;
        rest += strlen(pagers[i][1]);
        return rest + (*rest && !rest[1]);
    }
    return text;
}

/* A terminal program may put the time of day before each line. */
static const char *skip_time(const char *text)
{
    size_t size = *text == '[' ? 1 + strspn(text + 1, "0123456789:.-/ T") : 0;
    return size > strlen("[0:00") && text[size] == ']' ? text + size + 1 : text;
}

static void skip_prompts(tl_text_line *line)
{
    static const char *const prompts[] = {"(gdb)", "J-Link>", "pyocd>", "gef>", "pwndbg>", ">"};
    for (const char *before = NULL; line->text != before;) {
        before = line->text;
        tl_scan_spaces(&line->text);
        line->text = skip_pager(skip_time(line->text));
        for (size_t i = 0; i < TL_COUNT(prompts); i++)
            line->has_prompt |= *line->text == *prompts[i] && tl_scan_word(&line->text, prompts[i]);
    }
}

static void end_line(reader *self, bool is_fed)
{
    tl_text *text = &self->text;
    while (text->size && tl_is_space(text->bytes[text->size - 1]))
        text->size--;
    tl_text_line line = {tl_text_string(text), self->number,
                         .ends_in_return = self->has_return && !is_fed};
    skip_prompts(&line);
    self->take(self->user, &line);
    /* An editor starts no line at a lone carriage return, unless the file has nothing else. */
    self->number += is_fed || !self->has_line_feeds;
    self->has_return = false;
    text->size = 0;
}

/* Returns whether the unit is part of a terminal's escape sequence. */
static bool is_escape(reader *self, unsigned unit)
{
    escape was = unit == '\n' ? PLAIN : self->escape;
    if (unit == ESCAPE)
        self->escape = ESCAPED;
    else if (was == ESCAPED)
        self->escape = unit == '[' ? IN_CONTROL : unit == ']' ? IN_TITLE : unit < '0' ? was : PLAIN;
    else if (was == PLAIN || (was == IN_CONTROL ? unit >= '@' : unit == '\a'))
        self->escape = PLAIN;
    return was != PLAIN || unit == ESCAPE;
}

/* Only two characters beyond ASCII mean anything in a dump. Each of the rest becomes one mark. */
static void add_foreign(reader *self, unsigned unit)
{
    tl_text *text = &self->text;
    bool is_utf8 = self->encoding == BYTES;
    if (!is_utf8 || unit >= 0xc0 || unit == NO_BREAK_SPACE) {
        bool follows_lead = is_utf8 && unit == NO_BREAK_SPACE && self->recent & 0x8000;
        text->size -= follows_lead && text->size;
        if (unit != BYTE_ORDER_MARK)
            tl_text_add(text, unit == NO_BREAK_SPACE ? " " : "?");
    } else if ((self->recent & 0xffffff) == 0xefbbbf && text->size) {
        text->size--;
    }
}

static void add_unit(reader *self, unsigned unit)
{
    self->recent = self->recent << 8 | (unit & 0xff);
    if (!unit || is_escape(self, unit))
        return;
    if (self->has_return && unit != '\r' && unit != '\n')
        end_line(self, false);
    if (unit == '\r')
        self->has_return = true;
    else if (unit == '\n' || unit == TCL_END)
        end_line(self, unit == '\n');
    else if (unit == '\b')
        self->text.size -= self->text.size != 0;
    else if (unit > '~')
        add_foreign(self, unit);
    else if (unit >= ' ' || unit == '\t')
        tl_text_add_bytes(&self->text, &(char){(char)unit}, 1);
}

int tl_text_lines_read(tl_file *file, uint64_t size, tl_text_line_taker *take, void *user)
{
    reader self = {take, user, .number = 1};
    uint8_t block[BLOCK];
    ptrdiff_t got = 0;
    for (uint64_t position = 0; position < size && !self.text.failed; position += BLOCK) {
        got = tl_file_read(file, position, block, (size_t)TL_MIN(size - position, BLOCK));
        if (got <= 0)
            break;
        if (!position) {
            self.encoding = encoding_of(block, (size_t)got);
            self.has_line_feeds = memchr(block, '\n', (size_t)got);
        }
        size_t step = unit_size(self.encoding);
        for (size_t at = 0; at + step <= (size_t)got; at += step)
            add_unit(&self, unit_at(block + at, self.encoding));
    }
    end_line(&self, false);
    int problem = got < 0 ? (int)-got : self.text.failed ? ENOMEM : 0;
    tl_text_release(&self.text);
    return problem;
}
