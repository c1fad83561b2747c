#include "formats/raw/raw.h"

#include "detect/alignment.h"
#include "detect/base.h"
#include "error.h"
#include "formats/raw/spec.h"

#include <inttypes.h>

typedef struct loader {
    tl_capture *capture;
    tl_buffer_entry *buffer;
    tl_sample sample;
    tl_list specs;           /* of tl_spec */
    tl_list mappings;        /* of tl_mapping */
    tl_decoder_options base; /* the image and the core */
    const char *core_name;
    bool core_is_given;
} loader;

static bool is_protocol(const tl_guess *guess, const char *one, const char *other)
{
    return guess->protocol &&
           (!strcmp(guess->protocol->name, one) || !strcmp(guess->protocol->name, other));
}

static void gather_addresses(loader *self, tl_table *addresses)
{
    for (unsigned id = 0; id <= TL_ID_LAST; id++) {
        tl_bytes bytes = tl_sample_bytes(&self->sample, id);
        tl_verdict verdict = bytes.size ? tl_guess_protocol(&self->base, bytes) : (tl_verdict){0};
        tl_decoder_options options = tl_guess_options(&verdict.guess, NULL);
        if (is_protocol(&verdict.guess, "etmv4", "ete"))
            self->capture->pool.failed |= !tl_base_gather(addresses, &options, bytes);
    }
}

static void find_base(loader *self, tl_user_file *given, tl_table *addresses)
{
    tl_capture *capture = self->capture;
    const char *path = given->module->path;
    if (given->module->machine == EM_AARCH64) {
        if (!addresses->count)
            gather_addresses(self, addresses);
        capture->pool.failed |= !tl_base_detect(given, addresses);
    }
    if (given->has_base)
        tl_capture_assume(capture, "--elf %s@0x%" PRIx64, path, given->base);
    else
        tl_capture_warn(capture, "unknown_base",
                        "%s is position-independent, and the trace does not show where it ran; "
                        "give --elf %s@BASE",
                        path, path);
}

static void place_code(loader *self, const tl_list *list, tl_image *image)
{
    tl_table addresses = {0};
    for (size_t i = 0; i < list->count; i++) {
        tl_user_file *given = list->items[i];
        if (!given->has_base && given->module->type == ET_DYN)
            find_base(self, given, &addresses);
        if (!self->core_name && !given->is_binary)
            self->core_name = tl_module_core(given->module);
        tl_user_file_place(self->capture, given, &self->mappings);
    }
    tl_table_release(&addresses);
    for (size_t i = 0; i < self->mappings.count; i++)
        self->capture->pool.failed |=
            tl_mapping_show(self->mappings.items[i], image) == TL_ERROR_MEMORY;
    self->base.image = image;
    if (self->core_name)
        tl_core_find(self->core_name, &self->base.core);
}

static const char *likely_core(const tl_verdict *verdict)
{
    bool older = is_protocol(&verdict->guess, "etmv3", "ptm");
    if (verdict->evidence.seen & TL_SEEN_LARGE_CORE || is_protocol(&verdict->guess, "ptm", "ete"))
        return older ? "ARMv7-A" : "ARM-AA64";
    return older ? "ARMv7-M" : "ARMv8-M";
}

static void add_source(loader *self, unsigned id, const tl_verdict *verdict, bool assumed)
{
    tl_capture *capture = self->capture;
    tl_pool *pool = &capture->pool;
    const char *core = is_protocol(&verdict->guess, "itm", "stm") ? NULL
                       : self->core_name                          ? self->core_name
                                                                  : likely_core(verdict);
    tl_decoder_options options = tl_guess_options(&verdict->guess, NULL);
    if (core)
        tl_core_find(core, &options.core);
    pool->failed |= verdict->evidence.failed;

    const char *name = tl_pool_format(pool, "%s_%u", options.protocol->name, id);
    tl_source_entry *source =
        tl_capture_add_source(capture, self->buffer, name, id, &options, capture->path);
    if (!source)
        return;
    source->source.core_name = core ? tl_pool_format(pool, "%s", core) : NULL;
    for (size_t i = 0; i < self->mappings.count; i++)
        tl_capture_show_code(capture, source, self->mappings.items[i]);

    const char *flag = tl_spec_text(pool, &verdict->guess, id);
    if (assumed)
        tl_capture_assume(capture, "--source %s", flag);
    if (core && !self->core_is_given)
        tl_capture_assume(capture, "--core %s", core);
    if (verdict->doubt)
        tl_capture_warn(capture, "ambiguous_setting",
                        "%s: ID 0x%x: the %s cannot be told, and it changes the result; using "
                        "--source %s, but --source %s fits as well",
                        capture->path, id, verdict->doubt, flag,
                        tl_spec_text(pool, &verdict->rival, id));
}

