/* A bare dump of a trace buffer or of a port's bytes. */
#include "detect/base.h"
#include "detect/candidates.h"
#include "error.h"
#include "formats/raw/forms.h"
#include "formats/raw/mtb.h"
#include "formats/raw/sources.h"
#include "formats/raw/survey.h"
#include "formats/text/buffer.h"

#include <inttypes.h>

/* Trace that fits this well outweighs pairs of addresses that the code does not bear out. */
static const double good_share = 0.9;

typedef struct loader {
    tl_capture *capture;
    tl_raw_sources *sources;
    const tl_explanation *found;
} loader;

static void gather_addresses(loader *self, tl_table *addresses)
{
    for (unsigned id = 0; id <= TL_ID_LAST; id++) {
        tl_decoder_options options = tl_guess_options(&self->found->identities[id].guess, NULL);
        if (options.protocol &&
            tl_candidate_of(options.protocol)->traits & TL_CANDIDATE_ETM4_PACKETS)
            self->capture->pool.failed |=
                !tl_base_gather(addresses, &options, tl_sample_bytes(&self->found->sample, id));
    }
}

static void find_base(loader *self, tl_user_file *file, tl_table *addresses)
{
    tl_capture *capture = self->capture;
    const char *path = file->binary->path;
    if (file->binary->machine == EM_AARCH64) {
        if (!addresses->count)
            gather_addresses(self, addresses);
        capture->pool.failed |= !tl_base_detect(file, addresses);
    }
    if (file->has_base)
        tl_capture_assume(capture, "--elf %s@0x%" PRIx64, path, file->base);
    else
        tl_capture_warn(capture, "unknown_base",
                        "%s is position-independent, and the trace does not show where it ran",
                        path);
    if (!file->has_base)
        tl_capture_suggest(capture, "give_base");
}

static void place_code(loader *self)
{
    tl_raw_sources *sources = self->sources;
    tl_table addresses = {0};
    for (size_t i = 0; i < self->capture->user_files.count; i++) {
        tl_user_file *file = &self->capture->user_files.items[i];
        if (!file->has_base && file->binary->type == ET_DYN)
            find_base(self, file, &addresses);
        if (!sources->core_name && !file->is_plain)
            sources->core_name = tl_binary_core(file->binary);
        tl_user_file_place(self->capture, file, &sources->code);
    }
    tl_table_release(&addresses);
    sources->base.image = sources->image;
    if (sources->core_name)
        tl_core_find(sources->core_name, &sources->base.core);
}

static void add_source(loader *self, unsigned id, tl_spec *spec)
{
    tl_raw_add_source(self->sources, spec && spec->has_id ? spec->id : id,
                      &self->found->identities[id], tl_sample_bytes(&self->found->sample, id),
                      spec);
}

/* `spare_id` is the largest that no source has taken. */
static void add_unused_specs(loader *self, unsigned spare_id)
{
    tl_spec *spec;
    for (size_t i = 0; (spec = tl_vector_at(&self->sources->specs, i)); i++) {
        if (!spec->used && !spec->has_id && spare_id != TL_ID_UNKNOWN)
            add_source(self, spare_id, spec);
        if (spec->used)
            continue;
        tl_capture_warn(self->capture, "unused_source", "%s: no trace ID fits the source %s",
                        self->capture->path, spec->guess.protocol->name);
        tl_capture_suggest(self->capture, "state_id");
    }
}

static void add_sources(loader *self)
{
    const tl_explanation *found = self->found;
    const tl_text *ids = found->sample.ids;
    bool framed = found->layout.framing != TL_FRAMING_NONE;
    unsigned spare_id = TL_ID_UNKNOWN;
    for (unsigned id = framed; id <= (framed ? TL_ID_LAST : 0); id++) {
        const tl_protocol *protocol = found->is_trace ? found->identities[id].guess.protocol : NULL;
        tl_spec *spec = framed ? tl_raw_spec_with_id(self->sources, id)
                               : tl_vector_at(&self->sources->specs, 0);
        self->sources->stray_sizes[id] = found->is_stray[id] ? ids[id].size : 0;
        if (spec || protocol)
            add_source(self, id, spec ? spec : tl_raw_spec_like(self->sources, protocol));
        else if (ids[id].size && (spare_id == TL_ID_UNKNOWN || ids[id].size > ids[spare_id].size))
            spare_id = id;
    }
    add_unused_specs(self, spare_id);
}

static void state_layout(tl_capture *capture, const tl_explanation *found,
                         const tl_framing_request *request)
{
    const char *layout = tl_layout_text(&capture->pool, found->layout);
    if (!request->has_framing || found->layout.offset != request->layout.offset)
        tl_capture_assume(capture, "--framing %s", layout);
    if (!found->has_rival)
        return;
    tl_capture_warn(capture, "ambiguous_framing",
                    "%s: the framing cannot be told, and it changes the result; using %s, but %s "
                    "fits as well",
                    capture->path, layout,
                    found->rival.framing == TL_FRAMING_FRAMES && !found->rival.offset
                        ? "frames,offset=0"
                        : tl_layout_text(&capture->pool, found->rival));
    tl_capture_suggest(capture, "state_framing");
}

