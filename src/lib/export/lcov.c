/* Coverage, as the tracefile that lcov and genhtml read. From version 2.2 on they refuse one that
 * breaks these rules, where a function has the lines up to the next function's:
 *
 *   - A function's first line is listed, and it is hit if and only if one of its lines is.
 *   - A name stands for functions on only one line of a file.
 *   - A line that has branches is listed, and is hit if and only if one of them was taken. */
#include "export/exporter.h"

/* A record of the file that is being written. */
typedef struct record {
    uint32_t line;
    uint64_t count;
    const char *name;
    const tl_coverage *row; /* A line has one that ran, if any did. */
} record;

typedef TL_VECTOR(record) records;

typedef struct writer {
    const tl_export *to;
    tl_pool *pool;
    records functions;
    records branches;
    records lines;
    tl_text unknown; /* This lists the file's lines that may or may not have run. */
    size_t unreached_branches;
} writer;

static int by_line(const void *one, const void *other)
{
    const record *a = one;
    const record *b = other;
    return a->line != b->line   ? TL_COMPARE(a->line, b->line)
           : a->name && b->name ? strcmp(a->name, b->name)
                                : TL_COMPARE((uintptr_t)a->row, (uintptr_t)b->row);
}

/* Returns the index of the first record at or after a line. */
static size_t index_of(const records *all, uint32_t line)
{
    size_t at;
    TL_COUNT_WHILE(at, all->count, i, all->items[i].line < line);
    return at;
}

/* Leaves one record for each line and name. A line that may or may not have run gets none. */
static void join(writer *self, records *all)
{
    size_t kept = 0;
    tl_vector_sort(all, by_line);
    for (size_t i = 0; i < all->count;) {
        record sum = all->items[i];
        bool is_uncertain = false;
        for (sum.count = 0; i < all->count && all->items[i].line == sum.line &&
                            (!sum.name || !strcmp(sum.name, all->items[i].name));
             i++) {
            const record *part = &all->items[i];
            sum.row = sum.count ? sum.row : part->row;
            sum.count += part->count;
            is_uncertain |= part->row->is_uncertain;
        }
        if (sum.count || !is_uncertain)
            all->items[kept++] = sum;
        else
            tl_text_format(&self->unknown, "%s%" PRIu32, self->unknown.size ? ", " : "", sum.line);
    }
    all->count = kept;
}

/* What lcov knows of the functions that start on one line. */
typedef struct span {
    record *first;
    size_t next; /* This is the index of the function after them. */
    uint64_t count;
    const record *top; /* This is the first of their lines, or NULL. */
    const record *hit; /* This is the first of their lines that ran, or NULL. */
} span;

static span span_at(const writer *self, size_t index, size_t count)
{
    record *functions = self->functions.items;
    span found = {&functions[index], .next = index};
    for (; found.next < count && functions[found.next].line == found.first->line; found.next++)
        found.count += functions[found.next].count;
    uint32_t end = found.next < count ? functions[found.next].line : UINT32_MAX;
    for (size_t at = index_of(&self->lines, found.first->line);
         at < self->lines.count && self->lines.items[at].line < end && !found.hit; at++) {
        found.top = found.top ? found.top : &self->lines.items[at];
        found.hit = self->lines.items[at].count ? &self->lines.items[at] : NULL;
    }
    return found;
}

/* Lines that ran after a function that did not are either its own, where it was inlined or the
 * trace began inside it, or those of a function that exists only inlined, which is then listed too.
 */
static void account_for_hit_lines(writer *self)
{
    size_t count = self->functions.count;
    for (size_t i = 0; i < count;) {
        span own = span_at(self, i, count);
        i = own.next;
        if (own.count || !own.hit)
            continue;
        const tl_coverage *row = own.hit->row;
        const tl_inline_source *inlined = tl_inline_source_before(
            tl_lines_of(tl_function_entry_of(row->function)->binary->binary), row->file, row->line);
        if (inlined && inlined->line > own.first->line)
            tl_vector_add(&self->functions,
                          (record){inlined->line, own.hit->count, inlined->name, row});
        else
            own.first->count = own.hit->count;
    }
    tl_vector_sort(&self->functions, by_line);
}

/* Returns whether a function's first instruction was inlined from another. */
static bool starts_inlined(const tl_coverage *row)
{
    return row->kind == TL_COVERAGE_FUNCTION &&
           tl_inlined_at(tl_lines_of(tl_function_entry_of(row->function)->binary->binary),
                         row->address, NULL);
}

