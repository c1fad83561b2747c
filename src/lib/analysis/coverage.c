#include "analysis/coverage.h"

#include "bytes.h"
#include "flow/stack.h"
#include "radix.h"

/* From its address on, the count of executions differs by so much. */
typedef struct change {
    uint64_t address;
    uint64_t by;
} change;

typedef struct sweep {
    tl_catalog *catalog;
    tl_binary_entry *binary;
    const tl_symbols *symbols;
    TL_VECTOR(change) changes;
    size_t passed;
    uint64_t count;
    tl_table taken; /* This goes by the address after a branch. */
    tl_core core;
    unsigned isa;            /* Where no mapping symbol says, this is the one that ran most. */
    unsigned it_left;        /* This many instructions are still in an IT block. */
    const tl_row *condition; /* This row has the latest instruction that had no condition. */
    tl_coverage_rows *rows;
} sweep;

static void prepare(sweep *self)
{
    uint64_t ran[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < self->binary->runs.count; i++) {
        const tl_run_total *run = self->binary->runs.items[i];
        tl_vector_add(&self->changes, (change){run->parts->start, run->count});
        tl_vector_add(&self->changes, (change){run->end, 0 - run->count});
        tl_table_slot *slot =
            run->branches ? tl_table_slot_for(&self->taken, TL_KEY(run->end)) : NULL;
        self->rows->failed |= run->branches && !slot;
        if (slot)
            slot->number += run->count;
        ran[run->isa] += run->count;
    }
    tl_vector_sort_by(&self->changes, change, address);
    self->rows->failed |= self->changes.failed;
    for (unsigned isa = 0; isa < TL_COUNT(ran); isa++)
        self->isa = ran[isa] > ran[self->isa] ? isa : self->isa;
    const char *core = tl_binary_core(self->binary->binary);
    if (core)
        tl_core_find(core, &self->core);
}

static uint64_t count_at(sweep *self, uint64_t address)
{
    const change *changes = self->changes.items;
    for (; self->passed < self->changes.count && changes[self->passed].address <= address;
         self->passed++)
        self->count += changes[self->passed].by;
    return self->count;
}

/* Returns false for data. */
static bool isa_at(const sweep *self, uint64_t address, tl_isa *isa)
{
    char kind = tl_marker_at(self->symbols, address);
    *isa = kind == 'x'   ? TL_ISA_A64
           : kind == 't' ? TL_ISA_T32
           : kind == 'a' ? TL_ISA_A32
                         : self->isa;
    return kind != 'd';
}

/* Returns whether an instruction may be passed over, in an IT block or by A32's condition. */
static bool has_condition(sweep *self, tl_isa isa, const tl_instruction *instruction,
                          uint32_t opcode)
{
    enum { ALWAYS = 14 };
    bool is_in_block = self->it_left;
    bool starts_block = instruction->it_length && tl_bits(opcode, 7, 4) < ALWAYS;
    self->it_left = is_in_block ? self->it_left - 1 : starts_block ? instruction->it_length : 0;
    return is_in_block || (isa == TL_ISA_A32 && tl_bits(opcode, 31, 28) < ALWAYS);
}

static void add_function(sweep *self, tl_coverage found)
{
    const tl_row *declared = tl_declaration_at(self->symbols, found.address);
    found.kind = TL_COVERAGE_FUNCTION;
    found.file = declared->file;
    found.line = declared->line;
    tl_vector_add(self->rows, found);
}

/* Adds the instruction at an address to its line, and returns its size. */
static unsigned sweep_instruction(sweep *self, const tl_row *row, tl_coverage *line, tl_isa isa,
                                  uint64_t at, uint32_t opcode)
{
    const tl_function_entry *function = tl_function_entry_of(line->function);
    tl_instruction instruction = tl_instruction_classify(self->core, isa, at, opcode);
    tl_coverage found = {TL_COVERAGE_BRANCH, row->file, row->line,
                         line->function,     at,        .count = count_at(self, at)};
    if (tl_function_starts_at(function, at)) {
        self->condition = row;
        self->it_left = 0;
        if (function->symbol->name)
            add_function(self, found);
    }
    /* A32's plain conditional branch is a test. Any other instruction with a condition is what a
     * test chooses, such as a store, a call or a return. */
    bool is_jump = isa == TL_ISA_A32 && instruction.waypoint == TL_WAYPOINT_DIRECT &&
                   !(instruction.flags & TL_INSTRUCTION_CALL);
    bool is_chosen = has_condition(self, isa, &instruction, opcode) && !is_jump;
    bool branches = tl_run_branches(TL_RANGE_TAKEN, instruction.waypoint);
    if (branches && (is_chosen || instruction.flags & TL_INSTRUCTION_CONDITIONAL)) {
        found.taken = tl_table_number(&self->taken, TL_KEY(at + instruction.size));
        found.file = is_chosen && self->condition ? self->condition->file : row->file;
        found.line = is_chosen && self->condition ? self->condition->line : row->line;
        tl_vector_add(self->rows, found);
    }
    /* Trace says whether a branch's condition held, but not whether any other's did. An IT itself
     * has the line of what it guards, so it shows nothing. */
    line->instructions += found.count;
    if (is_chosen && branches) {
        line->count = TL_MAX(line->count, found.taken);
    } else if (is_chosen) {
        line->is_uncertain |= found.count != 0;
    } else if (!instruction.it_length) {
        line->count = TL_MAX(line->count, found.count);
        self->condition = row;
    }
    return instruction.size;
}

