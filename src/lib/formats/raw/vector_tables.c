#include "formats/raw/vector_tables.h"

#include "mtb_packet.h"

/* A table is aligned. An image's header or a boot loader may come before it in the same file. */
enum { ALIGNMENT = 128, SEARCHED_BYTES = 1 << 20, MOST_CANDIDATES = 64 };
enum { STACK_TOP, RESET, HARD_FAULT = 3, SYSTEM_VECTORS = 16, MOST_VECTORS = 512 };
enum { VECTOR_BYTES = 4, THUMB = 1, MOST_HANDLERS = 256 };

typedef struct candidate {
    uint32_t address;
    size_t hits;
} candidate;

typedef struct search {
    const tl_image *image;
    uint32_t handlers[MOST_HANDLERS];
    size_t handler_count;
    size_t candidate_count;
    candidate best[2];
} search;

static bool is_handler(const search *self, uint32_t vector)
{
    for (size_t i = 0; i < self->handler_count; i++)
        if (self->handlers[i] == vector)
            return true;
    return false;
}

static void list_handlers(search *self, const tl_mtb_dump *dump)
{
    for (size_t i = 0; i < dump->count && self->handler_count < MOST_HANDLERS; i++) {
        tl_mtb_packet packet = tl_mtb_read(dump->bytes + TL_MTB_PACKET_BYTES * i);
        uint32_t vector = packet.destination | THUMB;
        uint8_t byte;
        if (packet.is_exception && !is_handler(self, vector) &&
            tl_image_read(self->image, NULL, packet.destination, &byte, 1))
            self->handlers[self->handler_count++] = vector;
    }
}

/* Returns 0 where there are no bytes. */
static uint32_t vector_at(const search *self, uint64_t table, unsigned number)
{
    uint8_t bytes[VECTOR_BYTES] = {0};
    tl_image_read(self->image, NULL, table + (uint64_t)VECTOR_BYTES * number, bytes, sizeof bytes);
    return tl_load32(bytes);
}

static bool is_table(const search *self, uint64_t address)
{
    uint32_t stack_top = vector_at(self, address, STACK_TOP);
    if (!stack_top || stack_top % VECTOR_BYTES)
        return false;
    uint32_t reset = vector_at(self, address, RESET);
    uint8_t byte;
    return reset & THUMB && vector_at(self, address, HARD_FAULT) & THUMB &&
           tl_image_read(self->image, NULL, reset, &byte, 1);
}

static void try_table(search *self, uint32_t address)
{
    candidate own = {address, 0};
    for (unsigned number = RESET + 1; number < MOST_VECTORS; number++) {
        uint32_t vector = vector_at(self, address, number);
        if (number >= SYSTEM_VECTORS && vector && !(vector & THUMB))
            break;
        own.hits += is_handler(self, vector);
    }
    if (!self->candidate_count++ || own.hits > self->best[0].hits) {
        self->best[1] = self->best[0];
        self->best[0] = own;
    } else if (own.hits > self->best[1].hits && address != self->best[0].address) {
        self->best[1] = own;
    }
}

void tl_vector_tables_find(const tl_placements *code, const tl_mtb_dump *dump, uint32_t tables[2])
{
    search self = {.image = dump->image};
    list_handlers(&self, dump);
    for (size_t i = 0; i < code->count; i++) {
        const tl_code_file *file = &code->items[i]->file;
        uint64_t end = TL_MIN(file->address + TL_MIN(file->length, SEARCHED_BYTES), UINT32_MAX);
        for (uint64_t at = file->address + -file->address % ALIGNMENT;
             at < end && self.candidate_count < MOST_CANDIDATES; at += ALIGNMENT)
            if (is_table(&self, at))
                try_table(&self, (uint32_t)at);
    }
    bool swaps = self.best[1].hits && self.best[1].address < self.best[0].address;
    tables[0] = self.best[swaps].address;
    tables[1] = self.best[1].hits ? self.best[!swaps].address : 0;
}
