#include "live.h"

#include "numbers.h"

#include <unistd.h>

/* A person can press Ctrl-C, but a script waits for the end that follows its server's. */
enum { UNATTENDED_SECONDS = 5 };

uint64_t cli_reconnect_ms(const cli_request *request)
{
    uint64_t seconds = UNATTENDED_SECONDS;
    if (request->reconnect)
        tl_parse_number(request->reconnect, &seconds);
    else if (isatty(STDOUT_FILENO) && tcgetpgrp(STDOUT_FILENO) == getpgrp())
        return UINT64_MAX;
    return 1000 * seconds;
}
