#include "formats/perf/records.h"

#include "bytes.h"
#include "error.h"
#include "text.h"

#include <inttypes.h>
#include <zstd.h>

enum {
    PIPE_HEADER = 16,
    FILE_HEADER = 104,
    RECORD_HEADER = 8,
    WINDOW = 128 << 10,
    FIRST_READ = 4 << 10,
    LARGEST_SECTION = 64 << 20,
    MOST_EXPANSION = 4096,
    FIRST_SIMPLEPERF_TYPE = 32768,
};
enum {
    FEATURE_BUILD_ID = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_EVENT_DESC = 12,
    FEATURE_CLOCK_DATA = 29,
    FEATURE_INITIAL_RECORDS = 134,
    FEATURES = 256
};

typedef struct scanner {
    tl_capture *capture;
    tl_file *file;
    const tl_perf_client *client;
    bool big_endian;
    int problem; /* an errno value */
    const char *damage;

    tl_text window;
    uint64_t window_position;
    size_t read_size; /* small after a jump over trace, so that trace is not read here */

    ZSTD_DStream *records_stream;
    ZSTD_DStream *trace_stream;
    tl_text expanded; /* records that are not yet whole */
    tl_file *expanded_trace;
    tl_text pieces; /* These are the pieces of a long record so far. */
} scanner;

/* Fewer bytes at the end of the file. They last until the next call. */
static tl_fields fetch(scanner *self, uint64_t position, uint64_t size)
{
    tl_text *window = &self->window;
    uint64_t skip = position - self->window_position;
    size = size < LARGEST_SECTION ? size : LARGEST_SECTION;
    if (skip > window->size || size > window->size - skip) {
        self->read_size = skip > window->size ? FIRST_READ : WINDOW;
        size_t wanted = size > self->read_size ? (size_t)size : self->read_size;
        window->size = 0;
        char *room = position < self->file->size ? tl_text_room(window, wanted) : NULL;
        ptrdiff_t got = room ? tl_file_read(self->file, position, room, wanted) : 0;
        self->problem = got < 0 ? (int)-got : self->problem;
        window->size = got < 0 ? 0 : (size_t)got;
        self->window_position = position;
        skip = 0;
    }
    tl_fields all = tl_fields_from(
        (tl_fields){(const uint8_t *)window->bytes, window->size, self->big_endian, false}, skip);
    return tl_take(&all, size);
}

/* Reads a record's header, and returns the size of the whole record. */
static uint32_t read_header(tl_fields *from, tl_perf_record *record)
{
    record->type = tl_take32(from);
    record->misc = tl_take16(from);
    return tl_take16(from) |
           (record->type >= FIRST_SIMPLEPERF_TYPE ? (uint32_t)record->misc << 16 : 0);
}

static void deliver(scanner *self, const tl_perf_record *record)
{
    if (record->type == TL_PERF_PIECE && self->pieces.size < LARGEST_SECTION) {
        tl_text_add_bytes(&self->pieces, record->body.next, record->body.left);
        return;
    }
    tl_perf_record whole = *record;
    if (record->type == TL_PERF_END_OF_PIECES) {
        whole.body = (tl_fields){(const uint8_t *)self->pieces.bytes, self->pieces.size,
                                 self->big_endian, false};
        read_header(&whole.body, &whole);
        self->pieces.size = 0;
    }
    self->client->record(self->client->user, &whole);
}

/* Delivers the whole records in memory, as `type` unless that is 0. Returns how many bytes remain.
 */
static size_t deliver_all(scanner *self, tl_fields from, uint32_t type, uint64_t position)
{
    for (;;) {
        tl_fields rest = from;
        tl_perf_record record = {.position = position};
        uint32_t size = read_header(&rest, &record);
        if (!rest.ran_out && size < RECORD_HEADER)
            self->damage = "a record is shorter than its header";
        record.body = tl_take(&rest, size - RECORD_HEADER);
        if (rest.ran_out)
            return from.left;
        record.type = type ? type : record.type;
        deliver(self, &record);
        from = rest;
    }
}

/* Expands some of the input into `to`. Returns false once there is nothing more to come. */
static bool expand(scanner *self, ZSTD_DStream **stream, ZSTD_inBuffer *input, tl_text *to)
{
    if (!*stream)
        *stream = ZSTD_createDStream();
    ZSTD_outBuffer output = {tl_text_room(to, WINDOW), WINDOW, 0};
    self->capture->pool.failed |= !*stream || !output.dst;
    if (!*stream || !output.dst)
        return false;
    size_t result = ZSTD_decompressStream(*stream, &output, input);
    to->size += output.pos;
    if (ZSTD_isError(result))
        self->damage = "compressed data is damaged";
    return !self->damage && (input->pos < input->size || output.pos == output.size);
}

