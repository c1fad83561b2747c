#include "error.h"
#include "formats/format.h"
#include "formats/snapshot/check.h"
#include "formats/snapshot/device.h"
#include "model/user_files.h"
#include "names.h"
#include "paths.h"

#include <string.h>

enum { MOST_DEVICES = 4096 };

typedef struct snapshot {
    tl_capture *capture;
    const char *folder;
    const tl_framing_request *framing;
    tl_ini trace;
    TL_VECTOR(tl_device *) devices;
} snapshot;

typedef struct pairing {
    tl_source_entry *source;
    tl_device *core;
} pairing;

typedef TL_VECTOR(pairing) pairing_vector;

/* `name` is a device's name, or "@" and its location. */
static bool is_called(const tl_device *device, const char *name)
{
    return *name == '@' ? tl_name_is(name + 1, device->location) : tl_name_is(name, device->name);
}

static tl_device *find_device(const snapshot *self, const char *name)
{
    tl_device *device;
    for (size_t i = 0; (device = tl_vector_at(&self->devices, i)); i++)
        if (is_called(device, name))
            break;
    return device;
}

static tl_device *find_core(const snapshot *self, const tl_device *source)
{
    const tl_ini_section *section = tl_ini_section_named(&self->trace, "core_trace_sources");
    const tl_ini_entry *entry;
    for (size_t i = 0; (entry = tl_ini_entry_at(section, i)); i++)
        if (is_called(source, entry->value))
            return find_device(self, entry->key);
    return NULL;
}

static void add_source(snapshot *self, tl_buffer_entry *buffer, const tl_device *device,
                       pairing_vector *pairings)
{
    tl_device *core = find_core(self, device);
    tl_source_entry *source = tl_device_add_source(self->capture, device, core, buffer);
    if (source)
        tl_pool_add(&self->capture->pool, pairings, (pairing){source, core});
}

static void add_sources(snapshot *self, tl_buffer_entry *buffer, pairing_vector *pairings)
{
    const tl_ini_section *section = tl_ini_section_named(&self->trace, "source_buffers");
    for (size_t i = 0; !section && i < self->devices.count; i++) {
        const tl_device *device = self->devices.items[i];
        if (device->protocol || tl_name_is(device->class, "trace_source"))
            add_source(self, buffer, device, pairings);
    }

    const tl_ini_entry *entry;
    for (size_t i = 0; (entry = tl_ini_entry_at(section, i)); i++) {
        const char *list = entry->value;
        const char *first = tl_ini_next_item(&self->capture->pool, &list);
        if (!first || !tl_name_is(first, buffer->buffer.name))
            continue;
        const tl_device *device = find_device(self, entry->key);
        if (!device)
            tl_capture_warn(self->capture, "missing_device", "%s:%u: no device file describes %s",
                            self->trace.path, entry->line, entry->key);
        else if (strpbrk(entry->qualifier, "123456789"))
            tl_capture_warn(self->capture, "unknown_protocol",
                            "%s:%u: only the instruction stream of %s is supported",
                            self->trace.path, entry->line, entry->key);
        else
            add_source(self, buffer, device, pairings);
    }
}

/* Cores that share a buffer usually share memory, so each sees the others' dumps under its own. */
static void add_dumps(snapshot *self, const pairing_vector *pairings)
{
    for (size_t i = 0; i < pairings->count; i++) {
        const pairing *own = &pairings->items[i];
        for (size_t k = pairings->count; k-- > 0;) {
            const pairing *other = &pairings->items[k];
            if (other->core && other->core != own->core)
                tl_device_show_dumps(self->capture, other->core, self->folder, own->source);
        }
        for (size_t k = self->devices.count; k-- > 0;) {
            tl_device *device = self->devices.items[k];
            if (tl_name_is(device->class, "memory_space"))
                tl_device_show_dumps(self->capture, device, self->folder, own->source);
        }
        if (own->core)
            tl_device_show_dumps(self->capture, own->core, self->folder, own->source);
    }
}

