/* One row of a table: its cells as text, its headings, or the members of a JSON object. */
#ifndef TRACELOOM_REPORT_CELLS_H
#define TRACELOOM_REPORT_CELLS_H

#include "json.h"

typedef struct tl_cells {
    tl_text *out;
    tl_json *json; /* This is NULL for text. */
    bool is_heading;
} tl_cells;

void tl_cells_start(tl_cells row);
void tl_cells_count(tl_cells row, const char *name, uint64_t count);

/* It has no value if `per` is 0. */
void tl_cells_ratio(tl_cells row, const char *name, double counted, uint64_t per);

/* As text, this is set to the left of a column of `width`. */
void tl_cells_text(tl_cells row, const char *name, const char *value, size_t width);

/* The last cell has no limit to its width. JSON calls it "name". */
void tl_cells_end(tl_cells row, const char *heading, const char *name);

#endif
