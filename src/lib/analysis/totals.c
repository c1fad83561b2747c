#include "analysis/totals.h"

enum { KEY_MODULE = 1, KEY_BINARY, KEY_ROUTINE, KEY_RUN, MOST_PARTS = 4096 };

void tl_totals_release(tl_totals *self)
{
    tl_table_release(&self->index);
    tl_pool_release(&self->pool);
}

bool tl_totals_failed(const tl_totals *self)
{
    bool failed = self->pool.failed;
    for (size_t i = 0; i < self->binaries.count; i++)
        failed |= ((const tl_binary *)self->binaries.items[i])->module->lacked_memory;
    return failed;
}

static void *keep(tl_totals *self, uint64_t key, void *thing)
{
    self->pool.failed |= thing && !tl_table_put(&self->index, key, thing);
    return thing;
}

static tl_binary *binary_of(tl_totals *self, const tl_mapping *mapping)
{
    tl_module *module = mapping ? mapping->module : &self->nowhere;
    uint64_t own_key = tl_hash(KEY_MODULE, (uintptr_t)module);
    tl_binary *binary = tl_table_get(&self->index, own_key);
    if (binary)
        return binary;
    uint64_t key = tl_hash(KEY_BINARY, tl_hash_text(*module->build_id ? module->build_id
                                                    : module->path    ? module->path
                                                                      : ""));
    if (!(binary = tl_table_get(&self->index, key)) &&
        (binary = keep(self, key, tl_list_add_new(&self->binaries, &self->pool, sizeof *binary))))
        binary->module = module;
    if (binary && (!binary->path || (module->path && strcmp(module->path, binary->path) < 0)))
        binary->path = module->path;
    return keep(self, own_key, binary);
}

static uint64_t linked(tl_spot spot)
{
    return spot.mapping ? tl_module_address(spot.mapping->module,
                                            tl_mapping_offset(spot.mapping, spot.address))
                        : spot.address;
}

static const char *bracketed(tl_pool *pool, const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    return !path          ? "[unknown]"
           : *path == '[' ? path
                          : tl_pool_format(pool, "[%s]", slash ? slash + 1 : path);
}

tl_routine *tl_totals_linked_routine(tl_totals *self, tl_binary *binary, uint64_t address,
                                     uint64_t span[2])
{
    static const tl_symbols none;
    tl_module *module = binary->module;
    const tl_symbol *symbol =
        tl_symbol_at(module->elf ? tl_symbols_of(module) : &none, address, span);
    uint64_t key = tl_hash(KEY_ROUTINE, (uintptr_t)symbol);
    tl_routine *routine = symbol ? tl_table_get(&self->index, key) : binary->outside;
    if (routine || !(routine = tl_list_add_new(&self->routines, &self->pool, sizeof *routine)))
        return routine;
    *routine = (tl_routine){
        {symbol ? tl_symbol_name(module, symbol) : bracketed(&self->pool, binary->path),
         binary->path ? binary->path : "", .address = symbol ? symbol->start : 0},
        (uint32_t)self->routines.count - 1,
        .binary = binary,
        .symbol = symbol};
    return symbol ? keep(self, key, routine) : (binary->outside = routine);
}

tl_routine *tl_totals_routine(tl_totals *self, tl_spot spot)
{
    uint64_t span[2];
    tl_binary *binary = binary_of(self, spot.mapping);
    return binary ? tl_totals_linked_routine(self, binary, linked(spot), span) : NULL;
}

