#include "flow/catalog.h"

#include "paths.h"
#include "thumb.h"

enum { KEY_LOADED = 1, KEY_BINARY, KEY_FUNCTION, KEY_ROOT, KEY_SIGNAL_RETURN, KEY_LABEL };
enum { MOST_PARTS = 4096 };

void tl_catalog_release(tl_catalog *self)
{
    for (size_t i = 0; i < self->functions.count; i++)
        tl_vector_release(&self->functions.items[i]->events);
    tl_table_release(&self->entries);
    tl_table_release(&self->runs);
    tl_table_release(&self->naming_binaries);
    tl_pool_release(&self->pool);
}

bool tl_catalog_failed(const tl_catalog *self)
{
    bool failed = self->pool.failed;
    for (size_t i = 0; i < self->captures.count; i++)
        for (size_t k = 0; k < self->captures.items[i]->binaries.count; k++)
            failed |= self->captures.items[i]->binaries.items[k]->lacked_memory;
    return failed;
}

static void *keep(tl_catalog *self, tl_key key, void *entry)
{
    self->pool.failed |= entry && !tl_table_put(&self->entries, key, entry);
    return entry;
}

tl_binary_entry *tl_catalog_build(tl_catalog *self, tl_build build)
{
    tl_key key =
        TL_TEXT_KEY(*build.id ? build.id : build.name, KEY_BINARY,
                    build.size << 2 | (uint64_t)build.is_elf << 1 | !*build.id, build.symbols);
    tl_binary_entry *latest = tl_table_get(&self->entries, key);
    for (tl_binary_entry *entry = latest; entry; entry = entry->alike)
        if (tl_build_has_content_of(&entry->build, &build))
            return entry;
    tl_binary_entry *entry = tl_pool_add_new(&self->pool, &self->binaries);
    if (entry)
        *entry = (tl_binary_entry){.index = self->binaries.count,
                                   .shown_base = UINT64_MAX,
                                   .build = build,
                                   .alike = latest};
    return keep(self, key, entry);
}

static const char *first_in_alphabet(const char *known, const char *other)
{
    return !known || (other && strcmp(other, known) < 0) ? other : known;
}

void tl_binary_entry_name(tl_binary_entry *entry, const char *path, const char *name,
                          uint64_t shown_base)
{
    entry->path = first_in_alphabet(entry->path, path);
    entry->name = first_in_alphabet(entry->name, name);
    entry->shown_base = TL_MIN(entry->shown_base, shown_base);
}

tl_binary_entry *tl_catalog_known_binary(const tl_catalog *self, const tl_binary *binary)
{
    return tl_table_get(&self->entries, TL_KEY(KEY_LOADED, (uintptr_t)binary));
}

static tl_binary_entry *find_entry(tl_catalog *self, tl_binary *binary)
{
    tl_binary_entry *entry = tl_catalog_known_binary(self, binary);
    if (entry || !(entry = tl_catalog_build(self, tl_build_of(binary))))
        return entry;
    entry->binary = entry->binary ? entry->binary : binary;
    tl_binary_entry_name(entry, binary && binary->path ? binary->path : "",
                         binary && binary->name ? binary->name : "[unknown]",
                         binary ? binary->shown_base : 0);
    return keep(self, TL_KEY(KEY_LOADED, (uintptr_t)binary), entry);
}

static tl_binary_entry *entry_of(tl_catalog *self, tl_binary *binary)
{
    if (!self->latest_entry || binary != self->latest_binary)
        self->latest_entry = find_entry(self, binary);
    self->latest_binary = binary;
    return self->latest_entry;
}

static tl_binary_entry *binary_at(tl_catalog *self, tl_code_address at)
{
    return entry_of(self, at.placement ? at.placement->binary : NULL);
}

