/* The marks that a listener puts among the bytes that it saves, once its stream has broken.
 *
 * A file with no break has no mark. After the first break a reminder follows at least every
 * TL_MARK_PERIOD bytes, so the end of a file shows whether it has marks, wherever it was cut. */
#ifndef TRACELOOM_WRAPPED_MARKS_H
#define TRACELOOM_WRAPPED_MARKS_H

/* A mark is this, and one byte for its kind. No byte is the header of an ITM packet, so that a
 * reader which knows nothing of marks sees damage. The first occurs only once. */
#define TL_MARK_START "\xf4\x04\x74\x14\x64\x24\x54\x34\x44\x04\x04\x74\x74\x14\x54"

enum { TL_MARK_BREAK = 0x04, TL_MARK_REMINDER = 0x14 };
enum { TL_MARK_SIZE = sizeof TL_MARK_START, TL_MARK_PERIOD = 64 << 10 };

#endif
