/* A source as the user gives it: PROTOCOL[,id=N][,REGISTER=VALUE]... */
#ifndef TRACELOOM_RAW_SPEC_H
#define TRACELOOM_RAW_SPEC_H

#include "detect/settings.h"
#include "support/pool.h"

typedef struct tl_spec {
    tl_guess guess;
    bool has_id;
    unsigned id;
    bool used;
} tl_spec;

/* Returns a tl_status. */
int tl_spec_parse(tl_pool *pool, const char *text, tl_spec *spec, tl_error *error);

/* The same form, in full. */
const char *tl_spec_text(tl_pool *pool, const tl_guess *guess, unsigned id);

#endif
