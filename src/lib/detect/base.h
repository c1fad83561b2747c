/* Working out where a position-independent A64 program was loaded. */
#ifndef TRACELOOM_DETECT_BASE_H
#define TRACELOOM_DETECT_BASE_H

#include "detect/sample.h"
#include "model/user_files.h"

/* Adds the addresses in a source's ETMv4 or ETE packets to a set. Returns false without memory. */
bool tl_base_gather(tl_table *addresses, const tl_decoder_options *options, tl_bytes bytes);

/* Sets the base if one stands out. Returns false without memory. */
bool tl_base_detect(tl_user_file *file, const tl_table *addresses);

#endif
