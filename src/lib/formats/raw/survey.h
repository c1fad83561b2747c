/* Choosing the parts of a raw file that detection reads. */
#ifndef TRACELOOM_RAW_SURVEY_H
#define TRACELOOM_RAW_SURVEY_H

#include "detect/explanation.h"
#include "formats/format.h"

/* Explains a file from its head and from windows all over the rest, or a stream from its head. Sets
 * `searched` to how far that was in vain. `write_pointer` may be NULL. Returns NULL without memory.
 */
tl_explanation *tl_raw_survey(const tl_opening *opening, const uint64_t *write_pointer,
                              uint64_t *searched);

/* Returns how many bytes come before the trace of an unframed file that has this identity. It is 0
 * if they are only fill, or if the protocol passes over them by itself. */
uint64_t tl_raw_skip_junk(const tl_opening *opening, const tl_identity *identity, bool *failed);

#endif
