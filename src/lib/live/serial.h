/* Setting up a serial port. */
#ifndef TRACELOOM_LIVE_SERIAL_H
#define TRACELOOM_LIVE_SERIAL_H

#include <stdint.h>

/* Makes a port pass on every byte as it is, with 8 data bits, no parity and no flow control. `baud`
 * is any rate, or 0 to keep the port's own, and becomes the rate that the driver has chosen.
 * Returns 0 or an errno value. */
int tl_serial_set_up(int descriptor, uint32_t *baud);

#endif