void tl_catalog_add_capture(tl_catalog *self, const tl_capture *capture)
{
    for (size_t i = self->captures.count; i-- > 0;)
        if (self->captures.items[i] == capture)
            return;
    tl_pool_add(&self->pool, &self->captures, capture);
    for (size_t i = 0; i < capture->code_files.count; i++) {
        tl_binary *binary = capture->code_files.items[i]->binary;
        const tl_binary_entry *entry = entry_of(self, binary);
        if (entry && entry->binary != binary)
            self->pool.failed |=
                !tl_table_put(&self->naming_binaries, TL_KEY((uintptr_t)binary), entry->binary);
    }
}

tl_binary *tl_catalog_naming_binary(const tl_catalog *self, tl_code_address at)
{
    tl_binary *own = at.placement ? at.placement->binary : NULL;
    tl_binary *first = tl_table_get(&self->naming_binaries, TL_KEY((uintptr_t)own));
    return first ? first : own;
}

static const char *name_outside(tl_pool *pool, const tl_binary_entry *binary)
{
    return *binary->name == '[' ? binary->name
                                : tl_pool_format(pool, "[%s]", tl_base_name(binary->name));
}

tl_function_role tl_symbol_role(const tl_symbol *symbol)
{
    static const char *const jump_setters[] = {"setjmp", "sigsetjmp", "getcontext"};
    if (!symbol || !symbol->name)
        return TL_ROLE_PLAIN;
    const char *name = symbol->name + strspn(symbol->name, "_");
    size_t length = strcspn(name, "@");
    for (size_t i = 0; i < TL_COUNT(jump_setters); i++)
        if (length == strlen(jump_setters[i]) && !memcmp(name, jump_setters[i], length))
            return TL_ROLE_SETS_JUMP;
    return strcmp(name, "Unwind_Resume") ? TL_ROLE_PLAIN : TL_ROLE_RESUMES_UNWIND;
}

static uint64_t family_of(const tl_function_entry *entry)
{
    const char *name = entry->symbol ? entry->symbol->name : NULL;
    if (!name)
        return (uintptr_t)entry;
    const char *cold = strstr(name, ".cold");
    uint64_t family = (uintptr_t)entry->binary;
    for (; *name && name != cold; name++)
        family = tl_hash(family, (uint8_t)*name);
    return family;
}

static tl_function_entry *add_function(tl_catalog *self, tl_key key, tl_binary_entry *binary,
                                       const tl_symbol *symbol, const char *name)
{
    tl_function_entry *entry = binary ? tl_pool_add_new(&self->pool, &self->functions) : NULL;
    if (!entry)
        return NULL;
    *entry =
        (tl_function_entry){{name, binary->path, symbol ? symbol->start + binary->shown_base : 0,
                             .binary = binary->name, .build_id = binary->build.id},
                            binary,
                            symbol,
                            .role = (uint8_t)tl_symbol_role(symbol)};
    entry->family = family_of(entry);
    return keep(self, key, entry);
}

static tl_function_entry *function_of(tl_catalog *self, tl_binary_entry *binary,
                                      const tl_symbol *symbol)
{
    tl_key key = TL_KEY(KEY_FUNCTION, (uintptr_t)binary, (uintptr_t)symbol);
    tl_function_entry *entry = tl_table_get(&self->entries, key);
    if (entry)
        return entry;
    if (symbol)
        return add_function(self, key, binary, symbol, tl_symbol_name(binary->binary, symbol));
    return binary->outside =
               add_function(self, key, binary, NULL, name_outside(&self->pool, binary));
}

tl_function_entry *tl_catalog_linked_function(tl_catalog *self, tl_binary_entry *binary,
                                              uint64_t address, uint64_t span[2])
{
    uint64_t *known = binary->latest_span;
    if (!binary->latest || address < known[0] || address >= known[1])
        binary->latest =
            function_of(self, binary, tl_symbol_at(tl_symbols_of(binary->binary), address, known));
    memcpy(span, known, sizeof binary->latest_span);
    return binary->latest;
}

tl_function_entry *tl_catalog_binary_function(tl_catalog *self, tl_binary *binary, uint64_t linked)
{
    uint64_t span[2];
    tl_binary_entry *entry = entry_of(self, binary);
    return entry ? tl_catalog_linked_function(self, entry, linked, span) : NULL;
}

