#include "support/output.h"

#include "error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORTH_A_WRITE = 256 << 10, MOST_TRIES = 100 };

void tl_output_open(tl_output *self, const char *path)
{
    *self = (tl_output){.path = path, .descriptor = -1};
    struct stat old;
    bool exists = !stat(path, &old);
    if (!strcmp(path, "-")) {
        self->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (exists && !S_ISREG(old.st_mode)) {
        self->descriptor = open(path, O_WRONLY | O_CLOEXEC);
    } else {
        char *real = realpath(path, NULL);
        tl_text_add(&self->target, real ? real : path);
        free(real);
        for (int tries = 0;
             self->descriptor < 0 && tries < MOST_TRIES && (!tries || errno == EEXIST); tries++) {
            self->temporary.size = 0;
            tl_text_format(&self->temporary, "%s.%ld-%d.part", tl_text_string(&self->target),
                           (long)getpid(), tries);
            self->descriptor =
                open(tl_text_string(&self->temporary), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                     exists ? old.st_mode & 0777 : 0666);
        }
    }
    self->problem = self->target.failed || self->temporary.failed ? ENOMEM
                    : self->descriptor < 0                        ? errno
                                                                  : 0;
}

static void write_all(tl_output *self)
{
    if (self->text.failed && !self->problem)
        self->problem = ENOMEM;
    for (size_t done = 0; done < self->text.size && !self->problem;) {
        ssize_t count = write(self->descriptor, self->text.bytes + done, self->text.size - done);
        if (count >= 0)
            done += (size_t)count;
        else if (errno != EINTR)
            self->problem = errno;
    }
    self->text.size = 0;
}

void tl_output_drain(tl_output *self)
{
    if (self->text.size >= WORTH_A_WRITE)
        write_all(self);
}

static void take_name(tl_output *self)
{
    if (self->temporary.size && !self->problem &&
        rename(tl_text_string(&self->temporary), tl_text_string(&self->target)))
        self->problem = errno;
    self->temporary.size = self->problem ? self->temporary.size : 0;
}

void tl_output_publish(tl_output *self)
{
    write_all(self);
    take_name(self);
}

int tl_output_close(tl_output *self, bool keep, tl_error *error)
{
    if (keep)
        write_all(self);
    if (self->descriptor >= 0 && close(self->descriptor) && !self->problem)
        self->problem = errno;
    if (keep)
        take_name(self);
    if (self->descriptor >= 0 && self->temporary.size)
        unlink(tl_text_string(&self->temporary));
    tl_text_release(&self->text);
    tl_text_release(&self->target);
    tl_text_release(&self->temporary);
    return self->problem && self->problem != EPIPE
               ? tl_fail(error, TL_ERROR_IO, "%s: %s", self->path, strerror(self->problem))
               : TL_OK;
}
