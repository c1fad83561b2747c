/* The binaries that a set of counts names. */
#ifndef TRACELOOM_COUNTS_BINARIES_H
#define TRACELOOM_COUNTS_BINARIES_H

#include "code/build.h"
#include "formats/counts/set.h"
#include "model/capture.h"

/* These take the number of a row of binaries, in a set that has been joined. */

/* Its strings are the set's. */
tl_build tl_counted_build(const tl_count_set *set, uint64_t number);

/* Returns the ELF file of that build where the capture's options lead to one, or NULL with the
 * reason in `problem`. */
tl_binary *tl_counted_file(tl_capture *capture, const tl_count_set *set, uint64_t number,
                           const char **problem);

/* Returns a new binary of the capture's that has the set's functions, or NULL without memory. With
 * NULL for `file`, it has segments but neither bytes nor lines. */
tl_binary *tl_counted_binary_new(tl_capture *capture, const tl_count_set *set, uint64_t number,
                                 const tl_binary *file);

#endif