/* Divides a run at the ends of functions. With NULL for `parts` it only counts them. */
static size_t divide(tl_totals *self, tl_binary *binary, const tl_run *run, tl_part *parts)
{
    uint64_t at = linked(run->start);
    uint64_t end = at + (run->end - run->start.address);
    size_t count = 0;
    for (uint64_t left = run->instructions; left; count++) {
        uint64_t span[2];
        tl_part part = {tl_totals_linked_routine(self, binary, at, span), at,
                        end - (run->flags & TL_INSTRUCTION_NARROW ? 2 : 4), left};
        if (span[1] < end && span[1] > at && count + 1 < MOST_PARTS) {
            for (part.instructions = 0; at < span[1] && part.instructions < left;
                 part.instructions++) {
                part.last = at;
                at += tl_instruction_size(binary->module, run->isa, at);
            }
        }
        left -= part.instructions;
        if (parts)
            parts[count] = part;
    }
    return count;
}

tl_run_total *tl_totals_run(tl_totals *self, const tl_run *run)
{
    tl_binary *binary = binary_of(self, run->start.mapping);
    const tl_binary *next_binary = !run->next.address ? NULL
                                   : run->next.mapping == run->start.mapping
                                       ? binary
                                       : binary_of(self, run->next.mapping);
    uint64_t start = linked(run->start);
    uint64_t length = run->end - run->start.address;
    bool branches = tl_run_branches(run->flags, run->waypoint);
    uint64_t key = tl_hash(
        tl_hash(tl_hash(tl_hash(KEY_RUN + (uintptr_t)binary, start), length << 1 | branches),
                (uintptr_t)next_binary),
        linked(run->next));
    tl_run_total *total = tl_table_get(&self->index, key);
    if (total || !binary)
        return total;

    size_t count = divide(self, binary, run, NULL);
    if (!(total = keep(self, key,
                       tl_list_add_new(&binary->runs, &self->pool,
                                       sizeof *total + count * sizeof *total->parts))))
        return NULL;
    *total = (tl_run_total){0,
                            start + length,
                            linked(run->next),
                            next_binary ? tl_totals_routine(self, run->next) : NULL,
                            run->isa,
                            run->flags,
                            run->waypoint,
                            branches,
                            count};
    divide(self, binary, run, total->parts);
    return self->pool.failed ? NULL : total;
}

static int by_path(const void *one, const void *other)
{
    const tl_binary *a = *(tl_binary *const *)one;
    const tl_binary *b = *(tl_binary *const *)other;
    int order = strcmp(a->path ? a->path : "", b->path ? b->path : "");
    return order ? order : strcmp(a->module->build_id, b->module->build_id);
}

static int by_place(const void *one, const void *other)
{
    const tl_routine *a = *(tl_routine *const *)one;
    const tl_routine *b = *(tl_routine *const *)other;
    return a->binary != b->binary ? TL_COMPARE(a->binary->index, b->binary->index)
                                  : TL_COMPARE((uintptr_t)a->symbol, (uintptr_t)b->symbol);
}

void tl_totals_settle(tl_totals *self)
{
    tl_sort(self->binaries.items, self->binaries.count, sizeof(void *), by_path);
    for (size_t i = 0; i < self->binaries.count; i++) {
        tl_binary *binary = self->binaries.items[i];
        binary->index = i;
        if (binary->outside)
            binary->outside->function.name = bracketed(&self->pool, binary->path);
    }
    tl_sort(self->routines.items, self->routines.count, sizeof(void *), by_place);
    for (size_t i = 0; i < self->routines.count; i++) {
        tl_routine *routine = self->routines.items[i];
        routine->index = (uint32_t)i;
        routine->function.path = routine->binary->path ? routine->binary->path : "";
    }
}

void tl_totals_attribute(tl_totals *self)
{
    for (size_t i = 0; i < self->binaries.count; i++) {
        const tl_list *runs = &((tl_binary *)self->binaries.items[i])->runs;
        for (size_t k = 0; k < runs->count; k++) {
            const tl_run_total *run = runs->items[k];
            for (size_t part = 0; part < run->part_count; part++)
                run->parts[part].routine->function.own.instructions +=
                    run->count * run->parts[part].instructions;
            if (tl_run_total_calls(run))
                run->next_routine->function.calls += run->count;
        }
    }
}
