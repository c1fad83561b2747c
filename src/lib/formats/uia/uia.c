#include "formats/uia/uia.h"

#include "error.h"
#include "formats/format.h"
#include "formats/logs/window.h"
#include "formats/uia/protocol.h"
#include "formats/uia/runs.h"
#include "formats/uia/sync_points.h"
#include "read/follower.h"

#include <inttypes.h>

enum { SEARCHED = 64 << 10, REMEMBERED_LIVE = 1 << 16, RESTARTS_TOLD = 3 };

/* One run of a core. */
typedef struct writer {
    tl_uia_writer uia;
    size_t index;
    tl_uia_sync_points sync_points;
} writer;

typedef struct core {
    tl_uia_run run;
    writer *writer; /* This is the latest, or NULL if there are too many. */
    bool has_started;
    bool has_told_repeat;
} core;

typedef struct held_sync {
    size_t entry;
    tl_uia_sync_record record;
} held_sync;

struct tl_uia_log {
    tl_log log;
    tl_uia_build build;
    TL_VECTOR(core *) cores; /* An ID is the index, and one that is not in use has NULL. */
    TL_VECTOR(tl_uia_entry) entries;
    tl_table latest; /* This has the index of each logger's latest entry, from 1. */
    /* These wait until it is known which run their packets belong to. */
    TL_VECTOR(held_sync) syncs;
    size_t syncs_taken;
    bool is_stale; /* What comes next is the rest of a buffer that was still open. */
};

static void release_index(tl_uia_log *self)
{
    for (size_t i = 0; i < self->cores.count; i++)
        if (self->cores.items[i])
            tl_uia_run_release(&self->cores.items[i]->run);
    tl_vector_release(&self->cores);
    tl_vector_release(&self->entries);
    tl_vector_release(&self->syncs);
    tl_table_release(&self->latest);
}

static void release(void *thing)
{
    tl_uia_log *self = thing;
    for (size_t i = 0; i < self->log.writers.count; i++)
        tl_vector_release(&((writer *)self->log.writers.items[i])->sync_points.anchors);
    release_index(self);
    tl_uia_build_release(&self->build);
    tl_log_close(&self->log);
}

static tl_uia_log *start(tl_capture *capture, bool live, tl_error *error)
{
    tl_uia_log *self = tl_pool_new(&capture->pool, sizeof *self);
    if (!self || !tl_capture_own(capture, self, release)) {
        tl_fail_memory(error);
        return NULL;
    }
    self->log =
        (tl_log){capture, &tl_uia_protocol, &tl_uia_dialect, .live = live, .numbers_cores = true};
    return tl_uia_build_load(&self->build, capture, error) == TL_OK ? self : NULL;
}

static uint32_t hash_of(tl_fields bytes)
{
    uint64_t hash = 1;
    for (uint32_t word; bytes.left >= sizeof word; hash = tl_hash(hash, word))
        memcpy(&word, tl_take(&bytes, sizeof word).next, sizeof word);
    return (uint32_t)hash;
}

/* Returns the entry of a packet of events, or NULL without memory. */
static tl_uia_entry *add_entry(tl_uia_log *self, tl_fields bytes, uint64_t offset)
{
    tl_uia_packet packet = {0};
    tl_uia_read_packet(bytes, &packet);
    if (packet.size != bytes.left)
        tl_log_resize(&self->log, offset, bytes.left);
    tl_uia_walk walk = tl_uia_walk_start(&packet);
    tl_uia_entry entry = {.hash = hash_of(packet.records),
                          .logger = (uint32_t)packet.module << 16 | packet.instance,
                          .size = (uint32_t)bytes.left,
                          .core = packet.source,
                          .is_whole = walk.is_whole,
                          .is_open = packet.size == TL_UIA_OPEN,
                          .offset = offset};
    for (tl_uia_sync_record sync; tl_uia_walk_next(&walk);) {
        /* A short record also has the size of the one before, which an upload may not keep. */
        if (!entry.summary.count)
            entry.first_hash = hash_of(tl_fields_from(walk.record.bytes, sizeof(uint32_t)));
        tl_uia_summary_add(&entry.summary, &packet, &walk);
        if (tl_uia_read_sync(&self->build, &packet, &walk.record, &sync))
            tl_vector_add(&self->syncs, (held_sync){self->entries.count, sync});
    }
    tl_pool *pool = &self->log.capture->pool;
    pool->failed |= self->syncs.failed || !tl_vector_add(&self->entries, entry);
    return pool->failed ? NULL : tl_vector_last(&self->entries);
}

