#include "formats/counts/set.h"

#include "error.h"

/* clang-format off */
#define KEY {TL_IS_KEY, 0, 0}
#define KEY_NEAR(places) {TL_IS_KEY, 0, places}
#define KEY_IN(table) {TL_IS_KEY, TL_COUNTS_##table, 0}
#define SUM {TL_JOIN_SUM, 0, 0}
#define SUM_NEAR(places) {TL_JOIN_SUM, 0, places}
#define LEAST {TL_JOIN_LEAST, 0, 0}
#define MOST {TL_JOIN_MOST, 0, 0}
#define MOST_NEAR(places) {TL_JOIN_MOST, 0, places}
#define FIRST_TEXT {TL_JOIN_LEAST, TL_COUNTS_TEXTS, 0}
#define LAST_TEXT {TL_JOIN_MOST, TL_COUNTS_TEXTS, 0}
#define COLUMNS(...) \
    {(const tl_count_column[]){__VA_ARGS__}, TL_COUNT(((tl_count_column[]){__VA_ARGS__}))}

/* These follow the structs of tl_count_row. Any change to them is a new version of the format. */
const tl_count_schema tl_count_schemas[TL_COUNTS_TABLES] = {
    [TL_COUNTS_TOTALS] = COLUMNS(SUM, SUM, SUM, SUM, MOST, MOST),
    [TL_COUNTS_WARNINGS] = COLUMNS(KEY_IN(TEXTS), KEY, SUM),
    [TL_COUNTS_RESOLUTIONS] = COLUMNS(KEY, KEY, KEY),
    [TL_COUNTS_BINARIES] = COLUMNS(KEY_IN(TEXTS), KEY_IN(TEXTS), KEY, KEY, KEY, KEY,
                                  FIRST_TEXT, FIRST_TEXT, LEAST, MOST),
    [TL_COUNTS_SEGMENTS] = COLUMNS(KEY_IN(BINARIES), KEY, MOST, MOST, MOST, MOST),
    [TL_COUNTS_RANGES] = COLUMNS(KEY_IN(BINARIES), KEY, KEY_NEAR(1), KEY_NEAR(1), KEY, KEY, KEY,
                                KEY_IN(BINARIES), KEY_NEAR(7), SUM, SUM_NEAR(1)),
    [TL_COUNTS_FUNCTIONS] = COLUMNS(KEY_IN(BINARIES), KEY_IN(TEXTS), KEY, KEY, MOST_NEAR(2),
                                   LAST_TEXT, SUM, SUM, SUM, SUM_NEAR(3), SUM_NEAR(3), SUM_NEAR(3),
                                   SUM, SUM, SUM_NEAR(1)),
    [TL_COUNTS_EVENTS] = COLUMNS(KEY_IN(FUNCTIONS), KEY_IN(TEXTS), SUM),
    [TL_COUNTS_THREADS] = COLUMNS(KEY_IN(TEXTS), KEY_IN(TEXTS), KEY, KEY, KEY, KEY, KEY,
                                 KEY_IN(TEXTS), SUM, SUM, SUM, SUM, SUM, SUM, SUM, SUM),
    [TL_COUNTS_HANDLERS] = COLUMNS(KEY_IN(TEXTS), LAST_TEXT, MOST, SUM, SUM, SUM, SUM),
    [TL_COUNTS_HANDLER_RUNS] = COLUMNS(KEY_IN(HANDLERS), KEY, KEY, KEY, SUM),
    [TL_COUNTS_SPANS] = COLUMNS(KEY_IN(TEXTS), KEY, SUM, SUM, LEAST, MOST),
    [TL_COUNTS_COUNTERS] = COLUMNS(KEY_IN(TEXTS), SUM),
};
/* clang-format on */

/* The new number of each row of a table, by its old one. */
typedef TL_VECTOR(uint64_t) numbering;

void tl_count_set_release(tl_count_set *self)
{
    for (size_t i = 0; i < self->texts.count; i++)
        free(self->texts.items[i]);
    tl_vector_release(&self->texts);
    for (size_t i = 0; i < TL_COUNTS_TABLES; i++)
        tl_vector_release(&self->tables[i]);
}

uint64_t tl_count_set_add(tl_count_set *self, tl_count_table table, tl_count_row row)
{
    self->failed |= !tl_vector_add(&self->tables[table], row);
    return self->failed ? 0 : self->tables[table].count;
}

uint64_t tl_count_set_add_text(tl_count_set *self, const char *text, size_t length)
{
    char *copy = length ? strndup(text, length) : NULL;
    if (copy && tl_vector_add(&self->texts, copy))
        return self->texts.count;
    free(copy);
    self->failed |= length != 0;
    return 0;
}

size_t tl_count_set_size(const tl_count_set *self, tl_count_table table)
{
    return table == TL_COUNTS_TEXTS ? self->texts.count : self->tables[table].count;
}

size_t tl_count_set_rows(const tl_count_set *self)
{
    size_t count = 0;
    for (tl_count_table table = TL_COUNTS_TEXTS; table < TL_COUNTS_TABLES; table++)
        count += tl_count_set_size(self, table);
    return count;
}

/* Calls `visit` for each cell that refers to a table. */
static void visit_references(tl_count_set *self, tl_count_table target,
                             void (*visit)(uint64_t *cell, uint64_t *numbers), uint64_t *numbers)
{
    for (tl_count_table table = target + 1; table < TL_COUNTS_TABLES; table++) {
        const tl_count_schema *schema = &tl_count_schemas[table];
        tl_count_rows *rows = &self->tables[table];
        for (size_t column = 0; column < schema->count; column++)
            for (size_t i = 0; schema->columns[column].refers == target && i < rows->count; i++)
                visit(&rows->items[i].cells[column], numbers);
    }
}

