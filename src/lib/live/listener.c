#include "formats/format.h"
#include "live/transport.h"
#include "model/user_files.h"
#include "options.h"

#include <sys/stat.h>

/* A poll returns after about this many bytes, so that the client can see to other things. */
enum { BYTES_A_POLL = 64 << 10 };

struct tl_listener {
    tl_receiver receiver;
    tl_saver saver;
    const tl_transport *transport;
    void *state;
    tl_text items;
    size_t items_done; /* This counts bytes. */
    bool has_lost_backlog;
};

static int status_of(tl_listener *self, tl_error *error)
{
    tl_receiver *receiver = &self->receiver;
    tl_receiver_give_warnings(receiver);
    if (receiver->capture && receiver->capture->pool.failed)
        tl_fail_memory(&receiver->error);
    if (error && receiver->error.status != TL_OK)
        *error = receiver->error;
    return receiver->error.status;
}

bool tl_listener_can_follow(const char *address)
{
    struct stat status;
    if (!address || stat(address, &status))
        return true;
    if (!S_ISREG(status.st_mode))
        return !S_ISDIR(status.st_mode);
    tl_file file;
    bool can = tl_file_open_plain(&file, address) || tl_formats_is_raw(&file);
    tl_file_close(&file);
    return can;
}

/* Returns NULL, or what is wrong with the options. */
static const char *choose_transport(tl_listener *self)
{
    static const tl_transport *const transports[] = {&tl_udp_transport, &tl_tcp_transport,
                                                     &tl_armnn_transport, &tl_device_transport};
    const tl_listener_options *options = &self->receiver.options;
    for (size_t i = 0; options->address && !self->transport && i < TL_COUNT(transports); i++)
        if (!strncmp(options->address, transports[i]->prefix, strlen(transports[i]->prefix)))
            self->transport = transports[i];
    if (!self->transport || !options->visit)
        return "listening needs an address and a visitor";
    if (self->transport == &tl_device_transport && !tl_listener_can_follow(options->address))
        return "of files, only raw trace can be followed as it grows";
    return options->path && !strcmp(options->path, "-")
               ? "listening saves in a file, not on standard output"
               : NULL;
}

/* The metadata is checked by its names, since a transport reads it only as it starts to listen. */
static int check_output(tl_capture *capture, const char *path, tl_error *error)
{
    for (const char *const *meta = capture->options.meta_files; meta && *meta; meta++)
        tl_pool_add(&capture->pool, &capture->closed_files, *meta);
    return path ? tl_capture_check_output(capture, path, error) : TL_OK;
}

static void start(tl_listener *self)
{
    tl_receiver *receiver = &self->receiver;
    const tl_listener_options *options = &receiver->options;
    tl_error *error = &receiver->error;
    const char *fault = choose_transport(self);
    if (fault) {
        tl_fail(error, TL_ERROR_ARGUMENT, "%s", fault);
        return;
    }
    const char *name = options->path ? options->path : options->address;
    if (!(receiver->capture = tl_capture_start(name, options->capture, error)) ||
        tl_user_files_open(receiver->capture, error) != TL_OK ||
        check_output(receiver->capture, options->path, error) != TL_OK ||
        !(self->state = tl_pool_new(&receiver->capture->pool, self->transport->state_size)) ||
        tl_saver_open(&self->saver, options, error) != TL_OK)
        return;
    tl_user_files_load(receiver->capture);
    self->saver.sockets->fd = self->transport->open(
        receiver, self->state, options->address + strlen(self->transport->prefix));
    if (status_of(self, NULL) == TL_OK)
        tl_saver_start(&self->saver, self->transport, self->state, error);
}

tl_listener *tl_listener_open(const tl_listener_options *options, tl_error *error)
{
    tl_listener *self = calloc(1, sizeof *self);
    if (!self) {
        tl_fail_memory(error);
        return NULL;
    }
    tl_receiver *receiver = &self->receiver;
    if (tl_options_copy(&receiver->options, sizeof receiver->options, options,
                        "tl_listener_options", &receiver->error) == TL_OK)
        start(self);
    if (status_of(self, error) == TL_OK)
        return self;
    tl_listener_close(self);
    return NULL;
}

void tl_listener_close(tl_listener *self)
{
    if (!self)
        return;
    tl_saver_close(&self->saver);
    if (self->state && self->transport->release)
        self->transport->release(self->state);
    tl_receiver_release(&self->receiver);
    tl_text_release(&self->items);
    free(self);
}

tl_capture *tl_listener_capture(tl_listener *self)
{
    return self->receiver.capture;
}

static void take_items(tl_listener *self)
{
    tl_receiver *receiver = &self->receiver;
    size_t end = (size_t)TL_MIN(self->items.size, self->items_done + BYTES_A_POLL);
    while (self->items_done < end && receiver->error.status == TL_OK) {
        tl_item item;
        memcpy(&item, self->items.bytes + self->items_done, sizeof item);
        const char *bytes = self->items.bytes + self->items_done + sizeof item;
        self->items_done += sizeof item + item.size;
        if (item.kind == TL_ITEM_BYTES)
            self->transport->decode(
                receiver, self->state,
                (tl_input){(const uint8_t *)bytes, item.size, .offset = item.offset});
        else if (item.kind == TL_ITEM_LOSS)
            tl_receiver_warn(receiver, &(tl_warning){item.code, bytes, true, ""});
        else
            tl_receiver_remark(receiver, "%s", bytes);
    }
}

static void check_backlog(tl_listener *self)
{
    int problem = self->has_lost_backlog ? 0 : tl_backlog_problem(self->saver.backlog);
    self->has_lost_backlog |= problem != 0;
    if (problem)
        tl_capture_lose(self->receiver.capture, "lost_backlog",
                        "decoding fell behind, and a temporary file could not keep the bytes for "
                        "it: %s; the rest is only saved",
                        strerror(problem));
}

int tl_listener_poll(tl_listener *self, int milliseconds, tl_error *error)
{
    tl_receiver *receiver = &self->receiver;
    tl_backlog_state backlog = TL_BACKLOG_TAKEN;
    if (self->items_done == self->items.size) {
        backlog = tl_backlog_take(self->saver.backlog, &self->items, milliseconds);
        self->items_done = 0;
    }
    if (backlog == TL_BACKLOG_TAKEN)
        take_items(self);
    else
        check_backlog(self);
    if (backlog == TL_BACKLOG_EMPTY && self->transport->pause)
        self->transport->pause(receiver, self->state, false);
    if (backlog == TL_BACKLOG_ENDED)
        tl_saver_stop(&self->saver);
    if (backlog == TL_BACKLOG_ENDED && self->saver.error.status != TL_OK)
        receiver->error = self->saver.error;
    int status = status_of(self, error);
    return status != TL_OK               ? status
           : backlog == TL_BACKLOG_ENDED ? TL_LISTENER_ENDED
           : backlog == TL_BACKLOG_TAKEN ? TL_LISTENER_BUSY
                                         : TL_LISTENER_IDLE;
}

int tl_listener_finish(tl_listener *self, tl_error *error)
{
    tl_saver_stop(&self->saver);
    while (tl_listener_poll(self, 0, NULL) == TL_LISTENER_BUSY)
        continue;
    if (self->transport->pause)
        self->transport->pause(&self->receiver, self->state, true);
    tl_receiver_finish(&self->receiver, self->saver.saved);
    return status_of(self, error);
}
