#include "watch/evidence.h"

#include <string.h>

bool tl_evidence_pair(tl_evidence *self, const tl_element *element, tl_sighting *sighting)
{
    const tl_watch *watch = &element->watch;
    if (element->kind == TL_ELEMENT_GAP)
        memset(self->open, 0, sizeof self->open);
    if (element->kind != TL_ELEMENT_WATCH || watch->comparator >= TL_COMPARATORS)
        return false;
    tl_sighting *open = &self->open[watch->comparator];
    /* A short PC has only the bits that differ from the comparator's, which are not known. */
    if (watch->type == TL_WATCH_PC)
        *open = (tl_sighting){.pc = (uint32_t)watch->value & ~1U, .has_pc = watch->bits == 32};
    if (watch->type == TL_WATCH_ADDRESS) {
        open->address = (uint32_t)watch->value;
        open->address_bits = watch->bits;
    }
    *sighting = *open;
    sighting->comparator = watch->comparator;
    if (watch->type != TL_WATCH_READ && watch->type != TL_WATCH_WRITE)
        return false;
    *open = (tl_sighting){0};
    sighting->value = (uint32_t)watch->value;
    sighting->size = watch->bits / 8;
    sighting->is_write = watch->type == TL_WATCH_WRITE;
    return true;
}

static void add_write(const tl_evidence *self, tl_bare_writes *writes, uint32_t value)
{
    enum { LOWEST_RAM = 0x10000, ALIGNMENT = 4 };
    writes->count += self->has_seen_handler;
    uint64_t count = ++writes->by_handler[self->handler];
    if (self->handler && (!writes->busiest || count > writes->by_handler[writes->busiest]))
        writes->busiest = self->handler;
    if (self->handler == TL_PENDSV && writes->latest_switch != self->switches) {
        writes->latest_switch = self->switches;
        writes->switches++;
    }
    writes->first_value = writes->first_value ? writes->first_value : value;
    writes->varies |= value && value != writes->first_value;
    writes->has_number |= value && (value < LOWEST_RAM || value % ALIGNMENT);
}

void tl_evidence_add(tl_evidence *self, const tl_element *element, const tl_sighting *sighting)
{
    bool enters = element->kind == TL_ELEMENT_EXCEPTION;
    if (enters || element->kind == TL_ELEMENT_EXCEPTION_RESUME) {
        self->handler = element->exception.number % TL_EXCEPTION_NUMBERS;
        self->has_seen_handler = true;
        self->switches += enters && self->handler == TL_PENDSV;
    } else if (element->kind == TL_ELEMENT_EXCEPTION_EXIT || element->kind == TL_ELEMENT_GAP) {
        self->handler = 0;
    } else if (sighting && sighting->is_write && !sighting->has_pc && !sighting->address_bits) {
        add_write(self, &self->writes[sighting->comparator], sighting->value);
    }
}
