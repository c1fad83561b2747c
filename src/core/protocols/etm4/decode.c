#include "protocols/etm4/decode.h"

#include "bytes.h"
#include "error.h"
#include "protocols/etm4/execute.h"
#include "protocols/etm4/follow.h"
#include "protocols/etm4/items.h"
#include "protocols/etm4/resolve.h"
#include "stream/sync.h"

#include <stdlib.h>
#include <traceloom/protocol.h>

enum { MOST_ITEMS_A_PACKET = 24, INFO_IN_TRANSACTION = 6 };

typedef enum phase { HUNTING, AWAITING_TRACE_INFO, RUNNING } phase;

struct tl_etm4_decoder {
    tl_etm4_config config;
    phase phase;
    tl_hunt hunt;
    tl_etm4_history history;
    uint8_t loss; /* a tl_gap_reason: sync is lost once the committed items are out */
    uint64_t loss_offset;
    tl_etm4_machine machine;
    bool has_fast_path;
    uint32_t taken;       /* bytes, modulo 2^32 */
    size_t resolved_left; /* So many of the next bytes are read from `resolved`. */
    size_t unresolved;    /* So many of the next bytes are known to resolve to nothing. */
    tl_etm4_queue queue;
    /* These are large and mostly unused, so neither they nor the queue's items start zeroed. */
    tl_etm4_resolved resolved;
    tl_etm4_follower follower;
};

int tl_etm4_decoder_new(tl_etm4_decoder **result, const tl_etm4_config *config,
                        const tl_decoder_options *options, tl_error *error)
{
    if (config->transfers_are_p0)
        return tl_fail(error, TL_ERROR_UNSUPPORTED,
                       "TRCCONFIGR.INSTP0 makes loads and stores waypoints, so this trace can only "
                       "be listed as packets");
    tl_etm4_decoder *decoder = *result = malloc(sizeof *decoder);
    if (!decoder)
        return tl_fail_memory(error);
    memset(decoder, 0, offsetof(tl_etm4_decoder, queue.items));
    decoder->config = *config;
    decoder->machine.marks_timestamps = config->marks_timestamps;
    decoder->machine.splits_source_address = options->flags & TL_DECODE_SPLIT_SOURCE_ADDRESS;
    decoder->machine.gives_totals = options->flags & TL_DECODE_TOTALS;
    decoder->machine.outlines = options->flags & TL_DECODE_OUTLINE;
    decoder->machine.checks_path = options->flags & TL_DECODE_CHECK_PATH;
    decoder->has_fast_path = !(options->flags & (TL_DECODE_PLAIN | TL_DECODE_CHECK_PATH));

    unsigned waypoints = TL_BRANCHES | 1 << TL_WAYPOINT_ISB | 1 << TL_WAYPOINT_TSTART;
    if (config->waits_are_p0)
        waypoints |= 1 << TL_WAYPOINT_WAIT;
    tl_walker_init(&decoder->machine.walker, options,
                   (tl_walker_settings){.waypoints = (uint8_t)waypoints,
                                        .follows_it = true,
                                        .return_stack = config->return_stack,
                                        .reports_exception_returns = config->ete});
    tl_etm4_follower_init(&decoder->follower, &decoder->config, &decoder->history,
                          &decoder->machine);
    return TL_OK;
}

void tl_etm4_decoder_free(tl_etm4_decoder *decoder)
{
    if (decoder)
        tl_walker_release(&decoder->machine.walker);
    free(decoder);
}

static void lose_sync(tl_etm4_decoder *decoder, unsigned reason)
{
    tl_etm4_machine *machine = &decoder->machine;
    tl_walker_restart(&machine->walker);
    machine->knows_context = machine->is_untraced = machine->needs_target = false;
    if (reason != TL_GAP_DISCARD)
        machine->after_overflow = reason == TL_GAP_OVERFLOW;
    if (reason != TL_GAP_DISCARD && reason != TL_GAP_OVERFLOW)
        machine->seen_marker = false;

    tl_etm4_queue_clear(&decoder->queue);
    decoder->resolved_left = decoder->unresolved = 0;
    decoder->follower.skip = 0;
    decoder->phase = HUNTING;
    tl_hunt_restart(&decoder->hunt, reason != TL_GAP_BREAK);
    decoder->queue.awaits_address = false;
    decoder->loss = 0;
}

