/* A set of counts as the bytes of a file. */
#ifndef TRACELOOM_COUNTS_FILE_H
#define TRACELOOM_COUNTS_FILE_H

#include "fields.h"
#include "formats/counts/set.h"
#include "text.h"

#define TL_COUNTS_MAGIC "TLCOUNTS"

enum {
    TL_COUNTS_MAGIC_SIZE = sizeof TL_COUNTS_MAGIC - 1,
    TL_MOST_COUNTS_BYTES = 1 << 30,
    TL_MOST_COUNTS_ROWS = 1 << 25,
};

/* Checks a file's version, size and checksum, and finds its body. Returns a tl_status. */
int tl_counts_file_unwrap(const char *path, tl_fields file, tl_fields *body, tl_error *error);

/* Adds a body's rows to the set, and does not join them. Returns NULL, or what is wrong with the
 * bytes before those that are left. */
const char *tl_counts_file_read(tl_count_set *set, tl_fields *body);

/* Adds the whole file of a set that has been joined. Returns false if it is past the limits. */
bool tl_counts_file_write(const tl_count_set *set, tl_text *to);

#endif
