/* What a raw buffer gains from having been a text dump. */
#ifndef TRACELOOM_TEXT_BUFFER_H
#define TRACELOOM_TEXT_BUFFER_H

#include "formats/format.h"

/* Widens the file's holes to whole frames, and makes a write pointer that is one of the dump's
 * addresses an offset. */
void tl_buffer_fit_dump(tl_capture *capture, const tl_buffer_entry *buffer,
                        const tl_opening *opening);

#endif
