/* pprof's profile.proto, in gzip. Each sample is a thread, a stack of call sites and a line. */
#include "export/exporter.h"
#include "export/pprof_tables.h"

#define ZLIB_CONST
#include <zlib.h>

/* The fields of its messages. */
enum { PROFILE_TYPE = 1, PROFILE_SAMPLE, PROFILE_COMMENT = 13, PROFILE_DEFAULT_TYPE };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };

/* A sample has those of these values that the capture has, and then one for each event. */
enum { INSTRUCTIONS, CYCLES, TIME, SAMPLES, EVENTS };

/* Some instructions of a part that lie at one location. */
typedef struct piece {
    uint64_t location;
    uint64_t instructions;
} piece;

typedef struct writer {
    const tl_export *to;
    const tl_site *sites;
    tl_pprof_tables tables;
    z_stream gzip;
    bool has_value[EVENTS];
    size_t width; /* A row has a location, and then every value. */

    TL_VECTOR(piece) pieces;
    tl_table first_pieces; /* This goes by the part, and counts from 1. */

    TL_VECTOR(uint64_t) callers;  /* These are locations, outermost first. */
    TL_VECTOR(uint64_t) rows;     /* These are of the present stack. */
    TL_VECTOR(size_t) row_places; /* This goes by the location, and counts from 1. */
    tl_text labels, stack, field, message;
} writer;

static void compress_fields(writer *self, int flush)
{
    enum { STEP = 64 << 10 };
    tl_text *fields = &self->tables.profile;
    tl_text *out = self->to->text;
    if (fields->size < STEP && flush == Z_NO_FLUSH)
        return;
    self->gzip.next_in = (const Bytef *)fields->bytes;
    self->gzip.avail_in = (uInt)fields->size;
    for (char *room; (room = tl_text_room(out, STEP));) {
        self->gzip.next_out = (Bytef *)room;
        self->gzip.avail_out = STEP;
        deflate(&self->gzip, flush);
        tl_text_end(out, (char *)self->gzip.next_out);
        if (self->gzip.avail_out)
            break;
    }
    fields->size = 0;
    out->failed |= fields->failed;
    tl_output_drain(self->to->output);
}

/* A value's type and a label are each a pair of strings. */
static void write_pair(writer *self, tl_text *to, unsigned field, const char *one,
                       const char *other)
{
    tl_protobuf_number(&self->field, 1, tl_pprof_string(&self->tables, one));
    tl_protobuf_number(&self->field, 2, tl_pprof_string(&self->tables, other));
    tl_protobuf_move(to, field, &self->field);
}

static void write_header(writer *self)
{
    const tl_summary *summary = &self->to->analysis->summary;
    const tl_words *events = &self->to->analysis->reports.samples.events;
    tl_text *profile = &self->tables.profile;
    const char *const types[EVENTS][2] = {{"instructions", "count"},
                                          {"cycles", "count"},
                                          {"time", summary->in_ticks ? "ticks" : "nanoseconds"},
                                          {"samples", "count"}};
    const uint64_t totals[EVENTS] = {summary->total.instructions, summary->total.cycles,
                                     summary->total.time, summary->samples};
    for (size_t i = 0; i < EVENTS; i++)
        if ((self->has_value[i] = totals[i]))
            write_pair(self, profile, PROFILE_TYPE, types[i][0], types[i][1]);
    for (size_t i = 0; i < events->count; i++) {
        /* A sampled event may have the name of something that was traced. */
        const char *name = tl_pool_format(&self->to->analysis->flow.catalog.pool, "%s%s",
                                          totals[INSTRUCTIONS] ? "sampled_" : "", events->items[i]);
        write_pair(self, profile, PROFILE_TYPE, name, "count");
    }
    self->width = 1 + EVENTS + events->count;
    tl_protobuf_number(
        profile, PROFILE_DEFAULT_TYPE,
        tl_pprof_string(&self->tables, types[totals[INSTRUCTIONS] ? INSTRUCTIONS : SAMPLES][0]));
    for (const char *const *warning = self->to->options->warnings; warning && *warning; warning++)
        tl_protobuf_number(profile, PROFILE_COMMENT, tl_pprof_string(&self->tables, *warning));
}

static void write_label(writer *self, const char *key, const char *id_key, const char *name,
                        uint32_t id)
{
    char number[16];
    snprintf(number, sizeof number, "%" PRIu32, id);
    write_pair(self, &self->labels, SAMPLE_LABEL, key, *name ? name : number);
    write_pair(self, &self->labels, SAMPLE_LABEL, id_key, number);
}

static void start_thread(writer *self, const tl_thread_total *thread)
{
    const tl_group *group = &thread->group;
    self->labels.size = 0;
    write_label(self, "thread", "thread_id", group->name, group->id);
    if (thread->capture->tasks)
        write_label(self, "process", "process_id", thread->process_name, group->process);
}

