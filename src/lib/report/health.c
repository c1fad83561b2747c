/* The report of totals and losses. */
#include "fates.h"
#include "report/report.h"

#include <inttypes.h>
#include <traceloom/protocol.h>

static void add_source(tl_json *json, const char *capture, const tl_source *source)
{
    const tl_totals *totals = source->totals;
    char digest[17];
    snprintf(digest, sizeof digest, "%016" PRIx64, totals->path_digest);
    tl_json_open(json, NULL, "{");
    tl_json_number(json, "id", source->id);
    tl_json_string(json, "protocol", source->options->protocol->name);
    tl_json_string(json, "name", source->name);
    tl_json_string(json, "capture", capture);
    tl_json_string(json, "buffer", source->buffer->name);
    if (source->cpu >= 0)
        tl_json_signed(json, "cpu", source->cpu);
    tl_json_number(json, "bytes", source->bytes);
    tl_json_number(json, "instructions", totals->instructions);
    tl_json_number(json, "ranges", totals->elements[TL_ELEMENT_RANGE]);
    tl_json_number(json, "exceptions", totals->elements[TL_ELEMENT_EXCEPTION]);
    tl_json_string(json, "path_digest", digest);
    tl_json_open(json, "elements", "{");
    for (unsigned kind = 0; kind < TL_KIND_COUNT; kind++)
        if (totals->elements[kind] && kind != TL_ELEMENT_TEXT)
            tl_json_number(json, tl_element_kind_name(kind), totals->elements[kind]);
    tl_json_close(json, "}");
    tl_json_open(json, "gaps", "{");
    for (unsigned reason = 0; reason < TL_GAP_REASON_COUNT; reason++)
        if (totals->gaps[reason])
            tl_json_number(json, tl_gap_reason_name(reason), totals->gaps[reason]);
    tl_json_close(json, "}");
    tl_json_close(json, "}");
}

static void add_buffer(tl_json *json, const tl_buffer *buffer)
{
    tl_json_open(json, NULL, "{");
    tl_json_string(json, "name", buffer->name);
    tl_json_number(json, "bytes", tl_buffer_bytes_met(buffer));
    for (size_t i = 0; i < TL_BYTE_FATES; i++)
        tl_json_number(json, tl_byte_fate_name(i), buffer->fates[i]);
    tl_json_close(json, "}");
}

char *tl_report_health(tl_capture *const *captures, size_t count, const char *const *names,
                       tl_error *error)
{
    tl_json json = {.text = &(tl_text){0}};
    const tl_source *source;
    const tl_buffer *buffer;
    bool is_lossy = false;
    bool is_empty = true;
    tl_json_open(&json, NULL, "{");
    tl_json_open(&json, "sources", "[");
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; (source = tl_capture_source(captures[i], k)); k++)
            add_source(&json, names[i], source);
    tl_json_close(&json, "]");
    tl_json_open(&json, "buffers", "[");
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; (buffer = tl_capture_buffer(captures[i], k)); k++)
            add_buffer(&json, buffer);
        is_lossy |=
            tl_capture_health(captures[i])->is_lossy || tl_report_absence(captures, count, i);
        is_empty &= tl_capture_health(captures[i])->is_empty;
    }
    tl_json_close(&json, "]");
    tl_json_flag(&json, "lossy", is_lossy);
    tl_json_flag(&json, "empty", is_empty);
    tl_json_missing_code(&json, captures, count);
    return tl_report_end(&json, captures, count, error);
}
