/* Resolving speculation ahead of the fast path. A look ahead shows which packets will be committed.
 * In a copy of those, what will be cancelled is made void, and mispredicted atoms are corrected.
 * The copy can then be followed as if it were not speculative. The twin is the queue. */
#ifndef TRACELOOM_ETM4_RESOLVE_H
#define TRACELOOM_ETM4_RESOLVE_H

#include "protocols/etm4/short_forms.h"

/* Within these, nothing that is resolved could have filled the queue. */
enum { TL_ETM4_RESOLVED_BYTES = 2048, TL_ETM4_DEEPEST_RESOLVED = 1024, TL_ETM4_MOST_QUEUED = 256 };

/* In the copy, commits and these are void. A void address keeps the low four bits of its header,
 * and still enters the history. */
enum { TL_ETM4_VOID_BYTE = 0x2f, TL_ETM4_FIRST_VOID_ADDRESS = 0x50 };

static inline bool tl_etm4_is_void_address(size_t header)
{
    return header - TL_ETM4_FIRST_VOID_ADDRESS < TL_ETM4_ADDRESS_HEADERS;
}

static inline bool tl_etm4_is_void(size_t header)
{
    return header == TL_ETM4_COMMIT_HEADER || header == TL_ETM4_VOID_BYTE ||
           tl_etm4_is_void_address(header);
}

typedef struct tl_etm4_resolved {
    size_t size;    /* The last of these bytes has an atom that is committed. */
    size_t scanned; /* So many bytes of the input were looked at. */
    size_t depth;   /* The input after those bytes commits so many P0 items from before it. */
    uint8_t bytes[TL_ETM4_RESOLVED_BYTES + TL_WORD_PACKETS];
} tl_etm4_resolved;

/* Resolves the start of an input, before which `depth` P0 items are uncommitted. If the size is not
 * 0, those are certain too. */
void tl_etm4_resolve(const tl_etm4_config *config, const tl_atoms headers[256],
                     const tl_input *input, size_t depth, tl_etm4_resolved *resolved);

#endif