/* Returns the values of a location under the present stack, or NULL without memory. */
static uint64_t *values_at(writer *self, uint64_t location)
{
    size_t start = self->rows.count;
    if (!tl_vector_extend(&self->row_places, location + 1))
        return NULL;
    size_t *place = &self->row_places.items[location];
    if (!*place && tl_vector_extend(&self->rows, start + self->width)) {
        self->rows.items[start] = location;
        *place = start + 1;
    }
    return *place ? &self->rows.items[*place] : NULL;
}

static uint64_t size_at(const tl_site *site, uint64_t address)
{
    size_t size = 0;
    tl_binary *binary = site->function->binary->binary;
    const uint8_t *bytes = site->isa == TL_ISA_T32 ? tl_binary_code(binary, address, &size) : NULL;
    tl_placement code = {{.address = address}, bytes, size, .bytes_file = binary->file};
    return tl_instruction_size_at(&code, site->isa, address);
}

/* Returns the index of the first piece of a part. */
static size_t divide(writer *self, const tl_site *site)
{
    const tl_run_part *part = site->part;
    tl_table_slot *slot = tl_table_slot_for(&self->first_pieces, TL_KEY((uintptr_t)part));
    self->pieces.failed |= !slot;
    if (!slot || slot->number)
        return slot ? slot->number - 1 : SIZE_MAX;
    size_t first = self->pieces.count;
    slot->number = first + 1;
    uint64_t address = part->start;
    for (uint64_t done = 0; done < part->instructions; done++) {
        uint64_t location = tl_pprof_location(&self->tables, site->function, address);
        piece *last = self->pieces.count > first ? tl_vector_last(&self->pieces) : NULL;
        if (last && last->location == location)
            last->instructions++;
        else
            tl_vector_add(&self->pieces, (piece){location, 1});
        address += size_at(site, address);
        address = TL_MIN(address, part->last);
    }
    return first;
}

/* Returns what the first `some` of `all` instructions get of a cost. */
static uint64_t share_of(uint64_t cost, uint64_t some, uint64_t all)
{
    return cost / all * some + cost % all * some / all;
}

/* Gives a location the cost of the instructions from `first` up to `end`, out of `all`. */
static void add_share(writer *self, uint64_t location, tl_cost cost, uint64_t first, uint64_t end,
                      uint64_t all)
{
    const uint64_t costs[] = {
        [INSTRUCTIONS] = cost.instructions, [CYCLES] = cost.cycles, [TIME] = cost.time};
    uint64_t *values = values_at(self, location);
    for (size_t i = 0; values && i < TL_COUNT(costs); i++)
        values[i] += share_of(costs[i], end, all) - share_of(costs[i], first, all);
}

static void add_part(writer *self, const tl_site *site)
{
    if (!site->part) {
        add_share(self, tl_pprof_location(&self->tables, site->function, site->address), site->cost,
                  0, 1, 1);
        return;
    }
    uint64_t all = site->part->instructions;
    uint64_t done = 0;
    for (size_t at = divide(self, site); done < all && at < self->pieces.count; at++) {
        const piece *next = &self->pieces.items[at];
        add_share(self, next->location, site->cost, done, done + next->instructions, all);
        done += next->instructions;
    }
}

static void add_samples(writer *self, const tl_site *site)
{
    uint64_t *values =
        values_at(self, tl_pprof_location(&self->tables, site->function, site->address));
    if (!values)
        return;
    values[SAMPLES] += site->samples;
    if (site->event)
        values[EVENTS + site->event - 1] += site->period;
}

/* Writes a sample for each row, and forgets them. */
static void write_rows(writer *self)
{
    self->stack.size = 0;
    for (size_t i = self->callers.count; self->rows.count && i-- > 0;)
        tl_text_add_varint(&self->stack, self->callers.items[i]);
    for (size_t start = 0; start < self->rows.count; start += self->width) {
        const uint64_t *row = &self->rows.items[start];
        self->row_places.items[*row] = 0;
        tl_text_add_varint(&self->field, *row);
        tl_text_add_bytes(&self->field, self->stack.bytes, self->stack.size);
        tl_protobuf_move(&self->message, SAMPLE_LOCATIONS, &self->field);
        for (size_t i = 0; i + 1 < self->width; i++)
            if (i >= EVENTS || self->has_value[i])
                tl_text_add_varint(&self->field, row[i + 1]);
        tl_protobuf_move(&self->message, SAMPLE_VALUES, &self->field);
        tl_text_add_bytes(&self->message, self->labels.bytes, self->labels.size);
        tl_protobuf_move(&self->tables.profile, PROFILE_SAMPLE, &self->message);
        compress_fields(self, Z_NO_FLUSH);
    }
    self->rows.count = 0;
}

