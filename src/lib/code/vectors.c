#include "code/vectors.h"

#include <traceloom/symbols.h>

enum { RESET = 1, THUMB = 1, VECTOR_SIZE = 4 };

/* Returns 0 past the end of the file. */
static uint32_t vector_at(const tl_binary *binary, uint64_t table, unsigned number)
{
    uint64_t place = table + (uint64_t)VECTOR_SIZE * number;
    uint32_t word = 0;
    if (place >= binary->size || binary->size - place < VECTOR_SIZE ||
        !tl_binary_load(binary, place, VECTOR_SIZE))
        return 0;
    for (unsigned i = 0; i < VECTOR_SIZE; i++)
        word |= (uint32_t)binary->bytes[place + i] << 8 * i;
    return word;
}

/* Firmware starts with its table, whose second word is the entry point. Returns 0 if it does not.
 */
static uint64_t find_table(tl_binary *binary)
{
    if (!binary || !binary->elf || binary->machine != EM_ARM)
        return 0;
    /* Another thread may be reading the symbols. */
    pthread_mutex_lock(&binary->lock);
    uint64_t table = tl_binary_first_section(binary);
    pthread_mutex_unlock(&binary->lock);
    return vector_at(binary, table, RESET) == (binary->entry | THUMB) ? table : 0;
}

static const char *function_at(const tl_placements *code, uint32_t vector)
{
    uint64_t address = vector & ~(uint32_t)THUMB;
    for (size_t i = code->count; vector & THUMB && i-- > 0;) {
        if (!tl_placement_covers(code->items[i], address))
            continue;
        tl_place place = tl_code_file_locate(&code->items[i]->file, address, false);
        return place.start == address ? place.function : NULL;
    }
    return NULL;
}

void tl_vectors_read(tl_vectors *self, const tl_placements *code)
{
    const tl_binary *binary = NULL;
    uint64_t table = 0;
    for (size_t i = 0; i < code->count; i++) {
        tl_binary *other = code->items[i]->binary;
        uint64_t found = other != binary ? find_table(other) : 0;
        /* With a boot loader and a program, the trace does not say whose table is in use.
         * But a snapshot and the options may name one file in two ways. */
        if (found && binary && (binary->entry != other->entry || binary->size != other->size))
            return;
        binary = found ? other : binary;
        table = found ? found : table;
    }
    uint32_t vectors[TL_VECTOR_COUNT] = {0};
    for (unsigned i = RESET; binary && i < TL_VECTOR_COUNT; i++) {
        vectors[i] = vector_at(binary, table, i);
        /* Nothing gives the table's length, but the code after it soon has an even word. */
        if (i >= TL_FIRST_INTERRUPT_VECTOR && vectors[i] && !(vectors[i] & THUMB))
            return;
        self->addresses[i] = vectors[i] & THUMB ? vectors[i] - THUMB : 0;
        self->handlers[i] = function_at(code, vectors[i]);
        for (unsigned k = RESET; k < i; k++)
            if (vectors[k] == vectors[i])
                self->handlers[k] = self->handlers[i] = NULL;
    }
}