static void renumber(uint64_t *cell, uint64_t *numbers)
{
    *cell = numbers[*cell];
}

static void mark(uint64_t *cell, uint64_t *numbers)
{
    numbers[*cell] = *cell != 0;
}

static bool start_numbering(tl_count_set *self, numbering *numbers, tl_count_table table)
{
    size_t wanted = tl_count_set_size(self, table) + 1;
    numbers->count = 0;
    self->failed |= !tl_vector_extend(numbers, wanted);
    return !self->failed;
}

typedef struct numbered_text {
    char *text;
    size_t number;
} numbered_text;

static int by_text(const void *one, const void *other)
{
    return strcmp(((const numbered_text *)one)->text, ((const numbered_text *)other)->text);
}

/* Leaves each text that is in use once, in the order of their bytes. */
static void join_texts(tl_count_set *self, numbering *numbers)
{
    TL_VECTOR(numbered_text) used = {0};
    self->failed |= !tl_vector_reserve(&used, self->texts.count);
    if (start_numbering(self, numbers, TL_COUNTS_TEXTS)) {
        visit_references(self, TL_COUNTS_TEXTS, mark, numbers->items);
        char **texts = self->texts.items;
        for (size_t i = 0; i < self->texts.count; i++) {
            if (numbers->items[i + 1])
                tl_vector_add(&used, (numbered_text){texts[i], i + 1});
            else
                free(texts[i]);
        }
        tl_vector_sort(&used, by_text);
        size_t kept = 0;
        for (size_t i = 0; i < used.count; i++) {
            if (kept && !strcmp(texts[kept - 1], used.items[i].text))
                free(used.items[i].text);
            else
                texts[kept++] = used.items[i].text;
            numbers->items[used.items[i].number] = kept;
        }
        self->texts.count = kept;
        visit_references(self, TL_COUNTS_TEXTS, renumber, numbers->items);
    }
    tl_vector_release(&used);
}

static int by_cells(const void *one, const void *other)
{
    const uint64_t *a = one;
    const uint64_t *b = other;
    for (size_t i = 0; i < TL_MOST_COLUMNS; i++)
        if (a[i] != b[i])
            return TL_COMPARE(a[i], b[i]);
    return 0;
}

/* Returns false, and changes nothing, if their keys differ. */
static bool join_row(tl_count_set *self, const tl_count_schema *schema, uint64_t *to,
                     const uint64_t *more)
{
    for (size_t i = 0; i < schema->count; i++) {
        unsigned rule = schema->columns[i].rule;
        if (rule == TL_IS_KEY && to[i] != more[i])
            return false;
        if (rule == TL_JOIN_SUM)
            self->has_overflowed |= __builtin_add_overflow(to[i], more[i], &to[i]);
        else
            to[i] = rule == TL_JOIN_LEAST ? TL_MIN(to[i], more[i]) : TL_MAX(to[i], more[i]);
    }
    return true;
}

static void join_table(tl_count_set *self, tl_count_table table, numbering *numbers)
{
    tl_count_rows *rows = &self->tables[table];
    if (!rows->items || !start_numbering(self, numbers, table))
        return;
    for (size_t i = 0; i < rows->count; i++)
        rows->items[i].cells[TL_MOST_COLUMNS] = i + 1;
    tl_vector_sort(rows, by_cells);
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        tl_count_row row = rows->items[i];
        if (!kept ||
            !join_row(self, &tl_count_schemas[table], rows->items[kept - 1].cells, row.cells))
            rows->items[kept++] = row;
        numbers->items[row.cells[TL_MOST_COLUMNS]] = kept;
    }
    rows->count = kept;
    visit_references(self, table, renumber, numbers->items);
}

/* Thread IDs would grow with a fleet. Once a part has too many so has the whole, which keeps the
 * result the same for any grouping. */
static void limit_threads(tl_count_set *self, numbering *numbers)
{
    tl_count_rows *threads = &self->tables[TL_COUNTS_THREADS];
    tl_count_row *totals = tl_vector_last(&self->tables[TL_COUNTS_TOTALS]);
    if (!totals || !(totals->totals.lacks_thread_ids || threads->count > TL_MOST_COUNTED_THREADS))
        return;
    totals->totals.lacks_thread_ids = true;
    for (tl_count_row *row = threads->items; row && row < threads->items + threads->count; row++)
        row->thread.process = row->thread.process_use = row->thread.id = row->thread.use = 0;
    join_table(self, TL_COUNTS_THREADS, numbers);
}

int tl_count_set_join(tl_count_set *self, tl_error *error)
{
    numbering numbers = {0};
    join_texts(self, &numbers);
    for (tl_count_table table = TL_COUNTS_TOTALS; table < TL_COUNTS_TABLES; table++)
        join_table(self, table, &numbers);
    limit_threads(self, &numbers);
    tl_count_rows *resolutions = &self->tables[TL_COUNTS_RESOLUTIONS];
    if (resolutions->count > 1) {
        resolutions->items[0] = resolutions->items[resolutions->count - 1];
        resolutions->count = 1;
    }
    /* Where two rows had different texts, one of them has gone out of use. */
    join_texts(self, &numbers);
    tl_vector_release(&numbers);
    self->joined_count = tl_count_set_rows(self);
    if (self->failed)
        return tl_fail_memory(error);
    return self->has_overflowed
               ? tl_fail(error, TL_ERROR_FORMAT, "the counts add up to more than 64 bits can hold")
               : TL_OK;
}