/* A protocol that needs no sync packet would make writes out of whatever comes before its trace. */
static void add_extent(loader *self, tl_buffer_entry *buffer, const tl_opening *opening)
{
    const tl_identity *identity = &self->found->identities[0];
    tl_file *file = opening->file;
    bool is_guessed = self->found->is_trace && identity->guess.protocol &&
                      !self->sources->specs.count && !self->capture->options.write_pointer;
    uint64_t start =
        is_guessed ? tl_raw_skip_junk(opening, identity, &self->capture->pool.failed) : 0;
    buffer->buffer.length = buffer->buffer.outside_lost = start;
    tl_buffer_add_extent(
        self->capture, buffer,
        (tl_extent){.file = file, .position = start, .length = file->size - start});
    if (!start)
        return;
    tl_capture_lose(self->capture, "not_trace",
                    "%s: the first %" PRIu64 " bytes are not trace, and are left out", file->path,
                    start);
    tl_capture_suggest(self->capture, "state_anyway");
}

static void add_buffer(loader *self, const tl_opening *opening)
{
    tl_capture *capture = self->capture;
    tl_layout layout = self->found->layout;
    tl_buffer_entry *buffer = tl_capture_add_buffer(capture, "trace", layout.framing);
    if (!buffer)
        return;
    add_extent(self, buffer, opening);
    self->sources->buffer = buffer;
    state_layout(capture, self->found, &opening->framing);
    add_sources(self);
    buffer->first_frame = layout.offset;
    buffer->trusts_frames = opening->has_made_frames;
    buffer->may_wrap = true;
    tl_buffer_fit_dump(capture, buffer, opening);
    buffer->find_source = tl_raw_find_source;
    buffer->finder = self->sources;
}

static int refuse_form(const tl_form *form, const char *path, tl_error *error)
{
    return tl_suggest(error, form->remedy,
                      tl_fail(error, TL_ERROR_FORMAT, "%s is %s", path, form->name));
}

/* Says what came nearest to being trace. */
static int refuse(const loader *self, const tl_file *file, uint64_t searched, tl_error *error)
{
    const tl_explanation *found = self->found;
    tl_pool *pool = &self->capture->pool;
    size_t size = found->sample.ids[found->main_id].size;
    const char *extent = tl_pool_format(pool, "%s%" PRIu64 " bytes",
                                        searched < file->size ? "the first " : "its ", searched);
    if (!found->main_id || size < searched / 16)
        tl_fail(error, TL_ERROR_FORMAT,
                "%s is not trace: no framing or protocol fits %s, and no sync point leads anywhere",
                file->path, extent);
    else
        tl_fail(
            error, TL_ERROR_FORMAT,
            "%s: no trace was found in %s; framing %s from offset %u gives %zu bytes on ID 0x%x, "
            "but no sync point, which instruction trace needs",
            file->path, extent, tl_framing_name(found->layout.framing), found->layout.offset, size,
            found->main_id);
    return tl_suggest(error, "state_anyway", TL_ERROR_FORMAT);
}

/* Looking for an MTB reads all of the head, which a long trace of another kind is spared. */
static bool may_be_mtb(const loader *self, const tl_opening *opening, bool fits_well)
{
    enum { SHORT_FILE = 64 << 10 };
    const tl_framing_request *request = &opening->framing;
    return !self->sources->specs.count &&
           (!request->has_framing || request->layout.framing == TL_FRAMING_NONE) &&
           (!fits_well ||
            (self->found->layout.framing == TL_FRAMING_NONE && opening->file->size <= SHORT_FILE));
}

static int add_trace(loader *self, const tl_opening *opening, uint64_t searched, tl_error *error)
{
    const tl_explanation *found = self->found;
    bool fits_well = found->is_trace && found->share > good_share;
    bool is_stated = tl_raw_mtb_spec(self->sources);
    tl_raw_mtb mtb = {0};
    int status = TL_OK;
    place_code(self);
    if (is_stated || may_be_mtb(self, opening, fits_well))
        mtb = tl_raw_mtb_find(self->sources, opening);
    if (is_stated || (fits_well ? mtb.span.is_proven : mtb.span.is_likely))
        status = tl_raw_mtb_load(self->sources, &mtb, opening->file, error);
    else if (!found->is_trace && !self->sources->specs.count && opening->head.size)
        status = refuse(self, opening->file, searched, error);
    else
        add_buffer(self, opening);
    tl_raw_mtb_release(&mtb);
    return status;
}

static int load(tl_capture *capture, const tl_opening *opening, tl_error *error)
{
    const tl_form *form = tl_form_find(opening->head);
    if (form)
        return refuse_form(form, opening->file->path, error);
    tl_error problem;
    error = error ? error : &problem;
    loader self = {.capture = capture, .sources = tl_raw_sources_new(capture, error)};
    if (!self.sources)
        return error->status;

    uint64_t searched;
    tl_explanation *found = tl_raw_survey(opening, capture->options.write_pointer, &searched);
    self.found = found;
    int status = found ? add_trace(&self, opening, searched, error) : tl_fail_memory(error);
    tl_explanation_free(found);
    return status;
}

bool tl_raw_can_decide(const tl_capture *capture, const tl_opening *opening)
{
    const tl_form *form = tl_form_find(opening->head);
    if (form)
        return true;
    const char *const *specs = capture->options.sources;
    const tl_framing_request *request = &opening->framing;
    if (specs && *specs && request->has_framing &&
        (request->has_offset || request->layout.framing != TL_FRAMING_FRAMES))
        return true;
    tl_explanation *found = tl_explain(&(tl_windows){{opening->head}, 1}, request);
    bool is_decided = !found || tl_explanation_is_firm(found);
    tl_explanation_free(found);
    return is_decided;
}

const tl_capture_kind tl_raw_capture = {"raw", NULL, NULL, load, .head_size = TL_HEAD_BYTES};
