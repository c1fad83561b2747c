/* What a range's opcodes say that the range does not. */
#ifndef TRACELOOM_SCHEDULE_OPCODES_H
#define TRACELOOM_SCHEDULE_OPCODES_H

#include "code/view.h"

enum {
    TL_OPCODES_WAIT = 1 << 0, /* It has a WFI or a WFE. */
    /* It ends in an AArch32 exception return, for which ETMv3 has no packet outside M profile. */
    TL_OPCODES_LEAVE_HANDLER = 1 << 1,
};

/* Returns TL_OPCODES_ bits. */
unsigned tl_range_traits(const tl_view *view, const tl_range *range);

#endif
