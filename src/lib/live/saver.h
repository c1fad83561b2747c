/* The thread that empties the sockets into the file. It shares nothing with decoding but the
 * backlog, so nothing that the client does can hold it up. */
#ifndef TRACELOOM_LIVE_SAVER_H
#define TRACELOOM_LIVE_SAVER_H

#include "live/backlog.h"
#include "support/output.h"

#include <poll.h>
#include <pthread.h>
#include <traceloom/live.h>

enum { TL_MOST_SOCKETS = 257, TL_RECEIVED_BYTES = 64 << 10 };

typedef enum tl_item_kind { TL_ITEM_BYTES, TL_ITEM_REMARK, TL_ITEM_LOSS } tl_item_kind;

/* The backlog's blocks are made of items, each followed by its bytes or by a string. */
typedef struct tl_item {
    size_t kind; /* This is a tl_item_kind. */
    size_t size;
    uint64_t offset;  /* The bytes lie here in the file. */
    const char *code; /* This is that of a loss's warning. */
} tl_item;

/* Once it has started, and until it has stopped, only `backlog` may be used from outside. */
typedef struct tl_saver {
    const tl_listener_options *options;
    const struct tl_transport *transport;
    void *state; /* This is the transport's. */
    tl_backlog *backlog;
    tl_output output;
    uint64_t saved;
    tl_text items; /* These wait for their bytes to be written. */
    /* A transport fills all but the last, which asks the thread to stop. One not in use is -1. */
    struct pollfd sockets[TL_MOST_SOCKETS + 1];
    pthread_t thread;
    bool is_running;
    bool has_ended;    /* The other side has closed the connection. */
    int64_t wake_time; /* This is 0 unless the transport is to be woken. */
    tl_error error;    /* Its status is TL_OK until something fails. */
    uint8_t bytes[TL_RECEIVED_BYTES];
} tl_saver;

/* Opens the file if there is to be one, and leaves an older one as it is. Returns a tl_status.
 * Close it either way. */
int tl_saver_open(tl_saver *saver, const tl_listener_options *options, tl_error *error);
void tl_saver_close(tl_saver *saver);

/* Returns a tl_status. */
int tl_saver_start(tl_saver *saver, const struct tl_transport *transport, void *state,
                   tl_error *error);

/* Saves what has already arrived, and ends the backlog. */
void tl_saver_stop(tl_saver *saver);

/* The transports call these on the saver's thread. A code is a string literal. */
void tl_saver_wake_in(tl_saver *saver, int milliseconds);
void tl_saver_add(tl_saver *saver, const void *bytes, size_t size);
__attribute__((format(printf, 3, 4))) void tl_saver_say(tl_saver *saver, const char *loss_code,
                                                        const char *format, ...);
#define tl_saver_remark(saver, ...) tl_saver_say(saver, NULL, __VA_ARGS__)

#endif
