/* What each of one DWT's comparators watches, by all the evidence so far. */
#ifndef TRACELOOM_WATCH_COMPARATORS_H
#define TRACELOOM_WATCH_COMPARATORS_H

#include "code/variables.h"
#include "watch/evidence.h"

#include <traceloom/capture.h>

typedef struct tl_comparators tl_comparators;

/* A variable or a part of one; or else a comparator, with what is known of its address. */
typedef struct tl_watched {
    const char *name;
    const tl_type *type; /* This is NULL unless the access is the whole of a scalar. */
    uint32_t address;
    uint8_t size;
    bool has_address;
    bool is_variable;
    bool is_part; /* It is a member or an element. */
} tl_watched;

/* It lives in the pool, which also notes any lack of memory. It may return NULL. */
tl_comparators *tl_comparators_new(const tl_source *source, tl_pool *pool);
void tl_comparators_release(tl_comparators *comparators);

/* Whether a source may have watches, and they or their evidence may be in this element. */
bool tl_comparators_want(const tl_source *source, const tl_element *element);

/* Takes the source's elements in order, as evidence if it `learns`. It gives and returns what
 * tl_evidence_pair() does. */
bool tl_comparators_take(tl_comparators *comparators, const tl_element *element, bool learns,
                         tl_sighting *sighting);

/* The result lasts as long as the pool, and is never NULL. */
const tl_watched *tl_comparators_judge(tl_comparators *comparators, const tl_sighting *sighting);

#endif