/* A declaration seldom has code, so a function starts on the first line after it that has. Where
 * its code starts in another function's lines, its calls count for the declaration, as they do in
 * gcov, unless the very next line has code. */
static void give_functions_lines(writer *self)
{
    records added = {0};
    for (size_t i = 0; i < self->functions.count;) {
        span own = span_at(self, i, self->functions.count);
        bool is_listed = own.top && own.top->line - own.first->line <= 1;
        if (!own.top || (own.count && !own.hit) || (!is_listed && starts_inlined(own.first->row)))
            tl_vector_add(&added, (record){own.first->line, own.count, NULL, own.first->row});
        else
            for (; i < own.next; i++)
                self->functions.items[i].line = own.top->line;
        i = own.next;
    }
    for (size_t i = 0; i < added.count; i++)
        tl_vector_add(&self->lines, added.items[i]);
    self->pool->failed |= added.failed;
    tl_vector_release(&added);
    join(self, &self->lines);
}

/* Two builds of one file may define a function in different places. */
static void number_namesakes(writer *self)
{
    tl_table seen = {0};
    for (size_t i = 0; i < self->functions.count; i++) {
        record *function = &self->functions.items[i];
        tl_table_slot *slot = tl_table_slot_for(&seen, TL_TEXT_KEY(function->name, 0));
        self->pool->failed |= !slot;
        if (slot && slot->number++)
            function->name =
                tl_pool_format(self->pool, "%s:%" PRIu32, function->name, function->line);
    }
    tl_table_release(&seen);
}

static void write_functions(const writer *self)
{
    const tl_export *to = self->to;
    size_t hit = 0;
    for (int with_count = 0; with_count < 2; with_count++) {
        for (size_t i = 0; i < self->functions.count; i++) {
            const record *function = &self->functions.items[i];
            tl_text_format(to->text, "%s:%" PRIu64 ",", with_count ? "FNDA" : "FN",
                           with_count ? function->count : function->line);
            tl_export_name(to, function->name, ",");
            tl_text_add(to->text, "\n");
            hit += with_count && function->count;
        }
    }
    tl_text_format(to->text, "FNF:%zu\nFNH:%zu\n", self->functions.count, hit);
}

/* Branch 0 is the taken one, and a dash says that neither was reached. A line may run without
 * reaching any of its branches, which the format cannot say. */
static void write_branches(writer *self)
{
    tl_text *text = self->to->text;
    const record *branches = self->branches.items;
    size_t found = 0;
    size_t hit = 0;
    for (size_t first = 0, end = 0; first < self->branches.count; first = end) {
        uint32_t number = branches[first].line;
        bool is_reached = false;
        for (; end < self->branches.count && branches[end].line == number; end++)
            is_reached |= branches[end].count != 0;
        size_t at = index_of(&self->lines, number);
        if (at == self->lines.count || self->lines.items[at].line != number ||
            is_reached != (self->lines.items[at].count != 0)) {
            self->unreached_branches += end - first;
            continue;
        }
        for (size_t i = first; i < end; i++) {
            for (int side = 0; side < 2; side++, found++) {
                const tl_coverage *row = branches[i].row;
                uint64_t times = side ? row->count - row->taken : row->taken;
                tl_text_format(text, "BRDA:%" PRIu32 ",%zu,%d,", number, i - first, side);
                tl_text_format(text, row->count ? "%" PRIu64 "\n" : "-\n", times);
                hit += times != 0;
            }
        }
    }
    tl_text_format(text, "BRF:%zu\nBRH:%zu\n", found, hit);
}

static void write_lines(const writer *self)
{
    size_t hit = 0;
    for (size_t i = 0; i < self->lines.count; i++) {
        const record *line = &self->lines.items[i];
        tl_text_format(self->to->text, "DA:%" PRIu32 ",%" PRIu64 "\n", line->line, line->count);
        hit += line->count != 0;
    }
    tl_text_format(self->to->text, "LF:%zu\nLH:%zu\n", self->lines.count, hit);
}

static void write_file(writer *self, const char *path)
{
    join(self, &self->functions);
    join(self, &self->lines);
    tl_vector_sort(&self->branches, by_line);
    account_for_hit_lines(self);
    give_functions_lines(self);
    number_namesakes(self);
    if (self->lines.count) {
        tl_text_add(self->to->text, "TN:\nSF:");
        tl_export_name(self->to, path, "");
        tl_text_add(self->to->text, "\n");
        write_functions(self);
        write_branches(self);
        write_lines(self);
        tl_text_add(self->to->text, "end_of_record\n");
        tl_output_drain(self->to->output);
    }
    if (self->unknown.size)
        tl_export_remark(self->to,
                         tl_pool_format(self->pool,
                                        "%s: lines left out as unknown, since trace does not say "
                                        "whether their conditional instructions ran: %s",
                                        path, tl_text_string(&self->unknown)));
    self->unknown.size = 0;
    self->functions.count = self->branches.count = self->lines.count = 0;
}

