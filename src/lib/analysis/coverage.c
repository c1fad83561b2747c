#include "analysis/coverage.h"

#include "bytes.h"

/* From its address on, the count of executions differs by so much. */
typedef struct change {
    uint64_t address;
    uint64_t by;
} change;

typedef struct sweep {
    tl_totals *totals;
    tl_binary *binary;
    const tl_symbols *symbols;
    tl_text changes;
    size_t passed;
    uint64_t count;
    tl_table taken; /* by the address after a branch */
    tl_core core;
    unsigned isa; /* where no mapping symbol says: the one that ran most */
    tl_text *facts;
} sweep;

static int by_address(const void *one, const void *other)
{
    return TL_COMPARE(((const change *)one)->address, ((const change *)other)->address);
}

static void prepare(sweep *self)
{
    uint64_t ran[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < self->binary->runs.count; i++) {
        const tl_run_total *run = self->binary->runs.items[i];
        const change ends[] = {{run->parts->start, run->count}, {run->end, 0 - run->count}};
        tl_text_add_bytes(&self->changes, ends, sizeof ends);
        tl_table_slot *slot = run->branches ? tl_table_slot_for(&self->taken, run->end) : NULL;
        self->facts->failed |= run->branches && !slot;
        if (slot)
            slot->number += run->count;
        ran[run->isa] += run->count;
        self->isa = ran[run->isa] > ran[self->isa] ||
                            (ran[run->isa] == ran[self->isa] && run->isa < self->isa)
                        ? run->isa
                        : self->isa;
    }
    self->facts->failed |= self->changes.failed;
    tl_sort(self->changes.bytes, self->changes.size / sizeof(change), sizeof(change), by_address);
    const char *core = tl_module_core(self->binary->module);
    if (core)
        tl_core_find(core, &self->core);
}

static uint64_t count_at(sweep *self, uint64_t address)
{
    const change *changes = (const change *)self->changes.bytes;
    for (; self->passed < self->changes.size / sizeof *changes &&
           changes[self->passed].address <= address;
         self->passed++)
        self->count += changes[self->passed].by;
    return self->count;
}

/* Returns false for data. */
static bool isa_at(const sweep *self, uint64_t address, tl_isa *isa)
{
    size_t count;
    TL_COUNT_WHILE(count, self->symbols->marker_count, i,
                   self->symbols->markers[i].start <= address);
    int kind = count ? self->symbols->markers[count - 1].kind : 0;
    *isa = kind == 'x'   ? TL_ISA_A64
           : kind == 't' ? TL_ISA_T32
           : kind == 'a' ? TL_ISA_A32
                         : self->isa;
    return kind != 'd';
}

static void sweep_row(sweep *self, const tl_row *row, uint64_t end, unsigned *it_left)
{
    uint64_t span[2];
    tl_routine *routine = tl_totals_linked_routine(self->totals, self->binary, row->start, span);
    tl_fact line = {row->file, row->line, TL_FACT_LINE, row->start, routine, 0, {0}};
    bool has_code = false;
    size_t size;
    const uint8_t *bytes = routine ? tl_module_code(self->binary->module, row->start, &size) : NULL;
    end = end < span[1] ? end : span[1];
    for (uint64_t at = row->start; bytes && at < end && at - row->start + 2 <= size;) {
        tl_isa isa;
        uint8_t opcode[4] = {0};
        if (!isa_at(self, at, &isa)) {
            at += 2;
            continue;
        }
        memcpy(opcode, bytes + (at - row->start), at - row->start + 4 <= size ? 4 : 2);
        tl_instruction instruction =
            tl_instruction_classify(self->core, isa, at, tl_load32(opcode));
        tl_fact fact = {row->file,          row->line, TL_FACT_FUNCTION, at, routine,
                        count_at(self, at), {0}};
        if (routine->symbol && at == routine->symbol->start)
            tl_text_add_bytes(self->facts, &fact, sizeof fact);
        at += instruction.size;
        if ((instruction.flags & TL_INSTRUCTION_CONDITIONAL || *it_left) &&
            tl_run_branches(TL_RANGE_TAKEN, instruction.waypoint)) {
            fact.kind = TL_FACT_BRANCH;
            fact.taken = tl_table_number(&self->taken, at);
            tl_text_add_bytes(self->facts, &fact, sizeof fact);
        }
        *it_left = *it_left ? *it_left - 1 : instruction.it_length;
        line.count = fact.count > line.count ? fact.count : line.count;
        line.instructions += fact.count;
        has_code = true;
    }
    if (has_code)
        tl_text_add_bytes(self->facts, &line, sizeof line);
}

static int by_place(const void *one, const void *other)
{
    const tl_fact *a = one;
    const tl_fact *b = other;
    int order = a->file == b->file ? 0 : strcmp(a->file, b->file);
    return order                      ? order
           : a->kind != b->kind       ? TL_COMPARE(a->kind, b->kind)
           : a->line != b->line       ? TL_COMPARE(a->line, b->line)
           : a->routine != b->routine ? strcmp(a->routine->function.name, b->routine->function.name)
                                      : TL_COMPARE(a->address, b->address);
}

static void join_lines(tl_text *all)
{
    tl_fact *facts = (tl_fact *)all->bytes;
    size_t kept = 0;
    for (size_t i = 0; i < all->size / sizeof *facts; i++) {
        tl_fact *last = kept ? &facts[kept - 1] : NULL;
        if (last && last->kind == TL_FACT_LINE && facts[i].kind == TL_FACT_LINE &&
            last->line == facts[i].line && last->routine == facts[i].routine &&
            last->file == facts[i].file) {
            last->count = facts[i].count > last->count ? facts[i].count : last->count;
            last->instructions += facts[i].instructions;
        } else {
            facts[kept++] = facts[i];
        }
    }
    all->size = kept * sizeof *facts;
}

tl_text tl_coverage_facts(tl_totals *totals)
{
    tl_text facts = {0};
    for (size_t i = 0; i < totals->binaries.count; i++) {
        tl_binary *binary = totals->binaries.items[i];
        if (!binary->module->elf || !binary->runs.count)
            continue;
        sweep self = {totals, binary, tl_lines_of(binary->module), .facts = &facts};
        prepare(&self);
        unsigned it_left = 0;
        for (size_t k = 0; k + 1 < self.symbols->row_count; k++)
            if (self.symbols->rows[k].file)
                sweep_row(&self, &self.symbols->rows[k], self.symbols->rows[k + 1].start, &it_left);
        tl_text_release(&self.changes);
        tl_table_release(&self.taken);
    }
    totals->pool.failed |= facts.failed;
    tl_sort(facts.bytes, facts.size / sizeof(tl_fact), sizeof(tl_fact), by_place);
    join_lines(&facts);
    return facts;
}
