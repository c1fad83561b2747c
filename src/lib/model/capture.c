#include "model/capture.h"

#include "array.h"
#include "error.h"
#include "names.h"
#include "options.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_WARNINGS = 1000 };

static const void *keep_option(tl_capture *capture, const void *given, size_t size)
{
    void *copy = given && size ? tl_pool_new(&capture->pool, size) : NULL;
    return copy ? memcpy(copy, given, size) : given;
}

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
    /* A source that appears late needs these. */
    options.ids = keep_option(capture, options.ids, options.id_count);
    options.only_cpus =
        keep_option(capture, options.only_cpus, options.only_cpu_count * sizeof *options.only_cpus);
    options.shift = keep_option(capture, options.shift, sizeof *options.shift);
    options.write_pointer =
        keep_option(capture, options.write_pointer, sizeof *options.write_pointer);
    capture->options = options;
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    capture->path = tl_pool_format(&capture->pool, "%.*s", (int)length, path);
    tl_filter_init(&capture->filter, &capture->pool, &options);
    tl_search_init(&capture->search, &capture->pool, options.symfs, options.build_id_cache);
    if (tl_source_map_read(&capture->search.source_map, &capture->pool, options.source_maps,
                           error) != TL_OK) {
        tl_capture_close(capture);
        return NULL;
    }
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
    tl_warning *warning = tl_pool_add_new(&capture->pool, &capture->warnings);
    if (!warning)
        return;
    if (capture->warnings.count > MOST_WARNINGS) {
        *warning = (tl_warning){"too_many_warnings", "further warnings are left out", false, ""};
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    *warning =
        (tl_warning){code, tl_pool_format_list(&capture->pool, format, arguments), false, ""};
    va_end(arguments);
}

void tl_capture_mark_loss(tl_capture *capture)
{
    tl_warning *latest = tl_vector_at(&capture->warnings, capture->warnings.count - 1);
    if (latest)
        latest->lossy = true;
}

void tl_capture_suggest(tl_capture *capture, const char *remedy)
{
    if (capture->warnings.count && capture->warnings.count <= MOST_WARNINGS)
        capture->warnings.items[capture->warnings.count - 1]->remedy = remedy;
}

bool tl_capture_own(tl_capture *capture, void *thing, void (*release)(void *thing))
{
    bool kept = tl_pool_add(&capture->pool, &capture->owned, (tl_owned){thing, release});
    if (!kept)
        release(thing);
    return kept;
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
    tl_pool_add(&capture->pool, &capture->assumptions, flags);
}

static tl_file *keep_file(tl_capture *capture, const char *path,
                          int (*open_file)(tl_file *, const char *), int *problem)
{
    tl_file *file = tl_pool_new(&capture->pool, sizeof *file);
    *problem = ENOMEM;
    if (!file)
        return NULL;
    *problem = open_file(file, tl_pool_format(&capture->pool, "%s", path));
    if (!*problem && !tl_pool_add(&capture->pool, &capture->files, file))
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
    if (copy)
        copy->holes = file->holes;
    return problem ? NULL : copy;
}

static int keep_streams(tl_capture *capture, tl_buffer_entry *buffer)
{
    const tl_file *stream = NULL;
    tl_file *copy = NULL;
    uint64_t length = 0;
    for (size_t i = 0; i < buffer->extents.count; i++) {
        tl_extent *extent = &buffer->extents.items[i];
        if (extent->file->is_stream && extent->file != stream) {
            stream = extent->file;
            if (!(copy = tl_capture_make_seekable(capture, extent->file, &capture->error)))
                return TL_ERROR_IO;
        }
        if (extent->file == stream) {
            extent->file = copy;
            extent->length =
                TL_MIN(extent->length, copy->size - TL_MIN(extent->position, copy->size));
        }
        length += extent->length;
    }
    buffer->buffer.length = length;
    return TL_OK;
}

int tl_capture_keep_streams(tl_capture *capture)
{
    int status = TL_OK;
    for (size_t i = 0; i < capture->buffers.count && status == TL_OK; i++)
        status = keep_streams(capture, capture->buffers.items[i]);
    return status;
}

tl_binary *tl_capture_add_binary(tl_capture *capture, const char *path, const uint8_t *bytes,
                                 uint64_t size)
{
    tl_binary *binary = tl_pool_add_new(&capture->pool, &capture->binaries);
    if (binary) {
        tl_binary_init(binary, &capture->pool, path, bytes, size);
        binary->search = &capture->search;
    }
    return binary;
}

tl_binary *tl_capture_open_binary(tl_capture *capture, const char *path, int *problem)
{
    tl_binary *binary = tl_table_get(&capture->binary_paths, TL_TEXT_KEY(path, 0));
    if (binary)
        return binary;
    tl_file *file = keep_file(capture, path, tl_file_map, problem);
    if (!file)
        return NULL;
    *problem = ENOMEM;
    if (!(binary = tl_capture_add_binary(capture, file->path, NULL, 0)))
        return NULL;
    tl_binary_take_file(binary, &capture->pool, file);
    capture->pool.failed |= !tl_table_put(&capture->binary_paths, TL_TEXT_KEY(path, 0), binary);
    return binary;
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
    tl_buffer_entry *entry = tl_pool_add_new(pool, &capture->buffers);
    if (entry)
        entry->buffer = (tl_buffer){.index = capture->buffers.count - 1,
                                    .name = tl_pool_format(pool, "%s", name),
                                    .path = "",
                                    .framing = framing,
                                    .id_bytes = entry->id_bytes,
                                    .fates = entry->fates};
    return entry;
}

