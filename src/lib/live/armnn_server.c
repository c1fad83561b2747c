/* The server for Arm NN. With several clients, a client's metadata is saved again whenever the file
 * turns to its packets. */
#include "error.h"
#include "formats/armnn/armnn.h"
#include "formats/armnn/wire.h"
#include "live/transport.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { PERIOD_MICROSECONDS = 10000 };

typedef struct client {
    tl_text pending;
    tl_text metadata;
    bool is_known; /* It has said which process it is. */
    bool big_endian;
    uint32_t process;
    uint32_t namesakes; /* This counts the earlier clients that had its process ID. */
    bool has_selection;
} client;

typedef struct server {
    tl_armnn_log *log;    /* This alone belongs to the decoding thread. */
    const client *latest; /* The file ends with its packets. */
    tl_table connections; /* This counts them by process ID. */
    client clients[TL_MOST_SOCKETS];
} server;

/* A packet for a client, in its byte order. */
typedef struct command {
    tl_text bytes;
    bool big_endian;
} command;

static int open_server(tl_receiver *receiver, void *given, const char *place)
{
    /* The library's name for it is all of sun_path, with the zeros. */
    static const struct sockaddr_un address = {AF_UNIX, "\0gatord_namespace"};
    server *self = given;
    int listening = -1;
    if (*place)
        tl_fail(&receiver->error, TL_ERROR_ARGUMENT,
                "%s: Arm NN's socket has a fixed name, so the address is armnn alone",
                receiver->options.address);
    else if (!(self->log = tl_armnn_start_live(receiver->capture)))
        tl_fail_memory(&receiver->error);
    else if ((listening = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) < 0 ||
             bind(listening, (const struct sockaddr *)&address, sizeof address) ||
             listen(listening, TL_MOST_SOCKETS))
        tl_receiver_fail(receiver);
    else
        tl_receiver_remark(receiver, "listening for Arm NN");
    if (receiver->error.status == TL_OK)
        return listening;
    if (listening >= 0)
        close(listening);
    return -1;
}

static void put(command *to, uint32_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        tl_text_add_bytes(
            &to->bytes, &(uint8_t){(uint8_t)(value >> 8 * (to->big_endian ? size - 1 - i : i))}, 1);
}

static void put_counter(void *user, const tl_armnn_counter *counter)
{
    put(user, counter->id, sizeof counter->id);
}

/* In one call, as the library needs. A client that has gone shows at the next read. */
static void send_command(int socket, uint32_t type, const command *body)
{
    command whole = {.big_endian = body->big_endian};
    put(&whole, type, 4);
    put(&whole, (uint32_t)body->bytes.size, 4);
    tl_text_add_bytes(&whole.bytes, body->bytes.bytes, body->bytes.size);
    if (!whole.bytes.failed && !body->bytes.failed)
        send(socket, whole.bytes.bytes, whole.bytes.size, MSG_NOSIGNAL | MSG_DONTWAIT);
    tl_text_release(&whole.bytes);
}

static void answer(client *from, int socket, tl_fields packet)
{
    command body = {.big_endian = packet.big_endian};
    tl_fields rest = packet;
    uint32_t type = tl_armnn_take_type(&rest);
    if (!from->metadata.size) {
        tl_text_add_bytes(&from->metadata, packet.next, packet.left);
        send_command(socket, TL_ARMNN_ACKNOWLEDGE, &body);
        send_command(socket, TL_ARMNN_ACTIVATE, &body);
    } else if (type == TL_ARMNN_COUNTER_DIRECTORY && !from->has_selection) {
        put(&body, PERIOD_MICROSECONDS, 4);
        tl_armnn_read_counters(tl_fields_from(packet, TL_ARMNN_HEADER), put_counter, &body);
        send_command(socket, TL_ARMNN_SELECTION, &body);
        from->has_selection = true;
    }
    tl_text_release(&body.bytes);
}

static void keep(tl_saver *saver, server *self, const client *from, tl_fields packet)
{
    if (self->latest != from && from->metadata.size)
        tl_saver_add(saver, from->metadata.bytes, from->metadata.size);
    self->latest = from;
    tl_saver_add(saver, packet.next, packet.left);
}

static tl_fields pending_of(const client *from)
{
    return (tl_fields){(const uint8_t *)from->pending.bytes, from->pending.size, from->big_endian,
                       false};
}

static void forget(client *gone)
{
    tl_text_release(&gone->pending);
    tl_text_release(&gone->metadata);
    *gone = (client){0};
}

