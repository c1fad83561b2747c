#include "watch/addresses.h"

#include "code/variables.h"
#include "code/vectors.h"

enum { HALF = 1 << 16, WORD = 4 };

/* An address that is settled for as long as all who offer one agree. */
typedef struct vote {
    uint32_t address;
    bool has_address;
    bool is_split;
} vote;

static void offer(vote *self, uint32_t address)
{
    self->is_split |= self->has_address && self->address != address;
    self->has_address = true;
    self->address = address;
}

static bool outcome(vote own, uint32_t *address)
{
    *address = own.address;
    return own.has_address && !own.is_split;
}

static bool is_fixed(const tl_access *access)
{
    return access->address.certainty == TL_CONSTANT;
}

static bool fits(const tl_access *access, const tl_sighting *sighting)
{
    return !sighting->size ||
           (access->stores == sighting->is_write && access->size == sighting->size);
}

bool tl_address_by_pc(tl_accesses *code, const tl_sighting *sighting, uint32_t *address)
{
    const tl_function_accesses *function = tl_accesses_of(code, sighting->pc);
    const tl_access *access = function ? tl_access_at(function, sighting->pc) : NULL;
    *address = access ? access->address.number : 0;
    return access && is_fixed(access) && access->count == 1 && fits(access, sighting);
}

static bool is_writable(tl_binary *binary, uint64_t address)
{
    bool is_found = false;
    GElf_Shdr header;
    pthread_mutex_lock(&binary->lock);
    for (Elf_Scn *section = NULL; !is_found && (section = elf_nextscn(binary->elf, section));)
        is_found = gelf_getshdr(section, &header) && header.sh_flags & SHF_WRITE &&
                   address - header.sh_addr < header.sh_size;
    pthread_mutex_unlock(&binary->lock);
    return is_found;
}

static void offer_variables(vote *self, tl_binary *binary, const tl_sighting *sighting)
{
    const tl_variable *each;
    for (size_t i = 0; !self->is_split && (each = tl_variable_by_index(binary, i)); i++) {
        uint64_t offset = (sighting->address - each->address) % HALF;
        if (offset >= each->size || (sighting->is_write && !is_writable(binary, each->address)))
            continue;
        offer(self, (uint32_t)(each->address + offset));
        self->is_split |= each->size - offset > HALF;
    }
}

/* A device's register has no variable. The code reaches it directly, or hands the start of its
 * block to a driver. */
static bool has_rival(const tl_function_accesses *function, const tl_sighting *sighting,
                      uint32_t address)
{
    enum { FIRST_DEVICE = 0x40000000, USUAL_BLOCK = 0x40 };
    for (size_t i = 0; i < function->accesses.count; i++) {
        const tl_access *access = &function->accesses.items[i];
        uint32_t other = access->address.number;
        if (is_fixed(access) && fits(access, sighting) && other != address &&
            other % HALF == sighting->address)
            return true;
    }
    for (size_t i = 0; i < function->calls.count; i++) {
        uint32_t block = function->calls.items[i].argument.number;
        if (block >> 29 == FIRST_DEVICE >> 29 && (sighting->address - block) % HALF < USUAL_BLOCK)
            return true;
    }
    return false;
}

bool tl_address_by_low_half(tl_accesses *code, const tl_sighting *sighting, uint32_t *address)
{
    vote own = {0};
    for (size_t i = 0; i < code->code->count; i++)
        offer_variables(&own, code->code->items[i]->binary, sighting);
    if (own.has_address)
        tl_accesses_read_all(code);
    for (size_t i = 0; i < code->functions.count && !own.is_split; i++)
        own.is_split = has_rival(code->functions.items[i], sighting, own.address);
    return outcome(own, address);
}

bool tl_address_by_setup(tl_accesses *code, unsigned comparator, uint32_t *address)
{
    const uint32_t dwt_comp = 0xe0001020 + 16 * comparator;
    const uint32_t dwt_mask = dwt_comp + WORD;
    vote own = {0};
    tl_accesses_read_all(code);
    for (size_t i = 0; i < code->functions.count; i++) {
        const tl_function_accesses *function = code->functions.items[i];
        for (size_t k = 0; k < function->accesses.count; k++) {
            const tl_access *access = &function->accesses.items[k];
            uint32_t place = access->address.number;
            if (!access->stores || (place != dwt_comp && place != dwt_mask))
                continue;
            /* A mask of 2 spans one word. */
            own.is_split |= access->value.certainty != TL_CONSTANT ||
                            (place == dwt_mask && access->value.number > 2);
            if (place == dwt_comp && access->value.number)
                offer(&own, access->value.number);
        }
    }
    return outcome(own, address);
}

static void offer_stores(vote *self, const tl_function_accesses *function, unsigned size,
                         bool varies)
{
    for (size_t i = 0; i < function->accesses.count; i++) {
        const tl_access *access = &function->accesses.items[i];
        if (!access->stores || (access->size && access->size != size) ||
            access->address.certainty == TL_ON_STACK)
            continue;
        self->is_split |= !is_fixed(access) || access->count > 1;
        if (!varies || access->value.certainty != TL_CONSTANT)
            offer(self, access->address.number);
    }
}

bool tl_address_by_handler(tl_accesses *code, unsigned exception, unsigned size, bool varies,
                           uint32_t *address)
{
    vote own = {0};
    tl_table seen = {0};
    TL_VECTOR(const tl_function_accesses *) due = {0};
    tl_vectors vectors = {0};
    tl_vectors_read(&vectors, code->code);
    uint32_t handler = vectors.addresses[exception];
    tl_vector_add(&due, handler ? tl_accesses_of(code, handler) : NULL);
    while (due.count && !own.is_split) {
        const tl_function_accesses *function = due.items[--due.count];
        tl_table_slot *slot = tl_table_slot_for(&seen, TL_KEY((uintptr_t)function));
        code->pool->failed |= !slot;
        own.is_split = !function || !slot;
        if (own.is_split || slot->number++)
            continue;
        offer_stores(&own, function, size, varies);
        for (size_t i = 0; i < function->calls.count; i++) {
            tl_known target = function->calls.items[i].target;
            tl_vector_add(&due, target.certainty ? tl_accesses_of(code, target.number) : NULL);
        }
    }
    code->pool->failed |= due.failed;
    tl_vector_release(&due);
    tl_table_release(&seen);
    return outcome(own, address);
}