static void add_from_spec(loader *self, unsigned id, tl_spec *spec, tl_bytes bytes)
{
    tl_verdict verdict = tl_guess_settings(&spec->guess, &self->base, bytes);
    bool whole = spec->guess.fixed + 1 == 1U << spec->guess.register_count && (spec->has_id || !id);
    spec->used = true;
    add_source(self, id, &verdict, !whole);
}

/* The spec for this ID, or else with no ID and a protocol like the guess's. */
static tl_spec *find_spec(const loader *self, unsigned id, const tl_guess *like)
{
    tl_spec *spec;
    for (size_t i = 0; (spec = tl_list_at(&self->specs, i)); i++) {
        if (like ? !spec->has_id && spec->guess.protocol->id_register &&
                       !strcmp(spec->guess.protocol->id_register, like->protocol->id_register)
                 : spec->has_id && spec->id == id)
            return spec;
    }
    return NULL;
}

/* Damage makes up IDs that have a few bytes each, and nearly any bytes pass for ITM. */
static bool is_stray(const loader *self, const tl_verdict *verdict, size_t size)
{
    size_t total = 0;
    for (unsigned id = 0; id <= TL_ID_LAST; id++)
        total += self->sample.ids[id].size;
    const tl_evidence *evidence = &verdict->evidence;
    return is_protocol(&verdict->guess, "itm", "itm") && 2 * size < total &&
           (2 * evidence->packets < (int64_t)evidence->bytes || (size < 64 && 10 * size < total));
}

/* `spare_id` is the largest that no source has taken. */
static void add_unused_specs(loader *self, unsigned spare_id)
{
    tl_spec *spec;
    for (size_t i = 0; (spec = tl_list_at(&self->specs, i)); i++) {
        if (!spec->used && !spec->has_id && spare_id != TL_ID_UNKNOWN)
            add_from_spec(self, spare_id, spec, tl_sample_bytes(&self->sample, spare_id));
        else if (!spec->used)
            tl_capture_warn(
                self->capture, "unused_source",
                "%s: no trace ID fits --source %s; give its ID with id=N, and check --framing",
                self->capture->path, spec->guess.protocol->name);
    }
}

static void add_sources(loader *self)
{
    bool framed = self->buffer->buffer.framing != TL_FRAMING_NONE;
    unsigned spare_id = TL_ID_UNKNOWN;
    for (unsigned id = framed; id <= (framed ? TL_ID_LAST : 0); id++) {
        tl_bytes bytes = tl_sample_bytes(&self->sample, id);
        tl_spec *spec = framed ? find_spec(self, id, NULL) : tl_list_at(&self->specs, 0);
        tl_verdict verdict =
            bytes.size && !spec ? tl_guess_protocol(&self->base, bytes) : (tl_verdict){0};
        bool found = verdict.guess.protocol && !is_stray(self, &verdict, bytes.size);
        if (found)
            spec = find_spec(self, id, &verdict.guess);
        if (spec)
            add_from_spec(self, spec->has_id ? spec->id : id, spec, bytes);
        else if (found)
            add_source(self, id, &verdict, true);
        else if (bytes.size &&
                 (spare_id == TL_ID_UNKNOWN || bytes.size > self->sample.ids[spare_id].size))
            spare_id = id;
    }
    add_unused_specs(self, spare_id);
}

static int parse_specs(loader *self, tl_error *error)
{
    tl_pool *pool = &self->capture->pool;
    int status = TL_OK;
    for (const char *const *text = self->capture->options.sources; text && *text && status == TL_OK;
         text++) {
        tl_spec *spec = tl_list_add_new(&self->specs, pool, sizeof *spec);
        status = spec ? tl_spec_parse(pool, *text, spec, error) : tl_fail_memory(error);
    }
    return status;
}

int tl_raw_load(tl_capture *capture, tl_file *file, tl_bytes head,
                const tl_framing_request *framing, const tl_list *given, tl_error *error)
{
    loader self = {.capture = capture,
                   .core_name = capture->options.core,
                   .core_is_given = capture->options.core};
    int status = parse_specs(&self, error);
    if (status != TL_OK)
        return status;

    double quality;
    tl_layout layout = tl_framing_detect(head, framing, &quality, &capture->pool.failed);
    if (!framing->has_framing || layout.offset != framing->layout.offset)
        tl_capture_assume(capture, "--framing %s", tl_layout_text(&capture->pool, layout));
    if (!(self.buffer = tl_capture_add_buffer(capture, "trace", layout.framing)))
        return TL_OK;
    tl_buffer_add_extent(capture, self.buffer, (tl_extent){.file = file, .length = file->size});

    tl_image *image = tl_image_new();
    tl_sample_split(&self.sample, head, layout);
    if (image) {
        place_code(&self, given, image);
        add_sources(&self);
        tl_alignment_repair(capture, self.buffer, layout.offset, false);
    }
    capture->pool.failed |= !image || self.sample.failed;
    tl_sample_release(&self.sample);
    tl_image_free(image);
    return TL_OK;
}
