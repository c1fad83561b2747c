/* The timeline as Chrome's trace events. */
#include "export/exporter.h"
#include "json.h"

typedef struct name_place {
    size_t start;
    size_t size; /* This is 0 until the name is first written. */
} name_place;

/* Millions of events have the same few names and tracks, so those parts are made only once. */
typedef struct writer {
    const tl_export *to;
    tl_json json;
    tl_text names;
    TL_VECTOR(name_place) name_places; /* These go by the name's number. */
    const tl_track *track;
    tl_text track_fields;
} writer;

/* A name with the number 0 is used only once. */
static void add_name(writer *self, uint32_t number, const char *name)
{
    tl_text *text = self->to->text;
    if (!number || !tl_vector_extend(&self->name_places, (size_t)number + 1)) {
        tl_json_quote(text, name, strlen(name));
        return;
    }
    name_place *place = &self->name_places.items[number];
    if (!place->size) {
        place->start = self->names.size;
        tl_json_quote(&self->names, name, strlen(name));
        place->size = self->names.size - place->start;
        text->failed |= self->names.failed;
    }
    if (place->size)
        tl_text_add_bytes(text, self->names.bytes + place->start, place->size);
}

static void add_track(writer *self, const tl_track *track)
{
    if (self->track != track) {
        tl_json fields = {&self->track_fields, .needs_comma = true};
        self->track = track;
        self->track_fields.size = 0;
        tl_json_number(&fields, "pid", tl_export_process_number(track));
        tl_json_number(&fields, "tid", tl_export_thread_number(self->to, track));
        self->to->text->failed |= self->track_fields.failed;
    }
    tl_text_add_bytes(self->to->text, self->track_fields.bytes, self->track_fields.size);
}

static void open_event(writer *self, char phase, uint32_t number, const char *name,
                       const tl_track *track)
{
    tl_text *text = self->to->text;
    tl_json_key(&self->json, NULL);
    tl_text_add(text, "\n{\"ph\":\"");
    tl_text_add_bytes(text, &phase, 1);
    tl_text_add(text, "\",\"name\":");
    add_name(self, number, name);
    add_track(self, track);
}

static void write_label(writer *self, const char *kind, const char *label, const tl_track *track)
{
    open_event(self, 'M', 0, kind, track);
    tl_json_open(&self->json, "args", "{");
    tl_json_string(&self->json, "name", label);
    tl_json_close(&self->json, "}}");
}

static void write_mark(void *user, const tl_track *track, const tl_mark *mark, const char *name)
{
    enum { EXACT_DIGITS = 17 };
    static const char phases[] = {[TL_MARK_BEGIN] = 'B',
                                  [TL_MARK_END] = 'E',
                                  [TL_MARK_INSTANT] = 'i',
                                  [TL_MARK_COUNTER] = 'C'};
    writer *self = user;
    tl_json *json = &self->json;
    if (mark->kind >= TL_COUNT(phases) || !isfinite(mark->value))
        return;
    open_event(self, phases[mark->kind], mark->name, name, track);
    tl_text_add(json->text, ",\"ts\":");
    tl_json_thousandths(&(tl_json){.text = json->text}, NULL, mark->time);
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
    writer self = {to, .json.text = to->text};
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
    tl_text_release(&self.names);
    tl_vector_release(&self.name_places);
    tl_text_release(&self.track_fields);
    return tl_export_why_no_timeline(to);
}

const tl_exporter tl_chrome_exporter = {
    {"chrome", "Perfetto and other viewers, as JSON", .is_timeline = true},
    TL_NEEDS_STACKS | TL_NEEDS_TIMELINE,
    .write = write_chrome};
