/* An SWO rate is a fraction of the chip's clock, and <termios.h> knows only the standard ones. The
 * kernel's own header takes any, but the two cannot be included together. */
#include "live/serial.h"

#include <asm/termbits.h>
#include <errno.h>
#include <sys/ioctl.h>

int tl_serial_set_up(int descriptor, uint32_t *baud)
{
    struct termios2 port;
    if (ioctl(descriptor, TCGETS2, &port))
        return errno;
    tcflag_t rate = *baud ? BOTHER : port.c_cflag & CBAUD;
    port.c_iflag = port.c_oflag = port.c_lflag = 0;
    port.c_cflag = rate | CS8 | CREAD | CLOCAL | (port.c_cflag & HUPCL);
    port.c_cc[VMIN] = 1;
    port.c_cc[VTIME] = 0;
    if (*baud)
        port.c_ispeed = port.c_ospeed = *baud;
    if (ioctl(descriptor, TCSETS2, &port) || ioctl(descriptor, TCGETS2, &port))
        return errno;
    *baud = port.c_ispeed;
    return 0;
}
