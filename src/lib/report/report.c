#include "report/report.h"

#include "error.h"
#include "health/review.h"

void tl_report_free(char *report)
{
    free(report);
}

char *tl_report_take(tl_text *text, tl_error *error)
{
    tl_text_string(text);
    if (!text->failed)
        return text->bytes;
    tl_text_release(text);
    tl_fail_memory(error);
    return NULL;
}

char *tl_report_end(tl_json *json, tl_capture *const *captures, size_t count, tl_error *error)
{
    tl_json_end_report(json, captures, count);
    return tl_report_take(json->text, error);
}

static bool has_any_trace(tl_capture *const *captures, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!tl_capture_health(captures[i])->is_empty)
            return true;
    return false;
}

const tl_warning *tl_report_absence(tl_capture *const *captures, size_t count, size_t index)
{
    static const tl_warning unexplained = {
        "empty_capture", "a capture has no trace that could be decoded", true, ""};
    tl_capture *capture = captures[index];
    if (!tl_capture_health(capture)->is_empty || !has_any_trace(captures, count))
        return NULL;
    const tl_warning *cause = NULL;
    const tl_warning *finding;
    for (size_t i = 0; (finding = tl_capture_finding(capture, i)); i++) {
        if (!strcmp(finding->remedy, "check_filters") || !strcmp(finding->remedy, "list_sources"))
            return NULL;
        cause = cause && *cause->remedy ? cause : finding;
    }
    tl_pool *pool = &capture->review->pool;
    tl_warning *warning = tl_pool_new(pool, sizeof *warning);
    if (!warning)
        return &unexplained;
    *warning = unexplained;
    warning->message =
        tl_pool_format(pool, "%s has no trace that could be decoded%s%s%s", capture->path,
                       cause ? " (" : "", cause ? cause->message : "", cause ? ")" : "");
    warning->remedy = cause ? cause->remedy : "";
    return warning;
}
