#include "formats/armnn/armnn.h"

#include "error.h"
#include "formats/armnn/protocol.h"
#include "formats/armnn/wire.h"
#include "formats/format.h"
#include "formats/logs/window.h"
#include "read/follower.h"

#include <inttypes.h>

enum { SEARCHED = 64 << 10, COUNTER_DIRECTORY = 1, TIMELINE_DIRECTORY = 2 };

typedef struct process {
    tl_writer_entry entry;
    uint64_t identity;    /* This is a hash of its metadata. */
    unsigned directories; /* These are the kinds that it has sent. */
} process;

struct tl_armnn_log {
    tl_log log;
    tl_table processes; /* This has the latest with each identity. */
    process *current;
    bool follows_packet; /* This is false at the start and after damage. */
    bool big_endian;     /* This is the byte order that a pipe has come to. */
};

static void release(void *thing)
{
    tl_armnn_log *self = thing;
    tl_table_release(&self->processes);
    tl_log_close(&self->log);
}

static tl_armnn_log *start(tl_capture *capture, bool live)
{
    tl_armnn_log *self = tl_pool_new(&capture->pool, sizeof *self);
    if (!self || !tl_capture_own(capture, self, release))
        return NULL;
    self->log = (tl_log){capture, &tl_armnn_protocol, &tl_armnn_dialect, .live = live};
    return self;
}

static void add_process(tl_armnn_log *self, uint32_t id, uint64_t identity, bool big_endian)
{
    process *added = self->current = tl_log_add_writer(&self->log, "process", id, sizeof *added);
    if (!added)
        return;
    added->identity = identity;
    added->entry.setting.big_endian = big_endian;
    if (added->entry.source)
        added->entry.source->clock.clock = (tl_clock){"CLOCK_MONOTONIC_RAW", .hertz = TL_SECOND};
    self->log.capture->pool.failed |= !tl_table_put(&self->processes, TL_KEY(identity), added);
}

static unsigned directory_in(tl_fields packet)
{
    uint32_t type = tl_armnn_take_type(&packet);
    return type == TL_ARMNN_COUNTER_DIRECTORY    ? COUNTER_DIRECTORY
           : type == TL_ARMNN_TIMELINE_DIRECTORY ? TIMELINE_DIRECTORY
                                                 : 0;
}

/* Returns the kinds of directory among the next two packets, if the first is one. */
static unsigned next_directories(tl_fields log)
{
    unsigned first = directory_in(log);
    return first ? first | directory_in(tl_fields_from(log, tl_armnn_packet_size(log))) : 0;
}

/* Turns to the process whose metadata this is. The same metadata comes again until it is
 * acknowledged, and whenever a file turns back to a client. Only a new connection follows it with a
 * directory for the second time. */
static void take_metadata(tl_armnn_log *self, tl_fields packet, tl_fields after, uint32_t id)
{
    uint64_t identity = 1;
    for (size_t i = 0; i < packet.left; i++)
        identity = tl_hash(identity, packet.next[i]);
    self->current = tl_table_get(&self->processes, TL_KEY(identity));
    if (!self->current || self->current->directories & next_directories(after))
        add_process(self, id, identity, packet.big_endian);
}

/* Returns the process that the first `size` bytes are a packet of, or NULL. */
static const process *take_packet(tl_armnn_log *self, tl_fields bytes, size_t size, uint64_t offset)
{
    uint32_t id;
    bool is_metadata = tl_armnn_read_metadata(&bytes, &id);
    tl_fields packet = tl_take(&bytes, size);
    if (is_metadata)
        take_metadata(self, packet, bytes, id);
    if (self->current)
        self->current->directories |= directory_in(packet);
    if (size != tl_armnn_packet_size(packet))
        tl_log_resize(&self->log, offset, size);
    return self->current;
}

static bool starts_packet(tl_fields bytes)
{
    uint64_t size = tl_armnn_packet_size(bytes);
    if (tl_armnn_read_metadata(&bytes, &(uint32_t){0}))
        return true;
    uint32_t type = tl_armnn_take_type(&bytes);
    return type != TL_ARMNN_METADATA && tl_armnn_type_name(type) && size <= TL_LOG_LARGEST_PACKET &&
           bytes.left >= 4;
}

