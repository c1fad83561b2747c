/* Telling a finished capture from a file that may still grow. */
#define _GNU_SOURCE /* NOLINT: the name is libc's, for leases */

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <traceloom/live.h>
#include <unistd.h>

/* Linux refuses a lease on a file that is open for writing. A writer that comes while this one is
 * held raises a signal, so that is one which does nothing by default. */
static bool has_writer(const char *path)
{
    int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return false;
    bool is_refused =
        !fcntl(file, F_SETSIG, SIGURG) && fcntl(file, F_SETLEASE, F_RDLCK) && errno == EAGAIN;
    close(file);
    return is_refused;
}

bool tl_listener_is_finished(const char *address, uint64_t quiet_ms)
{
    struct stat status;
    struct timespec now;
    if (!address || !strcmp(address, "-") || stat(address, &status) || !S_ISREG(status.st_mode) ||
        clock_gettime(CLOCK_REALTIME, &now))
        return false;
    double age_ms = difftime(now.tv_sec, status.st_mtim.tv_sec) * 1e3 +
                    (double)(now.tv_nsec - status.st_mtim.tv_nsec) / 1e6;
    /* A file from a machine whose clock is ahead seems to have changed in the future. */
    return (age_ms < 0 ? -age_ms : age_ms) >= (double)quiet_ms && !has_writer(address);
}
