#include "code/variables.h"

#include "code/debug_session.h"
#include "code/string_tables.h"
#include "code/symbols.h"
#include "code/type_reader.h"

#include <dwarf.h>
#include <inttypes.h>

/* Real types and scopes nest far less deeply. Those of a damaged file may be circles. */
enum { DEEPEST = 64 };

typedef struct tl_variables {
    TL_VECTOR(tl_variable) all;
} tl_variables;

typedef struct reader {
    tl_type_reader types;
    tl_variables *variables;
    tl_binary *binary;
} reader;

static const tl_type unknown_type = {.name = ""};

static bool find_address(Dwarf_Die *entry, Dwarf_Addr *address)
{
    Dwarf_Attribute location;
    Dwarf_Attribute indexed;
    Dwarf_Op *steps;
    size_t count;
    if (!dwarf_attr(entry, DW_AT_location, &location) ||
        dwarf_getlocation(&location, &steps, &count) || !count)
        return false;
    *address = steps->number;
    if (steps->atom == DW_OP_addrx || steps->atom == DW_OP_GNU_addr_index) {
        if (dwarf_getlocation_attr(&location, steps, &indexed) || dwarf_formaddr(&indexed, address))
            return false;
    } else if (steps->atom != DW_OP_addr) {
        return false;
    }
    /* Clang merges variables, and gives each an offset in the whole. */
    bool is_merged = count == 2 && steps[1].atom == DW_OP_plus_uconst;
    *address += is_merged ? steps[1].number : 0;
    return count == 1 || is_merged;
}

/* The linker leaves a variable that it has dropped at 0, or at the last addresses. */
static bool is_dropped(const reader *self, const char *name, uint64_t address)
{
    if (address)
        return address == UINT32_MAX || address == UINT64_MAX;
    for (size_t i = 0; i < self->variables->all.count; i++) {
        const tl_variable *symbol = &self->variables->all.items[i];
        if (symbol->address)
            break;
        if (!strcmp(symbol->name, name))
            return false;
    }
    return true;
}

static void add_variable(reader *self, Dwarf_Die *entry)
{
    tl_pool *pool = self->types.pool;
    Dwarf_Addr address;
    const char *name = find_address(entry, &address) ? dwarf_diename(entry) : NULL;
    if (!name || is_dropped(self, name, address))
        return;
    const tl_type *type = tl_type_reader_type_of(&self->types, entry);
    tl_pool_add(
        pool, &self->variables->all,
        (tl_variable){tl_pool_format(pool, "%s", name), address, 0, type ? type : &unknown_type});
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth limits it. */
static void add_scope(reader *self, Dwarf_Die *scope, unsigned depth)
{
    Dwarf_Die entry;
    for (int end = depth == DEEPEST || dwarf_child(scope, &entry); !end;
         end = dwarf_siblingof(&entry, &entry)) {
        int tag = dwarf_tag(&entry);
        if (tag == DW_TAG_variable)
            add_variable(self, &entry);
        else if (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace)
            add_scope(self, &entry, depth + 1);
    }
}

static void add_units(reader *self, tl_debug_session *session)
{
    Dwarf *entries = tl_debug_entries(session);
    if (!tl_debug_strings_end(entries) || !tl_debug_strings_end(session->shared_entries))
        return;
    uint8_t type;
    Dwarf_Die unit;
    Dwarf_Die split;
    for (Dwarf_CU *at = NULL;
         entries && !dwarf_get_units(entries, at, &at, NULL, &type, &unit, &split);) {
        if (type == DW_UT_compile)
            add_scope(self, &unit, 0);
        else if (type == DW_UT_skeleton && split.addr &&
                 tl_debug_strings_end(dwarf_cu_getdwarf(split.cu)))
            add_scope(self, &split, 0);
    }
    tl_type_reader_finish(&self->types);
}

static void add_symbols(reader *self)
{
    tl_pool *pool = self->types.pool;
    GElf_Shdr header = {0};
    GElf_Sym symbol;
    Elf_Data *data = tl_binary_section_of_type(self->binary, SHT_SYMTAB, &header);
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(self->binary->elf, header.sh_link, symbol.st_name);
        if (name && *name && GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size &&
            symbol.st_shndx != SHN_UNDEF)
            tl_pool_add(pool, &self->variables->all,
                        (tl_variable){tl_pool_format(pool, "%s", name), symbol.st_value,
                                      symbol.st_size, &unknown_type});
    }
}

/* Of those at one address, one with a type comes first. */
static int by_address(const void *one, const void *other)
{
    const tl_variable *a = one;
    const tl_variable *b = other;
    int order = TL_COMPARE(a->address, b->address);
    order = order ? order : TL_COMPARE(!a->type->kind, !b->type->kind);
    order = order ? order : TL_COMPARE(b->size, a->size);
    return order ? order : strcmp(a->name, b->name);
}

static void keep_one_for_each_address(tl_variables *variables)
{
    tl_variable *items = variables->all.items;
    size_t kept = 0;
    for (size_t i = 0; i < variables->all.count; i++)
        items[i].size = TL_MAX(items[i].size, items[i].type->size);
    tl_vector_sort(&variables->all, by_address);
    for (size_t i = 0; i < variables->all.count; i++)
        if (items[i].size && (!kept || items[kept - 1].address != items[i].address))
            items[kept++] = items[i];
    variables->all.count = kept;
}

