#include "output/line.h"

#include "json.h"

static void add_name(cli_line line, const char *name)
{
    tl_text_add(line.text, line.json ? ",\"" : " ");
    tl_text_add(line.text, name);
    tl_text_add(line.text, line.json ? "\":" : "=");
}

void cli_line_start(cli_line line, unsigned id, uint64_t offset, bool shows_offset, const char *key,
                    const char *name)
{
    if (line.json) {
        tl_text_add(line.text, "{\"id\":");
        tl_text_add_decimal(line.text, id);
        cli_line_number(line, "offset", offset);
        cli_line_text(line, key, name);
        return;
    }
    tl_text_add_hex(line.text, id);
    if (shows_offset) {
        tl_text_add(line.text, " @");
        tl_text_add_decimal(line.text, offset);
    }
    tl_text_add(line.text, " ");
    tl_text_add(line.text, name);
}

void cli_line_end(cli_line line)
{
    tl_text_add(line.text, line.json ? "}\n" : "\n");
}

void cli_line_number(cli_line line, const char *name, uint64_t value)
{
    add_name(line, name);
    tl_text_add_decimal(line.text, value);
}

void cli_line_hex(cli_line line, const char *name, uint64_t value)
{
    const char *quote = line.json ? "\"" : "";
    add_name(line, name);
    tl_text_add(line.text, quote);
    tl_text_add_hex(line.text, value);
    tl_text_add(line.text, quote);
}

void cli_line_text(cli_line line, const char *name, const char *value)
{
    add_name(line, name);
    if (line.json)
        tl_json_quote(line.text, value, strlen(value));
    else
        tl_text_add_shown(line.text, value);
}

void cli_line_flag(cli_line line, const char *name, bool value)
{
    if (!value)
        return;
    tl_text_add(line.text, line.json ? ",\"" : " ");
    tl_text_add(line.text, name);
    tl_text_add(line.text, line.json ? "\":true" : "");
}

void cli_line_words(cli_line line, const char *bytes, size_t size)
{
    tl_text_add(line.text, line.json ? ",\"text\":" : ": ");
    if (line.json)
        tl_json_quote(line.text, size ? bytes : "", size);
    else
        tl_text_add_escaped(line.text, size ? bytes : "", size, "", "\\x");
}
