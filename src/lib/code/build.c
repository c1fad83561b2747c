#include "code/build.h"

#include "paths.h"
#include "table.h"

#include <lzma.h>

void tl_binary_digest_listed(tl_binary *binary)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < binary->listed.count; i++) {
        const tl_symbol *symbol = &binary->listed.items[i];
        digest = tl_hash(tl_hash(digest, symbol->start), symbol->end);
        /* A build ID vouches for the names, which are most of a kernel's list. */
        if (symbol->name && !*binary->build_id)
            digest = tl_hash(digest, tl_hash_text(symbol->name));
    }
    binary->listed_digest = digest;
}

tl_build tl_build_of(const tl_binary *binary)
{
    if (!binary)
        return (tl_build){.id = "", .name = ""};
    tl_build build = {binary->build_id, binary->elf, binary->listed_digest, .name = ""};
    for (size_t i = 0; binary->type == ET_REL && i < binary->segment_count; i++)
        build.symbols = tl_hash(build.symbols, binary->segments[i].address);
    if (*build.id)
        return build;
    build.name = binary->size ? tl_base_name(binary->name) : binary->name;
    build.size = binary->size;
    build.unread = binary->size ? binary : NULL;
    return build;
}

/* A file is read in pieces, since loading it would keep all of it in memory. */
static uint64_t digest_bytes(const tl_binary *binary)
{
    tl_file *file = binary->file;
    if (!file)
        return lzma_crc64(binary->bytes, (size_t)binary->size, 0);
    uint8_t bytes[32 << 10];
    uint64_t start = (uint64_t)(binary->bytes - file->bytes);
    uint64_t digest = 0;
    for (uint64_t at = 0; at < binary->size;) {
        ptrdiff_t got =
            tl_file_read(file, start + at, bytes, (size_t)TL_MIN(sizeof bytes, binary->size - at));
        if (got <= 0)
            break;
        digest = lzma_crc64(bytes, (size_t)got, digest);
        at += (uint64_t)got;
    }
    return digest;
}

uint64_t tl_build_content(tl_build *build)
{
    if (build->unread)
        build->content = digest_bytes(build->unread);
    build->unread = NULL;
    return build->content;
}

static bool are_one_file(const tl_binary *one, const tl_binary *other)
{
    const tl_file *a = one ? one->file : NULL;
    const tl_file *b = other ? other->file : NULL;
    return a && b && a->inode && a->inode == b->inode && a->device == b->device &&
           a->modified == b->modified && one->bytes - a->bytes == other->bytes - b->bytes;
}

bool tl_build_has_content_of(tl_build *one, tl_build *other)
{
    return are_one_file(one->unread, other->unread) ||
           tl_build_content(one) == tl_build_content(other);
}
