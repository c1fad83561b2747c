/* What the ways of receiving share: the capture that grows, its file and its decoders. */
#ifndef TRACELOOM_LIVE_RECEIVER_H
#define TRACELOOM_LIVE_RECEIVER_H

#include "model/capture.h"
#include "support/output.h"

#include <poll.h>
#include <traceloom/live.h>

enum { TL_MOST_SOCKETS = 65, TL_RECEIVED_BYTES = 64 << 10 };

typedef struct tl_receiver {
    tl_listener_options options;
    tl_capture *capture;
    tl_output output;
    uint64_t saved;
    TL_VECTOR(struct tl_source_decoder *) decoders;
    tl_table by_source;
    /* The transport fills these, and the listener closes them. One that is not in use is -1. */
    struct pollfd sockets[TL_MOST_SOCKETS];
    bool ended;
    tl_error error; /* its status is TL_OK until something fails */
    uint8_t bytes[TL_RECEIVED_BYTES];
} tl_receiver;

typedef struct tl_transport {
    const char *prefix; /* of its addresses */
    size_t state_size;  /* the state starts zeroed */
    void (*open)(tl_receiver *receiver, void *state, const char *place);
    void (*receive)(tl_receiver *receiver, void *state, size_t socket);
    /* Optional. `last` says that no more will be received. */
    void (*pause)(tl_receiver *receiver, void *state, bool last);
    void (*release)(void *state); /* optional */
} tl_transport;

extern const tl_transport tl_udp_transport, tl_tcp_transport, tl_armnn_transport;

__attribute__((format(printf, 2, 3))) void tl_receiver_remark(tl_receiver *receiver,
                                                              const char *format, ...);

void tl_receiver_warn(tl_receiver *receiver, const tl_warning *warning);

/* Fails with the text of errno. */
void tl_receiver_fail(tl_receiver *receiver);

/* Makes socket 0 from "HOST:PORT" or "PORT". A datagram socket is bound, and a stream connected. */
bool tl_receiver_open_socket(tl_receiver *receiver, const char *place, int type);

/* Returns the offset that the bytes have in the file. */
uint64_t tl_receiver_save(tl_receiver *receiver, const uint8_t *bytes, size_t size);

/* `source` may be NULL. */
void tl_receiver_decode(tl_receiver *receiver, const tl_source_entry *source, tl_input input);

#endif
