#include "dumps/cells.h"

#include "array.h"
#include "dumps/scan.h"

static size_t count_of(const char *line, char letter)
{
    size_t count = 0;
    for (; *line; line++)
        count += *line == letter;
    return count;
}

/* A comma may also be a decimal point, and any of them a byte's value. */
char tl_cells_delimiter(const char *line)
{
    size_t commas = count_of(line, ',');
    return (char)(count_of(line, '\t') >= TL_MAX(commas, 1U)  ? '\t'
                  : count_of(line, ';') >= TL_MAX(commas, 1U) ? ';'
                                                              : ',');
}

/* Returns the quote that closes the one at `start`, or NULL. */
static const char *closing_quote(const char *start, char delimiter)
{
    const char *at = *start == '"' ? strchr(start + 1, '"') : NULL;
    while (at && at[1] && at[1] != delimiter)
        at = strchr(at + 1, '"');
    return at;
}

void tl_cells_split(tl_cells *cells, const char *line, char delimiter)
{
    for (size_t i = 0; i <= TL_MOST_CELLS; i++)
        cells->items[i][0] = '\0';
    for (cells->count = 0; cells->count < TL_MOST_CELLS; line++) {
        char *cell = cells->items[cells->count++];
        line += strspn(line, " ");
        const char *quote = closing_quote(line, delimiter);
        const char *start = quote ? line + 1 : line;
        line = quote ? quote + 1 : line + strcspn(line, (char[]){delimiter, '\0'});
        const char *end = quote ? quote : line;
        while (!quote && end > start && tl_is_space(end[-1]))
            end--;
        size_t size = 0;
        for (const char *at = start; at < end && size < TL_CELL_SIZE - 1; at++) {
            cell[size++] = *at;
            at += quote && *at == '"' && at[1] == '"';
        }
        cell[size] = '\0';
        if (!*line)
            break;
    }
}