static unsigned framing_of(snapshot *self, const tl_ini_entry *format)
{
    if (self->framing->has_framing)
        return self->framing->layout.framing;
    if (!format || tl_name_is(format->value, "coresight"))
        return TL_FRAMING_FRAMES;
    if (tl_name_is(format->value, "source_data"))
        return TL_FRAMING_NONE;
    if (tl_name_is(format->value, "dstream_coresight"))
        return TL_FRAMING_DSTREAM;
    tl_capture_warn(self->capture, "unknown_format",
                    "%s:%u: format \"%s\" is not known; assuming coresight", self->trace.path,
                    format->line, format->value);
    return TL_FRAMING_FRAMES;
}

static void add_files(snapshot *self, tl_buffer_entry *buffer, const tl_ini_entry *files)
{
    tl_capture *capture = self->capture;
    const char *list = files->value;
    for (const char *name; (name = tl_ini_next_item(&capture->pool, &list));) {
        int problem;
        const char *path = tl_snapshot_path(capture, self->folder, name);
        tl_file *file = tl_capture_open_file(capture, path, &problem);
        if (file) {
            tl_buffer_add_extent(capture, buffer, (tl_extent){.file = file, .length = file->size});
            continue;
        }
        tl_capture_lose(capture, "missing_trace", "%s:%u: %s: %s", self->trace.path, files->line,
                        path, strerror(problem));
        tl_buffer_add_break(buffer);
    }
}

static void add_buffer(snapshot *self, const tl_ini_section *section)
{
    const char *name = tl_ini_value(section, "name");
    const tl_ini_entry *files = tl_ini_entry_named(section, "file");
    if (!name || !files) {
        tl_capture_warn(self->capture, "missing_key", "%s:%u: [%s] has no %s", self->trace.path,
                        section->line, section->name, name ? "file" : "name");
        return;
    }
    tl_buffer_entry *buffer = tl_capture_add_buffer(
        self->capture, name, framing_of(self, tl_ini_entry_named(section, "format")));
    if (!buffer)
        return;
    pairing_vector pairings = {0};
    buffer->may_wrap = true;
    add_files(self, buffer, files);
    add_sources(self, buffer, &pairings);
    add_dumps(self, &pairings);
    tl_snapshot_check(self->capture, buffer, self->framing);
}

/* Buffers are taken in the order of their sections, whatever the order of the list. */
static int add_buffers(snapshot *self, tl_error *error)
{
    tl_pool *pool = &self->capture->pool;
    const tl_ini_entry *listed =
        tl_ini_entry_named(tl_ini_section_named(&self->trace, "trace_buffers"), "buffers");
    if (!listed)
        return tl_fail(error, TL_ERROR_FORMAT, "%s: [trace_buffers] has no buffers key",
                       self->trace.path);
    TL_VECTOR(const tl_ini_section *) wanted = {0};
    const char *list = listed->value;
    for (const char *name; (name = tl_ini_next_item(pool, &list));) {
        if (wanted.count == MOST_DEVICES)
            return tl_fail(error, TL_ERROR_FORMAT, "%s: more than %d buffers", self->trace.path,
                           MOST_DEVICES);
        const tl_ini_section *section = tl_ini_section_named(&self->trace, name);
        if (section)
            tl_pool_add(pool, &wanted, section);
        else
            tl_capture_warn(self->capture, "missing_key", "%s:%u: there is no section [%s]",
                            self->trace.path, listed->line, name);
    }
    for (size_t i = 0; i < self->trace.sections.count; i++) {
        size_t k = 0;
        while (k < wanted.count && wanted.items[k] != self->trace.sections.items[i])
            k++;
        if (k < wanted.count)
            add_buffer(self, wanted.items[k]);
    }
    return TL_OK;
}

