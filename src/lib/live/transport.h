/* A way of receiving is one descriptor, which listener.c lists. Two threads use its state, and each
 * keeps to members of its own. */
#ifndef TRACELOOM_LIVE_TRANSPORT_H
#define TRACELOOM_LIVE_TRANSPORT_H

#include "live/receiver.h"
#include "live/saver.h"

typedef struct tl_transport {
    const char *prefix; /* Its addresses start with this. */
    size_t state_size;  /* The state starts zeroed. */
    /* Returns the first socket, or -1 with the receiver's error set. */
    int (*open)(tl_receiver *receiver, void *state, const char *place);
    void (*release)(void *state); /* This is optional. */

    /* These run on the saver's thread. The second is optional, and comes last. */
    void (*receive)(tl_saver *saver, void *state, size_t socket);
    void (*finish)(tl_saver *saver, void *state);

    /* These run on the client's thread. The first takes the bytes of one tl_saver_add(). The second
     * is optional, and is called while there are none; `last` says that no more will come. */
    void (*decode)(tl_receiver *receiver, void *state, tl_input input);
    void (*pause)(tl_receiver *receiver, void *state, bool last);

    /* This runs on the saver's thread, if the transport calls tl_saver_wake_in(). */
    void (*wake)(tl_saver *saver, void *state);
} tl_transport;

extern const tl_transport tl_udp_transport, tl_tcp_transport, tl_armnn_transport,
    tl_device_transport;

#endif
