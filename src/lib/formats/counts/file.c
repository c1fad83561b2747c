#include "formats/counts/file.h"

#include "code/binary.h"
#include "error.h"
#include "varint.h"

#include <inttypes.h>
#include <traceloom/counts.h>
#include <zlib.h>

/* The magic is followed by the version, the body's size and its checksum, of four bytes each. */
enum { VERSION_PLACE = TL_COUNTS_MAGIC_SIZE, SIZE_PLACE = 12, CHECKSUM_PLACE = 16, HEADER = 20 };

static uint32_t checksum_of(const void *bytes, size_t size)
{
    return (uint32_t)crc32_z(0, bytes, size);
}

int tl_counts_file_unwrap(const char *path, tl_fields file, tl_fields *body, tl_error *error)
{
    size_t whole = file.left;
    tl_take(&file, TL_COUNTS_MAGIC_SIZE);
    uint32_t version = tl_take32(&file);
    if (version > TL_COUNTS_VERSION)
        return tl_fail(error, TL_ERROR_UNSUPPORTED,
                       "%s: this file of counts has version %" PRIu32
                       ", and traceloom %s reads version %d; it needs a newer traceloom",
                       path, version, TL_VERSION, TL_COUNTS_VERSION);
    uint32_t size = tl_take32(&file);
    uint32_t checksum = tl_take32(&file);
    *body = tl_take(&file, size);
    if (file.ran_out)
        return tl_fail(error, TL_ERROR_FORMAT,
                       "%s: this file of counts is damaged: it is cut off after %zu bytes", path,
                       whole);
    const char *damage = !version                                          ? "it has no version"
                         : checksum != checksum_of(body->next, body->left) ? "its checksum is wrong"
                         : file.left ? "it goes on past its end; files are merged by exporting "
                                       "them together, and not by joining their bytes"
                                     : NULL;
    return damage ? tl_fail(error, TL_ERROR_FORMAT, "%s: this file of counts is damaged: %s", path,
                            damage)
                  : TL_OK;
}

/* Returns the value that a cell is stored as the difference from. */
static uint64_t expected(const tl_count_schema *schema, const uint64_t *above, const uint64_t *row,
                         size_t column)
{
    size_t near = schema->columns[column].near;
    return near ? row[column - near] : above[column];
}

static const char *read_texts(tl_count_set *set, tl_fields *body, uint64_t count)
{
    for (; count; count--) {
        tl_fields text = tl_take(body, tl_take_varint(body));
        if (text.ran_out || !text.left || memchr(text.next, 0, text.left))
            return "a text is not valid";
        tl_count_set_add_text(set, (const char *)text.next, text.left);
    }
    return NULL;
}

static bool is_build_id(const char *text)
{
    size_t length = strspn(text, "0123456789abcdef");
    return !text[length] && length < TL_BUILD_ID_TEXT;
}

static bool makes_sense(const tl_count_set *set, tl_count_table table, const tl_count_row *row)
{
    switch (table) {
    case TL_COUNTS_BINARIES:
        return is_build_id(tl_count_set_text(set, row->binary.id));
    case TL_COUNTS_SEGMENTS:
    case TL_COUNTS_FUNCTIONS:
    case TL_COUNTS_EVENTS:
        return row->cells[0];
    case TL_COUNTS_RANGES:
        return row->range.binary && row->range.isa <= TL_ISA_A64;
    case TL_COUNTS_HANDLER_RUNS:
        return row->handler_run.handler && row->handler_run.unit < TL_TIME_UNITS &&
               row->handler_run.count;
    default:
        return true;
    }
}

