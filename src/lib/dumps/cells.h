/* The cells of a line of a table. Logic 1 quotes nothing, so a lone quote is a cell's own text. */
#ifndef TRACELOOM_DUMPS_CELLS_H
#define TRACELOOM_DUMPS_CELLS_H

#include <stddef.h>

enum { TL_MOST_CELLS = 16, TL_CELL_SIZE = 48 };

/* The cells past the count are empty. */
typedef struct tl_cells {
    size_t count;
    char items[TL_MOST_CELLS + 1][TL_CELL_SIZE];
} tl_cells;

/* Returns the line's delimiter: a tab, a semicolon or a comma. */
char tl_cells_delimiter(const char *line);

/* What does not fit is left out, since no cell that matters is that long. */
void tl_cells_split(tl_cells *cells, const char *line, char delimiter);

#endif
