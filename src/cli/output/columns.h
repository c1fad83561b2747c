/* One row of a table: its cells as text, its headings, or the members of a JSON object. */
#ifndef TRACELOOM_CLI_COLUMNS_H
#define TRACELOOM_CLI_COLUMNS_H

#include "json.h"

typedef struct cli_row {
    tl_text *out;
    tl_json *json; /* This is NULL for text. */
    bool is_heading;
} cli_row;

void cli_row_start(cli_row row);
void cli_row_count(cli_row row, const char *name, uint64_t count);

/* It has no value if `per` is 0. */
void cli_row_ratio(cli_row row, const char *name, double counted, uint64_t per);

/* As text, this is set to the left of a column of `width`. */
void cli_row_text(cli_row row, const char *name, const char *value, size_t width);

/* The last cell has no limit to its width. JSON calls it "name". */
void cli_row_end(cli_row row, const char *heading, const char *name);

#endif