/* `before` has the rows that each table had before this file's. */
static const char *read_rows(tl_count_set *set, tl_count_table table, tl_fields *body,
                             uint64_t count, const size_t *before)
{
    const tl_count_schema *schema = &tl_count_schemas[table];
    tl_count_row stored = {0};
    for (; count && !set->failed; count--) {
        tl_count_row above = stored;
        tl_count_row row = {0};
        uint64_t present = tl_take_varint(body);
        for (size_t i = 0; i < schema->count; i++) {
            uint64_t folded = present >> i & 1 ? tl_take_varint(body) : 0;
            uint64_t difference = folded >> 1 ^ (0 - (folded & 1));
            uint64_t cell = expected(schema, above.cells, stored.cells, i) + difference;
            tl_count_table refers = schema->columns[i].refers;
            if (refers && cell > tl_count_set_size(set, refers) - before[refers])
                return "a row refers to one that is not there";
            stored.cells[i] = cell;
            row.cells[i] = cell && refers ? cell + before[refers] : cell;
        }
        if (body->ran_out || present >> schema->count || !makes_sense(set, table, &row))
            return "a row is not valid";
        tl_count_set_add(set, table, row);
    }
    return NULL;
}

const char *tl_counts_file_read(tl_count_set *set, tl_fields *body)
{
    size_t before[TL_COUNTS_TABLES] = {0};
    uint64_t room = TL_MOST_COUNTS_ROWS;
    for (tl_count_table table = TL_COUNTS_TEXTS; table < TL_COUNTS_TABLES && !set->failed;
         table++) {
        uint64_t count = tl_take_varint(body);
        before[table] = tl_count_set_size(set, table);
        if (body->ran_out || count > TL_MIN(body->left, room) ||
            (table == TL_COUNTS_TOTALS && count != 1))
            return "a table has a size that it cannot have";
        room -= count;
        const char *damage = table == TL_COUNTS_TEXTS ? read_texts(set, body, count)
                                                      : read_rows(set, table, body, count, before);
        if (damage)
            return damage;
    }
    return body->left && !set->failed ? "bytes follow its last table" : NULL;
}

static void write_row(const tl_count_schema *schema, const uint64_t *above, const uint64_t *row,
                      tl_text *to)
{
    uint64_t folded[TL_MOST_COLUMNS] = {0};
    uint64_t present = 0;
    for (size_t i = 0; i < schema->count; i++) {
        uint64_t difference = row[i] - expected(schema, above, row, i);
        folded[i] = difference << 1 ^ (0 - (difference >> 63));
        present |= (uint64_t)(difference != 0) << i;
    }
    tl_text_add_varint(to, present);
    for (size_t i = 0; i < schema->count; i++)
        if (folded[i])
            tl_text_add_varint(to, folded[i]);
}

static void put32(char *to, uint32_t value)
{
    for (unsigned i = 0; i < sizeof value; i++)
        to[i] = (char)(value >> 8 * i);
}

bool tl_counts_file_write(const tl_count_set *set, tl_text *to)
{
    static const char blank_header[HEADER] = TL_COUNTS_MAGIC;
    static const tl_count_row zeros;
    size_t start = to->size;
    tl_text_add_bytes(to, blank_header, HEADER);
    tl_text_add_varint(to, set->texts.count);
    for (size_t i = 0; i < set->texts.count; i++) {
        tl_text_add_varint(to, strlen(set->texts.items[i]));
        tl_text_add(to, set->texts.items[i]);
    }
    for (tl_count_table table = TL_COUNTS_TOTALS; table < TL_COUNTS_TABLES; table++) {
        const tl_count_row *rows = set->tables[table].items;
        tl_text_add_varint(to, set->tables[table].count);
        for (size_t i = 0; i < set->tables[table].count; i++)
            write_row(&tl_count_schemas[table], i ? rows[i - 1].cells : zeros.cells, rows[i].cells,
                      to);
    }
    if (!to->failed) {
        char *header = to->bytes + start;
        size_t size = to->size - start - HEADER;
        put32(header + VERSION_PLACE, TL_COUNTS_VERSION);
        put32(header + SIZE_PLACE, (uint32_t)size);
        put32(header + CHECKSUM_PLACE, checksum_of(header + HEADER, size));
    }
    return to->size - start <= TL_MOST_COUNTS_BYTES &&
           tl_count_set_rows(set) <= TL_MOST_COUNTS_ROWS;
}
