/* A loop is a row of ranges that comes again. It counts if the code has no choice in it, or if it
 * lies in the handler of an M-profile fault, which often waits for a debugger to set a flag. */
#include "array.h"
#include "model/faults.h"

#include <traceloom/calls.h>

enum { REMEMBERED = 64, LEAST_REPEATS = 2 };

struct tl_loop_finder {
    const tl_source *source;
    tl_range ranges[REMEMBERED];
    uint64_t count;
    uint64_t unbroken; /* No exception lies among so many of the latest ranges, */
    uint64_t forced;   /* and so many left no choice. */
    uint64_t fault_depth;
    uint64_t length; /* The loop has so many ranges, or there is none. */
    uint64_t first;  /* This is the count at which it first began again. */
    tl_loop loop;
};

tl_loop_finder *tl_loop_finder_new(void)
{
    return calloc(1, sizeof(tl_loop_finder));
}

void tl_loop_finder_free(tl_loop_finder *self)
{
    free(self);
}

static bool leaves_no_choice(const tl_range *range)
{
    return range->waypoint != TL_WAYPOINT_INDIRECT &&
           !(range->flags & TL_INSTRUCTION_CONDITIONAL) &&
           (range->waypoint != TL_WAYPOINT_DIRECT || range->flags & TL_RANGE_TAKEN);
}

/* A halt may cut the last range short. */
static bool repeats(const tl_loop_finder *self, const tl_range *range, uint64_t distance)
{
    const tl_range *earlier = &self->ranges[(self->count - distance) % REMEMBERED];
    return range->start == earlier->start &&
           (range->end < earlier->end ||
            (range->end == earlier->end && range->flags == earlier->flags));
}

static tl_loop_role add_range(tl_loop_finder *self, const tl_origin *origin, const tl_range *range)
{
    tl_loop_role role = TL_LOOP_REPEAT;
    if (!self->length || !repeats(self, range, self->length)) {
        uint64_t reach = TL_MIN(self->fault_depth ? self->unbroken : self->forced, REMEMBERED);
        uint64_t distance = 1;
        while (distance <= reach && !repeats(self, range, distance))
            distance++;
        self->length = distance <= reach ? distance : 0;
        self->first = self->count;
        role = self->length ? TL_LOOP_FIRST : TL_LOOP_OUTSIDE;
    }
    if (role == TL_LOOP_FIRST)
        self->loop = (tl_loop){{range->start, tl_origin_code_file(origin, range->start), true},
                               .is_endless = self->length <= self->forced};
    if (self->length) {
        self->loop.repeats += (self->count - self->first) % self->length == 0;
        self->loop.instructions += range->instructions;
    }
    self->ranges[self->count++ % REMEMBERED] = *range;
    self->unbroken++;
    self->forced = leaves_no_choice(range) ? self->forced + 1 : 0;
    return role;
}

static tl_loop_role end_loop(tl_loop_finder *self)
{
    self->length = self->unbroken = self->forced = 0;
    return TL_LOOP_OUTSIDE;
}

tl_loop_role tl_loop_finder_add(tl_loop_finder *self, const tl_origin *origin,
                                const tl_element *element)
{
    const tl_source *source = origin->source;
    if (source != self->source && element->kind == TL_ELEMENT_RANGE) {
        self->source = source;
        self->fault_depth = 0;
        end_loop(self);
    }
    if (source != self->source)
        return self->length ? TL_LOOP_ASIDE : TL_LOOP_OUTSIDE;
    self->fault_depth = tl_fault_depth_after(self->fault_depth, element);
    switch (element->kind) {
    case TL_ELEMENT_RANGE:
        return add_range(self, origin, &element->range);
    case TL_ELEMENT_EXCEPTION:
        if (element->exception.type == TL_EXCEPTION_DEBUG_HALT)
            break;
        if (!self->fault_depth && source->options->core.profile == TL_PROFILE_M)
            self->fault_depth = tl_exception_is_fault(element->exception.type);
        return end_loop(self);
    case TL_ELEMENT_CONTEXT:
    case TL_ELEMENT_CYCLES:
    case TL_ELEMENT_TIMESTAMP:
    case TL_ELEMENT_TIMESTAMP_MARKER:
        return self->length ? TL_LOOP_REPEAT : TL_LOOP_OUTSIDE;
    default:
        break;
    }
    return self->length ? TL_LOOP_ASIDE : TL_LOOP_OUTSIDE;
}

const tl_loop *tl_loop_finder_loop(const tl_loop_finder *self)
{
    return self->length && self->loop.repeats >= LEAST_REPEATS ? &self->loop : NULL;
}
