/* Coverage, as the tracefile that lcov and genhtml read. From version 2.2 on they refuse one whose
 * functions or branches disagree with its lines. */
#include "export/exporter.h"

typedef struct rows {
    const tl_coverage *items;
    size_t count;
} rows;

/* Returns the count of the first line from `first` to `last` that ran, or 0. */
static uint64_t first_count(rows lines, uint32_t first, uint32_t last)
{
    size_t at;
    TL_COUNT_WHILE(at, lines.count, i, lines.items[i].line < first);
    for (; at < lines.count && lines.items[at].line <= last; at++)
        if (lines.items[at].count)
            return lines.items[at].count;
    return 0;
}

/* To lcov, a function has the lines up to the next one. They may have run only where it was
 * inlined. */
static uint64_t function_count(rows functions, size_t index, rows lines)
{
    const tl_coverage *function = &functions.items[index];
    size_t first;
    size_t next;
    TL_COUNT_WHILE(first, functions.count, i, functions.items[i].line < function->line);
    TL_COUNT_WHILE(next, functions.count, i, functions.items[i].line <= function->line);
    for (size_t i = first; i < next; i++)
        if (functions.items[i].count || index != first)
            return function->count;
    return first_count(lines, function->line,
                       next < functions.count ? functions.items[next].line - 1 : UINT32_MAX);
}

static void write_function(const tl_export *to, const char *key, uint64_t number,
                           const tl_coverage *row)
{
    tl_text_format(to->text, "%s:%" PRIu64 ",", key, number);
    tl_export_name(to, tl_function_entry_of(row->function)->symbol->name, ",");
    tl_text_add(to->text, "\n");
}

static void write_functions(const tl_export *to, rows functions, rows lines)
{
    size_t hit = 0;
    for (size_t i = 0; i < functions.count; i++)
        write_function(to, "FN", functions.items[i].line, &functions.items[i]);
    for (size_t i = 0; i < functions.count; i++) {
        uint64_t count = function_count(functions, i, lines);
        write_function(to, "FNDA", count, &functions.items[i]);
        hit += count != 0;
    }
    tl_text_format(to->text, "FNF:%zu\nFNH:%zu\n", functions.count, hit);
}

/* Branch 0 is the taken one. A dash says that its line never ran. */
static void write_branches(const tl_export *to, rows branches, rows lines)
{
    size_t hit = 0;
    for (size_t i = 0, block = 0; i < branches.count; i++) {
        const tl_coverage *branch = &branches.items[i];
        bool is_reached = first_count(lines, branch->line, branch->line);
        block = i && branch[-1].line == branch->line ? block + 1 : 0;
        for (int side = 0; side < 2; side++) {
            uint64_t times = side ? branch->count - branch->taken : branch->taken;
            tl_text_format(to->text, "BRDA:%" PRIu32 ",%zu,%d,", branch->line, block, side);
            tl_text_format(to->text, is_reached ? "%" PRIu64 "\n" : "-\n", times);
            hit += times != 0;
        }
    }
    tl_text_format(to->text, "BRF:%zu\nBRH:%zu\n", 2 * branches.count, hit);
}

static void write_lines(const tl_export *to, rows lines)
{
    size_t found = 0;
    size_t hit = 0;
    for (size_t i = 0; i < lines.count; found++) {
        uint32_t line = lines.items[i].line;
        uint64_t times = 0;
        for (; i < lines.count && lines.items[i].line == line; i++)
            times += lines.items[i].count;
        tl_text_format(to->text, "DA:%" PRIu32 ",%" PRIu64 "\n", line, times);
        hit += times != 0;
    }
    tl_text_format(to->text, "LF:%zu\nLH:%zu\nend_of_record\n", found, hit);
}

/* Takes the rows of one file and kind from the front. */
static rows take_rows(rows *rest, const char *file, tl_coverage_kind kind)
{
    rows taken = {rest->items, 0};
    while (taken.count < rest->count && taken.items[taken.count].kind == kind &&
           !strcmp(taken.items[taken.count].file, file))
        taken.count++;
    *rest = (rows){rest->items + taken.count, rest->count - taken.count};
    return taken;
}

static const char *write_lcov(const tl_export *to)
{
    const tl_coverage_rows *all = &to->analysis->coverage;
    for (rows rest = {all->items, all->count}; rest.count;) {
        const char *file = rest.items->file;
        rows functions = take_rows(&rest, file, TL_COVERAGE_FUNCTION);
        rows branches = take_rows(&rest, file, TL_COVERAGE_BRANCH);
        rows lines = take_rows(&rest, file, TL_COVERAGE_LINE);
        tl_text_add(to->text, "TN:\nSF:");
        tl_export_name(to, file, "");
        tl_text_add(to->text, "\n");
        write_functions(to, functions, lines);
        write_branches(to, branches, lines);
        write_lines(to, lines);
        tl_output_drain(to->output);
    }
    return all->count ? NULL
                      : "no traced instruction lies in an ELF file that has line numbers; build it "
                        "with -g";
}

const tl_exporter tl_lcov_exporter = {
    {"lcov", .purpose = "coverage tools"}, TL_NEEDS_COVERAGE, write_lcov};