static bool is_followed_well(tl_fields bytes)
{
    uint64_t size = tl_armnn_packet_size(bytes);
    return size <= TL_LOG_LARGEST_PACKET && size <= bytes.left &&
           (bytes.left - size < TL_ARMNN_HEADER || starts_packet(tl_fields_from(bytes, size)));
}

/* Bodies are full of zeros and small numbers, so one header that fits proves little. */
static bool is_place_to_resume(tl_fields log)
{
    enum { PROOFS = 3, LEAST_BODY = 4 };
    for (int i = 0; i < PROOFS && (!i || log.left >= TL_ARMNN_HEADER); i++) {
        uint64_t size = tl_armnn_packet_size(log);
        if (!starts_packet(log) || size < TL_ARMNN_HEADER + LEAST_BODY ||
            (!i && !is_followed_well(log)))
            return false;
        tl_take(&log, size);
    }
    return true;
}

/* The place of the first packet after the start and before `most`, or else `most`. */
static size_t find_packet(tl_fields log, size_t most)
{
    size_t at = 1;
    while (at < most && !is_place_to_resume(tl_fields_from(log, at)))
        at++;
    return at;
}

/* Other formats are full of small numbers too, so this asks for more than resuming does. */
static bool starts_timeline(tl_fields log)
{
    enum { LAST_STANDARD_MESSAGE = 4 };
    tl_fields first = log;
    tl_fields second = tl_fields_from(log, tl_armnn_packet_size(log));
    if (tl_take32(&first) != TL_ARMNN_TIMELINE || !tl_take32(&first) ||
        tl_take32(&first) > LAST_STANDARD_MESSAGE || !is_followed_well(second))
        return false;
    uint32_t type = tl_take32(&second);
    return type == TL_ARMNN_TIMELINE || type == TL_ARMNN_PERIODIC_CAPTURE;
}

/* Sets the byte order of a stream whose metadata is damaged, if a timeline packet soon follows. */
static bool find_timeline(tl_fields *log)
{
    enum { TIMELINE_FAMILY = TL_ARMNN_TIMELINE >> 24 };
    size_t most = TL_MIN(log->left, SEARCHED);
    for (size_t at = 0; at + TL_ARMNN_HEADER < most; at++) {
        bool big_endian = log->next[at] == TIMELINE_FAMILY;
        if (!big_endian && log->next[at + 3] != TIMELINE_FAMILY)
            continue;
        tl_fields packet = {log->next + at, log->left - at, big_endian, false};
        if (starts_timeline(packet)) {
            log->big_endian = big_endian;
            return true;
        }
    }
    return false;
}

static bool recognise(const tl_opening *opening)
{
    tl_fields head = {opening->head.start, opening->head.size, false, false};
    return tl_armnn_read_metadata(&head, &(uint32_t){0}) || find_timeline(&head);
}

/* Damage may have hidden metadata, and then the next packets are not the current process's. */
static void resume(tl_armnn_log *self, tl_fields log, uint64_t offset)
{
    const process *before = self->current;
    if (tl_armnn_read_metadata(&log, &(uint32_t){0}) ||
        (before && !(before->directories & next_directories(log))))
        return;
    add_process(self, 0, 0, log.big_endian);
    tl_capture_warn(self->log.capture, "unknown_process",
                    "%s: the process at offset %" PRIu64 " has lost its ID, and is given 0",
                    self->log.capture->path, offset);
}

/* A packet, which may be cut short, or else damage. */
typedef struct piece {
    size_t size;
    bool is_packet;
    bool is_whole;
} piece;

/* Metadata sets the log's byte order. */
static piece measure_piece(tl_fields *log)
{
    tl_armnn_read_metadata(log, &(uint32_t){0});
    uint64_t said = tl_armnn_packet_size(*log);
    bool is_packet = starts_packet(*log);
    /* A packet of a type that is not known is passed on, but zeros are no packet. */
    bool is_whole = is_followed_well(*log) && (is_packet || said > TL_ARMNN_HEADER);
    size_t most = (is_whole || is_packet) && said < log->left ? (size_t)said : log->left;
    size_t size = is_whole ? most : find_packet(*log, TL_MIN(most, TL_LOG_LARGEST_PACKET));
    return (piece){size, (is_packet || is_whole) && size >= TL_ARMNN_HEADER, is_whole};
}

