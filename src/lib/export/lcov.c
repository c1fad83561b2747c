/* Coverage, as the tracefile that lcov and genhtml read. */
#include "export/exporter.h"

typedef struct score {
    size_t found;
    size_t hit;
} score;

static void write_functions(const tl_export *to, const tl_coverage *rows, size_t count)
{
    score total = {count, 0};
    for (size_t i = 0; i < 2 * count; i++) {
        const tl_coverage *row = &rows[i % count];
        tl_text_format(to->text, "%s:%" PRIu64 ",", i < count ? "FN" : "FNDA",
                       i < count ? row->line : row->count);
        tl_export_name(to, tl_function_entry_of(row->function)->symbol->name, ",");
        tl_text_add(to->text, "\n");
        total.hit += i < count && row->count;
    }
    tl_text_format(to->text, "FNF:%zu\nFNH:%zu\n", total.found, total.hit);
}

/* Branch 0 is the taken one. */
static void write_branches(const tl_export *to, const tl_coverage *rows, size_t count)
{
    score total = {2 * count, 0};
    for (size_t i = 0, block = 0; i < count; i++) {
        block = i && rows[i - 1].line == rows[i].line ? block + 1 : 0;
        for (int side = 0; side < 2; side++) {
            uint64_t times = side ? rows[i].count - rows[i].taken : rows[i].taken;
            tl_text_format(to->text, "BRDA:%" PRIu32 ",%zu,%d,", rows[i].line, block, side);
            tl_text_format(to->text, rows[i].count ? "%" PRIu64 "\n" : "-\n", times);
            total.hit += times != 0;
        }
    }
    tl_text_format(to->text, "BRF:%zu\nBRH:%zu\n", total.found, total.hit);
}

static void write_lines(const tl_export *to, const tl_coverage *rows, size_t count)
{
    score total = {0};
    for (size_t i = 0; i < count; total.found++) {
        uint32_t line = rows[i].line;
        uint64_t times = 0;
        for (; i < count && rows[i].line == line; i++)
            times += rows[i].count;
        tl_text_format(to->text, "DA:%" PRIu32 ",%" PRIu64 "\n", line, times);
        total.hit += times != 0;
    }
    tl_text_format(to->text, "LF:%zu\nLH:%zu\nend_of_record\n", total.found, total.hit);
}

static const char *write_lcov(const tl_export *to)
{
    static void (*const writers[])(const tl_export *, const tl_coverage *,
                                   size_t) = {write_functions, write_branches, write_lines};
    const tl_coverage *rows = to->analysis->coverage.items;
    size_t count = to->analysis->coverage.count;
    for (size_t at = 0; at < count;) {
        const char *file = rows[at].file;
        tl_text_add(to->text, "TN:\nSF:");
        tl_export_name(to, file, "");
        tl_text_add(to->text, "\n");
        for (unsigned kind = 0; kind < TL_COUNT(writers); kind++) {
            size_t first = at;
            while (at < count && rows[at].kind == kind && !strcmp(rows[at].file, file))
                at++;
            writers[kind](to, rows + first, at - first);
        }
        tl_output_drain(to->output);
    }

    return count ? NULL
                 : "no traced instruction lies in an ELF file that has line numbers; build it with "
                   "-g";
}

const tl_exporter tl_lcov_exporter = {
    {"lcov", .purpose = "coverage tools"}, TL_NEEDS_COVERAGE, write_lcov};
