/* Text dumps among a capture's files, whether they hold trace, code or memory. */
#ifndef TRACELOOM_MODEL_DUMP_FILES_H
#define TRACELOOM_MODEL_DUMP_FILES_H

#include "dumps/dump.h"
#include "model/capture.h"

/* Reads a file of code or memory, and warns of what is wrong with it. The dump has no form if the
 * file is not one; otherwise no piece is empty. `base` is NULL, or the address of its first byte,
 * which it needs if it has none of its own. Returns a tl_status. */
int tl_capture_read_dump(tl_capture *capture, tl_file *file, const uint64_t *base, tl_dump *dump,
                         tl_error *error);

/* Warns of the dump's bad lines, and of the lines that are missing between its pieces. Unless
 * `is_one_block`, its form or its commands may leave out what they like. */
void tl_capture_warn_of_dump(tl_capture *capture, const char *path, const tl_dump *dump,
                             bool is_one_block);

#endif
