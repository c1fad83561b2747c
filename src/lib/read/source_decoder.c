#include "read/source_decoder.h"

#include <stdlib.h>

static size_t read_code(void *user, const tl_context *context, uint64_t address, void *bytes,
                        size_t size)
{
    tl_view view = ((const tl_source_decoder *)user)->view;
    if (context->id != view.origin.context.id || context->vmid != view.origin.context.vmid)
        tl_view_set_context(&view, context);
    return tl_view_read_tasks(&view, address, bytes, size);
}

tl_source_decoder *tl_source_decoder_new(const tl_capture *capture, const tl_source_entry *source)
{
    tl_source_decoder *self = calloc(1, sizeof *self);
    if (!self)
        return NULL;
    self->source = source;
    self->view = (tl_view){.origin.source = &source->source, .tasks = capture->tasks};

    tl_decoder_options options = source->options;
    tl_region everywhere = {.size = sizeof everywhere, .read = read_code, .user = self};
    if (capture->tasks)
        options.image = self->image = tl_image_new();
    if (!capture->tasks || tl_image_add(self->image, &everywhere) == TL_OK)
        self->decoder = tl_decoder_new(&options, NULL);
    if (self->decoder)
        return self;
    tl_source_decoder_free(self);
    return NULL;
}

void tl_source_decoder_free(tl_source_decoder *self)
{
    if (self) {
        tl_decoder_free(self->decoder);
        tl_image_free(self->image);
    }
    free(self);
}

void tl_source_decoder_enter(tl_source_decoder *self, const tl_extent *extent)
{
    if (self->source->tells_task_time)
        return;
    if (tl_view_enter(&self->view, extent) && self->image)
        tl_image_invalidate(self->image);
}

ptrdiff_t tl_source_decoder_read(tl_source_decoder *self, tl_input *input, tl_element *elements,
                           size_t capacity)
{
    if (self->context_pending && self->source->tells_task_time)
        self->view.start_time = self->view.end_time = self->next_time;
    if (self->context_pending)
        tl_view_set_context(&self->view, &self->next_context);
    ptrdiff_t count = tl_decoder_read(self->decoder, input, elements, capacity);
    self->context_pending = count > 0 && elements[count - 1].kind == TL_ELEMENT_CONTEXT;
    if (self->context_pending)
        self->next_context = elements[count - 1].context;
    if (self->context_pending && count > 1)
        self->next_time = elements[count - 2].timestamp.value;
    return count;
}

void tl_source_decoder_report(tl_source_decoder *self, tl_source_entry *source)
{
    for (unsigned reason = 0; reason < TL_SKIP_REASONS; reason++) {
        uint64_t total = tl_decoder_skipped(self->decoder, reason);
        if (source)
            source->skipped[reason] += total - self->reported[reason];
        self->reported[reason] = total;
    }
}
