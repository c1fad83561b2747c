/* The profiles that llvm-profgen, AutoFDO and BOLT read: counts of straight runs, and of taken
 * branches. A run ends at the start of its last instruction. */
#include "export/formats.h"

#define ELSEWHERE UINT64_MAX

enum { PAGE = 4096 };

typedef struct pair {
    uint64_t from;
    uint64_t to;
    uint64_t count;
} pair;

static int by_addresses(const void *one, const void *other)
{
    const pair *a = one;
    const pair *b = other;
    return a->from != b->from ? TL_COMPARE(a->from, b->from) : TL_COMPARE(a->to, b->to);
}

/* Returns them in order, each once. */
static tl_text gather(const tl_binary *binary, bool branches, bool outward)
{
    tl_text all = {0};
    for (size_t i = 0; i < binary->runs.count; i++) {
        const tl_run_total *run = binary->runs.items[i];
        for (size_t k = 0; k < run->part_count && !branches; k++)
            tl_text_add_bytes(&all, &(pair){run->parts[k].start, run->parts[k].last, run->count},
                              sizeof(pair));
        bool inside = run->next_routine && run->next_routine->binary == binary;
        if (branches && run->branches && run->next_routine && (inside || outward))
            tl_text_add_bytes(&all,
                              &(pair){run->parts[run->part_count - 1].last,
                                      inside ? run->next : ELSEWHERE, run->count},
                              sizeof(pair));
    }
    pair *pairs = (pair *)all.bytes;
    size_t kept = 0;
    tl_sort(pairs, all.size / sizeof *pairs, sizeof *pairs, by_addresses);
    for (size_t i = 0; i < all.size / sizeof *pairs; i++) {
        if (kept && !by_addresses(&pairs[kept - 1], &pairs[i]))
            pairs[kept - 1].count += pairs[i].count;
        else
            pairs[kept++] = pairs[i];
    }
    all.size = kept * sizeof *pairs;
    return all;
}

static void write_section(const tl_export *to, bool branches, uint64_t base)
{
    tl_text all = gather(to->binary, branches, false);
    tl_text_format(to->text, "%zu\n", all.size / sizeof(pair));
    for (size_t at = 0; at < all.size; at += sizeof(pair)) {
        const pair *each = (const pair *)(all.bytes + at);
        tl_text_format(to->text, "%" PRIx64 "%s%" PRIx64 ":%" PRIu64 "\n", each->from - base,
                       branches ? "->" : "-", each->to - base, each->count);
    }
    to->text->failed |= all.failed;
    tl_text_release(&all);
}

const char *tl_write_llvm(const tl_export *to)
{
    const tl_module *module = to->binary->module;
    uint64_t base = 0;
    for (size_t i = module->segment_count; i-- > 0;)
        base = module->segments[i].executable ? module->segments[i].address / PAGE * PAGE : base;
    write_section(to, false, base);
    write_section(to, true, base);
    return NULL;
}

const char *tl_write_autofdo(const tl_export *to)
{
    const tl_module *module = to->binary->module;
    uint64_t base = module->segment_count ? module->segments[0].address : 0;
    write_section(to, false, base);
    tl_text_add(to->text, "0\n");
    write_section(to, true, base);
    return NULL;
}

const char *tl_write_bolt(const tl_export *to)
{
    for (int branches = 1; branches >= 0; branches--) {
        tl_text all = gather(to->binary, branches, true);
        for (size_t at = 0; at < all.size; at += sizeof(pair)) {
            const pair *each = (const pair *)(all.bytes + at);
            tl_text_format(to->text, "%c %" PRIx64 " %s%" PRIx64 " %" PRIu64 "%s\n",
                           branches ? 'B' : 'F', each->from, each->to == ELSEWHERE ? "X:" : "",
                           each->to == ELSEWHERE ? 0 : each->to, each->count, branches ? " 0" : "");
        }
        to->text->failed |= all.failed;
        tl_text_release(&all);
    }
    return NULL;
}
