/* What the ETMv3 and PTM decoders share: finding sync, and the state of the traced core. */
#ifndef TRACELOOM_ETM3_MACHINE_H
#define TRACELOOM_ETM3_MACHINE_H

#include "protocols/etm3/unit.h"
#include "stream/sync.h"
#include "walk/walker.h"

typedef enum tl_etm3_phase {
    TL_ETM3_HUNTING,
    TL_ETM3_AWAITING_ISYNC,
    TL_ETM3_RUNNING
} tl_etm3_phase;

typedef struct tl_etm3_machine {
    tl_etm3_unit unit; /* first, for tl_etm3_packets() */
    tl_etm3_phase phase;
    tl_hunt hunt;
    tl_walker walker;
} tl_etm3_machine;

/* As tl_protocol's, for a state that starts with a machine. */
void tl_etm3_machine_release(void *state);
void tl_etm3_machine_reset(void *state);
void tl_etm3_machine_select(void *state, tl_code_version version);
uint64_t tl_etm3_machine_skipped(const void *state, tl_skip_reason reason);

void tl_etm3_machine_save(const tl_etm3_machine *machine, tl_saved *saved);

/* Finds sync if need be and reads the next good packet, which stays in the input. It may add a gap
 * instead. Returns false if it has no packet; then it has either added a gap, or needs more input.
 */
bool tl_etm3_peek(tl_etm3_machine *machine, tl_input *input, tl_etm3_reader *packet,
                  tl_batch *batch);
void tl_etm3_accept(tl_etm3_machine *machine, tl_input *input, const tl_etm3_reader *packet);

/* Goes to an address, or loses track if its instruction set cannot be followed. */
void tl_etm3_jump(tl_etm3_machine *machine, uint32_t address, unsigned isa);

/* Starts running, and adds the trace-on element of an I-sync that is the first or not periodic. */
void tl_etm3_add_trace_on(tl_etm3_machine *machine, const tl_etm3_packet *isync, tl_batch *batch,
                          uint64_t offset);

/* Adds the context after a packet that has state, a context ID or a VMID; after a branch, only if
 * it has changed. Returns whether it added one. */
bool tl_etm3_add_context(tl_etm3_machine *machine, const tl_etm3_reader *packet, tl_batch *batch,
                         uint64_t offset);

/* Adds a branch's exception, if it has one, returning to where execution is. */
void tl_etm3_add_exception(const tl_etm3_machine *machine, const tl_etm3_packet *branch,
                           tl_batch *batch, uint64_t offset);

/* Adds the element of a timestamp, a trigger or an exception exit; nothing for other packets. */
void tl_etm3_add_remark(const tl_etm3_reader *packet, tl_batch *batch, uint64_t offset);

static inline void tl_etm3_add_cycles(tl_batch *batch, uint64_t count, uint64_t offset)
{
    tl_cycles *cycles = &tl_batch_add(batch, TL_ELEMENT_CYCLES, offset)->cycles;
    cycles->has_count = true;
    cycles->count = count;
}

#endif
