#include "code/symbol_lists.h"

#include <ctype.h>

static bool is_blank(char each)
{
    return each == ' ' || each == '\t';
}

static char *skip_blanks(char *text)
{
    while (is_blank(*text))
        text++;
    return text;
}

char *tl_copy_lines(tl_pool *pool, const uint8_t *text, size_t size)
{
    size_t mark = size >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    return size ? tl_pool_copy(pool, (const char *)text + mark, size - mark) : NULL;
}

char *tl_next_line(char **rest)
{
    char *line = *rest ? *rest + strspn(*rest, " \t\r\n") : NULL;
    if (!line || !*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    *rest = end + (*end != '\0');
    while (is_blank(end[-1]))
        end--;
    *end = '\0';
    return line;
}

/* Takes a hexadecimal number and the blanks that must follow it. */
static bool take_number(char **text, uint64_t *value)
{
    /* A kernel has so many symbols that strtoull() would take longer than all else here. */
    char *start = *text + (**text == '0' && ((*text)[1] | ' ') == 'x' ? 2 : 0);
    char *end = start;
    for (*value = 0; isxdigit((unsigned char)*end); end++)
        *value =
            *value >> 60 ? UINT64_MAX : *value << 4 | (unsigned)((*end & 15) + 9 * (*end >> 6));
    *text = skip_blanks(end);
    return end > start && *text > end;
}

void tl_kallsyms_parse(tl_kallsyms *symbols, tl_pool *pool, const uint8_t *text, size_t size)
{
    char *rest = tl_copy_lines(pool, text, size);
    for (char *line; (line = tl_next_line(&rest));) {
        tl_kernel_symbol symbol = {0};
        /* A reader without the right to see addresses gets zeros. */
        if (!take_number(&line, &symbol.address) || !symbol.address || !*line || !is_blank(line[1]))
            continue;
        symbol.is_code = strchr("tTwW", *line);
        symbol.is_local = *line == 't';
        char *name = skip_blanks(line + 1);
        char *module = strchr(name, '[');
        name[strcspn(name, " \t")] = '\0';
        if (module)
            module[strcspn(module, "]")] = '\0';
        symbol.name = name;
        symbol.module = module ? module + 1 : NULL;
        if (*name != '$' && strncmp(name, ".L", 2) != 0)
            tl_vector_add(symbols, symbol);
    }
    pool->failed |= symbols->failed;
}

uint64_t tl_kallsyms_find(const tl_kallsyms *symbols, const char *name)
{
    for (size_t i = 0; i < symbols->count; i++)
        if (!symbols->items[i].module && !strcmp(symbols->items[i].name, name))
            return symbols->items[i].address;
    return 0;
}

void tl_perf_map_parse(tl_symbol_vector *symbols, tl_pool *pool, const uint8_t *text, size_t size)
{
    char *rest = tl_copy_lines(pool, text, size);
    for (char *line; (line = tl_next_line(&rest));) {
        uint64_t start;
        uint64_t length;
        if (take_number(&line, &start) && take_number(&line, &length) && start + length > start)
            tl_vector_add(symbols, (tl_symbol){start, start + length, .name = line});
    }
    pool->failed |= symbols->failed;
}
