/* A dump of a Micro Trace Buffer, or of the RAM that one lies in. */
#ifndef TRACELOOM_RAW_MTB_H
#define TRACELOOM_RAW_MTB_H

#include "detect/mtb.h"
#include "formats/format.h"
#include "formats/raw/sources.h"

typedef struct tl_raw_mtb {
    tl_mtb_dump dump;
    tl_mtb_span span;
} tl_raw_mtb;

/* Returns the spec that names the protocol, or NULL. */
tl_spec *tl_raw_mtb_spec(const tl_raw_sources *sources);

/* Looks for packets in the head of a file. The sources have their code. Release it afterwards. */
tl_raw_mtb tl_raw_mtb_find(tl_raw_sources *sources, const tl_opening *opening);
void tl_raw_mtb_release(tl_raw_mtb *found);

/* Adds the buffer, oldest packet first, and its source. Returns a tl_status. */
int tl_raw_mtb_load(tl_raw_sources *sources, const tl_raw_mtb *found, tl_file *file,
                    tl_error *error);

#endif
