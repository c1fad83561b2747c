/* Saying what a reading met in each buffer and source, for when it has given nothing. */
#include "health/review.h"

#include <inttypes.h>

__attribute__((format(printf, 4, 5))) static void add(tl_review *review, const char *code,
                                                      const char *remedy, const char *format, ...)
{
    tl_warning *finding = tl_pool_add_new(&review->pool, &review->findings);
    if (!finding)
        return;
    va_list arguments;
    va_start(arguments, format);
    *finding =
        (tl_warning){code, tl_pool_format_list(&review->pool, format, arguments), false, remedy};
    va_end(arguments);
}

static void explain_source(tl_review *review, const tl_source *source)
{
    const tl_tally *tally = &review->tallies.items[source->index];
    const tl_occurrences *missing = &tally->gaps[TL_GAP_MISSING_CODE];
    const char *name =
        tl_pool_format(&review->pool, "ID 0x%x, %s", source->id, source->options->protocol->name);
    if (!source->bytes)
        add(review, "source", "", "%s: no bytes; check the trace ID", name);
    else if (missing->count)
        add(review, "source", "place_code",
            "%s: trace was found, but no image covers addresses such as 0x%" PRIx64, name,
            missing->first_address);
    else if (tally->has_unselected && !tl_tally_count(tally, true))
        add(review, "source", "check_filters", "%s: nothing passes the filters", name);
    else if (tl_tally_count(tally, false))
        add(review, "source", "", "%s: %" PRIu64 " elements", name, tl_tally_count(tally, false));
    else
        add(review, "source", "check_protocol",
            "%s: no sync point that leads anywhere in %" PRIu64 " bytes", name, source->bytes);
}

static void explain_buffer(const tl_capture *capture, const tl_buffer_entry *entry)
{
    tl_review *review = capture->review;
    const tl_buffer *buffer = &entry->buffer;
    if (!buffer->length) {
        add(review, "buffer", "", "%s: buffer %s is empty", capture->path, buffer->name);
        return;
    }
    const char *ids = tl_review_list_ids(&review->pool, entry, true);
    const char *lack =
        buffer->framing == TL_FRAMING_NONE ? "" : "; no trace ID was found, so check the framing";
    add(review, "buffer", "", "%s: %" PRIu64 " bytes with framing %s%s%s", buffer->path,
        buffer->bytes_read, tl_framing_name(buffer->framing), *ids ? "; trace IDs: " : lack, ids);
    for (size_t i = 0; i < entry->sources.count; i++)
        explain_source(review, &entry->sources.items[i]->source);
}

static void explain(const tl_capture *capture)
{
    const tl_capture_options *options = &capture->options;
    for (size_t i = 0; i < capture->buffers.count; i++)
        explain_buffer(capture, capture->buffers.items[i]);
    if (capture->sources.count)
        return;
    if (options->id_count || options->only_cpu_count)
        add(capture->review, "no_source", "list_sources", "%s: no source has the %s that was given",
            capture->path, options->id_count ? "ID" : "CPU");
    else
        add(capture->review, "no_source", "check_protocol",
            "%s: no source can be decoded; in a raw file, no protocol's sync point was found",
            capture->path);
}

const tl_warning *tl_capture_finding(tl_capture *capture, size_t index)
{
    if (!capture->review->findings.count)
        explain(capture);
    return tl_vector_at(&capture->review->findings, index);
}
