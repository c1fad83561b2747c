/* The list of an APK's entries. */
#include "code/archive.h"
#include "parser.h"

#include <stdio.h>

static void parse_archive(tl_pool *pool, const uint8_t *data, size_t size)
{
    FILE *file = fopen("input", "wb");
    require(file && fwrite(data, 1, size, file) == size && !fclose(file));
    if (!tl_archive_recognise(data, size))
        return;
    tl_archive_entries entries = tl_archive_list(pool, "input", size);
    for (size_t i = 0; i < entries.count; i++)
        require(lies_within(entries.items[i].offset, entries.items[i].size, size));
}

FUZZ_PARSER(archive, parse_archive)
