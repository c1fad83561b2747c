#include "output/counts.h"

#include <inttypes.h>

void cli_counts_add_text(tl_text *out, const tl_capture *capture)
{
    const tl_counts_summary *summary = tl_capture_counts(capture);
    const tl_counted_binary *binary;
    if (!summary)
        return;
    tl_text_format(out, "  %" PRIu64 " recording%s, %" PRIu64 " with loss\n", summary->recordings,
                   summary->recordings == 1 ? "" : "s", summary->lossy_recordings);
    for (size_t i = 0; (binary = tl_capture_counted_binary(capture, i)); i++) {
        tl_text_add(out, "  code ");
        tl_text_add_shown(out, binary->name);
        if (*binary->build_id)
            tl_text_format(out, "  build ID %s", binary->build_id);
        if (binary->instructions)
            tl_text_format(out, "  %" PRIu64 " instructions", binary->instructions);
        if (binary->samples)
            tl_text_format(out, "  %" PRIu64 " samples", binary->samples);
        tl_text_add(out, "\n");
    }
}

void cli_counts_add_json(tl_json *json, const tl_capture *capture)
{
    const tl_counts_summary *summary = tl_capture_counts(capture);
    const tl_counted_binary *binary;
    if (!summary)
        return;
    tl_json_number(json, "recordings", summary->recordings);
    tl_json_number(json, "lossy_recordings", summary->lossy_recordings);
    tl_json_open(json, "binaries", "[");
    for (size_t i = 0; (binary = tl_capture_counted_binary(capture, i)); i++) {
        tl_json_open(json, NULL, "{");
        tl_json_string(json, "name", binary->name);
        tl_json_string(json, "path", binary->path);
        tl_json_string(json, "build_id", binary->build_id);
        tl_json_number(json, "instructions", binary->instructions);
        tl_json_number(json, "samples", binary->samples);
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
}
