/* The instructions between two packets, which ran in sequence from the first one's destination to
 * the second one's source. They are divided into ranges at the waypoints that an ETM has. */
#ifndef TRACELOOM_MTB_RUN_H
#define TRACELOOM_MTB_RUN_H

#include "mtb_packet.h"
#include "walk/code.h"

enum { TL_MTB_WAYPOINTS = TL_BRANCHES | 1 << TL_WAYPOINT_ISB };

/* Whether nothing is left to run between a position and a packet. */
bool tl_mtb_has_arrived(tl_position at, const tl_mtb_packet *packet);

/* Says why the code cannot have run from a position to a packet. The reason is 0 if it can. */
tl_gap tl_mtb_check_run(const tl_code *code, tl_position from, const tl_mtb_packet *packet);

/* Gives the next range of a run that has passed the check, and moves the position past it. Returns
 * whether that is the last. */
bool tl_mtb_next_range(const tl_code *code, tl_position *at, const tl_mtb_packet *packet,
                       tl_range *range);

#endif
