/* O_TMPFILE is Linux's own. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#include "support/output.h"

#include "error.h"
#include "paths.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORTH_A_WRITE = 256 << 10, MOST_TRIES = 100 };

static void copy_folder(char folder[PATH_MAX], const char *path)
{
    snprintf(folder, PATH_MAX, "%.*s.", TL_FOLDER_OF(path));
}

int tl_output_check(const char *path)
{
    struct stat old;
    char real[PATH_MAX];
    char folder[PATH_MAX];
    if (!strcmp(path, "-"))
        return 0;
    if (!stat(path, &old)) {
        if (S_ISDIR(old.st_mode))
            return EISDIR;
        /* The mode is the owner's wish, though it does not bind the superuser. */
        if (!(old.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
            return EACCES;
        if (access(path, W_OK))
            return errno;
        if (!S_ISREG(old.st_mode))
            return 0;
    }
    copy_folder(folder, realpath(path, real) ? real : path);
    return access(folder, W_OK | X_OK) ? errno : 0;
}

/* Gives an unnamed file a name beside its target, or else makes a file there. Returns an errno
 * value. */
static int take_temporary_name(tl_output *self, mode_t mode)
{
    char own[32];
    int problem = EEXIST;
    snprintf(own, sizeof own, "/proc/self/fd/%d", self->descriptor);
    for (int tries = 0; problem == EEXIST && tries < MOST_TRIES; tries++) {
        self->temporary.size = 0;
        tl_text_format(&self->temporary, "%s.%ld-%d.part", tl_text_string(&self->target),
                       (long)getpid(), tries);
        const char *name = tl_text_string(&self->temporary);
        if (self->temporary.failed)
            problem = ENOMEM;
        else if (self->is_unnamed)
            problem = linkat(AT_FDCWD, own, AT_FDCWD, name, AT_SYMLINK_FOLLOW) ? errno : 0;
        else
            problem =
                (self->descriptor = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode)) < 0
                    ? errno
                    : 0;
    }
    self->is_unnamed = false;
    self->temporary.size = problem ? 0 : self->temporary.size;
    return problem;
}

static int open_new_file(tl_output *self, mode_t mode)
{
    char real[PATH_MAX];
    char folder[PATH_MAX];
    tl_text_add(&self->target, realpath(self->path, real) ? real : self->path);
    copy_folder(folder, tl_text_string(&self->target));
    if (self->target.failed)
        return ENOMEM;
    /* A file with no name leaves nothing behind after Ctrl-C. NFS and FAT have no such files, and
     * naming one needs /proc. */
    if (!access("/proc/self/fd", X_OK))
        self->descriptor = open(folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, mode);
    self->is_unnamed = self->descriptor >= 0;
    return self->is_unnamed ? 0 : take_temporary_name(self, mode);
}

void tl_output_open(tl_output *self, const char *path)
{
    *self = (tl_output){.path = path, .descriptor = -1, .problem = tl_output_check(path)};
    struct stat old;
    bool is_standard = !strcmp(path, "-");
    bool exists = !stat(path, &old);
    if (self->problem)
        return;
    if (is_standard || (exists && !S_ISREG(old.st_mode))) {
        self->descriptor = is_standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                       : open(path, O_WRONLY | O_CLOEXEC);
        self->problem = self->descriptor < 0 ? errno : 0;
    } else {
        self->problem = open_new_file(self, exists ? old.st_mode & 0777 : 0666);
    }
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

static void link_unnamed(tl_output *self)
{
    if (self->is_unnamed && !self->problem)
        self->problem = take_temporary_name(self, 0);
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
    link_unnamed(self);
    take_name(self);
}

int tl_output_close(tl_output *self, bool keep, tl_error *error)
{
    if (keep) {
        write_all(self);
        link_unnamed(self);
    }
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
