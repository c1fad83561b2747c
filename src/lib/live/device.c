/* Raw trace from a path: a serial device, a FIFO, a file that grows, or standard input. */
#include "error.h"
#include "live/link.h"
#include "live/raw_stream.h"
#include "live/serial.h"
#include "live/transport.h"
#include "numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* A UART's two ends can differ by about one part in this many. */
enum { BAUD_TOLERANCE = 33 };
enum { LOOK_AGAIN_MS = 20, TAIL = 64 };

typedef struct state {
    tl_raw_stream stream; /* This alone belongs to the decoding thread. */
    tl_link link;
    const char *path;
    uint32_t baud;
    struct stat status;
    /* A file or a FIFO at its end is always ready, so it rests outside the saver's sockets. */
    bool is_resting;
    int resting;
    /* These are a file's last bytes so far, which show whether it has been written anew. */
    uint8_t tail[TAIL];
    size_t tail_size;
} state;

static bool is_standard_input(const state *self)
{
    return !strcmp(self->path, "-");
}

/* Returns a descriptor, or -1 with errno set. */
static int open_path(state *self, uint32_t *baud)
{
    int opened = is_standard_input(self)
                     ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                     : open(self->path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (opened < 0)
        return opened;
    int problem = fstat(opened, &self->status) ? errno : S_ISDIR(self->status.st_mode) ? EISDIR : 0;
    if (!problem && (*baud || (isatty(opened) && !is_standard_input(self))))
        problem = tl_serial_set_up(opened, baud);
    self->tail_size = 0;
    if (!problem)
        return opened;
    close(opened);
    errno = problem;
    return -1;
}

/* Returns false with the receiver's error set. */
static bool parse_address(tl_receiver *receiver, state *self, const char *address)
{
    const char *at = access(address, F_OK) ? strrchr(address, '@') : NULL;
    uint64_t baud = 0;
    if (at && (at[1] == '0' || !tl_parse_number(at + 1, &baud) || baud > UINT32_MAX)) {
        tl_fail(&receiver->error, TL_ERROR_ARGUMENT,
                "%s: a baud rate is a whole number, as in /dev/ttyUSB0@2000000", address);
        return false;
    }
    self->baud = (uint32_t)baud;
    self->path = tl_pool_format(&receiver->capture->pool, "%.*s",
                                (int)(at ? (size_t)(at - address) : strlen(address)), address);
    if (self->path[strcspn(self->path, ":/")] != ':' || !access(self->path, F_OK))
        return true;
    tl_fail(&receiver->error, TL_ERROR_ARGUMENT,
            "the address is udp:[HOST:]PORT, tcp:HOST:PORT, armnn or a path");
    return false;
}

static bool spares_input(tl_receiver *receiver, const state *self)
{
    tl_capture *capture = receiver->capture;
    tl_pool_add(&capture->pool, &capture->closed_files,
                is_standard_input(self) ? "/dev/stdin" : self->path);
    return !receiver->options.path ||
           tl_capture_check_output(capture, receiver->options.path, &receiver->error) == TL_OK;
}

static int open_first(tl_receiver *receiver, void *given, const char *address)
{
    state *self = given;
    if (!parse_address(receiver, self, address) || !spares_input(receiver, self) ||
        !tl_raw_stream_start(&self->stream, receiver))
        return -1;
    uint32_t baud = self->baud;
    int opened = open_path(self, &baud);
    if (opened < 0 && errno == ENOTTY)
        tl_fail(&receiver->error, TL_ERROR_ARGUMENT,
                "%s is no serial device, so it has no baud rate", self->path);
    else if (opened < 0)
        tl_receiver_fail(receiver);
    else if (baud)
        tl_receiver_remark(receiver, "reading %s at %" PRIu32 " baud", self->path, baud);
    else
        tl_receiver_remark(receiver, "reading %s", self->path);
    if (self->baud && TL_MAX(baud, self->baud) - TL_MIN(baud, self->baud) > baud / BAUD_TOLERANCE)
        tl_capture_lose(receiver->capture, "wrong_baud",
                        "%s cannot run at %" PRIu32 " baud, so its bytes will be wrong", self->path,
                        self->baud);
    /* A device that returns has forgotten its rate. */
    self->baud = self->baud ? self->baud : baud;
    return opened;
}

static bool is_replaced(const state *self)
{
    struct stat now;
    return !stat(self->path, &now) &&
           (now.st_dev != self->status.st_dev || now.st_ino != self->status.st_ino);
}

static void meet_end(tl_saver *saver, state *self, int problem)
{
    bool is_file = S_ISREG(self->status.st_mode);
    bool is_fifo = S_ISFIFO(self->status.st_mode);
    /* A FIFO stays open, or its next writer could find no reader. */
    self->is_resting = (is_file || is_fifo) && !problem && !is_replaced(self);
    self->resting = saver->sockets->fd;
    saver->sockets->fd = -1;
    if (!self->is_resting)
        close(self->resting);
    self->link.is_broken |= !self->is_resting;
    if (is_standard_input(self)) {
        saver->has_ended = true;
        return;
    }
    if (!is_file || problem)
        tl_link_lose(&self->link, saver,
                     is_fifo ? "its writer has closed it" : "the device has gone",
                     problem == EIO && !is_file ? 0 : problem);
    if (is_file || is_fifo)
        tl_saver_wake_in(saver, LOOK_AGAIN_MS);
}

static void receive(tl_saver *saver, void *given, size_t socket)
{
    state *self = given;
    ssize_t size = read(saver->sockets[socket].fd, saver->bytes, sizeof saver->bytes);
    if (size > 0) {
        self->tail_size = TL_MIN((size_t)size, sizeof self->tail);
        memcpy(self->tail, saver->bytes + size - self->tail_size, self->tail_size);
        tl_link_add(&self->link, saver, (size_t)size);
    } else if (!size || (errno != EINTR && errno != EAGAIN)) {
        meet_end(saver, self, size ? errno : 0);
    }
}

static void rewind_if_rewritten(state *self, int descriptor)
{
    uint8_t now[TAIL];
    off_t start = lseek(descriptor, 0, SEEK_CUR) - (off_t)self->tail_size;
    if (pread(descriptor, now, self->tail_size, start) == (ssize_t)self->tail_size &&
        !memcmp(now, self->tail, self->tail_size))
        return;
    lseek(descriptor, 0, SEEK_SET);
    self->tail_size = 0;
    self->link.is_broken = true;
}

static void wake(tl_saver *saver, void *given)
{
    state *self = given;
    if (saver->sockets->fd >= 0) {
        tl_link_confirm(&self->link, saver);
        return;
    }
    uint32_t baud = self->baud;
    if (self->is_resting && S_ISREG(self->status.st_mode))
        rewind_if_rewritten(self, self->resting);
    saver->sockets->fd = self->is_resting ? self->resting : open_path(self, &baud);
    self->is_resting = false;
    if (saver->sockets->fd < 0)
        tl_link_lose(&self->link, saver, "it has gone", 0);
    else
        tl_link_try(saver);
}

static void release(void *given)
{
    state *self = given;
    if (self->is_resting)
        close(self->resting);
    tl_raw_stream_release(&self->stream);
}

const tl_transport tl_device_transport = {
    .prefix = "",
    .state_size = sizeof(state),
    .open = open_first,
    .release = release,
    .receive = receive,
    .decode = tl_raw_stream_decode,
    .pause = tl_raw_stream_pause,
    .wake = wake,
};