/* Links the last entry to the one before it from the same logger. */
static void link_entry(tl_uia_log *self, const tl_uia_entry *entry)
{
    tl_table_slot *latest = tl_table_slot_for(&self->latest, TL_KEY(entry->core, entry->logger));
    self->log.capture->pool.failed |= !latest;
    if (!latest || !entry->summary.count)
        return;
    if (latest->number)
        self->entries.items[latest->number - 1].next =
            (uint32_t)(self->entries.count - latest->number);
    latest->number = self->entries.count;
}

static core *core_of(tl_uia_log *self, uint16_t id)
{
    tl_pool *pool = &self->log.capture->pool;
    if (!tl_vector_extend(&self->cores, id + 1U)) {
        pool->failed = true;
        return NULL;
    }
    if (!self->cores.items[id])
        self->cores.items[id] = tl_pool_new(pool, sizeof(core));
    return self->cores.items[id];
}

static void start_run(tl_uia_log *self, core *of, const tl_uia_entry *entry)
{
    tl_capture *capture = self->log.capture;
    writer *added = of->writer = tl_log_add_writer(&self->log, "core", entry->core, sizeof *added);
    of->has_started = true;
    if (!added)
        return;
    added->index = self->log.writers.count - 1;
    added->uia.build = &self->build;
    tl_source_entry *source = added->uia.entry.source;
    if (!source)
        return;
    tl_clock *clock = &source->clock.clock;
    uint32_t run = added->uia.entry.run;
    clock->name = run == 1 ? tl_pool_format(&capture->pool, "the timer of core %u in %s",
                                            entry->core, capture->path)
                           : tl_pool_format(&capture->pool, "the timer of %s in %s",
                                            source->source.name, capture->path);
    clock->hertz = self->build.hertz ? self->build.hertz : clock->hertz;
    if (run > 1 && (self->log.live || run - 1 <= RESTARTS_TOLD))
        tl_capture_warn(capture, "restarted",
                        "%s: core %u started again at offset %" PRIu64
                        "; what follows the restart is the source %s, with times of its own%s",
                        capture->path, entry->core, entry->offset, source->source.name,
                        !self->log.live && run - 1 == RESTARTS_TOLD
                            ? ", and any further restarts are only numbered"
                            : "");
}

static void tell_repeat(tl_uia_log *self, core *of, const tl_uia_entry *entry)
{
    if (of->has_told_repeat || !entry->summary.is_numbered || entry->summary.packet ||
        !tl_uia_opens(&entry->summary))
        return;
    of->has_told_repeat = true;
    tl_capture_warn(
        self->log.capture, "repeated_start",
        "%s: the first packet of core %u comes again at offset %" PRIu64
        ", and is given once; it is a copy, or the core started again and said the same",
        self->log.capture->path, entry->core, entry->offset);
}

/* Returns the run that an entry belongs to, or NULL. Entries have to come in turn. */
static writer *place_entry(tl_uia_log *self, size_t index)
{
    tl_uia_entry *entry = &self->entries.items[index];
    core *of = core_of(self, entry->core);
    if (!of)
        return NULL;
    of->run.is_dump = !self->log.live && (self->log.padding || self->log.damaged);
    tl_uia_run_place(&of->run, self->entries.items, index);
    self->log.capture->pool.failed |= of->run.failed;
    if (!of->has_started || entry->fate == TL_UIA_RESTARTS)
        start_run(self, of, entry);
    if (entry->fate == TL_UIA_REPEATED)
        tell_repeat(self, of, entry);
    writer *to = entry->fate == TL_UIA_STRAY ? NULL : of->writer;
    for (const held_sync *sync; self->syncs_taken < self->syncs.count &&
                                (sync = &self->syncs.items[self->syncs_taken])->entry == index;
         self->syncs_taken++)
        if (to)
            tl_uia_sync_points_add(&to->sync_points, &to->uia.entry, &sync->record);
    return to;
}

