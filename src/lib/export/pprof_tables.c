#include "export/pprof_tables.h"

#include "escape.h"

/* The fields of profile.proto's messages. */
enum { PROFILE_MAPPING = 3, PROFILE_LOCATION, PROFILE_FUNCTION, PROFILE_STRING };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };

enum { KEY_STRING = 1, KEY_FUNCTION, KEY_POSITION, KEY_LOCATION, KIND_BITS = 8 };

void tl_pprof_tables_release(tl_pprof_tables *self)
{
    tl_text_release(&self->profile);
    tl_table_release(&self->numbers);
}

/* Returns a key's number, or 0 without memory. A new key gets the next that `count` gives. */
static uint64_t number_for(tl_pprof_tables *self, tl_key key, uint64_t *count, bool *is_new)
{
    tl_table_slot *slot = tl_table_slot_for(&self->numbers, key);
    self->profile.failed |= !slot;
    *is_new = slot && !slot->number;
    if (*is_new)
        slot->number = ++*count;
    return slot ? slot->number : 0;
}

uint64_t tl_pprof_string(tl_pprof_tables *self, const char *string)
{
    bool is_new;
    tl_text shown = {0};
    if (!string || !*string)
        return 0;
    uint64_t number =
        number_for(self, TL_TEXT_KEY(string, KEY_STRING), &self->string_count, &is_new);
    if (!is_new)
        return number;
    /* The table starts with the empty string. */
    if (number == 1)
        tl_protobuf_move(&self->profile, PROFILE_STRING, &shown);
    tl_text_add_shown(&shown, string);
    tl_protobuf_move(&self->profile, PROFILE_STRING, &shown);
    tl_text_release(&shown);
    return number;
}

/* Writes a message whose fields are numbers, from field 1 on. */
static void write_numbers(tl_text *to, unsigned field, const uint64_t *numbers, size_t count)
{
    tl_text message = {0};
    for (unsigned i = 0; i < count; i++)
        tl_protobuf_number(&message, i + 1, numbers[i]);
    tl_protobuf_move(to, field, &message);
    tl_text_release(&message);
}

static uint64_t address_of(const tl_function_entry *function, uint64_t address)
{
    return address != TL_NO_ADDRESS ? address : function->symbol ? function->symbol->start : 0;
}

/* What the sites have of one binary. */
typedef struct usage {
    const tl_binary_entry *entry;
    uint64_t last;
    uint64_t weight;
} usage;

/* Addresses are as linked, so that a build has one mapping whichever processes ran it. */
static void write_mapping(tl_pprof_tables *self, const usage *used)
{
    const tl_binary_entry *entry = used->entry;
    const tl_binary *binary = entry->binary;
    tl_elf_segment first = {0};
    uint64_t limit = used->last + 1;
    for (size_t i = binary ? binary->segment_count : 0; i-- > 0;) {
        if (!binary->segments[i].executable)
            continue;
        first = binary->segments[i];
        limit = TL_MAX(limit, first.address + first.length);
    }
    uint64_t name = tl_pprof_string(self, entry->name);
    uint64_t id = tl_pprof_string(self, entry->build.id);
    /* The last four say that it has functions, files, lines and inlined frames, as far as there are
     * any, so that pprof does not look for them again. */
    const uint64_t fields[] = {
        entry->index + 1, first.address, limit, first.offset, name, id, true, true, true, true};
    write_numbers(&self->profile, PROFILE_MAPPING, fields, TL_COUNT(fields));
}

static bool is_program(const tl_binary_entry *entry)
{
    return entry && *entry->name != '[' && !strstr(entry->name, ".so");
}

/* pprof takes the first mapping for the main program. */
static int by_importance(const void *one, const void *other)
{
    const usage *a = one;
    const usage *b = other;
    int order = TL_COMPARE(is_program(b->entry), is_program(a->entry));
    order = order ? order : TL_COMPARE(b->weight, a->weight);
    return order ? order
                 : TL_COMPARE(a->entry ? a->entry->index : 0, b->entry ? b->entry->index : 0);
}

