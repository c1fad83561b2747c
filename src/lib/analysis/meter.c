#include "analysis/meter.h"

enum { MOST_WAITING = 1 << 22 };

typedef struct visit {
    uint64_t end;
    uint32_t node;
} visit;

void tl_meter_release(tl_meter *meter)
{
    tl_text_release(&meter->readings);
    tl_text_release(&meter->visits);
}

void tl_meter_read(tl_meter *meter, uint64_t position, uint64_t value)
{
    if (!meter->readings.size)
        meter->done = position;
    tl_text_add_bytes(&meter->readings, &(tl_reading){position, value, meter->in_gap},
                      sizeof(tl_reading));
    meter->in_gap = false;
}

void tl_meter_visit(tl_meter *meter, uint32_t node, uint64_t end)
{
    visit *last =
        meter->visits.size ? (visit *)(meter->visits.bytes + meter->visits.size) - 1 : NULL;
    if (last && last->node == node)
        last->end = end;
    else
        tl_text_add_bytes(&meter->visits, &(visit){end, node}, sizeof(visit));
}

uint64_t tl_reading_between(const tl_reading *before, const tl_reading *after, uint64_t position)
{
    if (after->value <= before->value || position <= before->position)
        return before->value;
    if (position >= after->position)
        return after->value;
    double share = (double)(int64_t)(position - before->position) /
                   (double)(int64_t)(after->position - before->position);
    return before->value + (uint64_t)(share * (double)(after->value - before->value));
}

static void drop_first(tl_text *queue, const void *kept)
{
    queue->size -= (size_t)((const char *)kept - queue->bytes);
    if (kept != queue->bytes)
        memmove(queue->bytes, kept, queue->size);
}

void tl_meter_share(tl_meter *meter, tl_tree *tree, bool cycles)
{
    tree->failed |= meter->readings.failed || meter->visits.failed;
    if (!meter->readings.size || !meter->visits.size)
        return;
    const tl_reading *reading = (const tl_reading *)meter->readings.bytes;
    const tl_reading *last = reading + meter->readings.size / sizeof *reading - 1;
    const visit *at = (const visit *)meter->visits.bytes;
    const visit *end = at + meter->visits.size / sizeof *at;
    while (reading < last && at < end) {
        /* Cycles that pass with no instruction are a wait for the next. */
        bool waits = reading[1].position == reading->position;
        if (at->end <= meter->done) {
            at++;
            continue;
        }
        uint64_t to = at->end < reading[1].position ? at->end : reading[1].position;
        tl_cost *own = &tree->nodes[at->node].own;
        if (!reading[1].after_gap && (cycles || !waits))
            *(cycles ? &own->cycles : &own->time) +=
                waits ? reading[1].value - reading->value
                      : tl_reading_between(reading, reading + 1, to) -
                            tl_reading_between(reading, reading + 1, meter->done);
        meter->done = to > meter->done ? to : meter->done;
        reading += to == reading[1].position;
    }
    /* Readings have stopped coming, so what waits for one gets none. */
    if (end - at > MOST_WAITING) {
        at = end;
        meter->in_gap = true;
    }
    drop_first(&meter->readings, reading);
    drop_first(&meter->visits, at);
}
