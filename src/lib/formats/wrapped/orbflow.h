/* ORBFLOW, which orbuculum serves and saves. A frame is a stream's tag, some of its bytes and a
 * checksum. It is stuffed by COBS, and ends with a zero. */
#ifndef TRACELOOM_WRAPPED_ORBFLOW_H
#define TRACELOOM_WRAPPED_ORBFLOW_H

#include "detect/sample.h"

/* A file starts with this, and a socket's stream does not. */
#define TL_ORBFLOW_SIGNATURE "%%ORBFLOW1.0.0%%"

enum { TL_ORBFLOW_LONGEST = 8300 }; /* This allows for 8 KiB, stuffing and the signature. */

bool tl_orbflow_recognise(tl_bytes head);

/* Whether more bytes could show these to be ORBFLOW, although they would pass for trace. */
bool tl_orbflow_may_follow(tl_bytes head);

/* Removes the signature from the start of some bytes, and returns whether they had it. */
bool tl_orbflow_skip_signature(tl_bytes *bytes);

/* Takes a frame without its zero, and gives its tag and then its data, and their size. Returns
 * NULL, or what is wrong with the frame. */
const char *tl_orbflow_unpack(tl_bytes frame, uint8_t plain[TL_ORBFLOW_LONGEST], size_t *size);

#endif