void tl_buffer_add_extent(tl_capture *capture, tl_buffer_entry *buffer, tl_extent extent)
{
    if (!buffer->extents.count)
        buffer->buffer.path = extent.file->path;
    extent.offset = buffer->buffer.length;
    if (tl_vector_add(&buffer->extents, extent))
        buffer->buffer.length += extent.length;
    capture->pool.failed |= buffer->extents.failed;
}

void tl_buffer_add_break(tl_buffer_entry *buffer)
{
    if (buffer->extents.count)
        buffer->extents.items[buffer->extents.count - 1].last = true;
}

static bool is_wanted(const tl_capture_options *options, const tl_new_source *source)
{
    bool has_cpu = !options->only_cpu_count;
    for (size_t i = 0; i < options->only_cpu_count; i++)
        has_cpu |= source->cpu >= 0 && options->only_cpus[i] == (uint32_t)source->cpu;
    return has_cpu &&
           (!options->id_count ||
            (source->id <= UINT8_MAX && memchr(options->ids, (int)source->id, options->id_count)));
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
        const tl_source *other = &buffer->sources.items[i]->source;
        if (framed && other->id != id)
            continue;
        tl_capture_warn(capture, "duplicate_source", "%s: left out, since %s already has %s %s",
                        origin, other->name, framed ? "its trace ID in" : "the unframed buffer",
                        buffer->buffer.name);
        return false;
    }
    return true;
}

static void leave_out(tl_capture *capture, tl_buffer_entry *buffer, const tl_new_source *source)
{
    tl_left_out *entry = tl_pool_add_new(&capture->pool, &buffer->left_out);
    if (!entry)
        return;
    *entry = (tl_left_out){.id = source->id, .options = *source->options};
    entry->options.size = sizeof entry->options;
    entry->options.image = NULL;
    entry->options.registers = entry->registers;
    for (size_t i = 0; i < source->options->register_count; i++)
        entry->registers[i] = source->options->registers[i];
}

bool tl_buffer_knows_id(const tl_buffer_entry *buffer, unsigned id)
{
    bool found = false;
    for (size_t i = 0; i < buffer->sources.count; i++)
        found |= buffer->sources.items[i]->source.id == id;
    for (size_t i = 0; i < buffer->left_out.count; i++)
        found |= buffer->left_out.items[i]->id == id;
    return found;
}

tl_source_entry *tl_capture_add_source(tl_capture *capture, tl_buffer_entry *buffer,
                                       tl_new_source description)
{
    tl_pool *pool = &capture->pool;
    const tl_decoder_options *options = description.options;
    const char *origin = description.described_in;
    unsigned id = description.id;
    if (!is_wanted(&capture->options, &description)) {
        leave_out(capture, buffer, &description);
        return NULL;
    }
    if (!has_place(capture, buffer, id, origin))
        return NULL;
    tl_source_entry *entry = tl_pool_new(pool, sizeof *entry);
    if (!entry)
        return NULL;
    entry->capture = capture;
    entry->buffer = buffer;
    entry->totals = (tl_totals){entry->element_counts, .gaps = entry->gap_counts};
    entry->options = *options;
    entry->options.size = sizeof *options;
    entry->options.flags |= capture->options.decode_flags;
    entry->options.registers = entry->registers;
    for (size_t i = 0; i < options->register_count; i++)
        entry->registers[i] = options->registers[i];
    entry->source = (tl_source){.name = tl_pool_format(pool, "%s", description.name),
                                .buffer = &buffer->buffer,
                                .options = &entry->options,
                                .id = id,
                                .clock = &entry->clock.clock,
                                .skipped = entry->skipped,
                                .cpu = description.cpu,
                                .totals = &entry->totals,
                                .internal = entry};
    entry->clock.clock = (tl_clock){tl_pool_format(pool, "the timestamps of %s", capture->path),
                                    .hertz = capture->options.hertz};
    if (!is_usable(capture, entry, origin) || !tl_pool_add(pool, &buffer->sources, entry))
        return NULL;

    tl_source_entry **items = buffer->sources.items;
    for (size_t i = buffer->sources.count - 1; i && items[i - 1]->source.id > id; i--) {
        items[i] = items[i - 1];
        items[i - 1] = entry;
    }
    entry->options.image = entry->image =
        tl_view_image(capture->tasks ? &capture->tasks->fixed : &entry->code);
    pool->failed |= !entry->image;
    return entry->image ? entry : NULL;
}