/* Returns the process that the piece is a packet of, or NULL. */
static const process *take_piece(tl_armnn_log *self, tl_fields log, piece next, uint64_t offset)
{
    if (next.is_packet && !self->follows_packet && !self->log.is_full)
        resume(self, log, offset);
    const process *from = next.is_packet ? take_packet(self, log, next.size, offset) : NULL;
    if (!from)
        tl_log_damage(&self->log, offset, next.size);
    self->follows_packet = next.is_packet;
    return from;
}

static int load(tl_capture *capture, const tl_opening *opening, tl_error *error)
{
    tl_file *file = tl_capture_make_seekable(capture, opening->file, error);
    if (!file)
        return TL_ERROR_IO;
    tl_armnn_log *self = start(capture, false);
    if (!self)
        return tl_fail_memory(error);
    tl_log_window window = {.file = file};
    tl_fields *rest = &window.rest;
    if (tl_log_window_fill(&window) && !tl_armnn_read_metadata(rest, &(uint32_t){0}))
        find_timeline(rest);
    while (tl_log_window_fill(&window)) {
        uint64_t offset = tl_log_window_offset(&window);
        piece next = measure_piece(rest);
        const process *from = take_piece(self, *rest, next, offset);
        if (from)
            tl_log_assign(&self->log, &from->entry,
                          (tl_extent){.file = file, .position = offset, .length = next.size});
        tl_take(rest, next.size);
    }
    tl_log_settle(&self->log);
    return tl_log_window_close(&window, error);
}

static bool can_follow(tl_bytes head)
{
    return tl_armnn_read_metadata(&(tl_fields){head.start, head.size, false, false},
                                  &(uint32_t){0});
}

static size_t cut(void *log, tl_fields bytes, uint64_t offset, bool is_due,
                  tl_source_entry **source)
{
    /* Where anything but a whole packet ends is shown only by the bytes after it. */
    enum { AFTER_DAMAGE = 64 };
    tl_armnn_log *self = log;
    bytes.big_endian = self->big_endian;
    bool is_metadata = tl_armnn_read_metadata(&bytes, &(uint32_t){0});
    uint64_t said = tl_armnn_packet_size(bytes);
    /* Metadata needs the packet after it, which shows whether the process has connected again. */
    bool is_known = is_metadata && self->processes.count;
    if (!is_due && starts_packet(bytes) && said + (is_known ? TL_ARMNN_HEADER : 0) > bytes.left)
        return 0;
    piece next = measure_piece(&bytes);
    if (!is_due && !next.is_whole && next.size + AFTER_DAMAGE > bytes.left)
        return 0;
    self->big_endian = bytes.big_endian;
    const process *from = take_piece(self, bytes, next, offset);
    *source = from ? from->entry.source : NULL;
    return next.size;
}

static void finish(void *log)
{
    tl_log_settle(&((tl_armnn_log *)log)->log);
}

static int follow(tl_capture *capture, const tl_opening *opening, tl_error *error)
{
    static const tl_log_cutter cutter = {cut, finish};
    tl_armnn_log *self = start(capture, true);
    return self ? tl_follower_start(capture, opening->file, &cutter, self, error)
                : tl_fail_memory(error);
}

const tl_capture_kind tl_armnn_capture = {"armnn",       NULL, recognise,  load,
                                          TL_HEAD_BYTES, true, can_follow, .follow = follow};

tl_armnn_log *tl_armnn_start_live(tl_capture *capture)
{
    return start(capture, true);
}

tl_source_entry *tl_armnn_add_live(tl_armnn_log *self, tl_input packet)
{
    bool big_endian = self->current && self->current->entry.setting.big_endian;
    const process *from = take_packet(
        self, (tl_fields){packet.next, packet.left, big_endian, false}, packet.left, packet.offset);
    return from ? from->entry.source : NULL;
}
