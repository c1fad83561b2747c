/* The decoder of the Micro Trace Buffer. Each packet gives the run that it ends, and then what it
 * says itself. So the oldest packet's source and the newest one's destination give no range. */
#include "base/exception_numbers.h"
#include "protocols/builtin.h"
#include "protocols/mtb/packets.h"
#include "protocols/mtb/run.h"
#include "protocols/mtb/vectors.h"
#include "stream/batch.h"
#include "stream/saved.h"

enum { MOST_A_STEP = 4, MOST_NESTING = 16, EXC_RETURN_TO_THREAD = 1 << 3 };

/* A branch to this returns from Non-secure code to its Secure caller. */
static const uint32_t function_return = 0xfefffffe;

typedef struct machine {
    tl_code code;
    uint32_t tables[TL_MTB_TABLES];
    uint64_t skipped[TL_SKIP_REASONS];
    struct {
        bool is_aligned;
        bool is_lost;    /* A gap has been given for the bytes that are being passed over. */
        bool is_running; /* `at` is known. */
        bool is_checked; /* The next packet's run is sound, and some of it has been given. */
        tl_position at;
        uint64_t offset; /* This is that of the latest packet. */
        size_t depth;
        uint32_t interrupted[MOST_NESTING]; /* These are the open exceptions' return addresses. */
    } now;
} machine;

static int init(void *state, const uint64_t *registers, const tl_decoder_options *options,
                bool decoding, tl_error *error)
{
    machine *self = state;
    (void)decoding;
    (void)error;
    self->code = (tl_code){.image = options->image,
                           .context = {.kind = TL_ELEMENT_CONTEXT, .isa = TL_ISA_T32},
                           .core = {options->core.arch, TL_PROFILE_M},
                           .waypoints = TL_MTB_WAYPOINTS,
                           .follows_it = true};
    for (size_t i = 0; i < TL_MTB_TABLES; i++)
        self->tables[i] = (uint32_t)registers[i];
    return TL_OK;
}

static void reset(void *state)
{
    machine *self = state;
    memset(&self->now, 0, sizeof self->now);
}

static void stop_running(machine *self)
{
    self->now.is_running = false;
    self->now.depth = 0;
}

/* Returns whether the run has ended. */
static bool add_range(machine *self, const tl_mtb_packet *packet, tl_batch *batch)
{
    tl_range range;
    bool is_last = tl_mtb_next_range(&self->code, &self->now.at, packet, &range);
    if (range.instructions)
        tl_batch_add(batch, TL_ELEMENT_RANGE, self->now.offset)->range = range;
    return is_last;
}

/* Adds the next part of the run that a packet ends, and returns whether that was all. */
static bool add_run(machine *self, const tl_mtb_packet *packet, tl_batch *batch)
{
    if (!self->now.is_running || tl_mtb_has_arrived(self->now.at, packet))
        return true;
    tl_gap gap =
        self->now.is_checked ? (tl_gap){0} : tl_mtb_check_run(&self->code, self->now.at, packet);
    if (!gap.reason) {
        self->now.is_checked = !add_range(self, packet, batch);
        return !self->now.is_checked;
    }
    tl_gap *added = tl_batch_add_gap(batch, gap.reason, self->now.offset);
    added->spaces = gap.spaces;
    added->address = gap.address;
    /* The branch itself has run, however the core came there. */
    self->now.at = (tl_position){tl_pc(packet->source, TL_ISA_T32), 0};
    if (!packet->is_exception)
        add_range(self, packet, batch);
    return true;
}

static tl_exception *add_exception(const machine *self, tl_mtb_handler handler, tl_batch *batch)
{
    tl_exception *exception =
        &tl_batch_add(batch, TL_ELEMENT_EXCEPTION, self->now.offset)->exception;
    if (handler.number)
        tl_exception_set_number(exception, handler.number);
    else
        exception->flags = TL_EXCEPTION_UNNUMBERED;
    return exception;
}

static void enter(machine *self, const tl_mtb_packet *packet, tl_batch *batch)
{
    tl_exception *exception = add_exception(
        self, tl_mtb_find_handler(&self->code, self->tables, packet->destination), batch);
    exception->flags |= TL_EXCEPTION_HAS_RETURN;
    exception->return_address = packet->source;
    if (self->now.depth < MOST_NESTING)
        self->now.interrupted[self->now.depth++] = packet->source;
}

/* A return that leads to a handler is a tail chain, unless that handler was itself interrupted
 * before its first instruction. */
