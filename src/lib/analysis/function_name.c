#include "analysis/function_name.h"

#include "error.h"
#include "names.h"
#include "numbers.h"
#include "paths.h"

enum { MATCHES = 1, DIFFERS };
enum { LONGEST_COMPARED = 128, MOST_SUGGESTED = 4 };

void tl_function_name_release(tl_function_name *self)
{
    tl_table_release(&self->aliases);
}

size_t tl_name_stem(const char *name)
{
    static const char *const endings[] = {".constprop.", ".isra.",       ".part.",   ".cold",
                                          ".lto_priv.",  ".llvm.",       ".__uniq.", ".localalias",
                                          " [clone ",    ".specialized."};
    size_t length = strlen(name);
    for (size_t i = 0; i < TL_COUNT(endings); i++) {
        const char *found = strstr(name, endings[i]);
        length = found && found > name ? TL_MIN(length, (size_t)(found - name)) : length;
    }
    return length;
}

bool tl_name_is_part(const char *name)
{
    const char *ending = name + tl_name_stem(name);
    return strstr(ending, ".part.") || strstr(ending, ".cold");
}

/* Returns where a template's arguments end, if they start here. */
static const char *skip_arguments(const char *at)
{
    for (size_t depth = 0; *at == '<' || (depth && *at); at++)
        depth += (size_t)(*at == '<') - (*at == '>');
    return at;
}

static bool starts_with_name(const char *wanted, const char *name)
{
    size_t length = strlen(wanted);
    if (strncmp(name, wanted, length) != 0)
        return false;
    const char *rest = name + length;
    if (!*rest)
        return true;
    /* What is local to a function, as a lambda is, has that function's name before its own. */
    bool is_whole = *skip_arguments(rest) == '(' && !strstr(rest, ")::");
    return (is_whole || *rest == '@' || length == tl_name_stem(name)) && !tl_name_is_part(name) &&
           !strstr(rest, "@plt");
}

bool tl_name_stands_for(const char *wanted, const char *name)
{
    static const char unnamed[] = "(anonymous namespace)::";
    if (starts_with_name(wanted, name))
        return true;
    if (!strncmp(name, unnamed, strlen(unnamed)))
        return starts_with_name(wanted, name + strlen(unnamed));
    /* The name of a template's function starts with its result's type. */
    for (const char *at = name; *(at = skip_arguments(at)) && *at != '('; at++)
        if (*at == ' ' && starts_with_name(wanted, at + 1))
            return true;
    return false;
}

/* A function keeps only one of the names that its address has. */
static bool is_alias(tl_function_name *self, const tl_function_entry *entry)
{
    const tl_binary *binary = entry->binary->binary;
    if (!binary->elf || binary->ignores_elf_symbols || binary->type == ET_REL)
        return false;
    uint64_t known = tl_table_number(&self->aliases, TL_KEY((uintptr_t)binary));
    if (!known) {
        known = (tl_binary_symbol(binary, self->text) & ~UINT64_C(1)) + 1;
        tl_table_slot *slot = tl_table_slot_for(&self->aliases, TL_KEY((uintptr_t)binary));
        if (slot)
            slot->number = known;
    }
    return known > 1 && known - 1 == entry->symbol->start;
}

static bool matches(tl_function_name *self, const tl_function_entry *entry)
{
    const tl_symbol *symbol = entry->symbol;
    uint64_t address;
    if (!symbol)
        return false;
    if (tl_parse_number(self->text, &address))
        return (address & ~UINT64_C(1)) == entry->function.address;
    return tl_name_stands_for(self->text, entry->function.name) ||
           (symbol->name && tl_name_stands_for(self->text, symbol->name)) || is_alias(self, entry);
}

bool tl_function_name_matches(tl_function_name *self, tl_function_entry *entry)
{
    if (!entry->match)
        entry->match = matches(self, entry) ? MATCHES : DIFFERS;
    return entry->match == MATCHES;
}

/* Returns a name without its scopes and parameters, as DWARF has it, and gives its length. */
static const char *last_word(const char *name, size_t *length)
{
    const char *word = name;
    const char *at = name + (*name == '(');
    for (const char *end = name + tl_name_stem(name); at < end && !strchr("(<@", *at); at++)
        word = *at == ':' || *at == ' ' ? at + 1 : word;
    *length = (size_t)(at - word);
    return word;
}

const char *tl_function_name_host(const tl_function_name *self, tl_binary *binary)
{
    const tl_symbols *symbols = tl_lines_of(binary);
    size_t length;
    const char *word = last_word(self->text, &length);
    for (size_t i = 0; i < symbols->inlined.count; i++) {
        const tl_inlined *each = &symbols->inlined.items[i];
        uint64_t span[2];
        if (strncmp(each->name, word, length) != 0 || !strchr("<", each->name[length]))
            continue;
        /* A compiler may describe its copy of a function as that function, inlined. */
        const tl_symbol *host = tl_symbol_at(symbols, each->start, span);
        const char *name = host ? tl_symbol_name(binary, host) : NULL;
        if (name && !tl_name_stands_for(self->text, name) &&
            (tl_name_stem(name) != strlen(self->text) ||
             strncmp(name, self->text, strlen(self->text)) != 0))
            return name;
    }
    return NULL;
}

