#include "model/capture.h"

#include "array.h"
#include "error.h"
#include "model/tasks.h"
#include "names.h"
#include "options.h"

#include <errno.h>
#include <string.h>

enum { MOST_WARNINGS = 1000 };

tl_capture *tl_capture_start(const char *path, const tl_capture_options *given, tl_error *error)
{
    tl_capture_options options;
    if (tl_options_copy(&options, sizeof options, given, "tl_capture_options", error) != TL_OK)
        return NULL;
    tl_capture *capture = path ? calloc(1, sizeof *capture) : NULL;
    if (!capture) {
        tl_fail(error, path ? TL_ERROR_MEMORY : TL_ERROR_ARGUMENT,
                path ? "out of memory" : "a capture needs a path");
        return NULL;
    }
    capture->options = options;
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    capture->path = tl_pool_format(&capture->pool, "%.*s", (int)length, path);
    tl_core core;
    if (options.core && !tl_core_find(options.core, &core))
        tl_capture_warn(capture, "unknown_core",
                        "core type \"%s\" is not known; assuming the latest %c-profile",
                        options.core, "ARM"[core.profile]);
    return capture;
}

void tl_capture_warn(tl_capture *capture, const char *code, const char *format, ...)
{
    if (capture->warnings.count > MOST_WARNINGS)
        return;
    tl_warning *warning = tl_list_add_new(&capture->warnings, &capture->pool, sizeof *warning);
    if (!warning)
        return;
    if (capture->warnings.count > MOST_WARNINGS) {
        *warning = (tl_warning){"too_many_warnings", "further warnings are left out", false};
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    *warning = (tl_warning){code, tl_pool_format_list(&capture->pool, format, arguments), false};
    va_end(arguments);
}

void tl_capture_mark_loss(tl_capture *capture)
{
    tl_warning *latest = tl_list_at(&capture->warnings, capture->warnings.count - 1);
    if (latest)
        latest->lossy = true;
}

typedef struct possession {
    void *thing;
    void (*release)(void *thing);
} possession;

bool tl_capture_own(tl_capture *capture, void *thing, void (*release)(void *thing))
{
    possession *entry = tl_list_add_new(&capture->owned, &capture->pool, sizeof *entry);
    if (entry)
        *entry = (possession){thing, release};
    else
        release(thing);
    return entry;
}

void tl_capture_assume(tl_capture *capture, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *flags = tl_pool_format_list(&capture->pool, format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < capture->assumptions.count; i++)
        if (!strcmp(capture->assumptions.items[i], flags))
            return;
    tl_list_add(&capture->assumptions, &capture->pool, (void *)flags);
}

static tl_file *keep_file(tl_capture *capture, const char *path,
                          int (*open_file)(tl_file *, const char *), int *problem)
{
    tl_file *file = tl_pool_new(&capture->pool, sizeof *file);
    *problem = ENOMEM;
    if (!file)
        return NULL;
    *problem = open_file(file, tl_pool_format(&capture->pool, "%s", path));
    if (!*problem && !tl_list_add(&capture->files, &capture->pool, file))
        *problem = ENOMEM;
    if (*problem)
        tl_file_close(file);
    capture->pool.failed |= *problem == ENOMEM;
    return *problem ? NULL : file;
}

tl_file *tl_capture_open_file(tl_capture *capture, const char *path, int *problem)
{
    return keep_file(capture, path, tl_file_open, problem);
}

tl_file *tl_capture_open_scratch(tl_capture *capture, int *problem)
{
    return keep_file(capture, capture->path, tl_file_open_scratch, problem);
}

tl_file *tl_capture_make_seekable(tl_capture *capture, tl_file *file, tl_error *error)
{
    if (!file->is_stream)
        return file;
    int problem;
    uint8_t bytes[32 << 10];
    tl_file *copy = tl_capture_open_scratch(capture, &problem);
    for (ptrdiff_t got = 1; copy && got && !problem;) {
        got = tl_file_read(file, copy->size, bytes, sizeof bytes);
        problem = got < 0 ? (int)-got : tl_file_append(copy, bytes, (size_t)got);
    }
    if (problem)
        tl_fail(error, TL_ERROR_IO, "%s: copying it to a temporary file: %s", file->path,
                strerror(problem));
    return problem ? NULL : copy;
}

tl_module *tl_capture_open_module(tl_capture *capture, const char *path, int *problem)
{
    uint64_t key = tl_hash_text(path);
    tl_module *module = tl_table_get(&capture->module_paths, key);
    if (module && !strcmp(module->path, path))
        return module;
    const tl_file *file = keep_file(capture, path, tl_file_map, problem);
    if (!file)
        return NULL;
    *problem = ENOMEM;
    if (!(module = tl_list_add_new(&capture->modules, &capture->pool, sizeof *module)))
        return NULL;
    tl_module_init(module, &capture->pool, file);
    module->symfs = capture->options.symfs
                        ? tl_pool_format(&capture->pool, "%s", capture->options.symfs)
                        : NULL;
    capture->pool.failed |= !tl_table_put(&capture->module_paths, key, module);
    return module;
}

tl_buffer_entry *tl_capture_add_buffer(tl_capture *capture, const char *name, unsigned framing)
{
    tl_pool *pool = &capture->pool;
    if (capture->options.buffer && !tl_name_is(name, capture->options.buffer)) {
        const char *others = capture->skipped_buffers;
        if (!others || strlen(others) < sizeof capture->error.text)
            capture->skipped_buffers =
                tl_pool_format(pool, "%s%s%s", others ? others : "", others ? ", " : "", name);
        return NULL;
    }
    tl_buffer_entry *entry = tl_list_add_new(&capture->buffers, pool, sizeof *entry);
    if (entry)
        entry->buffer = (tl_buffer){.index = capture->buffers.count - 1,
                                    .name = tl_pool_format(pool, "%s", name),
                                    .path = "",
                                    .framing = framing,
                                    .id_bytes = entry->id_bytes};
    return entry;
}

void tl_buffer_add_extent(tl_capture *capture, tl_buffer_entry *buffer, tl_extent extent)
{
    tl_extent *extents = tl_array_reserve(buffer->extents, &buffer->extent_capacity,
                                          buffer->extent_count + 1, sizeof *extents);
    if (!extents) {
        capture->pool.failed = true;
        return;
    }
    if (!buffer->extent_count)
        buffer->buffer.path = extent.file->path;
    extent.offset = buffer->buffer.length;
    buffer->buffer.length += extent.length;
    buffer->extents = extents;
    extents[buffer->extent_count++] = extent;
}

static bool is_wanted(const tl_capture_options *options, unsigned id)
{
    return !options->id_count ||
           (id <= UINT8_MAX && memchr(options->ids, (int)id, options->id_count));
}

/* Tries the options out, so that what is wrong with them is said once, and before any reading. */
static bool is_usable(tl_capture *capture, tl_source_entry *entry, const char *origin)
{
    tl_error error;
    tl_decoder *decoder = tl_decoder_new(&entry->options, &error);
    tl_parser *parser = decoder ? NULL : tl_parser_new(&entry->options, &error);
    bool usable = decoder || parser;
    entry->decodes = decoder;
    tl_decoder_free(decoder);
    tl_parser_free(parser);
    if (entry->decodes)
        return true;
    capture->pool.failed |= error.status == TL_ERROR_MEMORY;
    tl_capture_warn(capture, usable ? "packets_only" : "unusable_source", "%s: %s", origin,
                    error.text);
    return usable;
}

static bool has_place(tl_capture *capture, const tl_buffer_entry *buffer, unsigned id,
                      const char *origin)
{
    bool framed = buffer->buffer.framing != TL_FRAMING_NONE;
    if (framed && (id < TL_ID_FIRST || id > TL_ID_LAST)) {
        tl_capture_warn(capture, "bad_trace_id",
                        "%s: trace ID 0x%x cannot occur in frames, so the source is left out",
                        origin, id);
        return false;
    }
    for (size_t i = 0; i < buffer->sources.count; i++) {
        const tl_source *other = buffer->sources.items[i];
        if (framed && other->id != id)
            continue;
        tl_capture_warn(capture, "duplicate_source", "%s: left out, since %s already has %s %s",
                        origin, other->name, framed ? "its trace ID in" : "the unframed buffer",
                        buffer->buffer.name);
        return false;
    }
    return true;
}

tl_source_entry *tl_capture_add_source(tl_capture *capture, tl_buffer_entry *buffer,
                                       const char *name, unsigned id,
                                       const tl_decoder_options *options, const char *origin)
{
    tl_pool *pool = &capture->pool;
    if (!is_wanted(&capture->options, id) || !has_place(capture, buffer, id, origin))
        return NULL;
    tl_source_entry *entry = tl_pool_new(pool, sizeof *entry);
    if (!entry)
        return NULL;
    entry->options = *options;
    entry->options.size = sizeof *options;
    entry->options.flags |= capture->options.decode_flags;
    entry->options.registers = entry->registers;
    for (size_t i = 0; i < options->register_count; i++)
        entry->registers[i] = options->registers[i];
    entry->source = (tl_source){.name = tl_pool_format(pool, "%s", name),
                                .buffer = &buffer->buffer,
                                .options = &entry->options,
                                .id = id,
                                .clock = &entry->clock.clock,
                                .skipped = entry->skipped};
    entry->clock.clock = (tl_clock){tl_pool_format(pool, "the timestamps of %s", capture->path),
                                    .hertz = capture->options.hertz};
    if (!is_usable(capture, entry, origin) || !tl_list_add(&buffer->sources, pool, entry))
        return NULL;

    void **items = buffer->sources.items;
    for (size_t i = buffer->sources.count - 1; i && ((tl_source *)items[i - 1])->id > id; i--) {
        items[i] = items[i - 1];
        items[i - 1] = entry;
    }
    entry->options.image = entry->image = tl_image_new();
    pool->failed |= !entry->image;
    return entry->image ? entry : NULL;
}

tl_mapping *tl_capture_add_mapping(tl_capture *capture, tl_module *module, tl_code_file part)
{
    tl_mapping *mapping = tl_list_add_new(&capture->code_files, &capture->pool, sizeof *mapping);
    part.path = module->path;
    if (mapping)
        *mapping = (tl_mapping){part, module};
    return mapping;
}

void tl_capture_show_code(tl_capture *capture, tl_source_entry *source, tl_mapping *mapping)
{
    if (mapping && tl_list_add(&source->mappings, &capture->pool, mapping))
        capture->pool.failed |= tl_mapping_show(mapping, source->image) == TL_ERROR_MEMORY;
}

int tl_capture_finish(tl_capture *capture, tl_error *error)
{
    for (size_t i = 0; i < capture->buffers.count; i++) {
        tl_buffer_entry *buffer = capture->buffers.items[i];
        if (buffer->extent_count)
            buffer->extents[buffer->extent_count - 1].last = true;
        for (size_t k = 0; k < buffer->sources.count; k++) {
            tl_source *source = buffer->sources.items[k];
            tl_clock *clock = &((tl_source_entry *)source)->clock.clock;
            clock->is_placed = capture->options.shift;
            clock->shift = clock->is_placed ? *capture->options.shift : 0;
            source->index = capture->sources.count;
            tl_list_add(&capture->sources, &capture->pool, source);
        }
    }
    if (capture->pool.failed)
        return tl_fail_memory(error);
    if (!capture->buffers.count && capture->skipped_buffers)
        return tl_fail(error, TL_ERROR_ARGUMENT, "%s: no buffer is named %s; it has %s",
                       capture->path, capture->options.buffer, capture->skipped_buffers);
    return TL_OK;
}

void tl_capture_release(tl_capture *capture)
{
    for (size_t i = capture->owned.count; i-- > 0;) {
        const possession *entry = capture->owned.items[i];
        entry->release(entry->thing);
    }
    for (size_t i = 0; i < capture->buffers.count; i++) {
        tl_buffer_entry *buffer = capture->buffers.items[i];
        for (size_t k = 0; k < buffer->sources.count; k++)
            tl_image_free(((tl_source_entry *)buffer->sources.items[k])->image);
        free(buffer->extents);
    }
    for (size_t i = 0; i < capture->modules.count; i++)
        tl_module_release(capture->modules.items[i]);
    tl_tasks_release(capture->tasks);
    tl_table_release(&capture->module_paths);
    for (size_t i = 0; i < capture->files.count; i++)
        tl_file_close(capture->files.items[i]);
    tl_pool_release(&capture->pool);
}

const tl_buffer *tl_capture_buffer(const tl_capture *capture, size_t index)
{
    return tl_list_at(&capture->buffers, index);
}

const tl_source *tl_capture_source(const tl_capture *capture, size_t index)
{
    return tl_list_at(&capture->sources, index);
}

const tl_code_file *tl_capture_code_file(const tl_capture *capture, size_t index)
{
    return tl_list_at(&capture->code_files, index);
}

const tl_warning *tl_capture_warning(const tl_capture *capture, size_t index)
{
    return tl_list_at(&capture->warnings, index);
}

const char *tl_capture_assumption(const tl_capture *capture, size_t index)
{
    return tl_list_at(&capture->assumptions, index);
}

int64_t tl_source_time(const tl_source *source, uint64_t ticks)
{
    return tl_clock_time(&((const tl_source_entry *)source)->clock, ticks);
}

const tl_error *tl_capture_error(const tl_capture *capture)
{
    return &capture->error;
}
