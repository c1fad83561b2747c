/* What the targets of text dumps share. Each has the seeds of one form. */
#ifndef TRACELOOM_TESTS_FUZZ_DUMPS_H
#define TRACELOOM_TESTS_FUZZ_DUMPS_H

#include "dumps/dump.h"
#include "parser.h"

static inline void read_dump(tl_pool *pool, const uint8_t *data, size_t size)
{
    tl_file file = tl_file_borrow("input", data, size);
    tl_dump dump;
    int status = tl_dump_read(&dump, &file, pool, NULL);
    require(tl_dump_recognise(data, size) == (dump.form != NULL));
    uint64_t bytes = 0;
    for (size_t i = 0; status == TL_OK && i < dump.pieces.count; i++) {
        const tl_dump_piece *piece = &dump.pieces.items[i];
        require(lies_within(piece->address, piece->size, UINT64_MAX));
        require(!i || piece[-1].address + piece[-1].size + dump.has_addresses <= piece->address);
        require(piece->first_line && piece->last_line <= size + 1);
        bytes += piece->size;
    }
    require(status != TL_OK || !dump.form || bytes);
}

#endif