void tl_etm4_decoder_reset(tl_etm4_decoder *decoder)
{
    decoder->hunt.zeros = 0;
    lose_sync(decoder, TL_GAP_BREAK);
}

static void note_loss(tl_etm4_decoder *decoder, tl_gap_reason reason, uint64_t offset)
{
    decoder->loss = (uint8_t)reason;
    decoder->loss_offset = offset;
}

/* What has been resolved is not speculative. */
static uint32_t max_speculation(const tl_etm4_decoder *decoder)
{
    return decoder->resolved_left ? 0 : decoder->config.max_speculation;
}

static bool resolve_speculation(tl_etm4_decoder *decoder, const tl_etm4_parsed *packet)
{
    tl_etm4_queue *queue = &decoder->queue;
    uint64_t commit = 0;
    if (queue->depth > max_speculation(decoder))
        commit = queue->depth - max_speculation(decoder);
    else if (!decoder->resolved_left &&
             (packet->type == TL_ETM4_COMMIT || packet->type == TL_ETM4_CYCLE_COUNT))
        commit = packet->fields.count;

    return tl_etm4_queue_commit(queue, commit) &&
           (packet->type != TL_ETM4_CANCEL || tl_etm4_queue_cancel(queue, packet->fields.count)) &&
           (!packet->fields.mispredict || tl_etm4_queue_mispredict(queue));
}

static void release_certain_items(tl_etm4_decoder *decoder)
{
    tl_etm4_queue_release(&decoder->queue, decoder->queue.awaits_address ? decoder->queue.awaiting
                                                                         : decoder->queue.tail);
}

static bool queue_is_full(const tl_etm4_queue *queue)
{
    return queue->tail - queue->committed > TL_ETM4_QUEUE_SIZE - MOST_ITEMS_A_PACKET;
}

static void run_packet(tl_etm4_decoder *decoder, const tl_etm4_parsed *packet, uint64_t offset)
{
    if (packet->type == TL_ETM4_OVERFLOW || packet->type == TL_ETM4_DISCARD) {
        tl_etm4_queue_discard(&decoder->queue);
        note_loss(decoder, packet->type == TL_ETM4_OVERFLOW ? TL_GAP_OVERFLOW : TL_GAP_DISCARD,
                  offset);
        return;
    }
    if (decoder->queue.awaits_address &&
        !tl_etm4_may_precede_address(&decoder->queue, packet->type)) {
        note_loss(decoder, TL_GAP_NO_ADDRESS, offset);
        return;
    }
    uint32_t first = decoder->queue.tail;
    tl_etm4_add_items(&decoder->queue, &decoder->config, packet, offset, max_speculation(decoder));
    if (packet->type == TL_ETM4_ASYNC && decoder->machine.outlines)
        tl_etm4_queue_add(&decoder->queue, TL_ITEM_SYNC, offset, 0);
    for (; first != decoder->queue.tail; first++)
        tl_etm4_queue_at(&decoder->queue, first)->taken = decoder->taken + packet->size;
    bool fits = resolve_speculation(decoder, packet);
    if (queue_is_full(&decoder->queue))
        release_certain_items(decoder);
    if (!fits || queue_is_full(&decoder->queue))
        note_loss(decoder, TL_GAP_BAD_SPECULATION, offset);
}

static void start_running(tl_etm4_decoder *decoder, const tl_etm4_packet *info, uint64_t offset)
{
    tl_etm4_queue *queue = &decoder->queue;
    if (info->count > decoder->config.max_speculation) {
        note_loss(decoder, TL_GAP_BAD_SPECULATION, offset);
        return;
    }
    decoder->phase = RUNNING;
    if (info->count)
        tl_etm4_add_unseen(queue, info->count, true, offset);
    tl_etm4_queue_add(queue, TL_ITEM_TRACE_INFO, offset, 0);
    if (decoder->config.ete && tl_bit(info->info, INFO_IN_TRANSACTION))
        tl_etm4_queue_add(queue, TL_ITEM_TRANSACTION, offset, TL_TRANSACTION_INSIDE);
}

static void take_bytes(tl_etm4_decoder *decoder, tl_input *input, size_t size)
{
    tl_hunt_note(&decoder->hunt, input->next, size);
    tl_input_skip(input, size);
    decoder->taken += (uint32_t)size;
    decoder->unresolved -= decoder->unresolved < size ? decoder->unresolved : size;
    if (decoder->resolved_left && !(decoder->resolved_left -= size) && decoder->resolved.depth)
        tl_etm4_add_unseen(&decoder->queue, (uint32_t)decoder->resolved.depth, false, 0);
}