static void expand_records(scanner *self, tl_fields data, uint64_t position)
{
    tl_text *held = &self->expanded;
    ZSTD_inBuffer input = {data.next, data.left, 0};
    size_t rounds = 0;
    for (bool more = true; more && !self->damage;) {
        more = expand(self, &self->records_stream, &input, held);
        size_t left = deliver_all(
            self, (tl_fields){(const uint8_t *)held->bytes, held->size, self->big_endian, false}, 0,
            position);
        if (left)
            memmove(held->bytes, held->bytes + held->size - left, left);
        held->size = left;
        if (left > LARGEST_SECTION || rounds++ * WINDOW > data.left * MOST_EXPANSION)
            self->damage = "compressed data expands beyond all reason";
    }
}

static bool expand_if_compressed(scanner *self, const tl_perf_record *record)
{
    tl_fields body = record->body;
    if (record->type != TL_PERF_COMPRESSED && record->type != TL_PERF_COMPRESSED2)
        return false;
    uint64_t size = record->type == TL_PERF_COMPRESSED ? body.left : tl_take64(&body);
    expand_records(self, tl_take(&body, size), record->position);
    return true;
}

/* simpleperf's initial records may be compressed, in a stream of their own. */
static void deliver_initial_records(scanner *self, tl_fields content)
{
    ZSTD_DStream *main_stream = self->records_stream;
    self->records_stream = NULL;
    while (content.left && !self->damage) {
        tl_perf_record record = {0};
        uint32_t size = read_header(&content, &record);
        record.body = tl_take(&content, size - RECORD_HEADER);
        if (content.ran_out)
            break;
        if (!expand_if_compressed(self, &record))
            deliver(self, &record);
    }
    ZSTD_freeDStream(self->records_stream);
    self->records_stream = main_stream;
}

static void deliver_feature(scanner *self, uint64_t number, tl_fields content)
{
    content.ran_out = false;
    if (number == FEATURE_BUILD_ID)
        deliver_all(self, content, TL_PERF_BUILD_ID, 0);
    else if (number == FEATURE_INITIAL_RECORDS)
        deliver_initial_records(self, content);
    else if (number < FEATURES)
        self->client->feature(self->client->user, (unsigned)number, content);
}

/* simpleperf compresses each piece of trace by itself. */
static void expand_trace(scanner *self, tl_extent *payload)
{
    if (!self->expanded_trace &&
        !(self->expanded_trace = tl_capture_open_scratch(self->capture, &self->problem)))
        return;
    tl_extent result = {.file = self->expanded_trace, .position = self->expanded_trace->size};
    tl_text bytes = {0};
    for (uint64_t done = 0; done < payload->length && !self->damage && !self->problem;
         done += WINDOW) {
        tl_fields data = fetch(self, payload->position + done,
                               payload->length - done < WINDOW ? payload->length - done : WINDOW);
        ZSTD_inBuffer input = {data.next, data.left, 0};
        for (bool more = true; more && !self->problem && !self->damage; bytes.size = 0) {
            more = expand(self, &self->trace_stream, &input, &bytes);
            self->problem = tl_file_append(result.file, bytes.bytes, bytes.size);
            result.length += bytes.size;
            if (result.length / MOST_EXPANSION > payload->length + WINDOW)
                self->damage = "compressed data expands beyond all reason";
        }
    }
    tl_text_release(&bytes);
    *payload = result;
}

/* Returns how many bytes follow the record that its size does not cover. */
static uint64_t take_record(scanner *self, tl_perf_record *record, uint64_t after)
{
    tl_fields body = record->body;
    uint64_t extra = 0;
    uint8_t copy[40] = {0};
    if (record->type == TL_PERF_TRACING_DATA) {
        return tl_take32(&body);
    } else if (record->type == TL_PERF_FEATURE) {
        uint64_t number = tl_take64(&body);
        deliver_feature(self, number, body);
    } else if (expand_if_compressed(self, record)) {
        return 0;
    } else if (record->type == TL_PERF_AUXTRACE) {
        record->body = tl_take(&body, sizeof copy);
        if (record->body.next)
            record->body.next = memcpy(copy, record->body.next, record->body.left);
        extra = tl_take64(&record->body);
        uint64_t there = self->file->size - after;
        record->payload = (tl_extent){
            .file = self->file, .position = after, .length = extra < there ? extra : there};
        tl_fields start = fetch(self, after, 4);
        if (extra >= 4 && start.left == 4 && tl_load32(start.next) == ZSTD_MAGICNUMBER)
            expand_trace(self, &record->payload);
    }
    deliver(self, record);
    return extra;
}

/* Returns where it stopped. */
static uint64_t scan_records(scanner *self, uint64_t position, uint64_t end)
{
    while (position < end && !self->damage && !self->problem && !self->capture->pool.failed) {
        tl_perf_record record = {.position = position};
        tl_fields header = fetch(self, position, RECORD_HEADER);
        uint32_t size = read_header(&header, &record);
        if (!header.ran_out && size < RECORD_HEADER) {
            self->damage = "a record is shorter than its header";
            break;
        }
        uint64_t extra = 0;
        bool whole = !header.ran_out && size <= self->file->size - position;
        if (whole) {
            record.body = tl_fields_from(fetch(self, position, size), RECORD_HEADER);
            extra = take_record(self, &record, position + size);
        }
        if (!whole || extra > self->file->size - position - size)
            self->damage = "the file is cut off";
        else
            position += size + extra;
    }
    return position;
}