/* Returns how many letters must be added, dropped or changed to make the one of the other. */
static size_t edit_distance(const char *one, size_t one_length, const char *other, size_t length)
{
    size_t row[LONGEST_COMPARED + 1];
    for (size_t k = 0; k <= length; k++)
        row[k] = k;
    for (size_t i = 0; i < one_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t k = 1; k <= length; k++) {
            size_t changed = diagonal + (tl_lower(one[i]) != tl_lower(other[k - 1]));
            diagonal = row[k];
            row[k] = TL_MIN(changed, TL_MIN(row[k], row[k - 1]) + 1);
        }
    }
    return row[length];
}

/* Returns SIZE_MAX if it is too far to suggest. */
static size_t distance_to(const char *wanted, const char *name)
{
    size_t lengths[2];
    const char *words[] = {last_word(wanted, &lengths[0]), last_word(name, &lengths[1])};
    size_t farthest = TL_MAX(lengths[0] / 4, 2);
    size_t distance = TL_MAX(lengths[0], lengths[1]) <= LONGEST_COMPARED
                          ? edit_distance(words[0], lengths[0], words[1], lengths[1])
                          : SIZE_MAX;
    if (distance <= farthest && distance < lengths[0])
        return distance;
    return strlen(wanted) > 2 && strstr(name, wanted) ? farthest + strlen(name) : SIZE_MAX;
}

typedef struct suggestion {
    const char *name;
    size_t distance;
} suggestion;

static int by_distance(const void *one, const void *other)
{
    const suggestion *a = one;
    const suggestion *b = other;
    return a->distance != b->distance ? TL_COMPARE(a->distance, b->distance)
                                      : strcmp(a->name, b->name);
}

static int suggest(const tl_function_name *self, const tl_catalog *catalog, tl_error *error)
{
    TL_VECTOR(suggestion) near = {0};
    tl_text names = {0};
    bool has_symbols = false;
    for (size_t i = 0; i < catalog->functions.count; i++) {
        const tl_function_entry *entry = catalog->functions.items[i];
        size_t distance = entry->symbol ? distance_to(self->text, entry->function.name) : SIZE_MAX;
        has_symbols |= entry->symbol != NULL;
        if (distance != SIZE_MAX)
            tl_vector_add(&near, (suggestion){entry->function.name, distance});
    }
    tl_vector_sort(&near, by_distance);
    for (size_t i = 0; i < TL_MIN(near.count, MOST_SUGGESTED); i++)
        if (!i || strcmp(near.items[i].name, near.items[i - 1].name) != 0)
            tl_text_format(&names, "%s%s", i ? ", " : "; the nearest names are ",
                           near.items[i].name);
    int status =
        tl_fail(error, TL_ERROR_FORMAT, "no function that ran is called \"%s\"%s%s", self->text,
                tl_text_string(&names), has_symbols ? "" : "; no code that ran has symbols");
    tl_vector_release(&near);
    tl_text_release(&names);
    return has_symbols ? status : tl_suggest(error, "give_code", status);
}

static bool has_function(const tl_function_name *self, tl_binary *binary)
{
    const tl_symbol_vector *functions = &tl_symbols_of(binary)->functions;
    for (size_t i = 0; i < functions->count; i++)
        if (functions->items[i].name &&
            (!strcmp(self->text, functions->items[i].name) ||
             tl_name_stands_for(self->text, tl_symbol_name(binary, &functions->items[i]))))
            return true;
    return false;
}

int tl_function_name_explain(const tl_function_name *self, const tl_catalog *catalog,
                             tl_error *error)
{
    for (int by_symbol = 0; by_symbol < 2; by_symbol++) {
        for (size_t i = 0; i < catalog->binaries.count; i++) {
            const tl_binary_entry *entry = catalog->binaries.items[i];
            if (!entry->binary || !entry->runs.count)
                continue;
            const char *host = by_symbol ? NULL : tl_function_name_host(self, entry->binary);
            if (host)
                return tl_fail(error, TL_ERROR_FORMAT,
                               "\"%s\" is inlined, as in %s, and has no calls of its own; ask for "
                               "that function, or build it with the attribute noinline",
                               self->text, host);
            if (by_symbol && has_function(self, entry->binary))
                return tl_fail(error, TL_ERROR_FORMAT,
                               "\"%s\" is in %s, but the trace never enters it", self->text,
                               tl_base_name(entry->name));
        }
    }
    return suggest(self, catalog, error);
}
