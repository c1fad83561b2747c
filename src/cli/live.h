/* What the commands that take a live stream have in common. */
#ifndef TRACELOOM_CLI_LIVE_H
#define TRACELOOM_CLI_LIVE_H

#include "request.h"

#define CLI_LIVE_HELP                                                                  \
    "  tcp:HOST:PORT        SWO or ORBFLOW from a probe's server, such as OpenOCD\n"   \
    "  PATH[@BAUD]          the same from a serial device, a FIFO or a growing file\n" \
    "  --reconnect SECONDS  how long to wait for a server or a device to come back;\n" \
    "                       by default for ever at a terminal, and otherwise 5\n"

/* This is for tl_listener_options. */
uint64_t cli_reconnect_ms(const cli_request *request);

#endif