const tl_placement *tl_capture_add_code(tl_capture *capture, tl_placement content)
{
    const tl_placement *placement = tl_placement_new(&capture->pool, content);
    if (placement)
        tl_pool_add(&capture->pool, &capture->code_files, placement);
    return placement;
}

/* A dump of memory may start with an ELF header, and yet is whole as it is. */
static bool is_read_as_elf(const tl_capture *capture, const tl_binary *binary)
{
    bool found = capture->tasks;
    for (size_t i = 0; i < capture->user_files.count; i++)
        found |=
            capture->user_files.items[i].binary == binary && !capture->user_files.items[i].is_plain;
    return found;
}

static void warn_of_cut_files(tl_capture *capture)
{
    tl_table warned = {0};
    for (size_t i = 0; i < capture->code_files.count && !capture->options.ignores_code; i++) {
        const tl_binary *binary = capture->code_files.items[i]->binary;
        if (!binary || !binary->is_cut || !is_read_as_elf(capture, binary) ||
            tl_table_get(&warned, TL_TEXT_KEY(binary->path, 0)))
            continue;
        capture->pool.failed |= !tl_table_put(&warned, TL_TEXT_KEY(binary->path, 0), capture);
        tl_capture_lose(capture, "cut_elf",
                        "%s: this ELF file is cut off after %" PRIu64
                        " bytes, so its names and lines are missing; copy it again",
                        binary->path, binary->size);
    }
    tl_table_release(&warned);
}

void tl_capture_admit_source(tl_capture *capture, tl_source_entry *source)
{
    tl_clock *clock = &source->clock.clock;
    clock->is_placed = capture->options.shift;
    clock->shift = clock->is_placed ? *capture->options.shift : 0;
    source->source.index = capture->sources.count;
    tl_pool_add(&capture->pool, &capture->sources, source);
}

int tl_capture_finish(tl_capture *capture, tl_error *error)
{
    warn_of_cut_files(capture);
    for (size_t i = 0; i < capture->buffers.count; i++) {
        tl_buffer_entry *buffer = capture->buffers.items[i];
        tl_buffer_add_break(buffer);
        for (size_t k = 0; k < buffer->sources.count; k++)
            tl_capture_admit_source(capture, buffer->sources.items[k]);
    }
    for (size_t i = 0; i < capture->binaries.count; i++)
        tl_filter_mark_binary(&capture->filter, capture->binaries.items[i]);
    if (capture->tasks)
        tl_filter_mark_threads(&capture->filter, capture->tasks);
    if (capture->pool.failed)
        return tl_fail_memory(error);
    if (!capture->buffers.count && capture->skipped_buffers)
        return tl_fail(error, TL_ERROR_ARGUMENT, "%s: no buffer is named %s; it has %s",
                       capture->path, capture->options.buffer, capture->skipped_buffers);
    return TL_OK;
}

void tl_capture_release(tl_capture *capture)
{
    for (size_t i = capture->owned.count; i-- > 0;)
        capture->owned.items[i].release(capture->owned.items[i].thing);
    for (size_t i = 0; i < capture->buffers.count; i++) {
        tl_buffer_entry *buffer = capture->buffers.items[i];
        for (size_t k = 0; k < buffer->sources.count; k++) {
            tl_source_entry *source = buffer->sources.items[k];
            tl_image_free(source->image);
            tl_vector_release(&source->outline.passages);
            tl_vector_release(&source->outline.slices);
            tl_vector_release(&source->schedule.turns);
            tl_vector_release(&source->times.marks);
        }
        tl_vector_release(&buffer->extents);
        tl_vector_release(&buffer->slips);
    }
    for (size_t i = 0; i < capture->binaries.count; i++)
        tl_binary_release(capture->binaries.items[i]);
    tl_tasks_release(capture->tasks);
    tl_search_release(&capture->search);
    tl_table_release(&capture->binary_paths);
    for (size_t i = 0; i < capture->files.count; i++)
        tl_file_close(capture->files.items[i]);
    tl_pool_release(&capture->pool);
}

const tl_buffer *tl_capture_buffer(const tl_capture *capture, size_t index)
{
    return index < capture->buffers.count ? &capture->buffers.items[index]->buffer : NULL;
}

const tl_source *tl_capture_source(const tl_capture *capture, size_t index)
{
    return index < capture->sources.count ? &capture->sources.items[index]->source : NULL;
}

const tl_code_file *tl_capture_code_file(const tl_capture *capture, size_t index)
{
    return index < capture->code_files.count ? &capture->code_files.items[index]->file : NULL;
}

const tl_warning *tl_capture_warning(const tl_capture *capture, size_t index)
{
    return tl_vector_at(&capture->warnings, index);
}

const char *tl_capture_assumption(const tl_capture *capture, size_t index)
{
    return tl_vector_at(&capture->assumptions, index);
}

int64_t tl_source_time(const tl_source *source, uint64_t ticks)
{
    return tl_clock_time(&tl_source_entry_of(source)->clock, ticks);
}

const char *tl_capture_format(const tl_capture *capture)
{
    return capture->format;
}

const tl_error *tl_capture_error(const tl_capture *capture)
{
    return &capture->error;
}
