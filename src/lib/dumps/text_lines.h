/* The lines of a text file or of a terminal's log, as they looked on the screen. */
#ifndef TRACELOOM_DUMPS_TEXT_LINES_H
#define TRACELOOM_DUMPS_TEXT_LINES_H

#include "support/file.h"
#include "text.h"

typedef struct tl_text_line {
    /* This is ASCII, with no colour codes, prompts or space at its ends. It may be empty. */
    const char *text;
    uint64_t number;
    bool has_prompt;
    bool ends_in_return; /* A carriage return ends it, with no line feed. */
} tl_text_line;

typedef void tl_text_line_taker(void *user, const tl_text_line *line);

/* Whether the first bytes of a file are text in ASCII, UTF-8 or UTF-16. */
bool tl_is_text(const uint8_t *head, size_t size);

/* Gives each line of the file's first `size` bytes. Returns 0 or an errno value. */
int tl_text_lines_read(tl_file *file, uint64_t size, tl_text_line_taker *take, void *user);

#endif