static int by_thread(const tl_thread_total *one, const tl_thread_total *other)
{
    int order = TL_COMPARE(one->group.process, other->group.process);
    order = order ? order : TL_COMPARE(one->group.id, other->group.id);
    order = order ? order : TL_COMPARE(one->use, other->use);
    return order ? order : strcmp(one->group.name, other->group.name);
}

/* The order in which sites were met depends on the threads. Callers come after what else a stack
 * has. */
static int by_place(const void *one, const void *other)
{
    const tl_site *a = *(const tl_site *const *)one;
    const tl_site *b = *(const tl_site *const *)other;
    int order = TL_COMPARE(a->parent, b->parent);
    order = order ? order : TL_COMPARE(a->kind, b->kind);
    if (order || a->kind == TL_SITE_THREAD)
        order = order ? order : by_thread(a->thread, b->thread);
    else if (a->function != b->function || a->address != b->address)
        order = a->function != b->function ? TL_COMPARE(a->function->index, b->function->index)
                                           : TL_COMPARE(a->address, b->address);
    else if (a->kind == TL_SITE_PART && a->part && b->part)
        order = TL_COMPARE(a->part->last, b->part->last);
    return order ? order : TL_COMPARE(a, b);
}

static void enter(writer *self, const tl_site *site)
{
    write_rows(self);
    if (site->kind == TL_SITE_THREAD)
        start_thread(self, site->thread);
    else
        tl_vector_add(&self->callers,
                      tl_pprof_location(&self->tables, site->function, site->address));
}

/* It walks with no recursion, since a stack may be very deep. `next` has the place in `sorted` of
 * each site's next child. */
static void walk(writer *self, const tl_site *const *sorted, size_t count, size_t *next)
{
    for (size_t i = count; i-- > 0;)
        next[sorted[i]->parent] = i;
    for (size_t at = 0; !self->to->text->failed;) {
        const tl_site *child = next[at] < count ? sorted[next[at]++] : NULL;
        if (!child || child->parent != at) {
            write_rows(self);
            if (!at)
                break;
            self->callers.count -= self->callers.count != 0;
            at = self->sites[at].parent;
        } else if (child->kind == TL_SITE_PART) {
            add_part(self, child);
        } else if (child->kind == TL_SITE_SAMPLE) {
            add_samples(self, child);
        } else {
            enter(self, child);
            at = (size_t)(child - self->sites);
        }
    }
}

static void write_samples(writer *self, const tl_sites *sites)
{
    size_t count = sites->all.count - 1;
    const tl_site **sorted = calloc(count + 1, sizeof *sorted);
    size_t *next = calloc(count + 1, sizeof *next);
    self->to->text->failed |= !sorted || !next;
    if (sorted && next) {
        for (size_t i = 0; i < count; i++)
            sorted[i] = &sites->all.items[i + 1];
        tl_sort((void *)sorted, count, sizeof *sorted, by_place);
        walk(self, sorted, count, next);
    }
    free((void *)sorted);
    free(next);
}

static void release(writer *self)
{
    self->to->text->failed |= self->pieces.failed || self->callers.failed || self->rows.failed ||
                              self->row_places.failed || self->labels.failed || self->stack.failed;
    deflateEnd(&self->gzip);
    tl_pprof_tables_release(&self->tables);
    tl_vector_release(&self->pieces);
    tl_table_release(&self->first_pieces);
    tl_vector_release(&self->callers);
    tl_vector_release(&self->rows);
    tl_vector_release(&self->row_places);
    tl_text_release(&self->labels);
    tl_text_release(&self->stack);
    tl_text_release(&self->field);
    tl_text_release(&self->message);
}

static const char *write_pprof(const tl_export *to)
{
    enum { GZIP_WINDOW = 16 + MAX_WBITS, MEMORY_LEVEL = 8 };
    const tl_sites *sites = &to->analysis->sites;
    writer self = {to, .sites = sites->all.items};
    const char *why_empty = tl_export_why_no_profile(to);
    if (why_empty || !sites->all.count)
        return why_empty;
    to->text->failed |= deflateInit2(&self.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
                                     MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK;
    if (to->text->failed)
        return NULL;
    write_header(&self);
    tl_pprof_mappings(&self.tables, sites);
    write_samples(&self, sites);
    compress_fields(&self, Z_FINISH);
    release(&self);
    return NULL;
}

const tl_exporter tl_pprof_exporter = {{"pprof", .purpose = "pprof, with lines and threads"},
                                       TL_NEEDS_STACKS | TL_NEEDS_SITES,
                                       .write = write_pprof};
