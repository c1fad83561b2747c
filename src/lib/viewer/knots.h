/* Where a section's instructions lie on the axis. It shares time out as the flow's meters do, but
 * in fractions of a unit, so that every instruction has a width to zoom to. */
#ifndef TRACELOOM_VIEWER_KNOTS_H
#define TRACELOOM_VIEWER_KNOTS_H

#include "viewer/index.h"

typedef struct tl_knot {
    uint64_t position;
    double place;
} tl_knot;

/* Places are linear between the knots. Knots at one position have a wait between them. */
typedef TL_VECTOR(tl_knot) tl_knots;

/* The readings have the source's positions, and may reach beyond the section. Returns false without
 * memory. */
bool tl_knots_make(tl_knots *list, const tl_section *section, const tl_readings *readings);

/* `is_after` asks for the end of any wait at the position. `hint` starts as 0, and makes a series
 * of rising positions quick; it may be NULL. */
double tl_knots_place(const tl_knots *list, uint64_t position, bool is_after, size_t *hint);

/* Returns the first instruction whose middle is not before a place. */
uint64_t tl_knots_position(const tl_knots *list, double place);

#endif
