#include "formats/snapshot/device.h"

#include "array.h"
#include "names.h"

#include <inttypes.h>
#include <string.h>

const char *tl_snapshot_path(tl_capture *capture, const char *folder, const char *path)
{
    char *own = tl_pool_copy(&capture->pool, path, strlen(path));
    if (!own)
        return "";
    for (char *slash = own; (slash = strchr(slash, '\\'));)
        *slash = '/';
    return *own == '/' ? own : tl_pool_format(&capture->pool, "%s/%s", folder, own);
}

static const tl_protocol *protocol_of(const char *type)
{
    const tl_protocol *protocol;
    for (size_t i = 0; (protocol = tl_protocol_at(i)); i++) {
        for (const char *const *name = protocol->device_types; name && *name; name++) {
            const char *version = tl_name_after(type, *name);
            if (version && !version[strspn(version, "0123456789.")])
                return protocol;
        }
    }
    return NULL;
}

static const char *value_or_empty(const tl_ini_section *section, const char *key)
{
    const char *value = tl_ini_value(section, key);
    return value ? value : "";
}

tl_device *tl_device_load(tl_capture *capture, const char *path)
{
    tl_error error;
    tl_device *device = tl_pool_new(&capture->pool, sizeof *device);
    if (!device)
        return NULL;
    if (tl_ini_load(&device->ini, capture, path, &error) != TL_OK) {
        tl_capture_warn(capture, "missing_device", "%s", error.text);
        return NULL;
    }
    const tl_ini_section *section = tl_ini_section_named(&device->ini, "device");
    device->name = tl_ini_value(section, "name");
    if (!device->name) {
        tl_capture_warn(capture, "missing_key", "%s: [device] has no name", path);
        return NULL;
    }
    device->class = value_or_empty(section, "class");
    device->type = value_or_empty(section, "type");
    device->location = value_or_empty(section, "location");
    device->cpu = -1;
    device->protocol = protocol_of(device->type);
    return device;
}

static unsigned spaces_of(tl_capture *capture, const tl_ini *ini, const tl_ini_entry *entry)
{
    static const struct {
        const char *name;
        unsigned spaces;
    } known[] = {
        {"EL1S", TL_SPACE_EL1_SECURE},
        {"SP", TL_SPACE_EL1_SECURE},
        {"EL1N", TL_SPACE_EL1_NON_SECURE},
        {"P", TL_SPACE_EL1_NON_SECURE},
        {"NP", TL_SPACE_EL1_NON_SECURE},
        {"EL2", TL_SPACE_EL2_NON_SECURE},
        {"EL2N", TL_SPACE_EL2_NON_SECURE},
        {"H", TL_SPACE_EL2_NON_SECURE},
        {"EL3", TL_SPACE_EL3},
        {"EL2S", TL_SPACE_EL2_SECURE},
        {"EL1R", TL_SPACE_EL1_REALM},
        {"EL2R", TL_SPACE_EL2_REALM},
        {"ROOT", TL_SPACE_ROOT},
        {"S", TL_SPACE_SECURE},
        {"N", TL_SPACE_NON_SECURE},
        {"R", TL_SPACE_REALM},
        {"ANY", TL_SPACE_ANY},
        {"", TL_SPACE_ANY},
    };
    if (!entry)
        return TL_SPACE_ANY;
    for (size_t i = 0; i < TL_COUNT(known); i++)
        if (tl_name_is(entry->value, known[i].name))
            return known[i].spaces;
    tl_capture_warn(capture, "unknown_space", "%s:%u: space \"%s\" is not known; taken as any",
                    ini->path, entry->line, entry->value);
    return TL_SPACE_ANY;
}

/* Leaves `value` alone if the key is absent. */
static bool optional_number(tl_capture *capture, const tl_ini *ini, const tl_ini_section *section,
                            const char *key, uint64_t *value)
{
    const tl_ini_entry *entry = tl_ini_entry_named(section, key);
    return !entry || tl_ini_number(capture, ini, section, entry, value);
}

/* Cores that share memory each name the same dumps. */
static const tl_placement *place_dump(tl_capture *capture, tl_binary *binary, tl_code_file part)
{
    for (size_t i = 0; i < capture->code_files.count; i++) {
        const tl_placement *old = capture->code_files.items[i];
        if (old->binary == binary && old->file.offset == part.offset &&
            old->file.address == part.address && old->file.length == part.length &&
            old->file.spaces == part.spaces)
            return old;
    }
    tl_placement content = tl_placement_of_file(binary, part.offset, part.address, part.length);
    content.file.spaces = part.spaces;
    return tl_capture_add_code(capture, content);
}

