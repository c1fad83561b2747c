/* UIA packets in datagrams. */
#include "formats/uia/uia.h"
#include "formats/uia/wire.h"
#include "live/transport.h"

#include <asm/socket.h>
#include <inttypes.h>
#include <linux/sock_diag.h>
#include <netdb.h>

enum { DATAGRAMS_A_WRITE = 64 };

typedef struct state {
    tl_uia_log *log; /* This alone belongs to the decoding thread. */
    uint64_t refused;
    uint32_t drops_told;
} state;

static int open_port(tl_receiver *receiver, void *given, const char *place)
{
    state *self = given;
    self->log = tl_uia_start_live(receiver->capture, &receiver->error);
    int socket = self->log ? tl_receiver_open_socket(receiver, place, SOCK_DGRAM) : -1;
    if (socket < 0)
        return socket;
    struct sockaddr_storage address;
    socklen_t size = sizeof address;
    char host[64] = "";
    char port[8] = "";
    if (!getsockname(socket, (struct sockaddr *)&address, &size))
        getnameinfo((struct sockaddr *)&address, size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
    tl_receiver_remark(receiver, "listening on udp:%s:%s", host, port);
    return socket;
}

static bool has_events(tl_fields datagram)
{
    while (datagram.left)
        if (tl_uia_take_piece(&datagram).kind == TL_UIA_EVENTS)
            return true;
    return false;
}

/* Until the end, a count is told only once it has doubled, so that it cannot drown the listing. */
static void tell_drops(tl_saver *saver, state *self, bool is_final)
{
    uint32_t counts[SK_MEMINFO_VARS] = {0};
    getsockopt(saver->sockets->fd, SOL_SOCKET, SO_MEMINFO, counts, &(socklen_t){sizeof counts});
    uint32_t drops = counts[SK_MEMINFO_DROPS];
    if (drops == self->drops_told || (!is_final && drops / 2 < self->drops_told))
        return;
    self->drops_told = drops;
    tl_saver_say(saver, "dropped_datagrams",
                 "%s: the kernel has dropped %" PRIu32 " datagram%s %s; net.core.rmem_max limits "
                 "how many it keeps waiting",
                 saver->options->address, drops, drops == 1 ? "" : "s",
                 is_final ? "in all" : "so far");
}

static void refuse(tl_saver *saver, state *self, size_t size)
{
    self->refused++;
    if (!(self->refused & (self->refused - 1)))
        tl_saver_remark(saver,
                        "warning: left out a datagram of %zu bytes that has no UIA events (%" PRIu64
                        " so far)",
                        size, self->refused);
}

static void receive(tl_saver *saver, void *given, size_t socket)
{
    for (int i = 0; i < DATAGRAMS_A_WRITE; i++) {
        ssize_t size =
            recv(saver->sockets[socket].fd, saver->bytes, sizeof saver->bytes, MSG_DONTWAIT);
        if (size < 0)
            break;
        if (has_events((tl_fields){saver->bytes, (size_t)size, true, false}))
            tl_saver_add(saver, saver->bytes, (size_t)size);
        else
            refuse(saver, given, (size_t)size);
    }
    tell_drops(saver, given, false);
}

static void finish(tl_saver *saver, void *given)
{
    tell_drops(saver, given, true);
}

static void decode(tl_receiver *receiver, void *given, tl_input datagram)
{
    state *self = given;
    for (tl_fields rest = {datagram.next, datagram.left, true, false}; rest.left;) {
        uint64_t offset = datagram.offset + datagram.left - rest.left;
        tl_uia_piece piece = tl_uia_take_piece(&rest);
        if (piece.kind == TL_UIA_EVENTS)
            tl_receiver_decode(receiver, tl_uia_add_live(self->log, piece.bytes, offset),
                               (tl_input){piece.bytes.next, piece.bytes.left, .offset = offset});
    }
}

const tl_transport tl_udp_transport = {"udp:",  sizeof(state), open_port, NULL,
                                       receive, finish,        decode,    .pause = NULL};
