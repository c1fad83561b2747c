#include "server/http.h"

#include "output/streams.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <microhttpd.h>
#include <strings.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TOKEN_BYTES = 16, TOKEN_DIGITS = 2 * TOKEN_BYTES, URL_SIZE = 80 };
enum { MOST_CONNECTIONS = 64, IDLE_SECONDS = 60, THREAD_STACK = 1 << 20 };

#define FUNCTIONS(row)                                                                       \
    row(start_daemon) row(stop_daemon) row(lookup_connection_value) row(get_connection_info) \
        row(create_response_from_buffer) row(add_response_header) row(queue_response)        \
            row(destroy_response)
#define DECLARE(name) __typeof__(MHD_##name) *name; /* NOLINT(bugprone-macro-parentheses) */

struct cli_http {
    FUNCTIONS(DECLARE)
    struct MHD_Daemon *daemon;
    cli_http_handler *handler;
    void *user;
    char token[TOKEN_DIGITS + 1];
    char url[URL_SIZE];
};

struct cli_http_request {
    const cli_http *http;
    struct MHD_Connection *connection;
};

static bool bind_function(void *library, const char *name, void *function)
{
    void *found = dlsym(library, name);
    memcpy(function, &found, sizeof found);
    return found;
}

/* The library is loaded only here, since its TLS libraries would slow every command's start. */
static bool load(cli_http *self)
{
    void *library = dlopen("libmicrohttpd.so.12", RTLD_LAZY | RTLD_NODELETE);
#define BIND(name) &&bind_function(library, "MHD_" #name, &self->name)
    bool is_loaded = library FUNCTIONS(BIND);
    if (!is_loaded)
        cli_say("the viewer needs libmicrohttpd: %s", dlerror());
    if (library)
        dlclose(library);
    return is_loaded;
}

const char *cli_http_parameter(const cli_http_request *request, const char *name)
{
    return request->http->lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

bool cli_http_is_abandoned(const cli_http_request *request)
{
    const union MHD_ConnectionInfo *info =
        request->http->get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    char byte;
    ssize_t waiting = info ? recv(info->connect_fd, &byte, 1, MSG_PEEK | MSG_DONTWAIT) : 1;
    return !waiting || (waiting < 0 && errno == ECONNRESET);
}

/* Another site's name can be made to lead here, but its pages then send that name. The port may be
 * any, since a tunnel changes it. */
static bool is_own_host(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < TL_COUNT(names); i++) {
        size_t length = strlen(names[i]);
        if (strncasecmp(host, names[i], length) != 0)
            continue;
        const char *rest = host + length;
        return !*rest || (*rest == ':' && !rest[1 + strspn(rest + 1, "0123456789")]);
    }
    return false;
}

/* The time that it takes does not show how much of the token is right. */
static bool has_token(const cli_http *self, const char *path)
{
    if (strlen(path) < TOKEN_DIGITS + 2 || *path != '/' || path[TOKEN_DIGITS + 1] != '/')
        return false;
    unsigned difference = 0;
    for (size_t i = 0; i < TOKEN_DIGITS; i++)
        difference |= (unsigned)(path[i + 1] ^ self->token[i]);
    return !difference;
}

static enum MHD_Result send_reply(const cli_http *self, struct MHD_Connection *connection,
                                  cli_http_reply *reply)
{
    const char *const headers[][2] = {
        {"Content-Type", reply->type},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
         "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "no-referrer"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    struct MHD_Response *response =
        reply->body.failed ? NULL
                           : self->create_response_from_buffer(reply->body.size, reply->body.bytes,
                                                               MHD_RESPMEM_MUST_FREE);
    if (!response) {
        tl_text_release(&reply->body);
        return MHD_NO;
    }
    enum MHD_Result result = MHD_YES;
    for (size_t i = 0; i < TL_COUNT(headers) && result == MHD_YES; i++)
        result = self->add_response_header(response, headers[i][0], headers[i][1]);
    if (result == MHD_YES)
        result = self->queue_response(connection, reply->status, response);
    self->destroy_response(response);
    return result;
}

/* NOLINTBEGIN(readability-non-const-parameter): the library fixes the type. */
static enum MHD_Result serve(void *user, struct MHD_Connection *connection, const char *path,
                             const char *method, const char *version, const char *upload,
                             size_t *upload_size, void **state)
/* NOLINTEND(readability-non-const-parameter) */
{
    cli_http *self = user;
    cli_http_reply reply = {MHD_HTTP_FORBIDDEN, .type = "text/plain; charset=utf-8"};
    (void)version, (void)upload;
    if (!is_own_host(self->lookup_connection_value(connection, MHD_HEADER_KIND, "Host"))) {
        tl_text_add(&reply.body, "This server answers only to 127.0.0.1 and localhost.\n");
    } else if (!has_token(self, path)) {
        tl_text_add(&reply.body, "Use the whole address that traceloom view printed.\n");
    } else if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        reply.status = MHD_HTTP_METHOD_NOT_ALLOWED;
    } else if (!*state) {
        /* A reply to the first call, which brings only the headers, would end the connection. */
        *state = self;
        return MHD_YES;
    } else if (*upload_size) {
        return MHD_NO;
    } else {
        self->handler(self->user, &(cli_http_request){self, connection}, path + TOKEN_DIGITS + 2,
                      &reply);
    }
    return send_reply(self, connection, &reply);
}

/* Returns the socket, or -1 having said why. */
static int listen_on(unsigned *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)*port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (listener >= 0 && !setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) &&
        !bind(listener, (struct sockaddr *)&address, size) && !listen(listener, MOST_CONNECTIONS) &&
        !getsockname(listener, (struct sockaddr *)&address, &size)) {
        *port = ntohs(address.sin_port);
        return listener;
    }
    cli_say("cannot listen on port %u of 127.0.0.1: %s", *port, strerror(errno));
    if (listener >= 0)
        close(listener);
    return -1;
}

static bool make_token(cli_http *self)
{
    uint8_t bytes[TOKEN_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes) {
        cli_say("cannot make a random token: %s", strerror(errno));
        return false;
    }
    for (size_t i = 0; i < TOKEN_BYTES; i++)
        snprintf(self->token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

cli_http *cli_http_start(unsigned port, cli_http_handler *handler, void *user)
{
    cli_http *self = calloc(1, sizeof *self);
    int listener = self && load(self) && make_token(self) ? listen_on(&port) : -1;
    if (!self)
        cli_say("out of memory");
    if (listener >= 0) {
        self->handler = handler;
        self->user = user;
        snprintf(self->url, sizeof self->url, "http://127.0.0.1:%u/%s/", port, self->token);
        self->daemon =
            self->start_daemon(MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                                   MHD_USE_POLL | MHD_USE_ITC,
                               0, NULL, NULL, serve, self, MHD_OPTION_LISTEN_SOCKET, listener,
                               MHD_OPTION_CONNECTION_LIMIT, (unsigned)MOST_CONNECTIONS,
                               MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                               MHD_OPTION_THREAD_STACK_SIZE, (size_t)THREAD_STACK, MHD_OPTION_END);
        if (self->daemon)
            return self;
        cli_say("cannot start the server");
    }
    free(self);
    return NULL;
}

void cli_http_stop(cli_http *self)
{
    if (self)
        self->stop_daemon(self->daemon);
    free(self);
}

const char *cli_http_url(const cli_http *self)
{
    return self->url;
}