static tl_variables *read_variables(tl_binary *binary, tl_pool *pool)
{
    reader self = {{.pool = pool}, tl_pool_new(pool, sizeof(tl_variables)), binary};
    if (!self.variables)
        return NULL;
    add_symbols(&self);
    tl_vector_sort(&self.variables->all, by_address);
    size_t symbol_count = self.variables->all.count;
    tl_debug_session session;
    if (tl_debug_open(&session, binary, pool, TL_DEBUG_LINES))
        add_units(&self, &session);
    if (!tl_debug_close(&session) || pool->failed)
        self.variables->all.count = symbol_count;
    tl_type_reader_release(&self.types);
    keep_one_for_each_address(self.variables);
    return self.variables;
}

static const tl_variables *variables_of(tl_binary *binary)
{
    static const tl_variables none;
    if (!binary || !binary->elf || tl_symbols_of(binary) != binary->symbols)
        return &none;
    tl_symbols *symbols = binary->symbols;
    if (!symbols->variables) {
        pthread_mutex_lock(&binary->lock);
        if (!symbols->variables)
            symbols->variables = read_variables(binary, &symbols->pool);
        binary->lacked_memory = symbols->pool.failed;
        pthread_mutex_unlock(&binary->lock);
    }
    return symbols->variables ? symbols->variables : &none;
}

const tl_variable *tl_variable_by_index(tl_binary *binary, size_t index)
{
    const tl_variables *variables = variables_of(binary);
    return index < variables->all.count ? &variables->all.items[index] : NULL;
}

const tl_variable *tl_variable_named(tl_binary *binary, const char *name)
{
    const tl_variables *variables = variables_of(binary);
    for (size_t i = 0; i < variables->all.count; i++)
        if (!strcmp(variables->all.items[i].name, name))
            return &variables->all.items[i];
    return NULL;
}

const tl_variable *tl_variable_at(tl_binary *binary, uint64_t address)
{
    const tl_variables *variables = variables_of(binary);
    const tl_variable *items = variables->all.items;
    size_t count;
    TL_COUNT_WHILE(count, variables->all.count, i, items[i].address <= address);
    return count && address - items[count - 1].address < items[count - 1].size ? &items[count - 1]
                                                                               : NULL;
}

static bool holds(tl_part_of part, uint64_t offset, uint64_t size)
{
    return part.type && offset >= part.offset && size <= part.type->size &&
           offset - part.offset <= part.type->size - size;
}

/* Returns the member or element of `outer` that holds some bytes, and adds to its name. */
static tl_part_of step_inward(tl_part_of outer, uint64_t offset, uint64_t size, tl_text *name)
{
    const tl_type *element = outer.type->kind == TL_TYPE_ARRAY ? outer.type->target : NULL;
    if (element && element->size) {
        uint64_t index = (offset - outer.offset) / element->size;
        tl_part_of inner = {outer.offset + index * element->size, element};
        if (holds(inner, offset, size)) {
            tl_text_format(name, "[%" PRIu64 "]", index);
            return inner;
        }
    }
    for (size_t i = 0; outer.type->kind == TL_TYPE_STRUCT && i < outer.type->members.count; i++) {
        const tl_member *member = &outer.type->members.items[i];
        tl_part_of inner = {outer.offset + member->offset, member->type};
        if (member->is_bit_field || !holds(inner, offset, size))
            continue;
        if (member->name)
            tl_text_format(name, ".%s", member->name);
        return inner;
    }
    return (tl_part_of){0};
}

tl_part_of tl_variable_part(const tl_variable *variable, uint64_t address, uint64_t size,
                            tl_text *name)
{
    tl_part_of part = {0, variable->type};
    tl_text_add(name, variable->name);
    for (unsigned depth = 0; depth < DEEPEST; depth++) {
        tl_part_of inner = step_inward(part, address - variable->address, TL_MAX(size, 1), name);
        if (!inner.type)
            break;
        part = inner;
    }
    return part;
}

/* `budget` limits the members that are searched within those that have no name. */
/* NOLINTNEXTLINE(misc-no-recursion): the budget limits it. */
static tl_part_of find_member(const tl_type *type, const char *name, size_t length,
                              unsigned *budget)
{
    for (; type && type->kind == TL_TYPE_ARRAY && *budget; --*budget)
        type = type->target;
    for (size_t i = 0; type && i < type->members.count; i++) {
        const tl_member *member = &type->members.items[i];
        tl_part_of part = {0};
        if (member->name && !strncmp(member->name, name, length) && !member->name[length]) {
            part.type = member->is_bit_field ? NULL : member->type;
        } else if (!member->name && *budget) {
            --*budget;
            part = find_member(member->type, name, length, budget);
        }
        if (part.type)
            return (tl_part_of){member->offset + part.offset, part.type};
    }
    return (tl_part_of){0};
}

tl_part_of tl_type_member(const tl_type *type, const char *path)
{
    tl_part_of part = {0, type};
    while (part.type && *path) {
        unsigned budget = DEEPEST;
        size_t length = strcspn(path, ".");
        tl_part_of inner = find_member(part.type, path, length, &budget);
        part = (tl_part_of){part.offset + inner.offset, inner.type};
        path += length + (path[length] == '.');
    }
    return part;
}

const char *tl_type_enumerator(const tl_type *type, uint64_t value)
{
    for (size_t i = 0; i < type->enumerators.count; i++)
        if (type->enumerators.items[i].value == value)
            return type->enumerators.items[i].name;
    return NULL;
}
