#include "schedule/firmware.h"

#include "error.h"
#include "read/excerpt.h"

enum { MOST_PROBED_ELEMENTS = 1 << 16 };

/* Operating systems keep their kernels above this. */
#define FIRST_KERNEL_ADDRESS UINT64_C(0xc0000000)

typedef struct probe {
    size_t elements;
    bool has_exception;
    uint64_t return_address;
    bool has_handler;
} probe;

static bool take(void *user, const tl_origin *origin, const tl_element *elements, size_t count)
{
    probe *self = user;
    for (const tl_element *at = elements; at < elements + count; at++) {
        if (at->kind == TL_ELEMENT_EXCEPTION) {
            self->has_exception = true;
            self->return_address = at->exception.return_address;
        } else if (at->kind == TL_ELEMENT_TRACE_ON || at->kind == TL_ELEMENT_GAP) {
            self->has_exception = false;
        } else if (at->kind == TL_ELEMENT_RANGE) {
            if (tl_context_is_user(&origin->context) || at->range.start >= FIRST_KERNEL_ADDRESS)
                return false;
            if ((self->has_handler =
                     self->has_exception && at->range.start != self->return_address))
                return false;
            self->has_exception = false;
        }
    }
    return (self->elements += count) < MOST_PROBED_ELEMENTS;
}

/* Most A-profile trace is of an operating system or its programs, and reading all that twice would
 * only cost time. Firmware starts with privilege, and soon runs a handler. */
static int probe_start(const tl_source_entry *source)
{
    const tl_extents *extents = &source->buffer->extents;
    if (!extents->count || extents->items->file->is_stream || !source->code.count)
        return 0;
    probe found = {0};
    tl_excerpt excerpt = {source, tl_code_cache_new(0), .take = take, .user = &found};
    tl_error *error = &source->capture->error;
    int status = excerpt.cache ? tl_excerpt_read(&excerpt, error) : tl_fail_memory(error);
    tl_code_cache_free(excerpt.cache);
    return status == TL_OK ? found.has_handler : status;
}

int tl_source_is_firmware(const tl_source_entry *source)
{
    if (!source->decodes)
        return 0;
    if (!tl_source_has_trait(&source->source, TL_PROTOCOL_INSTRUCTIONS))
        return tl_source_has_trait(&source->source, TL_PROTOCOL_HANDLERS);
    return source->options.core.profile == TL_PROFILE_A ? probe_start(source)
                                                        : source->code.count > 0;
}