tl_function_entry *tl_catalog_function(tl_catalog *self, tl_code_address at)
{
    return tl_catalog_binary_function(self, at.placement ? at.placement->binary : NULL,
                                      tl_code_address_linked(at));
}

tl_function_entry *tl_catalog_process_root(tl_catalog *self, const char *name)
{
    tl_key key = TL_TEXT_KEY(name, KEY_ROOT);
    tl_function_entry *entry = tl_table_get(&self->entries, key);
    if (!entry && (entry = add_function(self, key, entry_of(self, NULL), NULL, name)))
        entry->role = TL_ROLE_PROCESS;
    return entry;
}

tl_function_entry *tl_catalog_outside(tl_catalog *self, tl_binary_entry *binary)
{
    return function_of(self, binary, NULL);
}

tl_function_entry *tl_catalog_label(tl_catalog *self, const char *name)
{
    tl_key key = TL_TEXT_KEY(name, KEY_LABEL);
    tl_function_entry *entry = tl_table_get(&self->entries, key);
    return entry ? entry : add_function(self, key, entry_of(self, NULL), NULL, name);
}

tl_function_entry *tl_catalog_unknown_callers(tl_catalog *self)
{
    return tl_catalog_label(self, "[unknown callers]");
}

tl_function_entry *tl_catalog_sleep(tl_catalog *self)
{
    return tl_catalog_label(self, "[asleep]");
}

static tl_function_entry *find_in_vdso(tl_catalog *self, tl_binary *binary, const char *name)
{
    bool is_vdso = binary->name && !strcmp(binary->name, "[vdso]");
    tl_binary_entry *entry = is_vdso ? entry_of(self, binary) : NULL;
    const tl_symbol_vector *symbols = &tl_symbols_of(entry ? entry->binary : NULL)->functions;
    uint64_t span[2];
    for (size_t i = 0; entry && i < symbols->count; i++)
        if (symbols->items[i].name && !strcmp(symbols->items[i].name, name))
            return tl_catalog_linked_function(self, entry, symbols->items[i].start, span);
    return NULL;
}

tl_function_entry *tl_catalog_signal_return(tl_catalog *self, const tl_capture *capture,
                                            bool is_64_bit)
{
    tl_key key = TL_KEY(KEY_SIGNAL_RETURN, (uintptr_t)capture, is_64_bit);
    tl_function_entry *entry = tl_table_get(&self->entries, key);
    for (size_t i = 0; !entry && is_64_bit && i < capture->binaries.count; i++)
        entry = keep(self, key,
                     find_in_vdso(self, capture->binaries.items[i], "__kernel_rt_sigreturn"));
    return entry ? entry : keep(self, key, tl_catalog_label(self, "[signal]"));
}

uint64_t tl_instruction_size_at(const tl_placement *placement, unsigned isa, uint64_t address)
{
    uint64_t size;
    if (isa != TL_ISA_T32)
        return 4;
    const uint8_t *bytes = tl_placement_bytes(placement, address, &size);
    return size >= 2 && !tl_thumb_is_narrow((uint32_t)bytes[1] << 8 | bytes[0]) ? 4 : 2;
}

/* Divides a run at the ends of functions. With NULL for `parts` it only counts them. */
static size_t divide(tl_catalog *self, tl_binary_entry *binary, const tl_run *run,
                     tl_run_part *parts)
{
    uint64_t at = tl_code_address_linked(run->start);
    uint64_t shift = run->start.address - at;
    uint64_t end = run->end - shift;
    size_t count = 0;
    for (uint64_t left = run->instructions; left; count++) {
        uint64_t span[2];
        tl_run_part part = {tl_catalog_linked_function(self, binary, at, span), at,
                            end - (run->flags & TL_INSTRUCTION_NARROW ? 2 : 4), left};
        if (span[1] < end && span[1] > at && count + 1 < MOST_PARTS) {
            for (part.instructions = 0; at < span[1] && part.instructions < left;
                 part.instructions++) {
                part.last = at;
                at += tl_instruction_size_at(run->start.placement, run->isa, at + shift);
            }
        }
        left -= part.instructions;
        if (parts)
            parts[count] = part;
    }
    return count;
}

