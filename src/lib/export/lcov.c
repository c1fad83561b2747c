#include "analysis/coverage.h"
#include "export/formats.h"

typedef struct score {
    size_t found;
    size_t hit;
} score;

static void write_functions(const tl_export *to, const tl_fact *facts, size_t count)
{
    score total = {count, 0};
    for (size_t i = 0; i < 2 * count; i++) {
        const tl_fact *fact = &facts[i % count];
        tl_text_format(to->text, "%s:%" PRIu64 ",", i < count ? "FN" : "FNDA",
                       i < count ? fact->line : fact->count);
        tl_export_name(to, fact->routine->symbol->name, ",");
        tl_text_add(to->text, "\n");
        total.hit += i < count && fact->count;
    }
    tl_text_format(to->text, "FNF:%zu\nFNH:%zu\n", total.found, total.hit);
}

/* Branch 0 is the taken one. */
static void write_branches(const tl_export *to, const tl_fact *facts, size_t count)
{
    score total = {2 * count, 0};
    for (size_t i = 0, block = 0; i < count; i++) {
        block = i && facts[i - 1].line == facts[i].line ? block + 1 : 0;
        for (int side = 0; side < 2; side++) {
            uint64_t times = side ? facts[i].count - facts[i].taken : facts[i].taken;
            tl_text_format(to->text, "BRDA:%" PRIu32 ",%zu,%d,", facts[i].line, block, side);
            tl_text_format(to->text, facts[i].count ? "%" PRIu64 "\n" : "-\n", times);
            total.hit += times != 0;
        }
    }
    tl_text_format(to->text, "BRF:%zu\nBRH:%zu\n", total.found, total.hit);
}

static void write_lines(const tl_export *to, const tl_fact *facts, size_t count)
{
    score total = {0};
    for (size_t i = 0; i < count; total.found++) {
        uint32_t line = facts[i].line;
        uint64_t times = 0;
        for (; i < count && facts[i].line == line; i++)
            times += facts[i].count;
        tl_text_format(to->text, "DA:%" PRIu32 ",%" PRIu64 "\n", line, times);
        total.hit += times != 0;
    }
    tl_text_format(to->text, "LF:%zu\nLH:%zu\nend_of_record\n", total.found, total.hit);
}

const char *tl_write_lcov(const tl_export *to)
{
    static void (*const writers[])(const tl_export *, const tl_fact *,
                                   size_t) = {write_functions, write_branches, write_lines};
    tl_text all = tl_coverage_facts(&to->analysis->totals);
    const tl_fact *facts = (const tl_fact *)all.bytes;
    size_t count = all.size / sizeof *facts;
    for (size_t at = 0; at < count;) {
        const char *file = facts[at].file;
        tl_text_add(to->text, "TN:\nSF:");
        tl_export_name(to, file, "");
        tl_text_add(to->text, "\n");
        for (unsigned kind = 0; kind < TL_COUNT(writers); kind++) {
            size_t first = at;
            while (at < count && facts[at].kind == kind && !strcmp(facts[at].file, file))
                at++;
            writers[kind](to, facts + first, at - first);
        }
        tl_output_drain(to->output);
    }
    tl_text_release(&all);
    return count ? NULL
                 : "no traced instruction lies in an ELF file that has line numbers; build it with "
                   "-g";
}
