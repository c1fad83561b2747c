/* The whole terminal, as a screen that is drawn again and again. It is given back as it was, even
 * when a signal ends or suspends the program. */
#ifndef TRACELOOM_CLI_SCREEN_H
#define TRACELOOM_CLI_SCREEN_H

#include "text.h"

typedef struct cli_screen_size {
    size_t rows;
    size_t columns;
} cli_screen_size;

/* Whether standard output is a terminal that can do this, and the program is in its foreground. */
bool cli_screen_is_there(void);

/* With `takes_keys`, it reads standard input if that is a terminal. */
void cli_screen_open(bool takes_keys);
void cli_screen_close(void);

/* Gives the terminal back, and lets a signal have its usual effect. A handler may call it. */
void cli_screen_yield(int signal_number);

cli_screen_size cli_screen_measure(void);

/* Whether it has changed its size or been suspended since it was last drawn. */
bool cli_screen_is_stale(void);

/* Returns the next key that was pressed, or 0. */
char cli_screen_key(void);

/* Shows lines of printable text, cut to the screen. One that starts with CLI_HEADING stands out.
 * Returns false if the terminal has gone. */
#define CLI_HEADING "\1"
bool cli_screen_draw(const char *lines);

#endif
