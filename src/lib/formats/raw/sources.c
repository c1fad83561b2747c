#include "formats/raw/sources.h"

#include "code/view.h"
#include "detect/candidates.h"
#include "error.h"

static void release_image(void *image)
{
    tl_image_free(image);
}

tl_raw_sources *tl_raw_sources_new(tl_capture *capture, tl_error *error)
{
    tl_pool *pool = &capture->pool;
    const tl_capture_options *options = &capture->options;
    tl_raw_sources *self = tl_pool_new(pool, sizeof *self);
    if (!self || !(self->image = tl_view_image(&self->code)) ||
        !tl_capture_own(capture, self->image, release_image)) {
        tl_fail_memory(error);
        return NULL;
    }
    self->capture = capture;
    self->core_is_given = options->core;
    self->core_name = options->core ? tl_pool_format(pool, "%s", options->core) : NULL;
    for (const char *const *text = options->sources; text && *text; text++) {
        tl_spec *spec = tl_pool_add_new(pool, &self->specs);
        if ((spec ? tl_spec_parse(pool, *text, spec, error) : tl_fail_memory(error)) != TL_OK)
            return NULL;
    }
    return self;
}

tl_spec *tl_raw_spec_with_id(const tl_raw_sources *self, unsigned id)
{
    tl_spec *spec;
    for (size_t i = 0; (spec = tl_vector_at(&self->specs, i)); i++)
        if (spec->has_id && spec->id == id)
            return spec;
    return NULL;
}

tl_spec *tl_raw_spec_like(const tl_raw_sources *self, const tl_protocol *protocol)
{
    tl_spec *spec;
    for (size_t i = 0; (spec = tl_vector_at(&self->specs, i)); i++) {
        const char *family = spec->guess.protocol->id_register;
        if (!spec->has_id && family && !strcmp(family, protocol->id_register))
            return spec;
    }
    return NULL;
}

static const char *core_of(const tl_raw_sources *self, const tl_verdict *verdict)
{
    if (!(verdict->guess.protocol->traits & TL_PROTOCOL_INSTRUCTIONS))
        return NULL;
    const tl_candidate *candidate = tl_candidate_of(verdict->guess.protocol);
    return self->core_name                               ? self->core_name
           : verdict->evidence.seen & TL_SEEN_LARGE_CORE ? candidate->large_core
                                                         : candidate->small_core;
}

static bool is_fully_stated(const tl_spec *spec, unsigned id)
{
    return spec && spec->guess.fixed + 1 == 1U << spec->guess.register_count &&
           (spec->has_id || !id);
}

tl_source_entry *tl_raw_add_settled(tl_raw_sources *self, unsigned id, const tl_verdict *verdict,
                                    tl_spec *spec)
{
    tl_capture *capture = self->capture;
    tl_pool *pool = &capture->pool;
    const char *core = core_of(self, verdict);
    tl_decoder_options options = tl_guess_options(&verdict->guess, NULL);
    if (core)
        tl_core_find(core, &options.core);
    pool->failed |= verdict->evidence.failed;
    if (spec)
        spec->used = true;

    const char *name = tl_pool_format(pool, "%s_%u", options.protocol->name, id);
    tl_source_entry *source = tl_capture_add_source(
        capture, self->buffer, (tl_new_source){name, id, -1, &options, capture->path});
    if (!source)
        return NULL;
    source->source.core_name = core ? tl_pool_format(pool, "%s", core) : NULL;
    source->code = self->code;

    const char *flag = tl_spec_text(pool, &verdict->guess, id);
    if (!is_fully_stated(spec, id))
        tl_capture_assume(capture, "--source %s", flag);
    if (core && !self->core_is_given)
        tl_capture_assume(capture, "--core %s", core);
    if (verdict->doubt) {
        tl_capture_warn(capture, "ambiguous_setting",
                        "%s: ID 0x%x: the %s cannot be told, and it changes the result; using "
                        "%s, but %s fits as well",
                        capture->path, id, verdict->doubt, flag,
                        tl_spec_text(pool, &verdict->rival, id));
        tl_capture_suggest(capture, "state_source");
    }
    return source;
}

tl_source_entry *tl_raw_add_source(tl_raw_sources *self, unsigned id, const tl_identity *identity,
                                   tl_bytes bytes, tl_spec *spec)
{
    tl_verdict verdict =
        spec ? tl_guess_settings(&spec->guess, &self->base, tl_identity_bytes(identity, bytes))
             : tl_identity_settle(identity, &self->base, bytes);
    return tl_raw_add_settled(self, id, &verdict, spec);
}

static bool has_kin(const tl_buffer_entry *buffer, const tl_protocol *protocol)
{
    for (size_t i = 0; i < buffer->sources.count; i++)
        if (tl_are_kin(buffer->sources.items[i]->options.protocol, protocol))
            return true;
    return false;
}

tl_source_entry *tl_raw_find_source(void *sources, unsigned id, const uint8_t *bytes, size_t size,
                                    bool is_all)
{
    tl_raw_sources *self = sources;
    if (id > TL_ID_LAST || size <= self->stray_sizes[id])
        return NULL;
    tl_bytes own = {bytes, size};
    tl_identity identity = tl_identify(own);
    const tl_protocol *protocol = identity.guess.protocol;
    self->capture->pool.failed |= identity.failed;
    if (!protocol || !tl_identity_is_source(&identity) ||
        (!is_all && !tl_identity_is_firm(&identity)) ||
        (has_kin(self->buffer, protocol) && tl_identity_is_stray(&identity, size)))
        return NULL;
    return tl_raw_add_source(self, id, &identity, own, tl_raw_spec_like(self, protocol));
}