void tl_pprof_mappings(tl_pprof_tables *self, const tl_sites *sites)
{
    TL_VECTOR(usage) all = {0};
    self->profile.failed |= !tl_vector_extend(&all, sites->flow->catalog.binaries.count);
    for (size_t i = 0; all.items && i < sites->all.count; i++) {
        const tl_site *site = &sites->all.items[i];
        if (!site->function)
            continue;
        usage *used = &all.items[site->function->binary->index];
        uint64_t last = site->kind == TL_SITE_PART && site->part
                            ? site->part->last
                            : address_of(site->function, site->address);
        used->entry = site->function->binary;
        used->last = TL_MAX(used->last, last);
        used->weight += site->kind == TL_SITE_PART     ? site->cost.instructions
                        : site->kind == TL_SITE_SAMPLE ? site->samples
                                                       : 0;
    }
    tl_vector_sort(&all, by_importance);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].entry)
            write_mapping(self, &all.items[i]);
    tl_vector_release(&all);
}

/* A line in a function, which may be an inlined one. */
typedef struct source_line {
    const char *name;
    const char *linked_name;
    const char *file;
    uint32_t line;
    uint32_t first_line;
} source_line;

static uint64_t function_id(tl_pprof_tables *self, const source_line *at)
{
    bool is_new;
    uint64_t name = tl_pprof_string(self, at->name);
    uint64_t linked_name = tl_pprof_string(self, at->linked_name);
    uint64_t file = tl_pprof_string(self, at->file);
    uint64_t id =
        number_for(self, TL_KEY((uint64_t)at->first_line << KIND_BITS | KEY_FUNCTION, name, file),
                   &self->function_count, &is_new);
    const uint64_t fields[] = {id, name, linked_name, file, at->first_line};
    if (is_new)
        write_numbers(&self->profile, PROFILE_FUNCTION, fields, TL_COUNT(fields));
    return id;
}

/* Adds a line to a location's, and returns a number that stands for all of them so far. */
static uint64_t add_line(tl_pprof_tables *self, tl_text *lines, uint64_t position, source_line at)
{
    bool is_new;
    const uint64_t fields[] = {[LINE_FUNCTION - 1] = function_id(self, &at),
                               [LINE_NUMBER - 1] = at.line};
    write_numbers(lines, LOCATION_LINE, fields, TL_COUNT(fields));
    return number_for(self, TL_KEY(position << KIND_BITS | KEY_POSITION, fields[0], at.line),
                      &self->position_count, &is_new);
}

/* Writes the lines of an address, innermost first, and returns their number as add_line() does. */
static uint64_t add_lines(tl_pprof_tables *self, tl_text *lines, const tl_function_entry *function,
                          uint64_t address)
{
    const tl_symbols *symbols = tl_lines_of(function->binary->binary);
    const tl_symbol *symbol = function->symbol;
    const tl_row *declared = symbol ? tl_declaration_at(symbols, symbol->start) : NULL;
    const tl_row *row = address == TL_NO_ADDRESS ? NULL : tl_row_at(symbols, address);
    source_line at = {.file = row ? row->file : NULL, .line = row ? row->line : 0};
    uint64_t position = 0;
    for (const tl_inlined *inlined = NULL;
         row && (inlined = tl_inlined_at(symbols, address, inlined));) {
        at.name = inlined->name ? inlined->name : "[inlined]";
        position = add_line(self, lines, position, at);
        at = (source_line){.file = inlined->call_file, .line = inlined->call_line};
    }
    at.name = function->function.name;
    at.linked_name = symbol ? symbol->name : NULL;
    if (declared && (!at.file || at.file == declared->file)) {
        at.file = declared->file;
        at.first_line = declared->line;
    }
    return add_line(self, lines, position, at);
}

uint64_t tl_pprof_location(tl_pprof_tables *self, const tl_function_entry *function,
                           uint64_t address)
{
    tl_key own = TL_KEY(KEY_LOCATION, (uintptr_t)function, address);
    uint64_t id = tl_table_number(&self->numbers, own);
    if (id)
        return id;
    bool is_new;
    tl_text message = {0};
    uint64_t position = add_lines(self, &message, function, address);
    id = number_for(self, TL_KEY(position << KIND_BITS | KEY_LOCATION, (uintptr_t)function),
                    &self->location_count, &is_new);
    if (is_new) {
        tl_protobuf_number(&message, LOCATION_ID, id);
        tl_protobuf_number(&message, LOCATION_MAPPING, function->binary->index + 1);
        tl_protobuf_number(&message, LOCATION_ADDRESS, address_of(function, address));
        tl_protobuf_move(&self->profile, PROFILE_LOCATION, &message);
    }
    tl_text_release(&message);
    tl_table_slot *slot = tl_table_slot_for(&self->numbers, own);
    if (slot)
        slot->number = id;
    return id;
}
