#include "dumps/builder.h"

#include <inttypes.h>

enum { WORD = 4, LEAST_REGISTER_READS = 8, LONGEST_ROW = 32 };

static void add_fault(tl_dump *dump, tl_dump_fault fault)
{
    if (dump->fault_count < TL_DUMP_FAULTS_LISTED)
        dump->faults[dump->fault_count] = fault;
    dump->fault_count++;
}

static void add_row(tl_dump_builder *self, tl_dump_piece piece)
{
    piece.first_line = piece.last_line = self->line;
    piece.follows_fault = self->has_fault;
    self->has_fault = false;
    tl_vector_add(&self->rows, (tl_dump_row){piece, self->bytes.size});
}

void tl_dump_place(tl_dump_builder *self, tl_dump_piece piece)
{
    self->dump->has_addresses = true;
    if (piece.size > UINT64_MAX - piece.address) {
        tl_dump_lose(self, 0, "its bytes go past the last address");
        return;
    }
    add_row(self, piece);
    tl_text_add_bytes(&self->bytes, piece.bytes, piece.size);
}

void tl_dump_append(tl_dump_builder *self, const uint8_t *bytes, size_t size)
{
    if (self->doubtful_line && !self->has_fault)
        add_fault(self->dump,
                  (tl_dump_fault){self->doubtful_line, "it is not like the rest", true});
    self->has_fault |= self->doubtful_line != 0;
    self->doubtful_line = 0;
    tl_dump_row *row = self->has_fault ? NULL : tl_vector_last(&self->rows);
    if (row) {
        row->piece.size += size;
        row->piece.last_line = self->line;
    } else {
        add_row(self, (tl_dump_piece){self->end, .size = size});
    }
    self->end += size;
    tl_text_add_bytes(&self->bytes, bytes, size);
}

void tl_dump_lose(tl_dump_builder *self, size_t size, const char *cause)
{
    add_fault(self->dump, (tl_dump_fault){self->line, cause, true});
    /* An empty row keeps the place of the first bytes. */
    if (size && !self->rows.count)
        add_row(self, (tl_dump_piece){0});
    self->has_fault = true;
    self->end += size;
}

void tl_dump_doubt(tl_dump_builder *self)
{
    if (self->rows.count && !self->doubtful_line)
        self->doubtful_line = self->line;
}

void tl_dump_retract(tl_dump_builder *self, size_t size)
{
    tl_dump_row *row = tl_vector_last(&self->rows);
    if (!row || row->piece.size < size || self->bytes.failed)
        return;
    row->piece.size -= size;
    self->bytes.size -= size;
    self->end -= self->dump->has_addresses ? 0 : size;
}

/* Returns whether most rows are one word at one address, and gives that. */
static bool find_register(const tl_dump_builder *self, uint64_t *address)
{
    size_t lead = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        const tl_dump_piece *row = &self->rows.items[i].piece;
        *address = lead ? *address : row->address;
        lead = row->address == *address ? lead + 1 : lead - 1;
    }
    size_t reads = 0;
    for (size_t i = 0; i < self->rows.count; i++)
        reads +=
            self->rows.items[i].piece.address == *address && self->rows.items[i].piece.size == WORD;
    return reads >= LEAST_REGISTER_READS && reads * WORD > self->bytes.size / 2;
}

/* An ETB or an ETF gives its next word each time that its one data register is read. */
static void keep_register_reads(tl_dump_builder *self, uint64_t address)
{
    size_t kept = 0;
    uint64_t next = 0;
    for (size_t i = 0; i < self->rows.count; i++) {
        tl_dump_row row = self->rows.items[i];
        if (row.piece.address != address || row.piece.size != WORD)
            continue;
        next += row.piece.follows_fault ? WORD : 0;
        row.piece.address = next;
        row.piece.starts_command = row.piece.is_aside = false;
        next += WORD;
        self->rows.items[kept++] = row;
    }
    self->rows.count = kept;
    self->dump->has_addresses = false;
}

