/* Raw trace from a probe's server. */
#include "live/link.h"
#include "live/raw_stream.h"
#include "live/transport.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

enum { IDLE_SECONDS = 5, PROBES = 3 };

typedef struct state {
    tl_raw_stream stream; /* This alone belongs to the decoding thread. */
    tl_link link;
    struct sockaddr_storage server;
    socklen_t server_size;
} state;

/* A probe that loses power closes nothing, and nothing is ever sent that would show it. */
static void keep_alive(int socket)
{
    setsockopt(socket, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){IDLE_SECONDS}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPINTVL, &(int){IDLE_SECONDS}, sizeof(int));
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPCNT, &(int){PROBES}, sizeof(int));
}

static int connect_to(tl_receiver *receiver, void *given, const char *place)
{
    state *self = given;
    int socket = tl_raw_stream_start(&self->stream, receiver)
                     ? tl_receiver_open_socket(receiver, place, SOCK_STREAM)
                     : -1;
    if (socket < 0)
        return socket;
    self->server_size = sizeof self->server;
    getpeername(socket, (struct sockaddr *)&self->server, &self->server_size);
    keep_alive(socket);
    tl_receiver_remark(receiver, "connected to %s", receiver->options.address);
    return socket;
}

static void lose(tl_saver *saver, state *self, int problem)
{
    if (saver->sockets->fd >= 0)
        close(saver->sockets->fd);
    saver->sockets->fd = -1;
    tl_link_lose(&self->link, saver, "the server closed the connection", problem);
}

static void receive(tl_saver *saver, void *given, size_t socket)
{
    state *self = given;
    ssize_t size = recv(saver->sockets[socket].fd, saver->bytes, sizeof saver->bytes, MSG_DONTWAIT);
    if (size > 0)
        tl_link_add(&self->link, saver, (size_t)size);
    else if (!size || (errno != EINTR && errno != EAGAIN))
        lose(saver, self, size ? errno : 0);
}

/* A socket that is given the very port that it asks for is connected, but only to itself. */
static bool has_server(int socket)
{
    struct sockaddr_storage ends[2];
    socklen_t size = sizeof *ends;
    return !getpeername(socket, (struct sockaddr *)&ends[0], &size) &&
           !getsockname(socket, (struct sockaddr *)&ends[1], &size) &&
           memcmp(&ends[0], &ends[1], size) != 0;
}

/* The connection is made in the background, so that a host which is silent cannot delay the end. */
static void connect_again(tl_saver *saver, state *self)
{
    int opened = saver->sockets->fd =
        socket(self->server.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (opened < 0 || (connect(opened, (struct sockaddr *)&self->server, self->server_size) &&
                       errno != EINPROGRESS)) {
        lose(saver, self, errno);
        return;
    }
    keep_alive(opened);
    tl_link_try(saver);
}

static void wake(tl_saver *saver, void *given)
{
    state *self = given;
    if (saver->sockets->fd < 0)
        connect_again(saver, self);
    else if (!self->link.is_down || has_server(saver->sockets->fd))
        tl_link_confirm(&self->link, saver);
    else
        lose(saver, self, ETIMEDOUT);
}

const tl_transport tl_tcp_transport = {
    .prefix = "tcp:",
    .state_size = sizeof(state),
    .open = connect_to,
    .release = tl_raw_stream_release,
    .receive = receive,
    .decode = tl_raw_stream_decode,
    .pause = tl_raw_stream_pause,
    .wake = wake,
};
