#include "watch/comparators.h"

#include "bytes.h"
#include "model/target.h"
#include "watch/addresses.h"

/* A comparator may span a large buffer, and damage may give any PC or address. */
enum { MOST_PLACES = 256, MOST_SITES = 1 << 16 };

/* The first words of the keys in `answers`. */
enum { AT_ADDRESS, AT_PC, AT_LOW_BITS, OF_SETUP, OF_HANDLER, OF_KERNEL };

typedef struct comparator {
    tl_watched unknown;
    size_t places;
    const tl_watched *seen; /* The sightings that settle their own address all have this one. */
    bool is_mixed;          /* They do not. */
    uint64_t settled;
    uint64_t unsettled;
} comparator;

struct tl_comparators {
    const tl_source_entry *source;
    tl_pool *pool;
    tl_accesses code;
    tl_evidence evidence;
    tl_table answers; /* Each is a tl_watched, or NULL if the question settles nothing. */
    comparator each[TL_COMPARATORS];
};

tl_comparators *tl_comparators_new(const tl_source *source, tl_pool *pool)
{
    tl_comparators *self = tl_pool_new(pool, sizeof *self);
    if (!self)
        return NULL;
    self->source = tl_source_entry_of(source);
    self->pool = pool;
    self->code = (tl_accesses){&self->source->code, .pool = pool};
    for (unsigned i = 0; i < TL_COMPARATORS; i++)
        self->each[i].unknown.name = tl_pool_format(pool, "watch %u", i);
    return self;
}

void tl_comparators_release(tl_comparators *self)
{
    if (!self)
        return;
    tl_accesses_release(&self->code);
    tl_table_release(&self->answers);
}

bool tl_comparators_want(const tl_source *source, const tl_element *element)
{
    const uint32_t kinds = 1 << TL_ELEMENT_WATCH | 1 << TL_ELEMENT_GAP | 1 << TL_ELEMENT_EXCEPTION |
                           1 << TL_ELEMENT_EXCEPTION_EXIT | 1 << TL_ELEMENT_EXCEPTION_RESUME;
    return element->kind < 32 && tl_bit(kinds, element->kind) &&
           tl_source_has_trait(source, TL_PROTOCOL_HANDLERS);
}

/* Returns NULL if there is none, or if a boot loader and a program each have their own there. */
static const tl_variable *variable_at(const tl_comparators *self, uint32_t address)
{
    const tl_variable *found = NULL;
    for (size_t i = 0; i < self->source->code.count; i++) {
        const tl_variable *own = tl_variable_at(self->source->code.items[i]->binary, address);
        if (own && found && (own->address != found->address || strcmp(own->name, found->name) != 0))
            return NULL;
        found = found ? found : own;
    }
    return found;
}

static void name_after_variable(const tl_comparators *self, const tl_variable *variable,
                                tl_watched *watched)
{
    tl_text name = {0};
    tl_part_of part = tl_variable_part(variable, watched->address, watched->size, &name);
    uint64_t size = part.type->kind ? part.type->size : variable->size;
    uint64_t offset = watched->address - variable->address - part.offset;
    bool is_whole = !offset && size == watched->size;
    if (offset || (watched->size && !is_whole))
        tl_text_format(&name, "+%u", (unsigned)offset);
    watched->name = tl_pool_format(self->pool, "%s", tl_text_string(&name));
    watched->type = is_whole && part.type->kind ? part.type : NULL;
    watched->is_variable = true;
    watched->is_part = variable->size > watched->size;
    self->pool->failed |= name.failed;
    tl_text_release(&name);
}

static tl_key key_of(unsigned question, const tl_sighting *sighting, uint64_t detail)
{
    return TL_KEY(question, (unsigned)sighting->comparator << 8 | sighting->size, detail);
}

static const tl_watched *keep(tl_comparators *self, tl_key key, const tl_watched *answer)
{
    self->pool->failed |= tl_placements_lacked_memory(&self->source->code);
    if (answer || self->answers.count < MOST_SITES)
        self->pool->failed |= !tl_table_put(&self->answers, key, (void *)answer);
    return answer;
}

/* Returns what lies at all or part of an address, or NULL past the limit. */
static const tl_watched *place_of(tl_comparators *self, const tl_sighting *sighting,
                                  uint32_t address, bool is_whole)
{
    comparator *own = &self->each[sighting->comparator];
    tl_key key = key_of(AT_ADDRESS, sighting, (uint64_t)is_whole << 32 | address);
    tl_watched *watched = tl_table_get(&self->answers, key);
    if (watched || own->places == MOST_PLACES ||
        !(watched = tl_pool_new(self->pool, sizeof *watched)))
        return watched;
    own->places++;
    *watched = (tl_watched){.address = address, sighting->size, .has_address = is_whole};
    const tl_variable *variable = is_whole ? variable_at(self, address) : NULL;
    if (variable)
        name_after_variable(self, variable, watched);
    else
        watched->name = tl_pool_format(self->pool, "%s at 0x%x", own->unknown.name, address);
    return keep(self, key, watched);
}