/* The start of the input as it has been resolved. */
static tl_input resolved_part(const tl_etm4_decoder *decoder, const tl_input *input)
{
    tl_input part = *input;
    part.next = decoder->resolved.bytes + decoder->resolved.size - decoder->resolved_left;
    part.left = part.left < decoder->resolved_left ? part.left : decoder->resolved_left;
    return part;
}

static void parse_resolved(tl_etm4_decoder *decoder, const tl_input *input, tl_etm4_parsed *packet)
{
    tl_input part = resolved_part(decoder, input);
    uint8_t header = part.next[0];
    *packet = (tl_etm4_parsed){.status = TL_PACKET_OK, .size = 1};
    if (header != TL_ETM4_VOID_BYTE)
        tl_etm4_parse(&decoder->config, &decoder->history,
                      tl_etm4_is_void_address(header) ? input : &part, packet);
    if (tl_etm4_is_void(header))
        packet->type = TL_ETM4_IGNORE;
}

/* Returns false if the packet is not all there. */
static bool take_packet(tl_etm4_decoder *decoder, tl_input *input)
{
    tl_etm4_parsed packet;
    if (decoder->resolved_left)
        parse_resolved(decoder, input, &packet);
    else
        tl_etm4_parse(&decoder->config, &decoder->history, input, &packet);
    uint64_t offset = tl_input_offset(input, 0);
    if (packet.status == TL_PACKET_CUT_OFF)
        return false;
    if (packet.status != TL_PACKET_OK || packet.overlong) {
        /* Its bytes stay, since a sync packet may start among them. */
        if (decoder->phase == RUNNING)
            note_loss(decoder, TL_GAP_BAD_PACKET, offset);
        else
            decoder->phase = HUNTING;
        return true;
    }
    if (decoder->phase == RUNNING || (packet.type == TL_ETM4_EVENT && decoder->config.ete))
        run_packet(decoder, &packet, offset);
    else if (packet.type == TL_ETM4_TRACE_INFO)
        start_running(decoder, &packet.fields, offset);
    else
        decoder->hunt.skipped[decoder->hunt.after_loss] += packet.size;
    take_bytes(decoder, input, packet.size);
    return true;
}

/* Looks for packets that will be committed, and returns whether it found any. */
static bool resolve_ahead(tl_etm4_decoder *decoder, const tl_input *input)
{
    tl_etm4_queue *queue = &decoder->queue;
    if (decoder->unresolved || tl_etm4_queue_length(queue) > TL_ETM4_MOST_QUEUED)
        return false;
    tl_etm4_resolve(&decoder->config, decoder->follower.headers, input, (size_t)queue->depth,
                    &decoder->resolved);
    if (!(decoder->resolved_left = decoder->resolved.size)) {
        decoder->unresolved = decoder->resolved.scanned;
        return false;
    }
    queue->committed = queue->tail;
    queue->depth = 0;
    return true;
}

/* Does some work by the fast path, and returns whether there was any for it. */
static bool go_fast(tl_etm4_decoder *decoder, tl_input *input, tl_batch *batch)
{
    tl_etm4_queue *queue = &decoder->queue;
    if (!decoder->has_fast_path || decoder->phase != RUNNING || decoder->queue.awaits_address)
        return false;
    if (max_speculation(decoder))
        return resolve_ahead(decoder, input);
    bool has_atoms = *(decoder->resolved_left ? resolved_part(decoder, input).next : input->next) >=
                     TL_ETM4_FIRST_ATOM_HEADER;
    if (tl_etm4_queue_length(queue)) {
        /* An atom commits all that waits before it. */
        queue->committed = has_atoms ? queue->tail : queue->committed;
        return has_atoms;
    }
    if (!has_atoms || !decoder->machine.knows_context || decoder->machine.walker.returns.held)
        return false;
    if (tl_batch_room(batch) < TL_PROTOCOL_ROOM) {
        tl_batch_close(batch);
        return true;
    }

    bool has_failed = false;
    tl_input part;
    if (decoder->resolved_left)
        part = resolved_part(decoder, input);
    size_t used = tl_etm4_follow(&decoder->follower, decoder->resolved_left ? &part : input,
                                 decoder->resolved_left, batch, &has_failed);
    if (has_failed)
        note_loss(decoder, TL_GAP_EMPTY_RETURN_STACK, tl_input_offset(input, used - 1));
    if (used)
        take_bytes(decoder, input, used);
    return true;
}

