#include "protocols/etm4/resolve.h"

#include "array.h"
#include "protocols/etm4/lengths.h"

#include <string.h>

enum { FIRST_CANCEL = 0x2e, LAST_CANCEL = 0x3f, COPY_AHEAD = 256 };

/* Atom packets in a row, or else an address. */
typedef struct stride {
    uint16_t start;
    uint16_t end;
    /* How many P0 items are uncommitted after it, and how many atoms came up to there. The second
     * is 0 if resolving cannot end there. */
    uint32_t depth;
    size_t atoms;
} stride;

typedef struct resolver {
    const tl_etm4_config *config;
    const tl_atoms *headers;
    const tl_input *input;
    uint8_t *copy;
    size_t copied;
    size_t atoms;
    size_t depth;
    stride *next;
    stride strides[TL_ETM4_RESOLVED_BYTES + TL_ETM4_MARGIN];
} resolver;

static void copy_up_to(resolver *self, size_t end)
{
    if (end <= self->copied)
        return;
    end = TL_MIN(end + COPY_AHEAD, TL_MIN(self->input->left, sizeof((tl_etm4_resolved *)0)->bytes));
    memcpy(self->copy + self->copied, self->input->next + self->copied, end - self->copied);
    self->copied = end;
}

/* The header of these atoms, or 0 if there is none. The start of any packet's atoms has one. */
static uint8_t header_of(const tl_atoms *headers, uint32_t bits, unsigned count)
{
    static const uint8_t first_headers[] = {TL_ETM4_VOID_BYTE, 0xf6, 0xd8, 0xf8};
    if (count < sizeof first_headers)
        return (uint8_t)(first_headers[count] | (bits & tl_low_bits(count)));
    for (unsigned header = 0xff; header >= TL_ETM4_FIRST_ATOM_HEADER; header--)
        if (headers[header].count == count && headers[header].bits == (bits & tl_low_bits(count)))
            return (uint8_t)header;
    return 0;
}

/* Takes away the newest `count` atoms, which must be there, with the addresses after them. Then it
 * turns the one before them round if `flips`. Returns false if no packet can say the result. */
static bool undo(resolver *self, size_t count, bool flips)
{
    self->atoms -= count;
    self->depth -= count;
    while ((count || flips) && self->next > self->strides) {
        stride *last = self->next - 1;
        last->atoms = 0;
        uint8_t *header = &self->copy[last->end - 1];
        if (last->start == last->end) {
            self->next--;
        } else if (*header < TL_ETM4_FIRST_ATOM_HEADER) {
            *header -= TL_ETM4_FIRST_ADDRESS_HEADER - TL_ETM4_FIRST_VOID_ADDRESS;
            self->next--;
        } else if (count) {
            tl_atoms atoms = self->headers[*header];
            unsigned gone = count < atoms.count ? (unsigned)count : atoms.count;
            *header = header_of(self->headers, atoms.bits, atoms.count - gone);
            last->end = (uint16_t)(last->end - (gone == atoms.count));
            count -= gone;
        } else {
            tl_atoms atoms = self->headers[*header];
            *header = header_of(self->headers, atoms.bits ^ 1U << (atoms.count - 1), atoms.count);
            return *header;
        }
    }
    return true;
}

static size_t after_atoms(const resolver *self, size_t depth, size_t count)
{
    size_t most = self->config->max_speculation;
    return depth + count < most ? depth + count : most;
}

/* Takes a Cancel or Mispredict packet, and returns its size; or 0 if the queue has to. */
static size_t take_cancel(resolver *self, size_t at)
{
    const uint8_t *bytes = self->input->next + at;
    tl_etm4_cancel cancel = tl_etm4_cancel_of(*bytes);
    size_t count = cancel.has_number ? bytes[1] : cancel.count;
    size_t depth = after_atoms(self, self->depth, cancel.atom_count);
    if (count >= 0x80 || count + cancel.mispredicts > depth ||
        count + cancel.mispredicts > self->atoms + cancel.atom_count)
        return 0;
    copy_up_to(self, at + 1 + cancel.has_number);
    self->copy[at + cancel.has_number] = TL_ETM4_VOID_BYTE;
    self->copy[at] = header_of(self->headers, cancel.atoms, cancel.atom_count);
    if (cancel.atom_count)
        *self->next++ = (stride){(uint16_t)at, (uint16_t)(at + 1), 0, 0};
    self->atoms += cancel.atom_count;
    self->depth = depth;
    return undo(self, count, cancel.mispredicts) ? 1U + cancel.has_number : 0;
}

