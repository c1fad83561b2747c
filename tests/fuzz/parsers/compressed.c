/* Expanding gzip, xz and zstd. */
#include "parser.h"
#include "support/compression.h"

#include <fcntl.h>

static void expand(tl_pool *pool, const uint8_t *data, size_t size)
{
    (void)pool;
    const tl_compression *compression = tl_compression_find(data, size);
    if (!compression)
        return;
    tl_file from = tl_file_borrow("input", data, size);
    tl_file to = {.descriptor = open("/dev/null", O_WRONLY | O_CLOEXEC)};
    tl_expansion result = tl_compression_expand(compression, &from, &to);
    require(result.offset <= size && (result.problem || result.damage || result.offset == size));
    tl_file_close(&to);
}

FUZZ_PARSER(compressed, expand)
