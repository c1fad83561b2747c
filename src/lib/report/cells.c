#include "report/cells.h"

enum { LEAST_WIDTH = 12 };

void tl_cells_start(tl_cells row)
{
    if (row.json)
        tl_json_open(row.json, NULL, "{");
}

static void add_digits(tl_cells row, const char *name, const char *digits)
{
    int width = (int)TL_MAX(strlen(name), LEAST_WIDTH);
    if (row.json) {
        tl_json_key(row.json, name);
        tl_text_add(row.out, digits ? digits : "null");
    } else if (row.is_heading) {
        tl_text_format(row.out, "%*s", width - (int)strlen(name), "");
        tl_text_add_shown(row.out, name);
        tl_text_add(row.out, "  ");
    } else {
        tl_text_format(row.out, "%*s  ", width, digits ? digits : "-");
    }
}

void tl_cells_count(tl_cells row, const char *name, uint64_t count)
{
    char digits[24];
    *tl_put_decimal(digits, count) = '\0';
    add_digits(row, name, digits);
}

void tl_cells_ratio(tl_cells row, const char *name, double counted, uint64_t per)
{
    char digits[48];
    snprintf(digits, sizeof digits, "%.3f", counted / (double)(per ? per : 1));
    add_digits(row, name, per ? digits : NULL);
}

void tl_cells_text(tl_cells row, const char *name, const char *value, size_t width)
{
    if (row.json) {
        tl_json_string(row.json, name, value);
        return;
    }
    const char *shown = row.is_heading ? name : value;
    width = TL_MAX(width, strlen(name));
    tl_text_add_shown(row.out, shown);
    tl_text_format(row.out, "%*s  ", (int)(width - TL_MIN(width, strlen(shown))), "");
}

void tl_cells_end(tl_cells row, const char *heading, const char *name)
{
    if (row.json) {
        tl_json_string(row.json, "name", name);
        tl_json_close(row.json, "}");
    } else {
        tl_text_add_shown(row.out, row.is_heading ? heading : name);
        tl_text_add(row.out, "\n");
    }
}
