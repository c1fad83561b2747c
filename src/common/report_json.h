/* The parts that the library's reports share with the program's other JSON. */
#ifndef TRACELOOM_COMMON_REPORT_JSON_H
#define TRACELOOM_COMMON_REPORT_JSON_H

#include "json.h"

#include <traceloom/report.h>

/* Adds "; " and the hint for a remedy, if there is one. */
static inline void tl_text_add_hint(tl_text *text, const char *remedy)
{
    const char *hint = tl_report_hint(remedy);
    if (hint)
        tl_text_format(text, "; %s", hint);
}

static inline void tl_json_warning(tl_json *json, const tl_warning *warning)
{
    tl_text message = {0};
    tl_text_add(&message, warning->message);
    tl_text_add_hint(&message, warning->remedy);
    tl_json_open(json, NULL, "{");
    tl_json_string(json, "code", warning->code);
    tl_json_string(json, "message", tl_text_string(&message));
    tl_json_close(json, "}");
    json->text->failed |= message.failed;
    tl_text_release(&message);
}

/* Ends an object with the warnings of captures that were read together. */
static inline void tl_json_end_report(tl_json *json, tl_capture *const *captures, size_t count)
{
    const tl_warning *warning;
    tl_json_open(json, "warnings", "[");
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; (warning = tl_capture_warning(captures[i], k)); k++)
            tl_json_warning(json, warning);
        if ((warning = tl_report_absence(captures, count, i)))
            tl_json_warning(json, warning);
    }
    tl_json_close(json, "]");
    tl_json_close(json, "}\n");
}

static inline void tl_json_missing_code(tl_json *json, tl_capture *const *captures, size_t count)
{
    tl_json_open(json, "missing", "[");
    for (size_t i = 0; i < count; i++) {
        const tl_health *health = tl_capture_health(captures[i]);
        for (size_t k = 0; k < health->missing_count; k++) {
            tl_json_open(json, NULL, "{");
            tl_json_string(json, "binary", health->missing[k].file->binary);
            tl_json_string(json, "problem", health->missing[k].file->problem);
            tl_json_real(json, "share", health->missing[k].share, 4);
            tl_json_close(json, "}");
        }
    }
    tl_json_close(json, "]");
}

#endif
