/* UIA packets in datagrams. */
#include "formats/uia/uia.h"
#include "formats/uia/wire.h"
#include "live/receiver.h"

#include <inttypes.h>
#include <netdb.h>

typedef struct state {
    tl_uia_log *log;
    uint64_t refused;
} state;

static void open_port(tl_receiver *receiver, void *given, const char *place)
{
    state *self = given;
    if (!(self->log = tl_uia_start_live(receiver->capture, &receiver->error)) ||
        !tl_receiver_open_socket(receiver, place, SOCK_DGRAM))
        return;
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char host[64] = "";
    char port[8] = "";
    if (!getsockname(receiver->sockets->fd, (struct sockaddr *)&address, &size))
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    tl_receiver_remark(receiver, "listening on udp:%s:%s", host, port);
}

static void receive(tl_receiver *receiver, void *given, size_t socket)
{
    state *self = given;
    ssize_t size =
        recv(receiver->sockets[socket].fd, receiver->bytes, sizeof receiver->bytes, MSG_DONTWAIT);
    if (size < 0)
        return;
    bool saved = false;
    uint64_t start = 0;
    for (tl_fields rest = {receiver->bytes, (size_t)size, true, false}; rest.left;) {
        tl_uia_piece piece = tl_uia_take_piece(&rest);
        if (piece.kind != TL_UIA_EVENTS)
            continue;
        start = saved ? start : tl_receiver_save(receiver, receiver->bytes, (size_t)size);
        saved = true;
        uint64_t offset = start + (uint64_t)(piece.bytes.next - receiver->bytes);
        tl_receiver_decode(receiver, tl_uia_add_live(self->log, piece.bytes, offset),
                           (tl_input){piece.bytes.next, piece.bytes.left, .offset = offset});
    }
    /* Only ever more rarely, so that a flood cannot drown the listing. */
    self->refused += !saved;
    if (!saved && !(self->refused & (self->refused - 1)))
        tl_receiver_remark(
            receiver,
            "warning: left out a datagram of %zd bytes that has no UIA events (%" PRIu64 " so far)",
            size, self->refused);
}

const tl_transport tl_udp_transport = {"udp:", sizeof(state), open_port, receive, NULL, NULL};