/* Of two copies the better comes first, since the second
 * is left out. */
static int by_place(const void *one, const void *other)
{
    const tl_uia_entry *a = one;
    const tl_uia_entry *b = other;
    const tl_uia_position *p = &a->position;
    const tl_uia_position *q = &b->position;
    return a->writer != b->writer         ? TL_COMPARE(a->writer, b->writer)
           : p->time != q->time           ? TL_COMPARE(p->time, q->time)
           : a->is_newest != b->is_newest ? (a->is_newest ? 1 : -1)
           : p->packet != q->packet       ? TL_COMPARE(p->packet, q->packet)
           : a->logger != b->logger       ? TL_COMPARE(a->logger, b->logger)
           : p->record != q->record       ? TL_COMPARE(p->record, q->record)
           : a->is_whole != b->is_whole   ? (a->is_whole ? -1 : 1)
                                          : TL_COMPARE(a->offset, b->offset);
}

static void assign_entries(tl_uia_log *self, tl_file *file)
{
    for (size_t i = 0; i < self->entries.count; i++) {
        tl_uia_entry *entry = &self->entries.items[i];
        const writer *to = place_entry(self, i);
        entry->writer = to ? to->index : SIZE_MAX;
        if (!to)
            tl_log_damage(&self->log, entry->offset, entry->size);
    }
    tl_vector_sort(&self->entries, by_place);
    for (size_t i = 0; i < self->entries.count && self->entries.items[i].writer != SIZE_MAX; i++) {
        const tl_uia_entry *entry = &self->entries.items[i];
        tl_log_assign(&self->log, self->log.writers.items[entry->writer],
                      (tl_extent){.file = file, .position = entry->offset, .length = entry->size});
    }
    for (size_t i = 0; i < self->log.writers.count; i++)
        tl_uia_sync_points_sort(&((writer *)self->log.writers.items[i])->sync_points);
    release_index(self);
}

static bool recognise(const tl_opening *opening)
{
    size_t size = opening->head.size;
    tl_fields log = {opening->head.start, size, true, false};
    while (log.left && size - log.left < SEARCHED) {
        tl_uia_packet packet;
        tl_uia_record record;
        if (!tl_uia_read_packet(log, &packet) || !tl_uia_take_record(&packet.records, &record)) {
            tl_take(&log, 1);
            continue;
        }
        bool first = log.left == size;
        tl_fields rest = log;
        if (first ? packet.instance || tl_uia_take_piece(&rest).is_whole
                  : packet.instance && packet.size < SEARCHED && tl_uia_take_piece(&rest).is_whole)
            return true;
        tl_take(&log, 1);
    }
    return false;
}

static void note_piece(tl_uia_log *self, tl_uia_piece piece, uint64_t offset)
{
    if (piece.kind == TL_UIA_EVENTS)
        self->is_stale = tl_uia_packet_size(piece.bytes) == TL_UIA_OPEN;
    else if (piece.kind == TL_UIA_PADDING || self->is_stale)
        self->log.padding += piece.bytes.left;
    else
        tl_log_damage(&self->log, offset, piece.bytes.left);
}

static int load(tl_capture *capture, const tl_opening *opening, tl_error *error)
{
    tl_file *file = tl_capture_make_seekable(capture, opening->file, error);
    tl_uia_log *self = file ? start(capture, false, error) : NULL;
    if (!self)
        return TL_ERROR_FORMAT;
    tl_log_window window = {.file = file};
    while (tl_log_window_fill(&window)) {
        uint64_t offset = tl_log_window_offset(&window);
        tl_uia_piece piece = tl_uia_take_piece(&window.rest);
        const tl_uia_entry *entry =
            piece.kind == TL_UIA_EVENTS ? add_entry(self, piece.bytes, offset) : NULL;
        if (entry)
            link_entry(self, entry);
        note_piece(self, piece, offset);
    }
    assign_entries(self, file);
    tl_log_settle(&self->log);
    /* Each packet may be an extent of its own. */
    capture->pool.failed |= !tl_file_cache_pages(file);
    return tl_log_window_close(&window, error);
}