/* Cores are numbered in the order of the device list, unless each has a name such as "cpu_2". */
static void number_cores(snapshot *self)
{
    int32_t count = 0;
    bool have_numbers = true;
    for (int by_name = 0; by_name < 2 && have_numbers; by_name++) {
        for (size_t i = 0; i < self->devices.count; i++) {
            tl_device *device = self->devices.items[i];
            if (!tl_name_is(device->class, "core"))
                continue;
            const char *digits = tl_name_after(device->name, "cpu");
            digits = digits ? digits + (*digits == '_') : "";
            have_numbers &= *digits && strlen(digits) < 6 && !digits[strspn(digits, "0123456789")];
            device->cpu = by_name ? (int32_t)strtol(digits, NULL, 10) : count++;
        }
    }
}

static int read_folder(tl_capture *capture, const char *folder, const tl_framing_request *framing,
                       tl_error *error)
{
    snapshot self = {.capture = capture, .folder = folder, .framing = framing};
    tl_ini top;
    int status =
        tl_ini_load(&top, capture, tl_snapshot_path(capture, folder, "snapshot.ini"), error);
    if (status != TL_OK)
        return status;

    const tl_ini_entry *entry =
        tl_ini_entry_named(tl_ini_section_named(&top, "snapshot"), "version");
    if (entry && strcmp(entry->value, "1.0") != 0 && strcmp(entry->value, "1") != 0)
        tl_capture_warn(capture, "unknown_version", "%s:%u: version %s is read as 1.0", top.path,
                        entry->line, entry->value);
    const char *metadata = tl_ini_value(tl_ini_section_named(&top, "trace"), "metadata");
    if (!metadata)
        return tl_fail(error, TL_ERROR_FORMAT,
                       "%s: [trace] has no metadata key, so the snapshot has no trace", top.path);

    const tl_ini_section *devices = tl_ini_section_named(&top, "device_list");
    if (tl_ini_entry_at(devices, MOST_DEVICES))
        return tl_fail(error, TL_ERROR_FORMAT, "%s: more than %d devices", top.path, MOST_DEVICES);
    for (size_t i = 0; (entry = tl_ini_entry_at(devices, i)); i++) {
        tl_device *device =
            tl_device_load(capture, tl_snapshot_path(capture, folder, entry->value));
        if (device)
            tl_pool_add(&capture->pool, &self.devices, device);
    }
    number_cores(&self);
    status = tl_ini_load(&self.trace, capture, tl_snapshot_path(capture, folder, metadata), error);
    return status == TL_OK ? add_buffers(&self, error) : status;
}

static int load(tl_capture *capture, const tl_opening *opening, tl_error *error)
{
    const char *path = opening->file->path;
    int length = (int)(tl_base_name(path) - path);
    const char *folder = length ? tl_pool_format(&capture->pool, "%.*s", length - 1, path) : ".";
    if (capture->options.sources && *capture->options.sources)
        return tl_suggest(
            error, "open_trace_file",
            tl_fail(error, TL_ERROR_ARGUMENT, "%s: a snapshot describes its own sources", folder));
    int status = read_folder(capture, folder, &opening->framing, error);

    tl_placements added = {0};
    for (size_t i = 0; i < capture->user_files.count; i++)
        tl_user_file_place(capture, &capture->user_files.items[i], &added);
    for (size_t i = 0; i < capture->buffers.count; i++) {
        const tl_sources *sources = &capture->buffers.items[i]->sources;
        for (size_t k = 0; k < sources->count; k++)
            for (size_t n = 0; n < added.count; n++)
                tl_placements_add(&sources->items[k]->code, &capture->pool, added.items[n]);
    }
    return status;
}

static bool recognise(const tl_opening *opening)
{
    return !strcmp(tl_base_name(opening->file->path), "snapshot.ini");
}

const tl_capture_kind tl_snapshot_capture = {"snapshot", "snapshot.ini", recognise, load,
                                             .head_size = 0};