static int by_address(const void *one, const void *other)
{
    const tl_dump_piece *a = one;
    const tl_dump_piece *b = other;
    return a->address != b->address ? TL_COMPARE(a->address, b->address)
                                    : TL_COMPARE(a->first_line, b->first_line);
}

static uint64_t end_of(const tl_dump_piece *piece)
{
    return piece->address + piece->size;
}

/* `row` disagrees at an address with one of the rows before it. */
static const char *describe_dispute(tl_pool *pool, const tl_dump_row *row, uint64_t address)
{
    const tl_dump_row *other = row - 1;
    while (end_of(&other->piece) <= address)
        other--;
    return tl_pool_format(pool,
                          "lines %" PRIu64 " and %" PRIu64 " give different bytes for 0x%" PRIx64,
                          TL_MIN(other->piece.first_line, row->piece.first_line),
                          TL_MAX(other->piece.first_line, row->piece.first_line), address);
}

/* Joins the rows that touch, from `*next` on, and puts their bytes at `room`. */
static tl_dump_piece join_rows(tl_dump_builder *self, size_t *next, uint8_t *room,
                               const char **dispute)
{
    tl_dump_piece piece = self->rows.items[*next].piece;
    piece.bytes = room;
    piece.size = 0;
    for (size_t first = *next; *next < self->rows.count; ++*next) {
        const tl_dump_row *row = &self->rows.items[*next];
        if (row->piece.address > end_of(&piece) ||
            (*next > first && row->piece.follows_fault && !self->dump->has_addresses))
            break;
        size_t start = (size_t)(row->piece.address - piece.address);
        for (size_t i = 0; i < row->piece.size; i++) {
            uint8_t byte = (uint8_t)self->bytes.bytes[row->offset + i];
            if (start + i >= piece.size)
                room[start + i] = byte;
            else if (room[start + i] != byte && !*dispute)
                *dispute = describe_dispute(self->pool, row, row->piece.address + i);
        }
        piece.is_aside &= row->piece.is_aside;
        if (start + row->piece.size > piece.size) {
            piece.size = start + row->piece.size;
            piece.last_line = row->piece.last_line;
        }
    }
    return piece;
}

/* A register may change between two looks at it. More than that is two dumps, and a mixture of them
 * would be neither. */
static void add_pieces(tl_dump_builder *self, uint8_t *room)
{
    tl_dump *dump = self->dump;
    const uint8_t *start = room;
    const char *last_dispute = NULL;
    for (size_t next = 0; next < self->rows.count && !self->refusal;) {
        const char *dispute = NULL;
        tl_dump_piece piece = join_rows(self, &next, room, &dispute);
        last_dispute = dispute ? dispute : last_dispute;
        if (dispute && piece.size > LONGEST_ROW)
            self->refusal = dispute;
        else if (dispute)
            add_fault(dump, (tl_dump_fault){piece.first_line, dispute, false});
        else if (tl_pool_add(self->pool, &dump->pieces, piece))
            room += piece.size;
    }
    if (room != start || self->refusal)
        return;
    self->refusal = last_dispute ? last_dispute
                    : dump->fault_count
                        ? tl_pool_format(self->pool, "none of it is sound; line %" PRIu64 ": %s",
                                         dump->faults->line, dump->faults->cause)
                        : "it has no bytes";
}

bool tl_dump_builder_finish(tl_dump_builder *self)
{
    bool failed = self->rows.failed || self->bytes.failed;
    uint8_t *room = failed ? NULL : tl_pool_new(self->pool, self->bytes.size + 1);
    uint64_t address = 0;
    if (room && self->dump->has_addresses && find_register(self, &address))
        keep_register_reads(self, address);
    if (room && self->dump->has_addresses)
        tl_vector_sort(&self->rows, by_address);
    if (room)
        add_pieces(self, room);
    tl_vector_release(&self->rows);
    tl_text_release(&self->bytes);
    return room;
}