static void sweep_row(sweep *self, const tl_row *row, uint64_t end)
{
    uint64_t span[2];
    size_t size;
    const tl_binary *binary = self->binary->binary;
    const uint8_t *bytes = tl_binary_code(binary, row->start, &size);
    if (!bytes)
        return;
    end = row->start + TL_MIN(end - row->start, size);
    /* In assembly, and where a compiler gives two functions one line, a row may span several. */
    for (uint64_t at = row->start; at < end; at = TL_MAX(at, span[1])) {
        tl_function_entry *function =
            tl_catalog_linked_function(self->catalog, self->binary, at, span);
        if (!function || (at != row->start && !tl_function_starts_at(function, at)) ||
            !tl_binary_load(binary, (uint64_t)(bytes - binary->bytes) + (at - row->start),
                            TL_MIN(end, span[1]) - at + 4))
            return;
        tl_coverage line = {TL_COVERAGE_LINE, row->file, row->line, &function->function,
                            .address = at};
        bool has_code = false;
        while (at < TL_MIN(end, span[1]) && at - row->start + 2 <= size) {
            tl_isa isa;
            uint8_t opcode[4] = {0};
            memcpy(opcode, bytes + (at - row->start), at - row->start + 4 <= size ? 4 : 2);
            bool is_code = isa_at(self, at, &isa);
            at += is_code ? sweep_instruction(self, row, &line, isa, at, tl_load32(opcode)) : 2;
            has_code |= is_code;
        }
        if (has_code)
            tl_vector_add(self->rows, line);
    }
}

static int by_place(const void *one, const void *other)
{
    const tl_coverage *a = one;
    const tl_coverage *b = other;
    int order = a->file == b->file ? 0 : strcmp(a->file, b->file);
    if (order || a->kind != b->kind)
        return order ? order : TL_COMPARE(a->kind, b->kind);
    if (a->line != b->line)
        return TL_COMPARE(a->line, b->line);
    order = a->function == b->function ? 0 : strcmp(a->function->name, b->function->name);
    order = order ? order : strcmp(a->function->path, b->function->path);
    return order ? order : TL_COMPARE(a->address, b->address);
}

static void join_lines(tl_coverage_rows *rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const tl_coverage *row = &rows->items[i];
        tl_coverage *last = kept ? &rows->items[kept - 1] : NULL;
        if (last && last->kind == TL_COVERAGE_LINE && row->kind == TL_COVERAGE_LINE &&
            last->line == row->line && last->function == row->function && last->file == row->file) {
            last->count = TL_MAX(last->count, row->count);
            last->instructions += row->instructions;
            last->is_uncertain |= row->is_uncertain;
        } else {
            rows->items[kept++] = *row;
        }
    }
    rows->count = kept;
}

void tl_coverage_find(tl_catalog *catalog, tl_coverage_rows *rows)
{
    for (size_t i = 0; i < catalog->binaries.count; i++) {
        tl_binary_entry *binary = catalog->binaries.items[i];
        if (!tl_binary_entry_has_profile(binary))
            continue;
        sweep self = {catalog, binary, tl_lines_of(binary->binary), .rows = rows};
        const tl_row *lines = self.symbols->rows.items;
        prepare(&self);
        for (size_t k = 0; k + 1 < self.symbols->rows.count; k++)
            if (lines[k].file)
                sweep_row(&self, &lines[k], lines[k + 1].start);
        tl_vector_release(&self.changes);
        tl_table_release(&self.taken);
    }
    catalog->pool.failed |= rows->failed;
    tl_vector_sort(rows, by_place);
    join_lines(rows);
}