/* Turning a client away is a loss unless it is a stranger. */
static void drop(tl_saver *saver, server *self, size_t index, const char *why)
{
    client *gone = &self->clients[index];
    tl_fields rest = pending_of(gone);
    if (gone->metadata.size && rest.left >= TL_ARMNN_HEADER &&
        tl_armnn_packet_size(rest) <= TL_LOG_LARGEST_PACKET)
        keep(saver, self, gone, rest);
    if (why && gone->is_known)
        tl_saver_say(saver, "refused_client", "turned a client away: %s", why);
    else if (why)
        tl_saver_remark(saver, "warning: turned a client away: %s", why);
    else if (gone->is_known)
        tl_saver_remark(saver, "process %" PRIu32 " has left", gone->process);
    self->latest = self->latest == gone ? NULL : self->latest;
    forget(gone);
    close(saver->sockets[index].fd);
    saver->sockets[index].fd = -1;
    saver->sockets->events = POLLIN;
}

/* Returns NULL, or why the client cannot go on. */
static const char *introduce(server *self, client *from)
{
    tl_fields rest = pending_of(from);
    if (!tl_armnn_read_metadata(&rest, &from->process))
        return "it did not start with Arm NN's metadata";
    from->is_known = true;
    from->big_endian = rest.big_endian;
    tl_table_slot *slot = tl_table_slot_for(&self->connections, TL_KEY(from->process));
    from->namesakes = slot ? (uint32_t)slot->number++ : 0;
    return slot ? NULL : "out of memory";
}

/* Returns NULL, or why the client cannot go on. */
static const char *take_packets(tl_saver *saver, server *self, client *from, int socket)
{
    if (!from->is_known && from->pending.size < TL_ARMNN_METADATA_START)
        return NULL;
    const char *why = from->is_known ? NULL : introduce(self, from);
    if (why)
        return why;
    tl_fields rest = pending_of(from);
    while (rest.left >= TL_ARMNN_HEADER && tl_armnn_packet_size(rest) <= rest.left) {
        uint8_t *start = (uint8_t *)from->pending.bytes + from->pending.size - rest.left;
        tl_fields packet = tl_take(&rest, tl_armnn_packet_size(rest));
        if (from->namesakes)
            tl_armnn_number_metadata(start, packet.left, from->namesakes);
        keep(saver, self, from, packet);
        answer(from, socket, packet);
    }
    bool too_long =
        rest.left >= TL_ARMNN_HEADER && tl_armnn_packet_size(rest) > TL_LOG_LARGEST_PACKET;
    memmove(from->pending.bytes, rest.next, rest.left);
    from->pending.size = rest.left;
    return too_long ? "it sent a packet of over 16 MiB" : NULL;
}

/* When all places are taken, one that has never said who it is makes room. */
static void admit(tl_saver *saver, server *self)
{
    int accepted = accept(saver->sockets->fd, NULL, NULL);
    if (accepted < 0 && (errno == EMFILE || errno == ENFILE)) {
        tl_saver_say(saver, "refused_client", "%s, so no client is served until one leaves",
                     strerror(errno));
        saver->sockets->events = 0;
    }
    size_t place = 0;
    for (size_t i = TL_MOST_SOCKETS; --i && accepted >= 0;)
        if (saver->sockets[i].fd < 0 || (!place && !self->clients[i].metadata.size))
            place = i;
    if (place && saver->sockets[place].fd >= 0)
        drop(saver, self, place, "it stayed silent, and its place is needed");
    if (place) {
        saver->sockets[place] = (struct pollfd){accepted, POLLIN, 0};
    } else if (accepted >= 0) {
        tl_saver_say(saver, "refused_client", "turned a client away: %d are connected",
                     TL_MOST_SOCKETS - 1);
        close(accepted);
    }
}

static void receive(tl_saver *saver, void *given, size_t index)
{
    server *self = given;
    if (!index) {
        admit(saver, self);
        return;
    }
    client *from = &self->clients[index];
    int socket = saver->sockets[index].fd;
    ssize_t size = recv(socket, saver->bytes, sizeof saver->bytes, MSG_DONTWAIT);
    if (size < 0 && (errno == EINTR || errno == EAGAIN))
        return;
    tl_text_add_bytes(&from->pending, saver->bytes, size > 0 ? (size_t)size : 0);
    const char *why = from->pending.failed || from->metadata.failed ? "out of memory"
                      : size > 0 ? take_packets(saver, self, from, socket)
                                 : NULL;
    if (why || size <= 0)
        drop(saver, self, index, why);
}

static void drop_all(tl_saver *saver, void *given)
{
    for (size_t i = 1; i < TL_MOST_SOCKETS; i++)
        if (saver->sockets[i].fd >= 0)
            drop(saver, given, i, NULL);
}

static void decode(tl_receiver *receiver, void *given, tl_input packet)
{
    server *self = given;
    tl_receiver_decode(receiver, tl_armnn_add_live(self->log, packet), packet);
}

static void release(void *given)
{
    server *self = given;
    for (size_t i = 0; i < TL_MOST_SOCKETS; i++)
        forget(&self->clients[i]);
    tl_table_release(&self->connections);
}

const tl_transport tl_armnn_transport = {"armnn", sizeof(server), open_server, release,
                                         receive, drop_all,       decode,      .pause = NULL};
