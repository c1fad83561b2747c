#include "code/view.h"

#include "table.h"

const tl_placement tl_guest_code = {
    .file = {.path = "[guest]",
             .length = UINT64_MAX,
             .spaces = TL_SPACE_ANY,
             .problem = "a virtual machine ran, and the recording has only the host's code",
             .binary = "[guest]",
             .internal = &tl_guest_code}};

static const tl_placement *find_fixed(const tl_view *view, uint64_t address, uint64_t *last)
{
    for (size_t i = view->fixed->count; i-- > 0;) {
        const tl_placement *placement = view->fixed->items[i];
        if (!(placement->file.spaces & view->spaces))
            continue;
        if (tl_placement_covers(placement, address)) {
            *last = TL_MIN(*last, tl_placement_last(placement));
            return placement;
        }
        if (placement->file.address > address)
            *last = TL_MIN(*last, placement->file.address - 1);
    }
    return NULL;
}

const tl_placement *tl_view_find(const tl_view *view, uint64_t address, uint64_t *last)
{
    uint64_t unused;
    last = last ? last : &unused;
    *last = UINT64_MAX;
    if (view->everywhere)
        return view->everywhere;
    /* A process's mapping that has no bytes lets JIT code or a file from the user show through. */
    const tl_placement *mapped = NULL;
    for (size_t layer = 0; layer < TL_LAYERS; layer++) {
        const tl_placement *found =
            tl_history_find(view->histories[layer], view->spans[layer], address, last);
        if (found && (layer != TL_LAYER_PROCESS || found->bytes || found == &tl_unsettled_code))
            return found;
        mapped = found ? found : mapped;
    }
    const tl_placement *fixed = find_fixed(view, address, last);
    return mapped && !(fixed && fixed->bytes) ? mapped : fixed;
}

size_t tl_view_read(const tl_view *view, uint64_t address, void *bytes, size_t size)
{
    uint64_t last;
    uint64_t there;
    const uint8_t *code = tl_placement_bytes(tl_view_find(view, address, &last), address, &there);
    if (!code || !size)
        return 0;
    size = (size_t)TL_MIN(TL_MIN(there, size) - 1, last - address) + 1;
    memcpy(bytes, code, size);
    return size;
}

uint64_t tl_view_key(const tl_view *view)
{
    uint64_t key =
        tl_hash(tl_hash((uintptr_t)view->fixed, (uintptr_t)view->everywhere), view->spaces);
    for (size_t layer = 0; layer < TL_LAYERS; layer++) {
        const tl_history *history = view->histories[layer];
        tl_era_span span = view->spans[layer];
        if (!history || !history->count)
            key = tl_hash(key, 0);
        else if (span.first == span.last)
            key = tl_hash(key, history->items[span.first].layout.hash);
        else
            key = tl_hash(tl_hash(key, (uintptr_t)history), (uint64_t)span.first << 32 | span.last);
    }
    return key;
}

static size_t read_fixed(void *user, const tl_context *context, uint64_t address, void *bytes,
                         size_t size)
{
    tl_view view = {.fixed = user, .spaces = tl_context_spaces(context)};
    return tl_view_read(&view, address, bytes, size);
}

tl_image *tl_view_image(const tl_placements *fixed)
{
    tl_image *image = tl_image_new();
    tl_region everywhere = {.size = sizeof everywhere, .read = read_fixed, .user = (void *)fixed};
    if (image && tl_image_add(image, &everywhere) == TL_OK)
        return image;
    tl_image_free(image);
    return NULL;
}
