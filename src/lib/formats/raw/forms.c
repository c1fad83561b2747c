#include "formats/raw/forms.h"

#include "array.h"

#include <regex.h>

enum { EXAMINED = 32 << 10, MOST_LINES = 200, LONGEST_LINE = 256, ENOUGH_LINES = 16 };

#define HEX "[0-9a-f]"

/* The first that fits is taken. */
static const tl_form forms[] = {
    {"a program, not trace", "give_as_code", .signature = "\177ELF"},
    {"a zip archive", "unpack", .signature = "PK\003\004"},
    {"a tar archive", "unpack", .signature = "ustar", .signature_place = 257},
    {"a library of object code, not trace", "", .signature = "!<arch>\n"},
    {"a Saleae export of a pin's edges, which is not read", "export_bytes",
     .signature = "<SALEAE>"},
    {"GDB's dump of memory, but not in hexadecimal", "dump_in_hex",
     .line = "^0x" HEX "+( <.*>)?:(\t-?[0-9]+)+$"},
    {"a dump from hexdump or od that does not show its radix", "dump_bytes",
     .line = "^" HEX "{6,8}( +" HEX "{2,}){4,}( +[|>].*)?$"},
};

/* Copies the next line with no space around it, and moves `rest` past it. */
static void take_line(tl_bytes *rest, char *line)
{
    size_t size = 0;
    while (size < rest->size && rest->start[size] != '\n' && rest->start[size] != '\r')
        size++;
    tl_bytes own = {rest->start, size};
    *rest = tl_bytes_after(*rest, size + 1);
    while (own.size && own.start[0] <= ' ')
        own = tl_bytes_after(own, 1);
    own = tl_bytes_head(own, LONGEST_LINE);
    while (own.size && own.start[own.size - 1] <= ' ')
        own.size--;
    for (size_t i = 0; i < own.size; i++)
        line[i] = (char)(own.start[i] < 0x80 ? own.start[i] : '?');
    line[own.size] = '\0';
}

/* Prompts and banners may stand among the lines, and a star for lines that repeat. */
static bool has_lines(tl_bytes text, const char *pattern)
{
    regex_t expression;
    if (regcomp(&expression, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB))
        return false;
    size_t lines = 0;
    size_t matches = 0;
    while (text.size && lines < MOST_LINES && matches < ENOUGH_LINES) {
        char line[LONGEST_LINE + 1];
        take_line(&text, line);
        lines += *line && strcmp(line, "*") != 0;
        matches += *line && !regexec(&expression, line, 0, NULL, 0);
    }
    regfree(&expression);
    return matches >= ENOUGH_LINES || 2 * matches > lines;
}

/* Returns the text with no byte-order mark, or nothing if the bytes are not text. */
static tl_bytes as_text(tl_bytes head)
{
    static const char mark[] = "\xef\xbb\xbf";
    for (size_t i = 0; i < head.size; i++)
        if (head.start[i] < ' ' && (!head.start[i] || !strchr("\t\n\r\033", head.start[i])))
            return (tl_bytes){0};
    return head.size >= 3 && !memcmp(head.start, mark, 3) ? tl_bytes_after(head, 3) : head;
}

static bool has_signature(tl_bytes head, const tl_form *form)
{
    tl_bytes rest = tl_bytes_after(head, form->signature_place);
    size_t size = strlen(form->signature);
    return rest.start && rest.size >= size && !memcmp(rest.start, form->signature, size);
}

const tl_form *tl_form_find(tl_bytes head)
{
    head = tl_bytes_head(head, EXAMINED);
    tl_bytes text = as_text(head);
    for (const tl_form *form = forms; form < forms + TL_COUNT(forms); form++)
        if (form->signature ? has_signature(head, form) : text.size && has_lines(text, form->line))
            return form;
    return NULL;
}
