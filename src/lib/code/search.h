/* Finding files by build ID: in perf's caches, and anywhere under the folder that stands for the
 * recording's machine. Any thread may search. */
#ifndef TRACELOOM_CODE_SEARCH_H
#define TRACELOOM_CODE_SEARCH_H

#include "code/binary.h"
#include "code/source_map.h"
#include "table.h"
#include "text.h"

#include <traceloom/capture.h>

enum { TL_CACHES = 2 };

typedef struct tl_search {
    const char *symfs;                                    /* This and each cache may be NULL. */
    const char *caches[TL_CACHES];                        /* These are perf's build-ID caches. */
    bool (*notify)(void *user, const tl_warning *notice); /* This may be NULL. */
    void *user;
    tl_source_map source_map;
    _Atomic bool has_failed_server;

    pthread_mutex_t lock; /* This guards the rest. */
    bool has_index;
    tl_pool pool;
    tl_table index;
} tl_search;

/* The search keeps its strings in `pool`. Either folder may be NULL. */
void tl_search_init(tl_search *search, tl_pool *pool, const char *symfs, const char *cache);
void tl_search_release(tl_search *search);

/* Makes the path of a file in a cache's entry, such as "/elf". Returns false if there is no such
 * cache, or no build ID. */
bool tl_search_cache_path(const tl_search *search, size_t cache, const char *build_id,
                          const char *ending, tl_text *path);

/* Returns the path of a file under symfs that has this build ID and its code, or NULL. The first
 * search reads the header of every file there. */
const char *tl_search_code(tl_search *search, const char *build_id);

/* The same for one that has its lines, or else its symbols. */
const char *tl_search_debug_file(tl_search *search, const char *build_id);

/* Tells the capture's owner something, and returns the answer. `search` may be NULL. */
__attribute__((format(printf, 4, 5))) bool
tl_search_notify(tl_search *search, const char *code, const char *remedy, const char *format, ...);

/* Asks the debuginfod servers for the debug file of what `path` names. Returns the path of the
 * copy, to free(); or NULL. */
char *tl_search_server(tl_search *search, const char *build_id, const char *path);

#endif