/* Returns the size of a packet that is no atom, address or commit; or 0 if it is not taken. */
static size_t take_other(resolver *self, size_t at)
{
    const tl_etm4_config *config = self->config;
    const uint8_t *packet = self->input->next + at;
    tl_element time;
    if (packet[0] >= FIRST_CANCEL && packet[0] <= LAST_CANCEL)
        return take_cancel(self, at);
    if (packet[0] == TL_ETM4_MARKER_HEADER)
        return config->marks_timestamps;
    uint32_t commit;
    size_t size = tl_etm4_read_time(config, packet, &(tl_etm4_history){0}, &time, &commit);
    if (!size || commit > self->depth)
        return 0;
    self->depth -= commit;
    return size;
}

TL_INLINE size_t count_atoms(const tl_atoms *headers, uint64_t word)
{
    size_t count = 0;
    for (size_t i = 0; i < TL_WORD_PACKETS; i++, word >>= 8)
        count += headers[word & 0xff].count;
    return count;
}

/* Returns where it stopped. */
TL_INLINE size_t scan(resolver *self, size_t end)
{
    const uint8_t *bytes = self->input->next;
    const tl_atoms *headers = self->headers;
    stride *next = self->strides;
    size_t atoms = 0;
    size_t depth = self->depth;
    size_t at = 0;
    while (at < end) {
        uint64_t word;
        size_t length = tl_etm4_read_word(bytes + at, &word);
        size_t count = count_atoms(headers, word);
        atoms += count;
        depth = after_atoms(self, depth, count);
        *next = (stride){(uint16_t)at, (uint16_t)(at + length), (uint32_t)depth, atoms};
        next += length != 0;
        at += length;

        size_t header = bytes[at];
        if (tl_etm4_is_address(header)) {
            size_t size = tl_etm4_address_shape(bytes + at) & TL_SHAPE_SIZE;
            if (!size)
                break;
            *next++ = (stride){(uint16_t)at, (uint16_t)(at + 1), 0, 0};
            header = bytes[at += size];
        }
        if (header == TL_ETM4_COMMIT_HEADER) {
            if (bytes[at + 1] > depth || bytes[at + 1] >= 0x80)
                break;
            depth -= bytes[at + 1];
            at += 2;
        } else if (header < TL_ETM4_FIRST_ADDRESS_HEADER) {
            self->next = next;
            self->atoms = atoms;
            self->depth = depth;
            size_t size = at < end ? take_other(self, at) : 0;
            if (!size)
                return at;
            next = self->next;
            atoms = self->atoms;
            depth = self->depth;
            at += size;
        } else if (header < TL_ETM4_FIRST_ATOM_HEADER && !tl_etm4_is_address(header)) {
            break;
        }
    }
    self->next = next;
    self->atoms = atoms;
    self->depth = depth;
    return at;
}

TL_WIDE static size_t scan_wide(resolver *self, size_t end)
{
    return scan(self, end);
}

void tl_etm4_resolve(const tl_etm4_config *config, const tl_atoms headers[256],
                     const tl_input *input, size_t depth, tl_etm4_resolved *resolved)
{
    resolved->size = resolved->scanned = 0;
    if (input->left <= TL_ETM4_MARGIN || config->max_speculation > TL_ETM4_DEEPEST_RESOLVED)
        return;
    resolver self;
    self.config = config;
    self.headers = headers;
    self.input = input;
    self.copy = resolved->bytes;
    self.copied = 0;
    self.next = self.strides;
    self.depth = depth;
    size_t end = input->left - TL_ETM4_MARGIN;
    end = end < TL_ETM4_RESOLVED_BYTES ? end : TL_ETM4_RESOLVED_BYTES;
    resolved->scanned = tl_cpu_is_wide() ? scan_wide(&self, end) : scan(&self, end);

    for (const stride *last = self.next; last-- > self.strides;) {
        if (last->atoms && last->atoms + self.depth <= self.atoms) {
            resolved->size = last->end;
            resolved->depth = last->depth;
            copy_up_to(&self, last->end);
            return;
        }
    }
}