/* Packets that are open or out of turn are those of a dump, which has to be sorted. */
static bool can_follow(tl_bytes head)
{
    tl_table latest = {0};
    bool is_sound = true;
    tl_uia_packet packet;
    for (tl_fields log = {head.start, head.size, true, false}; log.left && is_sound;) {
        bool has_header = tl_uia_read_packet(log, &packet);
        tl_uia_piece piece = tl_uia_take_piece(&log);
        if (!piece.is_whole || !has_header) {
            is_sound = latest.count && !(has_header && packet.size == TL_UIA_OPEN) &&
                       (piece.kind == TL_UIA_PADDING || !log.left);
            continue;
        }
        tl_table_slot *slot =
            tl_table_slot_for(&latest, TL_KEY(packet.source, packet.module, packet.instance));
        is_sound = slot && (!slot->number || (int16_t)(packet.sequence + 1 - slot->number) >= 0);
        if (slot)
            slot->number = packet.sequence + 1U;
    }
    tl_table_release(&latest);
    return is_sound && recognise(&(tl_opening){.head = head});
}

static size_t cut(void *log, tl_fields bytes, uint64_t offset, bool is_due,
                  tl_source_entry **source)
{
    /* Where anything but a whole packet ends is shown only by the bytes after it. */
    enum { AFTER_PADDING = 4, AFTER_DAMAGE = 32, AFTER_OPEN = 2 << 10 };
    bool is_open = tl_uia_packet_size(bytes) == TL_UIA_OPEN;
    tl_uia_piece piece = tl_uia_take_piece(&bytes);
    size_t wanted = piece.kind == TL_UIA_PADDING ? AFTER_PADDING
                    : is_open                    ? AFTER_OPEN
                                                 : AFTER_DAMAGE;
    if (!piece.is_whole && !is_due && bytes.left < wanted)
        return 0;
    note_piece(log, piece, offset);
    if (piece.kind == TL_UIA_EVENTS)
        *source = tl_uia_add_live(log, piece.bytes, offset);
    return piece.bytes.left;
}

static void finish(void *log)
{
    tl_log_settle(&((tl_uia_log *)log)->log);
}

static int follow(tl_capture *capture, const tl_opening *opening, tl_error *error)
{
    static const tl_log_cutter cutter = {cut, finish};
    tl_uia_log *self = start(capture, true, error);
    return self ? tl_follower_start(capture, opening->file, &cutter, self, error) : TL_ERROR_FORMAT;
}

/* System Analyzer writes a folder around its file. */
const tl_capture_kind tl_uia_capture = {
    "uia",      "systemAnalyzerData.bin", recognise, load, TL_HEAD_BYTES, true,
    can_follow, .follow = follow};

tl_uia_log *tl_uia_start_live(tl_capture *capture, tl_error *error)
{
    return start(capture, true, error);
}

/* Keeps a live log's memory bounded. */
static void forget_entries(tl_uia_log *self)
{
    tl_uia_entry *kept = malloc(self->entries.count * sizeof *kept);
    size_t count = 0;
    if (!kept)
        return;
    for (size_t i = 0; i < self->cores.count; i++)
        if (self->cores.items[i])
            tl_uia_run_forget(&self->cores.items[i]->run, self->entries.items, kept, &count);
    memcpy(self->entries.items, kept, count * sizeof *kept);
    self->entries.count = count;
    free(kept);
}

tl_source_entry *tl_uia_add_live(tl_uia_log *self, tl_fields packet, uint64_t offset)
{
    if (self->entries.count && self->entries.count % REMEMBERED_LIVE == 0)
        forget_entries(self);
    self->syncs.count = self->syncs_taken = 0;
    const tl_uia_entry *entry = add_entry(self, packet, offset);
    const writer *to = entry ? place_entry(self, self->entries.count - 1) : NULL;
    if (entry && entry->fate == TL_UIA_STRAY)
        tl_log_damage(&self->log, offset, packet.left);
    return to && entry->fate != TL_UIA_REPEATED ? to->uia.entry.source : NULL;
}
