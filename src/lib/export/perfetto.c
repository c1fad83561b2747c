/* The timeline in the two forms that Perfetto reads. A source is a process, and a track a thread.
 */
#include "export/formats.h"

#include <math.h>

static const char nothing[] = "there is no instruction trace, span, counter, sample or text";

/* A thread may not share its number with a process. */
static uint64_t thread_number(const tl_export *to, const tl_track *track)
{
    return to->analysis->timeline.lanes.count + track->index + 1;
}

static void start_chrome_event(const tl_export *to, char phase, const char *name, uint64_t process)
{
    char start[] = ",\n{\"ph\":\"?\",\"name\":";
    *strchr(start, '?') = phase;
    tl_text_add(to->text, start);
    tl_text_add_json(to->text, name);
    tl_text_add(to->text, ",\"pid\":");
    tl_text_add_decimal(to->text, process + 1);
}

static void write_chrome_mark(void *user, const tl_track *track, const tl_mark *mark)
{
    const tl_export *to = user;
    start_chrome_event(to, "BEiC"[mark->kind],
                       to -> analysis -> timeline.names.items[mark->name - 1], track->lane->index);
    tl_text_add(to->text, ",\"tid\":");
    tl_text_add_decimal(to->text, thread_number(to, track));
    tl_text_add(to->text, ",\"ts\":");
    tl_text_add_decimal(to->text, mark->time / 1000);
    char fraction[] = {'.', (char)('0' + mark->time / 100 % 10), (char)('0' + mark->time / 10 % 10),
                       (char)('0' + mark->time % 10), '\0'};
    tl_text_add(to->text, fraction);
    if (mark->kind == TL_MARK_COUNTER)
        tl_text_format(to->text, ",\"args\":{\"value\":%.17g}",
                       isfinite(mark->value) ? mark->value : 0);
    tl_text_add(to->text, mark->kind == TL_MARK_INSTANT ? ",\"s\":\"t\"}" : "}");
    tl_output_drain(to->output);
}

const char *tl_write_chrome(const tl_export *to)
{
    tl_timeline *timeline = &to->analysis->timeline;
    tl_text_add(to->text, "{\"displayTimeUnit\":\"ns\",\"otherData\":{\"time\":");
    tl_text_add_json(to->text, to->analysis->time_remark);
    tl_text_add(to->text, "},\"traceEvents\":[");
    size_t first_comma = to->text->size;
    for (size_t i = 0; i < timeline->tracks.count; i++) {
        const tl_track *track = timeline->tracks.items[i];
        for (int of_thread = 0; of_thread < 2 && track->has_marks; of_thread++) {
            start_chrome_event(to, 'M', of_thread ? "thread_name" : "process_name",
                               track->lane->index);
            tl_text_format(to->text,
                           ",\"tid\":%" PRIu64 ",\"args\":{\"name\":", thread_number(to, track));
            tl_text_add_json(to->text, of_thread ? track->name : track->lane->label);
            tl_text_add(to->text, "}}");
        }
    }
    if (to->text->size > first_comma)
        to->text->bytes[first_comma] = ' ';
    tl_timeline_replay(timeline, write_chrome_mark, (void *)to);
    tl_text_add(to->text, "\n]}\n");
    return timeline->count ? NULL : nothing;
}

enum { CLOCK = 1, STRING = 2, THREAD = 3, EVENT = 4, OBJECT = 7 };
enum { DOUBLE_ARGUMENT = 5, OBJECT_ARGUMENT = 8, WORD = 8, LONGEST_STRING = 2048 };
/* Indexes are few, so each is declared again whenever another needs its place. */
enum { THREADS = 255, NAMES = 32000, INDEX_VALUE = NAMES + 1, INDEX_PROCESS, INDEX_LABEL };

typedef struct fxt {
    const tl_export *to;
    uint32_t threads[THREADS];
    uint32_t *names;
} fxt;

static void put(const tl_export *to, uint64_t word)
{
    uint8_t bytes[WORD];
    for (size_t i = 0; i < WORD; i++)
        bytes[i] = (uint8_t)(word >> 8 * i);
    tl_text_add_bytes(to->text, bytes, WORD);
}

static void put_string(const tl_export *to, uint64_t index, const char *text)
{
    size_t size = strnlen(text, LONGEST_STRING);
    put(to, STRING | (1 + (size + WORD - 1) / WORD) << 4 | index << 16 | (uint64_t)size << 32);
    tl_text_add_bytes(to->text, text, size);
    tl_text_add_bytes(to->text, (char[WORD]){0}, (WORD - size % WORD) % WORD);
}

static void write_fxt_mark(void *user, const tl_track *track, const tl_mark *mark)
{
    static const uint64_t kinds[] = {
        [TL_MARK_BEGIN] = 2, [TL_MARK_END] = 3, [TL_MARK_INSTANT] = 0, [TL_MARK_COUNTER] = 1};
    fxt *self = user;
    const tl_export *to = self->to;
    uint64_t thread = track->index % THREADS + 1;
    uint64_t name = mark->name % NAMES + 1;
    if (self->threads[thread - 1] != track->index + 1) {
        self->threads[thread - 1] = track->index + 1;
        put(to, THREAD | 3 << 4 | thread << 16);
        put(to, track->lane->index + 1);
        put(to, thread_number(to, track));
    }
    if (self->names[name - 1] != mark->name) {
        self->names[name - 1] = mark->name;
        put_string(to, name, to->analysis->timeline.names.items[mark->name - 1]);
    }
    uint64_t counter = mark->kind == TL_MARK_COUNTER;
    put(to, EVENT | (2 + 3 * counter) << 4 | kinds[mark->kind] << 16 | counter << 20 |
                thread << 24 | name << 48);
    put(to, mark->time);
    if (counter) {
        uint64_t bits;
        memcpy(&bits, &mark->value, sizeof bits);
        put(to, DOUBLE_ARGUMENT | 2 << 4 | (uint64_t)INDEX_VALUE << 16);
        put(to, bits);
        put(to, 0);
    }
    tl_output_drain(to->output);
}

const char *tl_write_fxt(const tl_export *to)
{
    tl_timeline *timeline = &to->analysis->timeline;
    put(to, UINT64_C(0x0016547846040010));
    put(to, CLOCK | 2 << 4);
    put(to, TL_SECOND);
    put_string(to, INDEX_VALUE, "value");
    put_string(to, INDEX_PROCESS, "process");
    for (size_t i = 0; i < timeline->tracks.count; i++) {
        const tl_track *track = timeline->tracks.items[i];
        if (!track->has_marks)
            continue;
        put_string(to, INDEX_LABEL, track->lane->label);
        put(to, OBJECT | 2 << 4 | 1 << 16 | (uint64_t)INDEX_LABEL << 24);
        put(to, track->lane->index + 1);
        put_string(to, INDEX_LABEL, track->name);
        put(to, OBJECT | 4 << 4 | 2 << 16 | (uint64_t)INDEX_LABEL << 24 | UINT64_C(1) << 40);
        put(to, thread_number(to, track));
        put(to, OBJECT_ARGUMENT | 2 << 4 | (uint64_t)INDEX_PROCESS << 16);
        put(to, track->lane->index + 1);
    }
    fxt self = {to, .names = tl_pool_new(timeline->pool, NAMES * sizeof *self.names)};
    if (self.names)
        tl_timeline_replay(timeline, write_fxt_mark, &self);
    return timeline->count ? NULL : nothing;
}
