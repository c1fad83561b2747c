/* A table that forgets: it keeps at least the latest TL_RECENT_KEYS keys, and at most twice that.
 */
#ifndef TRACELOOM_LOGS_RECENT_H
#define TRACELOOM_LOGS_RECENT_H

#include "table.h"

enum { TL_RECENT_KEYS = 1 << 16 };

/* It starts zeroed. */
typedef struct tl_recent {
    tl_table young;
    tl_table old;
    bool failed; /* for lack of memory */
} tl_recent;

static inline void tl_recent_release(tl_recent *recent)
{
    tl_table_release(&recent->young);
    tl_table_release(&recent->old);
}

static inline void tl_recent_put(tl_recent *recent, tl_key key, uint64_t number)
{
    if (recent->young.count == TL_RECENT_KEYS) {
        tl_table_release(&recent->old);
        recent->old = recent->young;
        recent->young = (tl_table){0};
    }
    tl_table_slot *slot = tl_table_slot_for(&recent->young, key);
    recent->failed |= !slot;
    if (slot)
        slot->number = number;
}

/* 0 for a key that is not there. */
static inline uint64_t tl_recent_get(const tl_recent *recent, tl_key key)
{
    const tl_table_slot *slot = tl_table_find(&recent->young, key);
    return slot ? slot->number : tl_table_number(&recent->old, key);
}

#endif
