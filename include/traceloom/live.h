/* Receiving trace as it is made. A thread of the listener's saves it from when that is opened, and
 * each poll decodes some of what was saved. A slow client delays only its own elements. */
#ifndef TRACELOOM_LIVE_H
#define TRACELOOM_LIVE_H

#include <traceloom/capture.h>

TL_BEGIN_DECLS

typedef struct tl_listener tl_listener;

/* All that these point to must outlive the listener. */
typedef struct tl_listener_options {
    size_t size; /* sizeof(tl_listener_options) */
    /* "udp:PORT" takes UIA packets on the loopback address, and "udp:HOST:PORT" on another.
     * "tcp:HOST:PORT" connects to a probe's SWO server. "armnn" serves Arm NN on this machine.
     * Anything else is the path of raw trace: a serial device, perhaps with "@BAUD"; a FIFO; a
     * file, which is read from its start and then followed; or "-" for standard input. */
    const char *address;
    /* The file that the bytes are saved in before they are decoded, or NULL. An older one is
     * replaced only once there are some. */
    const char *path;
    const tl_capture_options *capture; /* or NULL */
    void *user;
    void (*visit)(void *user, const tl_origin *origin, const tl_element *elements, size_t count);
    /* Optional: takes what the user should know, such as a client that was turned away. */
    void (*remark)(void *user, const char *text);
    /* Optional: takes the capture's warnings, which are otherwise remarks. */
    void (*warn)(void *user, const tl_warning *warning);
    /* Optional: is told at once that saving has failed, even while another callback is blocked. It
     * alone is called on the listener's own thread. A later poll fails with the same error. */
    void (*alarm)(void *user, const tl_error *error);
    /* How long to wait for a server, a device or a FIFO's writer that has gone to come back. What
     * it then sends follows a TL_GAP_BREAK, in the saved file too. UINT64_MAX waits for ever. */
    uint64_t reconnect_ms;
} tl_listener_options;

typedef enum tl_listener_state {
    TL_LISTENER_IDLE, /* nothing came in time, or a signal ended the wait */
    TL_LISTENER_BUSY,
    TL_LISTENER_ENDED, /* the other side has gone, and has not come back in time */
} tl_listener_state;

/* Returns false for a capture that only tl_capture_open() can read: a folder, or a file that is
 * compressed, is text, or is anything but raw trace. */
bool tl_listener_can_follow(const char *address);

/* Whether an address is a plain file that has not changed for so long, and that no program is known
 * to have open for writing. A listener would follow it for ever. */
bool tl_listener_is_finished(const char *address, uint64_t quiet_ms);

tl_listener *tl_listener_open(const tl_listener_options *options, tl_error *error);
void tl_listener_close(tl_listener *listener);

/* Describes the code and the sources so far. It belongs to the listener, and cannot be read. */
tl_capture *tl_listener_capture(tl_listener *listener);

/* Waits for bytes and visits their elements. Returns a tl_listener_state or a negative tl_status.
 */
int tl_listener_poll(tl_listener *listener, int milliseconds, tl_error *error);

/* Saves what has already arrived, stops, and visits all that is left. Returns a tl_status. */
int tl_listener_finish(tl_listener *listener, tl_error *error);

TL_END_DECLS

#endif
