#include "viewer/inquiry.h"

#include "error.h"

enum { MOST_REPLAY_BYTES = 40 << 20, CODE_CACHE_BYTES = 24 << 20 };

static void drop_replay(tl_viewer *self, size_t index)
{
    tl_replay *replay = self->replays.items[index];
    replay->section->replay = NULL;
    tl_replay_release(replay);
    free(replay);
    tl_vector_remove(&self->replays, index, 1);
}

void tl_viewer_release_caches(tl_viewer *self)
{
    while (self->replays.count)
        drop_replay(self, self->replays.count - 1);
    tl_vector_release(&self->replays);
    for (size_t i = 0; i < self->code_caches.capacity; i++)
        tl_code_cache_free(self->code_caches.slots[i].pointer);
    tl_table_release(&self->code_caches);
    tl_disassembler_free(self->disassembler);
}

static tl_code_cache *code_cache_for(tl_viewer *self, const tl_section *section)
{
    const tl_capture *capture = tl_source_entry_of(section->source->core->source)->capture;
    tl_table_slot *slot = tl_table_slot_for(&self->code_caches, TL_KEY((uintptr_t)capture));
    if (slot && !slot->pointer)
        slot->pointer = tl_code_cache_new(CODE_CACHE_BYTES);
    return slot ? slot->pointer : NULL;
}

static void make_room(tl_viewer *self)
{
    size_t size = 0;
    for (size_t i = self->replays.count; i-- > 0;)
        if ((size += tl_replay_size(self->replays.items[i])) > MOST_REPLAY_BYTES)
            drop_replay(self, i);
}

static const tl_replay *decode(tl_inquiry *self, tl_section *section, bool has_ranges)
{
    tl_viewer *viewer = self->viewer;
    if (!self->keeps_replays || !self->has_decoded)
        make_room(viewer);
    self->has_decoded = true;
    tl_code_cache *cache = code_cache_for(viewer, section);
    tl_replay *replay = cache ? calloc(1, sizeof *replay) : NULL;
    if (!replay || !tl_vector_add(&viewer->replays, replay)) {
        free(replay);
        self->status = tl_fail_memory(self->error);
        return NULL;
    }
    self->status = tl_replay_make(replay, &viewer->index, section, has_ranges, cache, self->error);
    section->replay = replay;
    if (self->status != TL_OK)
        drop_replay(viewer, viewer->replays.count - 1);
    return section->replay;
}

const tl_replay *tl_inquiry_replay(tl_inquiry *self, tl_section *section, bool needs_ranges)
{
    tl_viewer *viewer = self->viewer;
    tl_replay *replay = section->replay;
    if (self->status == TL_OK && section->source->is_stream)
        self->status = tl_fail(self->error, TL_ERROR_UNSUPPORTED,
                               "%s is a pipe, which cannot be read again; save it as a file",
                               section->source->core->source->buffer->path);
    if (self->status != TL_OK)
        return NULL;
    if (!replay)
        return decode(self, section, needs_ranges);
    size_t index = viewer->replays.count - 1;
    while (viewer->replays.items[index] != replay)
        index--;
    if (needs_ranges && !replay->has_ranges) {
        drop_replay(viewer, index);
        return decode(self, section, true);
    }
    tl_vector_remove(&viewer->replays, index, 1);
    return viewer->replays.items[viewer->replays.count++] = replay;
}

bool tl_inquiry_goes_on(tl_inquiry *self, uint64_t done, uint64_t total)
{
    const tl_question *question = &self->question;
    if (self->status == TL_OK && question->progress &&
        !question->progress(question->user, done, total))
        self->status = TL_ABANDONED;
    return self->status == TL_OK;
}

size_t tl_placed_range_step(const tl_placed_range *range, uint64_t address)
{
    uint64_t size;
    const uint8_t *bytes =
        range->isa == TL_ISA_T32 ? tl_placement_bytes(range->placement, address, &size) : NULL;
    if (!bytes || size < 2)
        return 4;
    return tl_instruction_classify((tl_core){0}, TL_ISA_T32, address,
                                   (uint32_t)bytes[1] << 8 | bytes[0])
        .size;
}

size_t tl_inquiry_disassemble(tl_inquiry *self, const tl_indexed_source *source,
                              const tl_placed_range *range, uint64_t address,
                              char text[TL_DISASSEMBLY_SIZE])
{
    tl_viewer *viewer = self->viewer;
    *text = '\0';
    if (!viewer->disassembler && self->status == TL_OK &&
        !(viewer->disassembler = tl_disassembler_new(self->error)))
        self->status = self->error->status;
    if (viewer->disassembler && range->placement)
        tl_disassembler_read(viewer->disassembler, &range->placement->file,
                             source->core->source->options->core, range->isa, address, text);
    return tl_placed_range_step(range, address);
}
