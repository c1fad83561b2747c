/* Listing the files that a capture's results depend on. */
#include "code/debug_file.h"
#include "model/capture.h"

#include <traceloom/counts.h>

/* A stripped file takes its names from a debug file, which is otherwise sought on first use. */
static void add_debug_file(tl_capture *capture, const tl_binary *binary)
{
    GElf_Shdr header;
    if (!binary->elf || !binary->segment_count || binary->ignores_elf_symbols ||
        tl_elf_section_of_type(binary->elf, SHT_SYMTAB, &header))
        return;
    tl_file *file = tl_debug_file_find(binary, &capture->pool);
    if (!file)
        return;
    tl_pool_add(&capture->pool, &capture->inputs, file->path);
    tl_file_close(file);
}

static void list_inputs(tl_capture *capture)
{
    for (size_t i = 0; i < capture->files.count; i++) {
        const tl_file *file = capture->files.items[i];
        if (!file->is_scratch && !file->is_stream)
            tl_pool_add(&capture->pool, &capture->inputs, file->path);
    }
    for (size_t i = 0; i < capture->closed_files.count; i++)
        tl_pool_add(&capture->pool, &capture->inputs, capture->closed_files.items[i]);
    /* No server is asked without this, and most of the binaries may never have run. */
    bool (*notify)(void *, const tl_warning *) = capture->search.notify;
    capture->search.notify = NULL;
    for (size_t i = 0; i < capture->binaries.count; i++)
        add_debug_file(capture, capture->binaries.items[i]);
    capture->search.notify = notify;
}

const char *tl_capture_input(tl_capture *capture, size_t index)
{
    if (!capture->inputs.count)
        list_inputs(capture);
    return capture->pool.failed ? NULL : tl_vector_at(&capture->inputs, index);
}
