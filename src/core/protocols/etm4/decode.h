/* The ETMv4 and ETE decoder: finds sync, queues what packets say, and executes what is committed.
 */
#ifndef TRACELOOM_ETM4_DECODE_H
#define TRACELOOM_ETM4_DECODE_H

#include "protocols/etm4/config.h"

typedef struct tl_etm4_decoder tl_etm4_decoder;

/* Returns a tl_status; free the decoder either way. */
int tl_etm4_decoder_new(tl_etm4_decoder **decoder, const tl_etm4_config *config,
                        const tl_decoder_options *options, tl_error *error);
void tl_etm4_decoder_free(tl_etm4_decoder *decoder);

/* As the members of tl_protocol. */
void tl_etm4_decoder_reset(tl_etm4_decoder *decoder);
ptrdiff_t tl_etm4_decode(tl_etm4_decoder *decoder, tl_input *input, tl_element *elements,
                         size_t capacity);
size_t tl_etm4_fingerprint(const tl_etm4_decoder *decoder, void *bytes, size_t capacity);
uint64_t tl_etm4_skipped(const tl_etm4_decoder *decoder, tl_skip_reason reason);
void tl_etm4_select(tl_etm4_decoder *decoder, tl_code_version version);

#endif
