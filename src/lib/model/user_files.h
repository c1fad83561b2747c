/* The code files that the options give. */
#ifndef TRACELOOM_MODEL_GIVEN_H
#define TRACELOOM_MODEL_GIVEN_H

#include "model/capture.h"

typedef struct tl_user_file {
    tl_module *module;
    bool is_binary; /* plain bytes, even if they are an ELF file's */
    bool has_base;
    uint64_t base;
    bool used; /* a recording has placed it */
} tl_user_file;

/* Opens them into a list of tl_user_file. Returns a tl_status. */
int tl_user_file_open(tl_capture *capture, tl_list *given, tl_error *error);

/* Adds one's parts to a list of tl_mapping, those that may be hidden first. */
void tl_user_file_place(tl_capture *capture, const tl_user_file *given, tl_list *mappings);

/* The address that "@BASE" moves: that of the first page of an ELF file, as linked. */
uint64_t tl_user_file_link_base(const tl_module *module);

#endif
