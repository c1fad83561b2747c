/* One line about a packet or element: "0x10 kind name=value flag", or the same as a JSON object. */
#ifndef TRACELOOM_COMMON_LINE_H
#define TRACELOOM_COMMON_LINE_H

#include "json.h"

#include <traceloom.h>

typedef struct tl_line {
    tl_text *text;
    bool json;
} tl_line;

static inline void tl_line_key(tl_line line, const char *name)
{
    tl_text_add(line.text, line.json ? ",\"" : " ");
    tl_text_add(line.text, name);
    tl_text_add(line.text, line.json ? "\":" : "=");
}

static inline void tl_line_end(tl_line line)
{
    tl_text_add(line.text, line.json ? "}\n" : "\n");
}

static inline void tl_line_number(tl_line line, const char *name, uint64_t value)
{
    tl_line_key(line, name);
    tl_text_add_decimal(line.text, value);
}

static inline void tl_line_hex(tl_line line, const char *name, uint64_t value)
{
    const char *quote = line.json ? "\"" : "";
    tl_line_key(line, name);
    tl_text_add(line.text, quote);
    tl_text_add_hex(line.text, value);
    tl_text_add(line.text, quote);
}

static inline void tl_line_text(tl_line line, const char *name, const char *value)
{
    tl_line_key(line, name);
    if (line.json)
        tl_json_quote(line.text, value, strlen(value));
    else
        tl_text_add_shown(line.text, value);
}

/* `key` is what JSON calls the `name`. Text shows the offset only if asked. */
static inline void tl_line_start(tl_line line, unsigned id, uint64_t offset, bool shows_offset,
                                 const char *key, const char *name)
{
    if (line.json) {
        tl_text_add(line.text, "{\"id\":");
        tl_text_add_decimal(line.text, id);
        tl_line_number(line, "offset", offset);
        tl_line_text(line, key, name);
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

/* Adds the flag only if it is set. */
static inline void tl_line_flag(tl_line line, const char *name, bool value)
{
    if (!value)
        return;
    tl_text_add(line.text, line.json ? ",\"" : " ");
    tl_text_add(line.text, name);
    tl_text_add(line.text, line.json ? "\":true" : "");
}

/* Free text, which ends a line of text; JSON calls it "text". */
static inline void tl_line_words(tl_line line, const char *bytes, size_t size)
{
    tl_text_add(line.text, line.json ? ",\"text\":" : ": ");
    if (line.json)
        tl_json_quote(line.text, size ? bytes : "", size);
    else
        tl_text_add_escaped(line.text, size ? bytes : "", size, "", "\\x");
}

#endif
