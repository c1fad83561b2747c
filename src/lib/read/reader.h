/* Reading a capture's packets or elements in order, on the caller's thread. */
#ifndef TRACELOOM_READ_READER_H
#define TRACELOOM_READ_READER_H

#include "model/capture.h"

typedef struct tl_reader tl_reader;

void tl_reader_free(tl_reader *reader);

/* Returns a reader of one source's elements, with no segments, or NULL. The cache must outlive it.
 * One reader of each buffer `counts` its bytes, and that one's source may be NULL. */
tl_reader *tl_reader_new_lane(tl_buffer_entry *buffer, const tl_source_entry *source, bool counts,
                              tl_code_cache *cache);

/* As tl_reader_elements(), for such a reader. */
ptrdiff_t tl_reader_read_lane(tl_reader *reader, tl_capture *capture, tl_element *elements,
                              size_t capacity, const tl_origin **origin);

/* As tl_capture_read(), but it gives every batch, whatever the filters say. */
ptrdiff_t tl_reader_elements(tl_capture *capture, tl_element *elements, size_t capacity,
                             const tl_origin **origin);

/* As tl_capture_visit(), with each batch as a stretch. The visitor has all four callbacks. */
int tl_reader_visit(tl_capture *capture, const tl_visitor *visitor);

ptrdiff_t tl_reader_packets(tl_capture *capture, tl_packet *packets, size_t capacity,
                            const tl_source **source);

#endif
