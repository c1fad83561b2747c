#include "export/compiler.h"

#include "radix.h"

static tl_address_pairs join_equal(const tl_export *to, tl_address_pairs pairs)
{
    size_t kept = 0;
    tl_vector_sort_by(&pairs, tl_address_pair, to);
    tl_vector_sort_by(&pairs, tl_address_pair, from);
    for (size_t i = 0; pairs.items && i < pairs.count; i++) {
        tl_address_pair *last = kept ? &pairs.items[kept - 1] : NULL;
        if (last && last->from == pairs.items[i].from && last->to == pairs.items[i].to)
            last->count += pairs.items[i].count;
        else
            pairs.items[kept++] = pairs.items[i];
    }
    pairs.count = kept;
    to->text->failed |= pairs.failed;
    return pairs;
}

static bool is_same_code(const tl_binary_entry *one, const tl_binary_entry *other)
{
    if (one == other || !*one->build.id || one->build.is_elf != other->build.is_elf ||
        strcmp(one->build.id, other->build.id) != 0)
        return one == other;
    /* A module's sections do not lie in the same places on all cores. */
    bool is_same = one->binary->segment_count == other->binary->segment_count;
    for (size_t i = 0; is_same && i < one->binary->segment_count; i++)
        is_same = one->binary->segments[i].address == other->binary->segments[i].address;
    return is_same;
}

/* A file of counts has the segments, so the ELF file itself need not be there. */
static bool has_run(const tl_binary_entry *entry)
{
    for (size_t i = 0; entry->binary && entry->build.is_elf && i < entry->runs.count; i++)
        if (entry->runs.items[i]->count)
            return true;
    return false;
}

bool tl_export_gets_file(const tl_catalog *catalog, size_t index)
{
    tl_binary_entry *const *entries = catalog->binaries.items;
    bool is_first = has_run(entries[index]);
    for (size_t i = 0; is_first && i < index; i++)
        is_first = !(is_same_code(entries[i], entries[index]) && has_run(entries[i]));
    return is_first;
}

static void add_runs(tl_address_pairs *pairs, const tl_binary_entry *entry)
{
    for (size_t i = 0; i < entry->runs.count; i++) {
        const tl_run_total *run = entry->runs.items[i];
        for (size_t k = 0; run->count && k < run->part_count; k++)
            tl_vector_add(pairs,
                          (tl_address_pair){run->parts[k].start, run->parts[k].last, run->count});
    }
}

tl_address_pairs tl_export_runs(const tl_export *to)
{
    const tl_catalog *catalog = &to->analysis->flow.catalog;
    tl_address_pairs pairs = {0};
    for (size_t i = 0; i < catalog->binaries.count; i++)
        if (is_same_code(catalog->binaries.items[i], to->binary))
            add_runs(&pairs, catalog->binaries.items[i]);
    return join_equal(to, pairs);
}

tl_address_pairs tl_export_branches(const tl_export *to, bool has_outward)
{
    const tl_edges *edges = &to->analysis->edges;
    tl_address_pairs pairs = {0};
    for (size_t i = 0; i < edges->count; i++) {
        const tl_edge *edge = &edges->items[i];
        bool starts_here = is_same_code(tl_function_entry_of(edge->from)->binary, to->binary);
        bool ends_here = is_same_code(tl_function_entry_of(edge->to)->binary, to->binary);
        bool is_wanted = ends_here || (starts_here && has_outward);
        /* An exception's return is no branch of the code that it returns to. */
        if (is_wanted && !(edge->flags & TL_INSTRUCTION_EXCEPTION_RETURN))
            tl_vector_add(&pairs, (tl_address_pair){starts_here ? edge->from_address : TL_ELSEWHERE,
                                                    ends_here ? edge->to_address : TL_ELSEWHERE,
                                                    edge->count});
    }
    return join_equal(to, pairs);
}

void tl_export_pairs(const tl_export *to, tl_address_pairs pairs, const char *between,
                     uint64_t base)
{
    /* llvm-profgen reads a branch from this address as one from another binary. */
    const uint64_t outside = 1;
    tl_text_format(to->text, "%zu\n", pairs.count);
    for (size_t i = 0; i < pairs.count; i++) {
        const tl_address_pair *pair = &pairs.items[i];
        char *at = tl_text_room(to->text, TL_PAIR_ROOM);
        if (!at)
            break;
        at = tl_put_hex(at, (pair->from == TL_ELSEWHERE ? outside : pair->from) - base);
        at = tl_put_hex(tl_put(at, between), pair->to - base);
        tl_text_end(to->text, tl_put(tl_put_decimal(tl_put(at, ":"), pair->count), "\n"));
    }
    tl_vector_release(&pairs);
}
