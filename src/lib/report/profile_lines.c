/* A profile's table of source lines. */
#include "report/profile.h"

#include <inttypes.h>

bool tl_profile_line_row(tl_cells to, const tl_profile_report *self, size_t index)
{
    if (index >= self->lines.count)
        return false;
    const tl_line_cost *cost = &self->lines.items[index];
    const tl_coverage *line = cost->costliest;
    tl_profile_start_row(to, self->summary, cost->instructions, 0);
    tl_cells_count(to, "instructions", cost->instructions);
    tl_cells_count(to, "runs", cost->count);
    tl_text name = {0};
    tl_text_format(&name, "%s:%" PRIu32, line->file, line->line);
    if (to.json) {
        tl_json_string(to.json, "file", line->file);
        tl_json_number(to.json, "line", line->line);
        tl_json_string(to.json, "function", line->function->name);
    } else {
        tl_text_format(&name, "  in %s", line->function->name);
        if (cost->functions > 1)
            tl_text_format(&name, " and %zu more", cost->functions - 1);
    }
    tl_cells_end(to, "line", tl_text_string(&name));
    to.out->failed |= name.failed;
    tl_text_release(&name);
    return true;
}

static int by_place(const tl_coverage *one, const tl_coverage *other)
{
    int order = strcmp(one->file, other->file);
    return order ? order : TL_COMPARE(one->line, other->line);
}

static int by_cost(const void *one, const void *other)
{
    const tl_line_cost *a = one;
    const tl_line_cost *b = other;
    int order = TL_COMPARE(b->instructions, a->instructions);
    return order ? order : by_place(a->costliest, b->costliest);
}

/* A line that was inlined is in several functions, whose entries come one after the other. */
void tl_profile_sum_lines(tl_profile_report *self)
{
    const tl_coverage *line;
    tl_line_cost *sum = NULL;
    for (size_t i = 0; (line = tl_analysis_coverage(self->analysis, i)); i++) {
        if (line->kind != TL_COVERAGE_LINE || !line->instructions)
            continue;
        if (!sum || by_place(sum->costliest, line)) {
            if (!tl_vector_add(&self->lines, (tl_line_cost){.costliest = line}))
                return;
            sum = tl_vector_last(&self->lines);
        }
        if (line->instructions > sum->costliest->instructions)
            sum->costliest = line;
        sum->instructions += line->instructions;
        sum->count += line->count;
        sum->functions++;
    }
    tl_vector_sort(&self->lines, by_cost);
}
