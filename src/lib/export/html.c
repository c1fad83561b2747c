/* The report: the viewer's page, around one JSON object that stands for the server. */
#include "export/exporter.h"
#include "paths.h"
#include "viewer/figures.h"
#include "viewer/marks.h"
#include "viewer_json.h"

/* Many rows get fewer columns each, and so do many boxes, so that the page stays small. */
enum { USUAL_CELLS = 600000, USUAL_BOXES = 100000, MOST_COLUMNS = 2000, LEAST_COLUMNS = 50 };
enum { MOST_LINES = 200 };

static void add_status(tl_json *json, const tl_export *to, const tl_tracks *tracks)
{
    const tl_catalog *catalog = &to->analysis->flow.catalog;
    const char *const *warnings = to->options->warnings;
    tl_json_open(json, "status", "{");
    tl_json_open(json, "captures", "[");
    for (size_t i = 0; i < catalog->captures.count; i++)
        tl_page_name(json, NULL, tl_base_name(catalog->captures.items[i]->path));
    tl_json_close(json, "]");
    tl_page_axis(json, &tracks->axis);
    tl_json_open(json, "tracks", "[");
    for (size_t i = 0; i < tracks->entries.count; i++)
        tl_page_track(json, &tracks->entries.items[i]->track);
    tl_json_close(json, "]");
    tl_json_open(json, "warnings", "[");
    for (size_t i = 0; warnings && warnings[i]; i++)
        tl_json_string(json, NULL, warnings[i]);
    tl_json_close(json, "]}");
}

static void paint(void *user, tl_track_entry *track, const tl_item *item)
{
    tl_item_paint(user, track, item);
}

static void halve_width(tl_draft_answer *draft, tl_question *whole)
{
    tl_boxes fine = draft->boxes;
    whole->width /= 2;
    draft->boxes = (tl_boxes){.failed = fine.failed};
    tl_painter painter = tl_painter_start(draft, 0, whole->to, whole->width);
    for (size_t i = 0; i < fine.count; i++)
        tl_paint(&painter, &fine.items[i], 0);
    tl_painter_release(&painter);
    tl_vector_release(&fine);
}

static void add_picture(tl_json *json, tl_marks *marks)
{
    const tl_tracks *tracks = marks->tracks;
    size_t rows = 1;
    for (size_t i = 0; i < tracks->entries.count; i++)
        rows += tracks->entries.items[i]->track.rows;
    tl_question whole = {
        .to = tracks->axis.length,
        .width = (uint32_t)TL_MIN(TL_MAX(USUAL_CELLS / rows, LEAST_COLUMNS), MOST_COLUMNS)};
    tl_draft_answer draft = {0};
    tl_painter painter = tl_painter_start(&draft, 0, whole.to, whole.width);
    tl_marks_read(marks, paint, &painter);
    while (draft.boxes.count > USUAL_BOXES && whole.width >= 2 * LEAST_COLUMNS)
        halve_width(&draft, &whole);
    json->text->failed |= !tl_draft_answer_finish(&draft);
    tl_json_open(json, "picture", "{");
    tl_page_picture(json, &whole, &draft.answer);
    tl_json_close(json, "}");
    tl_painter_release(&painter);
    tl_draft_answer_release(&draft);
}

static void add_figures(tl_json *json, const tl_analysis *analysis, const tl_axis *axis)
{
    tl_draft_answer draft = {0};
    tl_figures_add_whole(&draft, analysis, axis->unit);
    json->text->failed |= !tl_draft_answer_finish(&draft);
    tl_json_open(json, "figures", "{");
    tl_page_figures(json, &draft.answer, true);
    tl_json_close(json, "}");
    tl_draft_answer_release(&draft);
}

static int by_heat(const void *one, const void *other)
{
    const tl_coverage *a = *(const tl_coverage *const *)one;
    const tl_coverage *b = *(const tl_coverage *const *)other;
    return a->instructions != b->instructions ? TL_COMPARE(b->instructions, a->instructions)
                                              : TL_COMPARE(a, b);
}

/* A count of -1 says that trace cannot tell whether the line ran. */
static void add_lines(tl_json *json, const tl_coverage_rows *rows)
{
    TL_VECTOR(const tl_coverage *) lines = {0};
    for (size_t i = 0; i < rows->count; i++)
        if (rows->items[i].instructions)
            tl_vector_add(&lines, &rows->items[i]);
    tl_vector_sort(&lines, by_heat);
    tl_json_number(json, "lineCount", lines.count);
    tl_json_open(json, "lines", "[");
    for (size_t i = 0; i < TL_MIN(lines.count, MOST_LINES); i++) {
        const tl_coverage *line = lines.items[i];
        size_t length = strlen(line->file);
        tl_json_open(json, NULL, "[");
        tl_page_name(json, NULL, line->file + (length - TL_MIN(length, TL_LONGEST_PAGE_NAME)));
        tl_json_number(json, NULL, line->line);
        tl_page_name(json, NULL, line->function->name);
        tl_json_number(json, NULL, line->instructions);
        tl_json_signed(json, NULL, line->is_uncertain && !line->count ? -1 : (int64_t)line->count);
        tl_json_close(json, "]");
    }
    tl_json_close(json, "]");
    json->text->failed |= lines.failed;
    tl_vector_release(&lines);
}

static const char *write_html(const tl_export *to)
{
    tl_analysis *analysis = to->analysis;
    const tl_page *page = tl_viewer_page();
    tl_tracks tracks = {.pool = analysis->timeline.pool};
    tl_marks marks = {&analysis->timeline, .tracks = &tracks};
    tl_json json = {to->text, false};
    tl_marks_read(&marks, NULL, NULL);
    tl_tracks_settle(&tracks);
    tl_page_head(to->text);
    tl_text_format(to->text,
                   "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
                   "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
                   "<style>\n%s</style>\n%s<script type=\"application/json\" id=\"data\">",
                   page->style, page->body);
    tl_json_open(&json, NULL, "{");
    add_status(&json, to, &tracks);
    add_picture(&json, &marks);
    add_figures(&json, analysis, &tracks.axis);
    add_lines(&json, &analysis->coverage);
    tl_text_format(to->text, "}</script>\n<script>\n%s</script>\n", page->script);
    tl_marks_release(&marks);
    return tl_export_why_no_timeline(to);
}

const tl_exporter tl_html_exporter = {{"html", "a browser, as one page", .is_timeline = true},
                                      TL_NEEDS_COVERAGE | TL_NEEDS_STACKS | TL_NEEDS_TIMELINE,
                                      write_html,
                                      .explains_time = true};