static const tl_placement *load_dump(tl_capture *capture, const tl_ini *ini,
                                     const tl_ini_section *section, const char *folder)
{
    const tl_ini_entry *name = tl_ini_entry_named(section, "file");
    if (!name || !tl_ini_entry_named(section, "address")) {
        tl_capture_warn(capture, "missing_key", "%s:%u: [%s] has no %s", ini->path, section->line,
                        section->name, name ? "address" : "file");
        return NULL;
    }
    tl_code_file part = {.spaces = spaces_of(capture, ini, tl_ini_entry_named(section, "space"))};
    if (!optional_number(capture, ini, section, "address", &part.address) ||
        !optional_number(capture, ini, section, "offset", &part.offset) ||
        !optional_number(capture, ini, section, "length", &part.length))
        return NULL;

    int problem;
    const char *path = tl_snapshot_path(capture, folder, name->value);
    tl_binary *binary = tl_capture_open_binary(capture, path, &problem);
    if (!binary) {
        tl_capture_warn(capture, "missing_dump", "%s:%u: %s: %s", ini->path, name->line, path,
                        strerror(problem));
        return NULL;
    }
    uint64_t there = part.offset < binary->size ? binary->size - part.offset : 0;
    if (there && there - 1 > UINT64_MAX - part.address)
        there = UINT64_MAX - part.address + 1;
    if (part.length > there || !there)
        tl_capture_warn(capture, "short_dump", "%s:%u: %s has only %" PRIu64 " bytes for [%s]",
                        ini->path, name->line, path, there, section->name);
    if (!part.length || part.length > there)
        part.length = there;
    return there ? place_dump(capture, binary, part) : NULL;
}

void tl_device_show_dumps(tl_capture *capture, tl_device *device, const char *folder,
                          tl_source_entry *source)
{
    for (size_t i = 0; !device->loaded_dumps && i < device->ini.sections.count; i++) {
        const tl_ini_section *section = device->ini.sections.items[i];
        const tl_placement *dump = tl_name_after(section->name, "dump")
                                       ? load_dump(capture, &device->ini, section, folder)
                                       : NULL;
        if (dump)
            tl_pool_add(&capture->pool, &device->dumps, dump);
    }
    device->loaded_dumps = true;
    for (size_t i = device->dumps.count; i-- > 0;)
        tl_placements_add(&source->code, &capture->pool, device->dumps.items[i]);
}

/* Returns false, with a warning, if the register is malformed, or required and absent. */
static bool read_register(tl_capture *capture, const tl_ini *ini, const char *name, bool required,
                          tl_register *registers, size_t *count)
{
    const tl_ini_section *section = tl_ini_section_named(ini, "regs");
    const tl_ini_entry *entry = tl_ini_entry_named(section, name);
    if (!entry && !strcmp(name, "ITMTCR"))
        entry = tl_ini_entry_named(section, "CONTROL_REGISTER");
    if (!entry) {
        if (required)
            tl_capture_warn(capture, "missing_register",
                            "%s:%u: [regs] has no %s, so the source is left out", ini->path,
                            section ? section->line : 1, name);
        return !required;
    }
    registers[*count].name = name;
    return tl_ini_number(capture, ini, section, entry, &registers[(*count)++].value);
}

static tl_core core_of(tl_capture *capture, const tl_device *source, tl_device *core)
{
    tl_core found = {0};
    if (!(source->protocol->traits & TL_PROTOCOL_INSTRUCTIONS))
        return found;
    if (capture->options.core) {
        tl_core_find(capture->options.core, &found);
    } else if (!core) {
        tl_capture_warn(capture, "missing_core", "%s: no core is given for %s; assuming A-profile",
                        source->ini.path, source->name);
    } else if (!tl_core_find(core->type, &found) && !core->warned_of_core) {
        core->warned_of_core = true;
        tl_capture_warn(capture, "unknown_core",
                        "%s: core type \"%s\" is not known; assuming the latest %c-profile",
                        core->ini.path, core->type, "ARM"[found.profile]);
    }
    return found;
}

tl_source_entry *tl_device_add_source(tl_capture *capture, const tl_device *device, tl_device *core,
                                      tl_buffer_entry *buffer)
{
    const tl_protocol *protocol = device->protocol;
    if (!protocol) {
        tl_capture_warn(capture, "unknown_protocol", "%s: trace of type \"%s\" is not supported",
                        device->ini.path, device->type);
        return NULL;
    }
    tl_register registers[TL_PROTOCOL_REGISTERS + 1] = {0};
    tl_decoder_options options = {.protocol = protocol, .registers = registers};
    bool whole = read_register(capture, &device->ini, protocol->id_register,
                               buffer->buffer.framing != TL_FRAMING_NONE, registers,
                               &options.register_count);
    unsigned id = registers[0].value >> protocol->id_shift & 0x7f;
    for (const tl_register_spec *spec = protocol->registers; spec && spec->name; spec++)
        if (strcmp(spec->name, protocol->id_register) != 0)
            whole &= read_register(capture, &device->ini, spec->name, spec->required, registers,
                                   &options.register_count);
    if (!whole)
        return NULL;

    options.core = core_of(capture, device, core);
    tl_source_entry *source = tl_capture_add_source(
        capture, buffer,
        (tl_new_source){device->name, id, core ? core->cpu : -1, &options, device->ini.path});
    if (source && core)
        source->source.core_name = core->type;
    return source;
}