static bool find_task_pointer(const tl_comparators *self, uint32_t *address)
{
    tl_rtos rtos;
    bool is_found = tl_capture_find_rtos(self->source->capture, &rtos);
    *address = is_found ? (uint32_t)rtos.current : 0;
    return is_found;
}

static bool find_address(tl_comparators *self, unsigned question, const tl_sighting *sighting,
                         uint32_t *address)
{
    const tl_bare_writes *writes = &self->evidence.writes[sighting->comparator];
    switch (question) {
    case AT_PC:
        return tl_address_by_pc(&self->code, sighting, address);
    case AT_LOW_BITS:
        return tl_address_by_low_half(&self->code, sighting, address);
    case OF_SETUP:
        return tl_address_by_setup(&self->code, sighting->comparator, address);
    case OF_HANDLER:
        return tl_address_by_handler(&self->code, writes->busiest, sighting->size, writes->varies,
                                     address);
    default:
        return find_task_pointer(self, address);
    }
}

/* `detail` is whatever else of the sighting or the evidence the answer depends on. */
static const tl_watched *ask(tl_comparators *self, unsigned question, const tl_sighting *sighting,
                             uint32_t detail, bool flag)
{
    tl_key key = key_of(question, sighting, (uint64_t)flag << 32 | detail);
    const tl_table_slot *slot = tl_table_find(&self->answers, key);
    if (slot)
        return slot->pointer;
    uint32_t address;
    bool is_found = find_address(self, question, sighting, &address);
    return keep(self, key, is_found ? place_of(self, sighting, address, true) : NULL);
}

static bool agrees(const tl_watched *watched, const tl_sighting *sighting)
{
    return watched && watched->size == sighting->size &&
           (watched->address & tl_low_bits(sighting->address_bits)) == sighting->address;
}

/* Returns what a sighting settles by itself, or NULL. */
static const tl_watched *locate(tl_comparators *self, const tl_sighting *sighting)
{
    if (sighting->address_bits == 32)
        return place_of(self, sighting, sighting->address, true);
    const tl_watched *found =
        sighting->has_pc ? ask(self, AT_PC, sighting, sighting->pc, sighting->is_write) : NULL;
    if (agrees(found, sighting))
        return found;
    if (sighting->address_bits != 16)
        return NULL;
    found = ask(self, OF_SETUP, sighting, 0, false);
    return agrees(found, sighting)
               ? found
               : ask(self, AT_LOW_BITS, sighting, sighting->address, sighting->is_write);
}

bool tl_comparators_take(tl_comparators *self, const tl_element *element, bool learns,
                         tl_sighting *sighting)
{
    bool is_sighting = tl_evidence_pair(&self->evidence, element, sighting);
    if (learns)
        tl_evidence_add(&self->evidence, element, is_sighting ? sighting : NULL);
    if (!learns || !is_sighting)
        return is_sighting;
    comparator *own = &self->each[sighting->comparator];
    const tl_watched *found = locate(self, sighting);
    own->is_mixed |= found && own->seen && found != own->seen;
    own->seen = found ? found : own->seen;
    own->settled += found != NULL;
    own->unsettled += !found;
    return true;
}

/* Trace may lose or reorder a few packets. */
static bool is_nearly_all(uint64_t part, uint64_t whole)
{
    enum { FEWEST = 3 };
    return part >= FEWEST && part >= whole - whole / 10;
}

/* Returns what a comparator's bare writes are to, by the handler that they come in; or NULL. */
static const tl_watched *judge_by_handler(tl_comparators *self, const tl_sighting *sighting)
{
    const tl_bare_writes *writes = &self->evidence.writes[sighting->comparator];
    if (!writes->busiest || !is_nearly_all(writes->by_handler[writes->busiest], writes->count))
        return NULL;
    const tl_watched *found = ask(self, OF_HANDLER, sighting, writes->busiest, writes->varies);
    /* A switch of tasks stores through pointers too, but only one word gets a pointer each time. */
    bool follows_tasks = writes->busiest == TL_PENDSV && sighting->size == 4 && writes->varies &&
                         !writes->has_number &&
                         is_nearly_all(writes->switches, self->evidence.switches);
    return !found && follows_tasks ? ask(self, OF_KERNEL, sighting, 0, false) : found;
}

/* Returns the one thing that a sighting's comparator watches, or NULL. */
static const tl_watched *judge_comparator(tl_comparators *self, const tl_sighting *sighting)
{
    const comparator *own = &self->each[sighting->comparator];
    if (own->is_mixed)
        return NULL;
    /* It may span a whole struct or array, of which the code reaches just one part directly. */
    if (own->seen && (!own->seen->is_part || own->settled > own->unsettled))
        return own->seen;
    const tl_watched *found = ask(self, OF_SETUP, sighting, 0, false);
    if (own->seen)
        return found == own->seen ? found : NULL;
    return found ? found : judge_by_handler(self, sighting);
}

const tl_watched *tl_comparators_judge(tl_comparators *self, const tl_sighting *sighting)
{
    const tl_watched *found = locate(self, sighting);
    if (found || agrees(found = judge_comparator(self, sighting), sighting))
        return found;
    found = sighting->address_bits ? place_of(self, sighting, sighting->address, false) : NULL;
    return found ? found : &self->each[sighting->comparator].unknown;
}