static void resume(machine *self, const tl_mtb_packet *packet, tl_batch *batch)
{
    size_t depth = self->now.depth;
    tl_mtb_handler handler = {0};
    if (!depth || self->now.interrupted[depth - 1] != packet->destination)
        handler = tl_mtb_find_handler(&self->code, self->tables, packet->destination);
    if (handler.is_listed)
        add_exception(self, handler, batch);
    else
        self->now.depth = !depth || packet->source & EXC_RETURN_TO_THREAD ? 0 : depth - 1;
}

/* Returns whether the packet is used up. */
static bool take_packet(machine *self, const tl_mtb_packet *packet, tl_batch *batch)
{
    if (packet->is_start) {
        stop_running(self);
        tl_batch_add(batch, TL_ELEMENT_TRACE_ON, self->now.offset);
    }
    if (!add_run(self, packet, batch))
        return false;
    if (!packet->is_exception && tl_is_exc_return(packet->destination))
        tl_batch_add(batch, TL_ELEMENT_EXCEPTION_RETURN, self->now.offset);
    else if (packet->is_exception && tl_is_exc_return(packet->source))
        resume(self, packet, batch);
    else if (packet->is_exception && packet->source != function_return)
        enter(self, packet, batch);
    self->now.at = (tl_position){tl_pc(packet->destination, TL_ISA_T32), 0};
    self->now.is_running = true;
    self->now.is_lost = false;
    return true;
}

static void pass_over(machine *self, tl_packet_status status, size_t size, tl_batch *batch)
{
    bool is_unsynced = status == TL_PACKET_UNSYNCED;
    if (!self->now.is_lost)
        tl_batch_add_gap(batch, is_unsynced ? TL_GAP_UNSYNCED : TL_GAP_BAD_PACKET,
                         self->now.offset);
    self->skipped[is_unsynced ? TL_SKIP_UNSYNCED : TL_SKIP_LOST] += size;
    self->now.is_lost = true;
    stop_running(self);
}

/* If the newest branch leads out of the code, nothing else would show where. */
static void finish(machine *self, tl_batch *batch)
{
    uint64_t address = tl_code_address(&self->code, self->now.at.pc);
    uint8_t byte;
    if (self->now.is_running && !tl_is_exc_return((uint32_t)address) &&
        !tl_image_read(self->code.image, &self->code.context, address, &byte, 1)) {
        tl_gap *gap = tl_batch_add_gap(batch, TL_GAP_MISSING_CODE, self->now.offset);
        gap->spaces = (uint8_t)tl_context_spaces(&self->code.context);
        gap->address = address;
    }
    stop_running(self);
}

static ptrdiff_t elements(void *state, tl_input *input, tl_element *results, size_t capacity)
{
    machine *self = state;
    tl_batch batch = {results, results + capacity};
    tl_packet_status status;
    while (tl_batch_room(&batch) >= MOST_A_STEP) {
        size_t size = tl_mtb_peek(&self->now.is_aligned, input, &status);
        if (!size) {
            if (input->last)
                finish(self, &batch);
            break;
        }
        self->now.offset = tl_input_offset(input, 0);
        if (status == TL_PACKET_OK) {
            tl_mtb_packet packet = tl_mtb_read(input->next);
            size = take_packet(self, &packet, &batch) ? size : 0;
        } else {
            pass_over(self, status, size, &batch);
        }
        tl_input_skip(input, size);
    }
    return batch.next - results;
}

static ptrdiff_t packets(void *state, tl_input *input, tl_packet *results, size_t capacity)
{
    return tl_mtb_packets(&((machine *)state)->now.is_aligned, input, results, capacity);
}

static size_t fingerprint(const void *state, void *bytes, size_t capacity)
{
    const machine *self = state;
    tl_saved saved = {bytes, capacity, 0};
    if (!self->now.is_running)
        return 0;
    tl_saved_add_number(&saved, self->now.at.pc);
    tl_saved_add(&saved, self->now.interrupted, self->now.depth * sizeof *self->now.interrupted);
    return tl_saved_size(&saved);
}

static uint64_t skipped(const void *state, tl_skip_reason reason)
{
    return ((const machine *)state)->skipped[reason];
}

const tl_protocol tl_mtb_protocol = {
    .size = sizeof(tl_protocol),
    .name = "mtb",
    .registers = (const tl_register_spec[]){{.name = "VTOR"}, {.name = "VTOR_NS"}, {0}},
    .state_size = sizeof(machine),
    .init = init,
    .reset = reset,
    .packets = packets,
    .elements = elements,
    .describe = tl_mtb_describe,
    .fingerprint = fingerprint,
    .skipped = skipped,
    .traits = TL_PROTOCOL_INSTRUCTIONS,
};
