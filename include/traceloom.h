/* traceloom: turns a chip's trace into what ran, when, and where the time went.
 *
 * A capture holds buffers. A buffer carries sources, each with a trace ID and a protocol. A
 * source's bytes are packets, packets decode to elements, and code lives in an image.
 *
 * libtraceloom-core, which needs only libc, goes from bytes to elements. capture.h and the headers
 * that include it need libtraceloom.
 */
#ifndef TRACELOOM_H
#define TRACELOOM_H

#include <traceloom/analysis.h>
#include <traceloom/base.h>
#include <traceloom/calls.h>
#include <traceloom/capture.h>
#include <traceloom/counts.h>
#include <traceloom/decoder.h>
#include <traceloom/element.h>
#include <traceloom/etm3.h>
#include <traceloom/etm4.h>
#include <traceloom/frames.h>
#include <traceloom/image.h>
#include <traceloom/instruction.h>
#include <traceloom/itm.h>
#include <traceloom/live.h>
#include <traceloom/monitor.h>
#include <traceloom/packet.h>
#include <traceloom/protocol.h>
#include <traceloom/report.h>
#include <traceloom/rows.h>
#include <traceloom/segments.h>
#include <traceloom/stm.h>
#include <traceloom/symbols.h>
#include <traceloom/timing.h>
#include <traceloom/viewer.h>
#include <traceloom/watches.h>

#endif