tl_run_total *tl_catalog_run(tl_catalog *self, const tl_run *run)
{
    tl_binary_entry *binary = binary_at(self, run->start);
    const tl_binary_entry *next_binary = run->next.address ? binary_at(self, run->next) : NULL;
    if (!binary)
        return NULL;
    uint64_t start = tl_code_address_linked(run->start);
    uint64_t length = run->end - run->start.address;
    bool branches = tl_run_branches(run->flags, run->waypoint);
    uint8_t flags = (uint8_t)(branches ? run->flags : run->flags & ~TL_STACK_FLAGS);
    /* Code can be patched, so what ends the run is part of what it is. */
    uint64_t shape =
        tl_hash(tl_hash(length, run->instructions), (uint64_t)flags << 8 | run->waypoint);
    uint64_t binaries = tl_hash(binary->index, next_binary ? next_binary->index : 0);
    tl_key key = TL_KEY(start, tl_code_address_linked(run->next), tl_hash(binaries, shape));
    tl_run_total *total = tl_table_get(&self->runs, key);
    if (total)
        return total;

    size_t count = divide(self, binary, run, NULL);
    if (!(total = tl_pool_new(&self->pool, sizeof *total + count * sizeof *total->parts)))
        return NULL;
    *total = (tl_run_total){.end = start + length,
                            .next = tl_code_address_linked(run->next),
                            .isa = run->isa,
                            .flags = flags,
                            .waypoint = run->waypoint,
                            .branches = branches,
                            .part_count = count};
    divide(self, binary, run, total->parts);
    total->next_function = next_binary ? tl_catalog_function(self, run->next) : NULL;
    tl_pool_add(&self->pool, &binary->runs, total);
    self->pool.failed |= !tl_table_put(&self->runs, key, total);
    return self->pool.failed ? NULL : total;
}

static int by_name(const void *one, const void *other)
{
    const tl_binary_entry *a = *(tl_binary_entry *const *)one;
    const tl_binary_entry *b = *(tl_binary_entry *const *)other;
    int order = strcmp(a->path, b->path);
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : strcmp(a->build.id, b->build.id);
    order = order ? order : TL_COMPARE(a->build.symbols, b->build.symbols);
    return order ? order : TL_COMPARE(a->index, b->index);
}

static int by_place(const void *one, const void *other)
{
    const tl_function_entry *a = *(tl_function_entry *const *)one;
    const tl_function_entry *b = *(tl_function_entry *const *)other;
    if (a->binary != b->binary)
        return TL_COMPARE(a->binary->index, b->binary->index);
    if (a->symbol != b->symbol)
        return TL_COMPARE((uintptr_t)a->symbol, (uintptr_t)b->symbol);
    return a->role != b->role ? TL_COMPARE(a->role, b->role)
                              : strcmp(a->function.name, b->function.name);
}

void tl_catalog_sort(tl_catalog *self)
{
    tl_vector_sort(&self->binaries, by_name);
    for (size_t i = 0; i < self->binaries.count; i++) {
        tl_binary_entry *binary = self->binaries.items[i];
        binary->index = i;
        if (binary->outside)
            binary->outside->function.name = name_outside(&self->pool, binary);
    }
    tl_vector_sort(&self->functions, by_place);
    for (size_t i = 0; i < self->functions.count; i++) {
        tl_function_entry *entry = self->functions.items[i];
        entry->index = (uint32_t)i;
        entry->function.path = entry->binary->path;
        entry->function.binary = entry->binary->name;
        entry->function.build_id = entry->binary->build.id;
        if (entry->symbol)
            entry->function.address = entry->symbol->start + entry->binary->shown_base;
    }
}
