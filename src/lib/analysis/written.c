#include "analysis/written.h"

#include "notes.h"

/* A write is packed as five numbers of 7 bits a byte: its size and flags, its master, its channel,
 * its value and the time since the last. A gap is one number, which no write starts with. */
enum { BLOCK_BYTES = 64 << 10, FLAG_BITS = 3, GAP = 1 << FLAG_BITS, LONGEST_WRITE = 5 * 10 };

void tl_writes_release(tl_writes *self)
{
    tl_lines_release(&self->lines);
    tl_text_release(&self->packed);
}

static char *pack(char *to, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        *to++ = (char)(number | 0x80);
    *to++ = (char)number;
    return to;
}

static uint64_t unpack(const char **from)
{
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = (uint8_t) * (*from)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return number;
    }
}

void tl_writes_add(tl_writes *self, const tl_pen *pen, const tl_element *element, bool is_selected)
{
    const tl_write *write = &element->write;
    bool is_gap = element->kind == TL_ELEMENT_GAP;
    if (!pen->timeline ||
        (is_gap && (!self->lines.ports.count || element->gap.reason >= TL_GAP_MISSING_CODE)))
        return;
    if (!is_gap)
        tl_lines_survey(&self->lines, self, element);
    char *to = is_selected ? tl_text_room(&self->packed, LONGEST_WRITE) : NULL;
    if (!to)
        return;
    to = pack(to, is_gap ? GAP : (unsigned)write->bits << FLAG_BITS | (write->flags & (GAP - 1)));
    if (!is_gap) {
        to = pack(pack(pack(to, write->master), write->channel), write->value);
        to = pack(to, pen->time - self->time);
        self->time = pen->time;
    }
    tl_text_end(&self->packed, to);
    if (self->packed.size < BLOCK_BYTES)
        return;
    uint64_t position = tl_timeline_store(pen->timeline, self->packed.bytes, self->packed.size);
    tl_pool_add(pen->timeline->pool, &self->blocks, (tl_mark_block){position, self->packed.size});
    self->packed.size = 0;
}

/* A line is marked at its start, so each port has a track of its own to keep its lines in order. */
static void mark(void *user, const void *source, const tl_element *element, const char *text,
                 size_t size)
{
    tl_pen *pen = user;
    const tl_write *write = &element->write;
    char name[TL_CHANNEL_NAME_SIZE];
    (void)source;
    pen->time = write->timestamp;
    tl_channel_name(write, name);
    if (!text)
        tl_pen_add(pen, tl_pen_track(pen, "written values"), TL_MARK_COUNTER, name,
                   (double)write->value);
    else if (size)
        tl_pen_add_text(pen, name, text);
}

static void replay(tl_writes *self, const char *at, size_t size)
{
    for (const char *end = size ? at + size : at; at < end;) {
        uint64_t head = unpack(&at);
        tl_element element = tl_blank_element(head == GAP ? TL_ELEMENT_GAP : TL_ELEMENT_WRITE, 0);
        if (head != GAP) {
            element.write.flags = head & (GAP - 1);
            element.write.bits = (uint8_t)(head >> FLAG_BITS);
            element.write.master = (uint16_t)unpack(&at);
            element.write.channel = (uint16_t)unpack(&at);
            element.write.value = unpack(&at);
            element.write.timestamp = self->time += unpack(&at);
        }
        tl_lines_add(&self->lines, self, &element);
    }
}

void tl_writes_end(tl_writes *self, tl_pen pen)
{
    if (!pen.timeline)
        return;
    tl_text loaded = {0};
    self->lines.take = mark;
    self->lines.user = &pen;
    self->time = 0;
    for (size_t i = 0; i < self->blocks.count; i++) {
        tl_mark_block block = self->blocks.items[i];
        char *bytes = tl_text_room(&loaded, block.count);
        if (bytes && tl_timeline_load(pen.timeline, block.position, bytes, block.count))
            replay(self, bytes, block.count);
    }
    replay(self, self->packed.bytes, self->packed.size);
    tl_lines_flush(&self->lines, NULL);
    self->lines.user = NULL;
    pen.timeline->pool->failed |= self->lines.failed || self->packed.failed || loaded.failed;
    tl_text_release(&loaded);
}
