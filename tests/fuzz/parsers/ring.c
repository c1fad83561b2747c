/* A circular buffer with its code, and perhaps a write pointer: the search for its seam, or for the
 * packets of a Micro Trace Buffer. */
#include "fields.h"
#include "parser.h"

#include <stdio.h>
#include <traceloom.h>

enum { HAS_POINTER = 1, IS_MTB = 2, CODE_UNIT = 64 };

static void parse_ring(tl_pool *pool, const uint8_t *data, size_t size)
{
    (void)pool;
    tl_fields from = {data, size, false, false};
    uint64_t choices = tl_take_number(&from, 1);
    uint64_t pointer = tl_take32(&from);
    uint64_t code_size = CODE_UNIT * tl_take_number(&from, 1);
    tl_fields code = tl_take(&from, code_size);
    FILE *file = fopen("code", "wb");
    require(file && (!code.left || fwrite(code.next, 1, code.left, file) == code.left) &&
            !fclose(file));

    tl_capture_options options = {
        .size = sizeof options,
        .threads = 1,
        .bin_files = (const char *const[]){code.left ? "code@0x1000" : NULL, NULL},
        .sources = (const char *const[]){choices & IS_MTB ? "mtb" : NULL, NULL},
        .write_pointer = choices & HAS_POINTER ? &pointer : NULL};
    tl_capture *capture = tl_capture_open_memory("ring", from.next, from.left, &options, NULL);
    const tl_buffer *buffer = capture ? tl_capture_buffer(capture, 0) : NULL;
    /* Whatever the order, each byte is read once or left out. */
    if (buffer && !strcmp(tl_capture_format(capture), "raw") && !tl_capture_count(capture) &&
        (buffer->order == TL_ORDER_WRAPPED || buffer->outside_padding))
        require(buffer->bytes_read + buffer->outside_padding + buffer->outside_lost <= from.left);
    tl_capture_close(capture);
}

FUZZ_PARSER(ring, parse_ring)
