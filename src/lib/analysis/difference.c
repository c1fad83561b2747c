/* How the instructions of two runs differ, by the names of their functions. */
#include "analysis/function_name.h"
#include "error.h"

#include <traceloom/calls.h>

enum { RUNS = 2 };

/* A name has a bit for each run that has it. A stem has those of its names, and one more if any of
 * these is in only one run. */
enum { IN_BOTH = (1 << RUNS) - 1, UNMATCHED = 1 << RUNS };

struct tl_difference {
    tl_pool pool;
    const tl_analysis *runs[RUNS];
    TL_VECTOR(tl_function_change) changes;
};

static const char *stem_of(tl_difference *self, const char *name)
{
    size_t length = tl_name_stem(name);
    return name[length] ? tl_pool_format(&self->pool, "%.*s", (int)length, name) : name;
}

static void note_names(tl_difference *self, tl_table *names)
{
    const tl_function *function;
    for (size_t run = 0; run < RUNS; run++) {
        for (size_t i = 0; (function = tl_analysis_function(self->runs[run], i)); i++) {
            tl_table_slot *slot = tl_table_slot_for(names, TL_TEXT_KEY(function->name, 0));
            self->pool.failed |= !slot;
            if (slot)
                slot->number |= 1U << run;
        }
    }
}

static void note_stems(tl_difference *self, const tl_table *names, tl_table *stems)
{
    for (size_t i = 0; i < names->capacity; i++) {
        const tl_table_slot *name = &names->slots[i];
        if (!name->used)
            continue;
        tl_table_slot *slot =
            tl_table_slot_for(stems, TL_TEXT_KEY(stem_of(self, name->key.text), 0));
        self->pool.failed |= !slot;
        if (slot)
            slot->number |= name->number | (name->number == IN_BOTH ? 0U : UNMATCHED);
    }
}

static void add_function(tl_difference *self, tl_table *rows, const char *name, size_t run,
                         const tl_function *function)
{
    tl_table_slot *slot = tl_table_slot_for(rows, TL_TEXT_KEY(name, 0));
    if (slot && !slot->number &&
        tl_pool_add(&self->pool, &self->changes, (tl_function_change){.name = name}))
        slot->number = self->changes.count;
    self->pool.failed |= !slot;
    if (self->pool.failed)
        return;
    tl_function_change *change = &self->changes.items[slot->number - 1];
    change->instructions[run] += function->own.instructions;
    /* A function calls the part that was split off it, but only jumps to its cold part. */
    bool is_part = name != function->name && tl_name_is_part(function->name);
    change->calls[run] += is_part ? 0 : function->calls;
    if (!is_part || strstr(function->name, ".cold"))
        change->inclusive[run] += function->inclusive.instructions;
    change->inclusive[run] = TL_MAX(change->inclusive[run], change->instructions[run]);
}

static uint64_t size_of(const tl_function_change *change)
{
    const uint64_t *counts = change->instructions;
    return TL_MAX(counts[0], counts[1]) - TL_MIN(counts[0], counts[1]);
}

static int by_size(const void *one, const void *other)
{
    const tl_function_change *a = one;
    const tl_function_change *b = other;
    int order = TL_COMPARE(size_of(b), size_of(a));
    order = order ? order : TL_COMPARE(b->instructions[1], a->instructions[1]);
    return order ? order : strcmp(a->name, b->name);
}

static void compare(tl_difference *self)
{
    tl_table names = {0};
    tl_table stems = {0};
    tl_table rows = {0};
    const tl_function *function;
    note_names(self, &names);
    note_stems(self, &names, &stems);
    for (size_t run = 0; run < RUNS; run++) {
        for (size_t i = 0; (function = tl_analysis_function(self->runs[run], i)); i++) {
            const char *stem = stem_of(self, function->name);
            bool is_joined = tl_table_number(&stems, TL_TEXT_KEY(stem, 0)) == (IN_BOTH | UNMATCHED);
            if (function->own.instructions || function->inclusive.instructions)
                add_function(self, &rows, is_joined ? stem : function->name, run, function);
        }
    }
    tl_vector_sort(&self->changes, by_size);
    tl_table_release(&names);
    tl_table_release(&stems);
    tl_table_release(&rows);
}

tl_difference *tl_difference_new(const tl_analysis *old_run, const tl_analysis *new_run,
                                 tl_error *error)
{
    bool has_old = tl_analysis_summary(old_run)->total.instructions;
    if (!has_old || !tl_analysis_summary(new_run)->total.instructions) {
        tl_fail(error, TL_ERROR_FORMAT, "the %s run has no traced instructions to compare",
                has_old ? "new" : "old");
        return NULL;
    }
    tl_difference *self = malloc(sizeof *self);
    if (self) {
        *self = (tl_difference){.runs = {old_run, new_run}};
        compare(self);
    }
    if (self && !self->pool.failed)
        return self;
    tl_difference_free(self);
    tl_fail_memory(error);
    return NULL;
}

void tl_difference_free(tl_difference *self)
{
    if (self)
        tl_pool_release(&self->pool);
    free(self);
}

const tl_function_change *tl_difference_function(const tl_difference *self, size_t index)
{
    return index < self->changes.count ? &self->changes.items[index] : NULL;
}

int tl_difference_total(const tl_difference *self, const char *function, uint64_t totals[2],
                        tl_error *error)
{
    for (size_t run = 0; run < RUNS; run++) {
        totals[run] = function ? 0 : tl_analysis_summary(self->runs[run])->total.instructions;
        for (size_t i = 0; function && i < self->changes.count; i++)
            if (tl_name_stands_for(function, self->changes.items[i].name))
                totals[run] += self->changes.items[i].inclusive[run];
    }
    if (totals[0] && totals[1])
        return TL_OK;
    return tl_fail(error, TL_ERROR_FORMAT, "no function called \"%s\" ran in %s run", function,
                   totals[0]   ? "the new"
                   : totals[1] ? "the old"
                               : "either");
}
