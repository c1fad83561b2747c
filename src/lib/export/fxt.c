/* The timeline in the Fuchsia trace format, which is the smallest that Perfetto reads. */
#include "bytes.h"
#include "export/exporter.h"

enum { CLOCK = 1, STRING = 2, THREAD = 3, EVENT = 4, OBJECT = 7 };
enum { DOUBLE_ARGUMENT = 5, OBJECT_ARGUMENT = 8, WORD = 8, LONGEST_STRING = 32000 };
/* Indexes are few, so each is declared again whenever another needs its place. */
enum {
    THREADS = 255,
    NAMES = 32000,
    INDEX_VALUE = NAMES + 1,
    INDEX_PROCESS,
    INDEX_LABEL,
    INDEX_TEXT
};

typedef struct fxt {
    const tl_export *to;
    uint32_t threads[THREADS];
    uint32_t *names;
} fxt;

static void put(const tl_export *to, uint64_t word)
{
    uint8_t bytes[WORD];
    tl_store64(bytes, word);
    tl_text_add_bytes(to->text, bytes, WORD);
}

static void put_string(const tl_export *to, uint64_t index, const char *text)
{
    size_t size = strnlen(text, LONGEST_STRING);
    put(to, STRING | (1 + (size + WORD - 1) / WORD) << 4 | index << 16 | (uint64_t)size << 32);
    tl_text_add_bytes(to->text, text, size);
    tl_text_add_bytes(to->text, (char[WORD]){0}, (WORD - size % WORD) % WORD);
}

static void write_fxt_mark(void *user, const tl_track *track, const tl_mark *mark, const char *text)
{
    static const uint64_t kinds[] = {
        [TL_MARK_BEGIN] = 2, [TL_MARK_END] = 3, [TL_MARK_INSTANT] = 0, [TL_MARK_COUNTER] = 1};
    if (mark->kind >= TL_COUNT(kinds))
        return;
    fxt *self = user;
    const tl_export *to = self->to;
    uint64_t thread = track->index % THREADS + 1;
    uint64_t name = mark->name ? mark->name % NAMES + 1 : INDEX_TEXT;
    if (self->threads[thread - 1] != track->index + 1) {
        self->threads[thread - 1] = track->index + 1;
        put(to, THREAD | 3 << 4 | thread << 16);
        put(to, tl_export_process_number(track));
        put(to, tl_export_thread_number(to, track));
    }
    if (!mark->name) {
        put_string(to, name, text);
    } else if (self->names[name - 1] != mark->name) {
        self->names[name - 1] = mark->name;
        put_string(to, name, text);
    }
    uint64_t counter = mark->kind == TL_MARK_COUNTER;
    uint8_t event[2 * WORD];
    tl_store64(event, EVENT | (2 + 3 * counter) << 4 | kinds[mark->kind] << 16 | counter << 20 |
                          thread << 24 | name << 48);
    tl_store64(event + WORD, mark->time);
    tl_text_add_bytes(to->text, event, sizeof event);
    if (counter) {
        uint64_t bits;
        memcpy(&bits, &mark->value, sizeof bits);
        put(to, DOUBLE_ARGUMENT | 2 << 4 | (uint64_t)INDEX_VALUE << 16);
        put(to, bits);
        put(to, 0);
    }
    tl_output_drain(to->output);
}

static const char *write_fxt(const tl_export *to)
{
    tl_timeline *timeline = &to->analysis->timeline;
    put(to, UINT64_C(0x0016547846040010));
    put(to, CLOCK | 2 << 4);
    put(to, TL_SECOND);
    put_string(to, INDEX_VALUE, "value");
    put_string(to, INDEX_PROCESS, "process");
    for (size_t i = 0; i < timeline->shown_count; i++) {
        const tl_track *track = timeline->tracks.items[i];

        put_string(to, INDEX_LABEL, track->group.label);
        put(to, OBJECT | 2 << 4 | 1 << 16 | (uint64_t)INDEX_LABEL << 24);
        put(to, tl_export_process_number(track));
        put_string(to, INDEX_LABEL, track->name);
        put(to, OBJECT | 4 << 4 | 2 << 16 | (uint64_t)INDEX_LABEL << 24 | UINT64_C(1) << 40);
        put(to, tl_export_thread_number(to, track));
        put(to, OBJECT_ARGUMENT | 2 << 4 | (uint64_t)INDEX_PROCESS << 16);
        put(to, tl_export_process_number(track));
    }
    fxt self = {to, .names = tl_pool_new(timeline->pool, NAMES * sizeof *self.names)};
    if (self.names)
        tl_timeline_replay(timeline, write_fxt_mark, &self);
    return tl_export_why_no_timeline(to);
}

const tl_exporter tl_fxt_exporter = {{"fxt", "Perfetto", .is_timeline = true},
                                     TL_NEEDS_STACKS | TL_NEEDS_TIMELINE,
                                     .write = write_fxt};
