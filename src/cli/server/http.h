/* The viewer's HTTP server. It listens on loopback, and lets a request through only if it is a GET
 * that names this host and has the token. */
#ifndef TRACELOOM_CLI_SERVER_HTTP_H
#define TRACELOOM_CLI_SERVER_HTTP_H

#include "text.h"

typedef struct cli_http cli_http;
typedef struct cli_http_request cli_http_request;

enum {
    CLI_HTTP_OK = 200,
    CLI_HTTP_BAD_REQUEST = 400,
    CLI_HTTP_NOT_FOUND = 404,
    CLI_HTTP_FAILED = 500,
    CLI_HTTP_NOT_READY = 503,
};

typedef struct cli_http_reply {
    unsigned status;
    const char *type;
    tl_text body;
} cli_http_reply;

/* `path` is what follows the token and its slash. It is called on many threads at once. */
typedef void cli_http_handler(void *user, const cli_http_request *request, const char *path,
                              cli_http_reply *reply);

/* The port 0 is any. Returns NULL, having said why. */
cli_http *cli_http_start(unsigned port, cli_http_handler *handler, void *user);

/* Waits for the handlers to return. */
void cli_http_stop(cli_http *http);

const char *cli_http_url(const cli_http *http);

/* Returns a parameter of the query, or NULL. */
const char *cli_http_parameter(const cli_http_request *request, const char *name);

/* Returns whether the client has closed the connection, and so wants no reply. */
bool cli_http_is_abandoned(const cli_http_request *request);

#endif