static void scan_attributes(scanner *self, uint64_t entry_size, uint64_t position, uint64_t size)
{
    enum {
        IDS_SECTION = 16,
        LEAST_ATTRIBUTE = 64,
        MOST_ATTRIBUTES = 4096,
        MOST_ID_BYTES = 1 << 20
    };
    tl_text joined = {0};
    for (uint64_t i = 0; entry_size >= LEAST_ATTRIBUTE + IDS_SECTION && entry_size <= FIRST_READ &&
                         i < size / entry_size && i < MOST_ATTRIBUTES;
         i++) {
        tl_fields entry = fetch(self, position + i * entry_size, entry_size);
        tl_fields attribute = tl_take(&entry, entry_size - IDS_SECTION);
        uint64_t ids_position = tl_take64(&entry);
        uint64_t ids_size = tl_take64(&entry);
        if (entry.ran_out)
            break;
        joined.size = 0;
        tl_text_add_bytes(&joined, attribute.next, attribute.left);
        tl_fields ids =
            fetch(self, ids_position, ids_size < MOST_ID_BYTES ? ids_size : MOST_ID_BYTES);
        tl_text_add_bytes(&joined, ids.next, ids.left);
        /* The entry's size overrules the attribute's own. */
        tl_perf_record record = {
            .type = TL_PERF_ATTR,
            .body = {(const uint8_t *)joined.bytes, joined.size, self->big_endian, false},
            .position = position,
            .attribute_size = (uint32_t)attribute.left};
        self->client->record(self->client->user, &record);
    }
    self->capture->pool.failed |= joined.failed;
    tl_text_release(&joined);
}

/* The bitmap is an array of the writer's `long`, and the host name is always there. */
static void scan_features(scanner *self, tl_fields bitmap, uint64_t table)
{
    tl_fields probe = bitmap;
    unsigned bits = self->big_endian && !tl_bit(tl_take64(&probe), FEATURE_HOSTNAME) ? 32 : 64;
    uint64_t word = 0;
    for (unsigned number = 0; number < FEATURES; number++) {
        if (number % bits == 0)
            word = tl_take_number(&bitmap, bits / 8);
        if (!tl_bit(word, number % bits))
            continue;
        tl_fields entry = fetch(self, table, 16);
        uint64_t position = tl_take64(&entry);
        uint64_t size = tl_take64(&entry);
        table += 16;
        if (entry.ran_out || position > self->file->size || size > self->file->size - position) {
            tl_capture_warn(
                self->capture, "cut_off",
                "%s: the file is cut off after its records, so build IDs may be missing",
                self->file->path);
            break;
        }
        if (number == FEATURE_BUILD_ID || number == FEATURE_EVENT_DESC ||
            number == FEATURE_CLOCK_DATA || number == FEATURE_INITIAL_RECORDS)
            deliver_feature(self, number, fetch(self, position, size));
    }
    self->damage = NULL;
}

static int scan(scanner *self, tl_error *error)
{
    uint8_t bytes[FILE_HEADER] = {0};
    ptrdiff_t got = tl_file_read(self->file, 0, bytes, sizeof bytes);
    self->big_endian = bytes[0] == '2';
    tl_fields header =
        tl_fields_from((tl_fields){bytes, got < 0 ? 0 : (size_t)got, self->big_endian, false}, 8);
    uint64_t start = PIPE_HEADER;
    uint64_t end = self->file->size;
    if (tl_take64(&header) != PIPE_HEADER) {
        uint64_t words[7];
        for (size_t i = 0; i < TL_COUNT(words); i++)
            words[i] = tl_take64(&header);
        if (header.ran_out)
            return tl_fail(error, TL_ERROR_FORMAT, "%s: it is cut off inside the perf.data header",
                           self->file->path);
        scan_attributes(self, words[0], words[1], words[2]);
        start = words[3];
        /* A recording that was killed has no size yet. */
        if (words[4])
            end = words[4] > UINT64_MAX - start ? UINT64_MAX : start + words[4];
        if (words[4] && end <= self->file->size)
            scan_features(self, header, end);
    }
    uint64_t reached = scan_records(self, start, end);
    if (self->damage)
        tl_capture_lose(self->capture, "cut_off",
                        "%s: at offset %" PRIu64 ", %s; decoding what comes before",
                        self->file->path, reached, self->damage);
    return self->problem
               ? tl_fail(error, TL_ERROR_IO, "%s: %s", self->file->path, strerror(self->problem))
               : TL_OK;
}

int tl_perf_scan(tl_capture *capture, tl_file *file, const tl_perf_client *client, bool *cut,
                 tl_error *error)
{
    scanner self = {.capture = capture, .file = file, .client = client};
    int status = scan(&self, error);
    *cut = self.damage;
    capture->pool.failed |= self.window.failed || self.pieces.failed;
    tl_text_release(&self.pieces);
    tl_text_release(&self.window);
    tl_text_release(&self.expanded);
    ZSTD_freeDStream(self.records_stream);
    ZSTD_freeDStream(self.trace_stream);
    return status;
}