static void execute_committed(tl_etm4_decoder *decoder, tl_batch *batch)
{
    tl_etm4_queue *queue = &decoder->queue;
    while (queue->head != queue->committed && tl_batch_room(batch) >= TL_ETM4_ITEM_ROOM) {
        tl_etm4_item *item = tl_etm4_queue_at(queue, queue->head);
        tl_etm4_outcome outcome = tl_etm4_execute(&decoder->machine, item, batch);
        if (outcome == TL_ITEM_DONE) {
            queue->head++;
        } else if (outcome == TL_ITEM_EMPTY_RETURN_STACK) {
            /* All after its packet is lost, however much later it was committed. */
            decoder->hunt.skipped[TL_SKIP_LOST] += decoder->taken - item->taken;
            note_loss(decoder, TL_GAP_EMPTY_RETURN_STACK, item->offset);
            tl_etm4_queue_clear(queue);
        }
    }
    if (!tl_etm4_queue_length(queue))
        tl_etm4_queue_clear(queue); /* so that its first few slots stay in the cache */
}

/* Does one piece of work. Returns false if there is none without more input. */
static bool advance(tl_etm4_decoder *decoder, tl_input *input, tl_batch *batch)
{
    if (decoder->queue.head != decoder->queue.committed) {
        execute_committed(decoder, batch);
        return true;
    }
    if (decoder->loss) {
        tl_batch_add_gap(batch, decoder->loss, decoder->loss_offset);
        lose_sync(decoder, decoder->loss);
        return true;
    }
    if (decoder->phase == HUNTING) {
        if (tl_hunt_sync(&decoder->hunt, TL_ETM4_SYNC_ZEROS, input, batch)) {
            decoder->phase = AWAITING_TRACE_INFO;
            return true;
        }
    } else if (input->left && (go_fast(decoder, input, batch) || take_packet(decoder, input))) {
        return true;
    }
    if (!input->last)
        return false;
    tl_input_skip(input, input->left);
    release_certain_items(decoder);
    return decoder->queue.head != decoder->queue.committed;
}

ptrdiff_t tl_etm4_decode(tl_etm4_decoder *decoder, tl_input *input, tl_element *elements,
                         size_t capacity)
{
    tl_batch batch = {elements, elements + capacity};
    if (!tl_walker_start_read(&decoder->machine.walker))
        return TL_ERROR_MEMORY;
    while (tl_batch_room(&batch) >= TL_ETM4_ITEM_ROOM && advance(decoder, input, &batch))
        continue;
    tl_walker_end_read(&decoder->machine.walker);
    return batch.next - elements;
}

size_t tl_etm4_fingerprint(const tl_etm4_decoder *decoder, void *bytes, size_t capacity)
{
    const tl_etm4_machine *machine = &decoder->machine;
    const tl_etm4_queue *queue = &decoder->queue;
    if (!machine->knows_context)
        return 0;
    const uint8_t small[] = {
        decoder->hunt.zeros,
        machine->after_overflow,
        machine->seen_marker && machine->marks_timestamps,
        machine->is_untraced,
        machine->needs_target,
    };
    tl_saved saved = {bytes, capacity, 0};
    tl_saved_add(&saved, small, sizeof small);
    tl_saved_add(&saved, &decoder->history, sizeof decoder->history);
    tl_walker_save(&machine->walker, &saved);
    tl_saved_add_number(&saved,
                        decoder->queue.awaits_address ? queue->tail - decoder->queue.awaiting : 0);
    tl_saved_add_number(&saved, tl_etm4_queue_length(queue));
    for (uint32_t i = queue->head; i != queue->tail; i++) {
        tl_etm4_item item = queue->items[i % TL_ETM4_QUEUE_SIZE];
        item.taken = item.kind < TL_ITEM_UNSEEN ? decoder->taken - item.taken : 0;
        tl_saved_add(&saved, &item, sizeof item);
    }
    return tl_saved_size(&saved);
}

void tl_etm4_select(tl_etm4_decoder *decoder, tl_code_version version)
{
    tl_walker_select(&decoder->machine.walker, version);
}

uint64_t tl_etm4_skipped(const tl_etm4_decoder *decoder, tl_skip_reason reason)
{
    return decoder->hunt.skipped[reason];
}
