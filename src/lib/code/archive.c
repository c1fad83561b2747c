#include "code/archive.h"

#include <elf.h>
#include <limits.h>
#include <minizip/unzip.h>

bool tl_archive_recognise(const uint8_t *bytes, uint64_t size)
{
    return size >= 4 && !memcmp(bytes, "PK\3\4", 4);
}

tl_archive_entries tl_archive_list(tl_pool *pool, const char *path, uint64_t size)
{
    enum { STORED = 0 };
    tl_archive_entries entries = {0};
    unzFile archive = unzOpen64(path);
    if (!archive)
        return entries;
    for (int status = unzGoToFirstFile(archive); status == UNZ_OK;
         status = unzGoToNextFile(archive)) {
        char name[PATH_MAX] = "";
        unz_file_info64 info;
        if (unzGetCurrentFileInfo64(archive, &info, name, sizeof name - 1, NULL, 0, NULL, 0) ||
            info.compression_method != STORED || info.compressed_size < sizeof(Elf32_Ehdr) ||
            unzOpenCurrentFile(archive))
            continue;
        uint64_t offset = unzGetCurrentFileZStreamPos64(archive);
        unzCloseCurrentFile(archive);
        if (offset <= size && info.compressed_size <= size - offset)
            tl_pool_add(
                pool, &entries,
                (tl_archive_entry){tl_pool_format(pool, "%s", name), offset, info.compressed_size});
    }
    unzClose(archive);
    return entries;
}
