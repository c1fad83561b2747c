#include "output/screen.h"

#include "output/streams.h"

#include <errno.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* These switch the other screen, the cursor and the wrapping of lines. Without wrapping, characters
 * that are two columns wide cannot push a line into the next. */
static const char entering[] = "\033[?1049h\033[?25l\033[?7l";
static const char leaving[] = "\033[0m\033[?7h\033[?25h\033[?1049l";

static struct termios usual;
static bool has_keys;
static volatile sig_atomic_t is_wanted;
static volatile sig_atomic_t is_taken;
static volatile sig_atomic_t is_stale;

static bool is_in_foreground(void)
{
    pid_t group = tcgetpgrp(STDOUT_FILENO);
    return group < 0 || group == getpgrp();
}

bool cli_screen_is_there(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDOUT_FILENO) && is_in_foreground() && (!kind || strcmp(kind, "dumb") != 0);
}

static void take(void)
{
    struct termios direct = usual;
    direct.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    direct.c_cc[VMIN] = direct.c_cc[VTIME] = 0;
    is_taken = true;
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &direct);
    is_taken = write(STDOUT_FILENO, entering, sizeof entering - 1) > 0 || has_keys;
}

static void give_back(void)
{
    if (!is_taken)
        return;
    if (has_keys)
        tcsetattr(STDIN_FILENO, TCSANOW, &usual);
    is_taken = write(STDOUT_FILENO, leaving, sizeof leaving - 1) < 0 && errno == EINTR;
}

static void handle(int number, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_NODEFER};
    sigaction(number, &action, NULL);
}

void cli_screen_yield(int signal_number)
{
    int problem = errno;
    give_back();
    handle(signal_number, SIG_DFL);
    raise(signal_number);
    /* It was only suspended, and the next drawing takes the terminal again. */
    handle(signal_number, cli_screen_yield);
    is_stale = true;
    errno = problem;
}

static void note_change(int number)
{
    (void)number;
    is_stale = true;
}

void cli_screen_open(bool takes_keys)
{
    static const int ending[] = {SIGTSTP, SIGHUP,  SIGQUIT, SIGABRT, SIGSEGV,
                                 SIGBUS,  SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    has_keys = takes_keys && !tcgetattr(STDIN_FILENO, &usual);
    for (size_t i = 0; i < TL_COUNT(ending); i++)
        handle(ending[i], cli_screen_yield);
    handle(SIGWINCH, note_change);
    handle(SIGCONT, note_change);
    is_wanted = is_stale = true;
}

void cli_screen_close(void)
{
    is_wanted = false;
    give_back();
}

cli_screen_size cli_screen_measure(void)
{
    struct winsize size = {0};
    is_stale = false;
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    return (cli_screen_size){size.ws_row ? size.ws_row : 24U, size.ws_col ? size.ws_col : 80U};
}

bool cli_screen_is_stale(void)
{
    return is_stale;
}

char cli_screen_key(void)
{
    char key = 0;
    return (char)(has_keys && is_taken && read(STDIN_FILENO, &key, 1) == 1 ? key : 0);
}

static void add_line(tl_text *out, const char *line, size_t size, size_t columns)
{
    bool is_heading = *line == *CLI_HEADING;
    size_t end = is_heading;
    size_t used = 0;
    for (; end < size && (used < columns || (line[end] & 0xc0) == 0x80); end++)
        used += (line[end] & 0xc0) != 0x80;
    /* The last column says that a line is cut, so that no number seems smaller than it is. */
    bool is_cut = end < size;
    while (is_cut && (line[--end] & 0xc0) == 0x80 && end > is_heading)
        continue;
    tl_text_add(out, is_heading ? "\033[K\033[7m" : "\033[K");
    tl_text_add_bytes(out, line + is_heading, end - is_heading);
    tl_text_add(out, is_cut ? ">" : "");
    if (is_heading)
        tl_text_format(out, "%*s\033[0m", (int)(columns - used), "");
}

bool cli_screen_draw(const char *lines)
{
    if (!is_wanted || !is_in_foreground())
        return true;
    if (!is_taken)
        take();
    cli_screen_size size = cli_screen_measure();
    tl_text out = {0};
    for (size_t row = 1; row <= size.rows; row++) {
        size_t length = strcspn(lines, "\n");
        tl_text_format(&out, "\033[%zuH", row);
        add_line(&out, lines, length, size.columns);
        lines += length + (lines[length] != '\0');
    }
    bool is_written = cli_write(&out);
    tl_text_release(&out);
    return is_written;
}
