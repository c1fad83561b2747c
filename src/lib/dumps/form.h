/* A form of text is one descriptor, which dump.c lists. A file is surveyed whole before it is read,
 * since a line alone may not show its radix or its byte order. */
#ifndef TRACELOOM_DUMPS_FORM_H
#define TRACELOOM_DUMPS_FORM_H

#include "dumps/builder.h"

typedef struct tl_dump_form {
    const char *name;
    size_t state_size;     /* The state starts zeroed, and serves for both passes. */
    bool is_weakly_marked; /* Other text has a few lines that could pass for its own. */
    bool is_sparse;
    /* Returns whether the line has some of the bytes. */
    bool (*survey)(void *state, const tl_text_line *line);
    /* This is optional. It returns NULL, or why the text can be read in two ways. */
    const char *(*settle)(void *state, tl_pool *pool);
    void (*read)(void *state, const tl_text_line *line, tl_dump_builder *to);
    void (*finish)(void *state, tl_dump_builder *to); /* This is optional. */
} tl_dump_form;

extern const tl_dump_form tl_memory_rows_form, tl_intel_hex_form, tl_s_records_form,
    tl_word_list_form, tl_saleae_form, tl_sigrok_form;

#endif
