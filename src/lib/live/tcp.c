/* SWO from a probe's server. What the options do not say is worked out from the first burst. */
#include "error.h"
#include "formats/format.h"
#include "live/receiver.h"

#include <errno.h>
#include <sys/socket.h>

enum { ENOUGH_TO_DETECT = 512 };

typedef struct state {
    tl_framing_request framing;
    tl_text head;
    tl_buffer_entry *buffer;
    tl_deformatter *deformatter;
} state;

static void connect_to(tl_receiver *receiver, void *given, const char *place)
{
    state *self = given;
    if (tl_framing_parse(receiver->capture->options.framing, &self->framing, &receiver->error) ==
            TL_OK &&
        tl_receiver_open_socket(receiver, place, SOCK_STREAM))
        tl_receiver_remark(receiver, "connected to %s", receiver->options.address);
}

static void decode(tl_receiver *receiver, state *self, tl_input input)
{
    const tl_sources *sources = &self->buffer->sources;
    if (!self->deformatter) {
        tl_receiver_decode(receiver, tl_vector_at(sources, 0), input);
        return;
    }
    tl_piece piece;
    int status;
    while ((status = tl_deformatter_read(self->deformatter, &input, &piece)) > 0)
        for (size_t i = 0; i < sources->count; i++)
            if (sources->items[i]->source.id == piece.id)
                tl_receiver_decode(receiver, sources->items[i], piece.input);
    if (status < 0)
        tl_fail_memory(&receiver->error);
}

static void detect(tl_receiver *receiver, state *self)
{
    static const char *const itm[] = {"itm", NULL};
    static const uint8_t frame_sync[] = {0xff, 0xff, 0xff, 0x7f};
    tl_capture *capture = receiver->capture;
    tl_bytes head = {(const uint8_t *)self->head.bytes, self->head.size};
    /* A few bytes fit anything, and plain ITM is what probes send by default. */
    if (head.size < ENOUGH_TO_DETECT && !self->framing.has_framing &&
        !(capture->options.sources && *capture->options.sources) &&
        tl_bytes_find(head, (tl_bytes){frame_sync, sizeof frame_sync}) == head.size) {
        tl_framing_parse("none", &self->framing, NULL);
        capture->options.sources = itm;
    }
    tl_file *file = tl_pool_new(&capture->pool, sizeof *file);
    if (!file)
        return;
    *file = tl_file_borrow(capture->path, head.start, head.size);
    if (tl_raw_capture.load(capture, &(tl_opening){file, head, self->framing}, &receiver->error) !=
            TL_OK ||
        tl_capture_finish(capture, &receiver->error) != TL_OK ||
        !(self->buffer = tl_vector_at(&capture->buffers, 0)))
        return;
    for (size_t i = 0; i < capture->assumptions.count; i++)
        tl_receiver_remark(receiver, "assumed %s", capture->assumptions.items[i]);
    if (!capture->sources.count) {
        tl_capture_warn(capture, "no_source",
                        "no source was found in the first %zu bytes, so they are only saved",
                        head.size);
        tl_capture_suggest(capture, "check_protocol");
    }
    tl_deformatter_options options = {sizeof options, self->buffer->buffer.framing, 0};
    if (options.framing != TL_FRAMING_NONE &&
        !(self->deformatter = tl_deformatter_new(&options, &receiver->error)))
        return;
    for (size_t i = 0; i < self->buffer->extents.count; i++) {
        const tl_extent *extent = &self->buffer->extents.items[i];
        decode(receiver, self,
               (tl_input){head.start + extent->position, (size_t)extent->length, extent->offset,
                          NULL, extent->last && i + 1 < self->buffer->extents.count});
    }
}

static void pause_burst(tl_receiver *receiver, void *given, bool last)
{
    state *self = given;
    (void)last;
    if (self->head.size && !self->buffer && receiver->error.status == TL_OK)
        detect(receiver, self);
}

static void receive(tl_receiver *receiver, void *given, size_t socket)
{
    state *self = given;
    ssize_t size =
        recv(receiver->sockets[socket].fd, receiver->bytes, sizeof receiver->bytes, MSG_DONTWAIT);
    if (size < 0 && (errno == EINTR || errno == EAGAIN))
        return;
    if (size <= 0) {
        tl_receiver_remark(receiver, "%s: %s", receiver->options.address,
                           size ? strerror(errno) : "the server closed the connection");
        receiver->ended = true;
        return;
    }
    uint64_t offset = tl_receiver_save(receiver, receiver->bytes, (size_t)size);
    if (self->buffer) {
        decode(receiver, self, (tl_input){receiver->bytes, (size_t)size, .offset = offset});
        return;
    }
    tl_text_add_bytes(&self->head, receiver->bytes, (size_t)size);
    receiver->capture->pool.failed |= self->head.failed;
    if (self->head.size >= 8 * ENOUGH_TO_DETECT)
        detect(receiver, self);
}

static void release(void *given)
{
    state *self = given;
    tl_text_release(&self->head);
    tl_deformatter_free(self->deformatter);
}

const tl_transport tl_tcp_transport = {"tcp:",  sizeof(state), connect_to,
                                       receive, pause_burst,   release};
