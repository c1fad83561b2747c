/* PTM's fast path: takes atoms straight from their bytes. Its twin is take_packet() in ptm.c. */
#ifndef TRACELOOM_PTM_ATOMS_H
#define TRACELOOM_PTM_ATOMS_H

#include "protocols/etm3/machine.h"

/* Takes atom packets for as long as they lead through ordinary blocks and leave the return stack
 * alone, and the batch has room. */
void tl_ptm_follow_atoms(tl_etm3_machine *machine, tl_input *input, tl_batch *batch);

#endif
