/* What the viewer's server has at each path: the page, and a viewer's answers as JSON. */
#ifndef TRACELOOM_CLI_SERVER_SITE_H
#define TRACELOOM_CLI_SERVER_SITE_H

#include "run.h"
#include "server/http.h"

#include <pthread.h>
#include <stdatomic.h>

typedef enum cli_site_state { CLI_SITE_INDEXING, CLI_SITE_READY, CLI_SITE_FAILED } cli_site_state;

typedef struct cli_site {
    const cli_run *run;
    tl_viewer *viewer;
    /* Once this has left CLI_SITE_INDEXING, the run and the error no longer change. */
    _Atomic cli_site_state state;
    tl_error error;
    _Atomic bool is_closing;
    _Atomic bool has_visitor;
    _Atomic double progress; /* This is the share of the latest long work that is done. */

    /* Questions take turns with the viewer, in the order in which they came. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    uint64_t tickets;
    uint64_t serving;
} cli_site;

cli_http_handler cli_site_serve;

#endif
