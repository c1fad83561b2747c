#include "live/saver.h"

#include "error.h"
#include "live/transport.h"
#include "support/milliseconds.h"

#include <errno.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* These are more than the sockets can have queued, yet an end for a sender that never pauses. */
enum { MOST_FINAL_ROUNDS = 1 << 12, MOST_FINAL_BYTES = 64 << 20 };

enum { STOP = TL_MOST_SOCKETS };

int tl_saver_open(tl_saver *self, const tl_listener_options *options, tl_error *error)
{
    self->options = options;
    for (size_t i = 0; i < TL_COUNT(self->sockets); i++)
        self->sockets[i] = (struct pollfd){-1, POLLIN, 0};
    self->output.descriptor = -1;
    if (options->path)
        tl_output_open(&self->output, options->path);
    int problem = self->output.problem;
    if (!problem && ((self->sockets[STOP].fd = eventfd(0, EFD_CLOEXEC)) < 0 ||
                     !(self->backlog = tl_backlog_new())))
        problem = errno;
    return problem ? tl_fail(error, TL_ERROR_IO, "%s: %s",
                             options->path ? options->path : options->address, strerror(problem))
                   : TL_OK;
}

static void close_sockets(tl_saver *self, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (self->sockets[i].fd >= 0)
            close(self->sockets[i].fd);
        self->sockets[i].fd = -1;
    }
}

void tl_saver_close(tl_saver *self)
{
    if (!self->options)
        return;
    tl_saver_stop(self);
    close_sockets(self, TL_COUNT(self->sockets));
    tl_output_close(&self->output, false, NULL);
    tl_backlog_free(self->backlog);
    tl_text_release(&self->items);
}

static void add_item(tl_saver *self, tl_item item, const void *bytes)
{
    tl_text_add_bytes(&self->items, &item, sizeof item);
    tl_text_add_bytes(&self->items, bytes, item.size);
}

void tl_saver_wake_in(tl_saver *self, int milliseconds)
{
    self->wake_time = tl_milliseconds() + milliseconds;
}

void tl_saver_add(tl_saver *self, const void *bytes, size_t size)
{
    if (self->options->path)
        tl_text_add_bytes(&self->output.text, bytes, size);
    add_item(self, (tl_item){TL_ITEM_BYTES, size, self->saved, NULL}, bytes);
    self->saved += size;
}

void tl_saver_say(tl_saver *self, const char *loss_code, const char *format, ...)
{
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    add_item(self,
             (tl_item){loss_code ? TL_ITEM_LOSS : TL_ITEM_REMARK, strlen(text) + 1, 0, loss_code},
             text);
}

static void fail(tl_saver *self, const char *name, int problem)
{
    if (self->error.status != TL_OK)
        return;
    tl_fail(&self->error, TL_ERROR_IO, "%s: %s; saving has stopped", name, strerror(problem));
    if (self->options->alarm)
        self->options->alarm(self->options->user, &self->error);
}

/* Nothing is shown that is not in the file. */
static void flush(tl_saver *self)
{
    if (self->output.text.size || self->output.text.failed)
        tl_output_publish(&self->output);
    if (self->output.problem)
        fail(self, self->options->path, self->output.problem);
    else if (self->items.size || self->items.failed)
        tl_backlog_add(self->backlog, &self->items);
    self->items.size = 0;
}

/* Returns whether any socket had something, or a signal cut the wait short. */
static bool save_round(tl_saver *self, int milliseconds)
{
    struct pollfd polled[TL_COUNT(self->sockets)];
    size_t places[TL_COUNT(polled)];
    nfds_t count = 0;
    /* Unused entries are left out, since poll() counts them against the limit on descriptors. */
    for (size_t i = 0; i < TL_COUNT(polled); i++) {
        polled[count] = self->sockets[i];
        places[count] = i;
        count += self->sockets[i].fd >= 0;
    }
    int ready = poll(polled, count, milliseconds);
    if (ready < 0 && errno != EINTR)
        fail(self, self->options->address, errno);
    bool is_busy = ready < 0;
    for (size_t i = 0; ready > 0 && i < count; i++) {
        self->sockets[places[i]].revents = polled[i].revents;
        if (polled[i].revents && places[i] != STOP) {
            self->transport->receive(self, self->state, places[i]);
            is_busy = true;
        }
    }
    flush(self);
    return is_busy;
}

static bool can_go_on(const tl_saver *self)
{
    return !self->has_ended && self->error.status == TL_OK;
}

static void wake(tl_saver *self)
{
    self->wake_time = 0;
    self->transport->wake(self, self->state);
    flush(self);
}

static void *run(void *argument)
{
    tl_saver *self = argument;
    while (can_go_on(self) && !self->sockets[STOP].revents) {
        int64_t left = self->wake_time ? TL_MAX(self->wake_time - tl_milliseconds(), 0) : -1;
        if (left)
            save_round(self, (int)left);
        else
            wake(self);
    }
    /* A file may have grown since it was last looked at. */
    if (can_go_on(self) && self->wake_time)
        wake(self);
    uint64_t most = self->saved + MOST_FINAL_BYTES;
    for (int round = 0;
         can_go_on(self) && round < MOST_FINAL_ROUNDS && self->saved < most && save_round(self, 0);)
        round++;
    if (self->transport->finish)
        self->transport->finish(self, self->state);
    flush(self);
    close_sockets(self, TL_MOST_SOCKETS);
    /* A network file system may tell of a full disk only now. */
    if (self->saved && self->options->path && fdatasync(self->output.descriptor) &&
        errno != EINVAL && errno != EROFS)
        fail(self, self->options->path, errno);
    tl_backlog_end(self->backlog);
    return NULL;
}

int tl_saver_start(tl_saver *self, const tl_transport *transport, void *state, tl_error *error)
{
    self->transport = transport;
    self->state = state;
    /* The thread inherits the mask, so signals go to the client's own threads. */
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    int problem = pthread_create(&self->thread, NULL, run, self);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    self->is_running = !problem;
    return problem ? tl_fail(error, TL_ERROR_IO, "starting a thread to save with: %s",
                             strerror(problem))
                   : TL_OK;
}

void tl_saver_stop(tl_saver *self)
{
    if (!self->is_running)
        return;
    eventfd_write(self->sockets[STOP].fd, 1);
    pthread_join(self->thread, NULL);
    self->is_running = false;
}
