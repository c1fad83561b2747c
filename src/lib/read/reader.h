/* Reading a capture's packets or elements in order, on the caller's thread. */
#ifndef TRACELOOM_READ_READER_H
#define TRACELOOM_READ_READER_H

typedef struct tl_reader tl_reader;

void tl_reader_free(tl_reader *reader);

#endif