static void add_record(writer *self, const tl_coverage *row)
{
    bool is_function = row->kind == TL_COVERAGE_FUNCTION;
    tl_vector_add(is_function                     ? &self->functions
                  : row->kind == TL_COVERAGE_LINE ? &self->lines
                                                  : &self->branches,
                  (record){row->line, row->count,
                           is_function ? tl_function_entry_of(row->function)->symbol->name : NULL,
                           row});
}

/* The rows of one spelling of a path. */
typedef struct spelling {
    const char *plain;
    size_t first;
    size_t end;
} spelling;

/* lcov takes "a/../b.h" and "b.h" for one file, so the rules hold for the two together. */
static const char *plain_path(tl_pool *pool, const char *path)
{
    char *plain = tl_pool_new(pool, strlen(path) + 2);
    size_t size = 0;
    size_t depth = 0;
    if (plain && *path == '/')
        plain[size++] = '/';
    for (size_t length; plain && *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        bool is_parent = length == 2 && !strncmp(path, "..", 2);
        if (is_parent && depth) {
            for (size--, depth--; size && plain[size - 1] != '/';)
                size--;
        } else if (length > 1 || (length && *path != '.')) {
            memcpy(plain + size, path, length);
            size += length;
            plain[size++] = '/';
            depth += !is_parent;
        }
        plain[size] = '\0';
    }
    return plain ? plain : "";
}

static int by_plain_path(const void *one, const void *other)
{
    const spelling *a = one;
    const spelling *b = other;
    int order = strcmp(a->plain, b->plain);
    return order ? order : TL_COMPARE(a->first, b->first);
}

static void write_files(writer *self, const tl_coverage_rows *rows)
{
    TL_VECTOR(spelling) paths = {0};
    for (size_t first = 0, end = 0; first < rows->count; first = end) {
        while (end < rows->count && !strcmp(rows->items[end].file, rows->items[first].file))
            end++;
        tl_pool_add(self->pool, &paths,
                    (spelling){plain_path(self->pool, rows->items[first].file), first, end});
    }
    tl_vector_sort(&paths, by_plain_path);
    for (size_t i = 0; i < paths.count; i++) {
        const spelling *path = &paths.items[i];
        for (size_t k = path->first; k < path->end; k++)
            add_record(self, &rows->items[k]);
        if (i + 1 == paths.count || strcmp(path->plain, path[1].plain) != 0)
            write_file(self, rows->items[path->first].file);
    }
}

static const char *why_no_lines(const tl_export *to)
{
    const tl_catalog *catalog = &to->analysis->flow.catalog;
    const char *why = "no traced instruction lies in an ELF file, which the lines would come from";
    if (!to->analysis->summary.total.instructions)
        return "coverage needs instruction trace, and there is none";
    for (size_t i = 0; i < catalog->binaries.count; i++) {
        if (!tl_binary_entry_has_profile(catalog->binaries.items[i]))
            continue;
        tl_binary *binary = catalog->binaries.items[i]->binary;
        if (tl_lines_of(binary)->lines_problem || binary->is_cut)
            return "the lines of the code that ran cannot be read";
        why = "no traced instruction lies in an ELF file that has line numbers; build it with -g, "
              "and do not strip it";
    }
    return why;
}

static const char *write_lcov(const tl_export *to)
{
    writer self = {to, .pool = &to->analysis->flow.catalog.pool};
    write_files(&self, &to->analysis->coverage);
    self.pool->failed |=
        self.functions.failed || self.branches.failed || self.lines.failed || self.unknown.failed;
    tl_vector_release(&self.functions);
    tl_vector_release(&self.branches);
    tl_vector_release(&self.lines);
    tl_text_release(&self.unknown);
    if (self.unreached_branches)
        tl_export_remark(to, tl_pool_format(self.pool,
                                            "branches left out, since lcov refuses a line that ran "
                                            "without reaching any of its branches: %zu",
                                            self.unreached_branches));
    return to->analysis->coverage.count ? NULL : why_no_lines(to);
}

const tl_exporter tl_lcov_exporter = {
    {"lcov", .purpose = "coverage tools"}, TL_NEEDS_COVERAGE, .write = write_lcov};
