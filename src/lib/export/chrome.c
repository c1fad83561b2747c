/* The timeline as Chrome's trace events. */
#include "export/exporter.h"
#include "json.h"

typedef struct writer {
    const tl_export *to;
    tl_json json;
} writer;

static void open_event(writer *self, const char *phase, const char *name, const tl_track *track)
{
    tl_json *json = &self->json;
    tl_json_open(json, NULL, "\n{");
    tl_json_string(json, "ph", phase);
    tl_json_string(json, "name", name);
    tl_json_number(json, "pid", tl_export_process_number(track));
    tl_json_number(json, "tid", tl_export_thread_number(self->to, track));
}

static void write_label(writer *self, const char *kind, const char *label, const tl_track *track)
{
    open_event(self, "M", kind, track);
    tl_json_open(&self->json, "args", "{");
    tl_json_string(&self->json, "name", label);
    tl_json_close(&self->json, "}}");
}

static void write_mark(void *user, const tl_track *track, const tl_mark *mark, const char *name)
{
    enum { EXACT_DIGITS = 17 };
    static const char *const phases[] = {[TL_MARK_BEGIN] = "B",
                                         [TL_MARK_END] = "E",
                                         [TL_MARK_INSTANT] = "i",
                                         [TL_MARK_COUNTER] = "C"};
    writer *self = user;
    tl_json *json = &self->json;
    if (mark->kind >= TL_COUNT(phases) || !isfinite(mark->value))
        return;
    open_event(self, phases[mark->kind], name, track);
    tl_json_thousandths(json, "ts", mark->time);
    if (mark->kind == TL_MARK_COUNTER) {
        tl_json_open(json, "args", "{");
        tl_json_real(json, "value", mark->value, EXACT_DIGITS);
        tl_json_close(json, "}");
    } else if (mark->kind == TL_MARK_INSTANT) {
        tl_json_string(json, "s", "t");
    }
    tl_json_close(json, "}");
    tl_output_drain(self->to->output);
}

static const char *write_chrome(const tl_export *to)
{
    tl_timeline *timeline = &to->analysis->timeline;
    writer self = {to, {to->text, false}};
    tl_json_open(&self.json, NULL, "{");
    tl_json_string(&self.json, "displayTimeUnit", "ns");
    tl_json_open(&self.json, "otherData", "{");
    tl_json_string(&self.json, "time", timeline->remark);
    tl_json_close(&self.json, "}");
    tl_json_open(&self.json, "traceEvents", "[");
    for (size_t i = 0; i < timeline->shown_count; i++) {
        const tl_track *track = timeline->tracks.items[i];
        write_label(&self, "process_name", track->group.label, track);
        write_label(&self, "thread_name", track->name, track);
    }
    tl_timeline_replay(timeline, write_mark, &self);
    tl_json_close(&self.json, "\n]}\n");
    return tl_export_why_no_timeline(to);
}

const tl_exporter tl_chrome_exporter = {
    {"chrome", "Perfetto and other viewers, as JSON", .is_timeline = true},
    TL_NEEDS_STACKS | TL_NEEDS_TIMELINE,
    .write = write_chrome};
