#include "code/jitdump.h"

#include "fields.h"
#include "table.h"

enum { MAGIC = 0x4a695444, HEADER_SIZE = 40, RECORD_HEADER = 16, ARCH_TIMESTAMP = 1 };
enum { CODE_LOAD = 0, CODE_MOVE = 1 };

/* `by_index` gives the number of each function's load, from 1. Returns false for a bad record. */
static bool take_record(tl_jitdump *dump, tl_table *by_index, uint32_t type, tl_fields body,
                        const uint8_t *file)
{
    tl_jit_load load = {.time = tl_take64(&body)};
    /* The process, the thread, the mapped address and a move's old address do not matter. */
    tl_take(&body, type == CODE_MOVE ? 24 : 16);
    load.address = tl_take64(&body);
    load.size = tl_take64(&body);
    tl_key index = TL_KEY(tl_take64(&body));
    if (type == CODE_MOVE) {
        uint64_t number = tl_table_number(by_index, index);
        if (body.ran_out || !number || !dump->loads.items)
            return !body.ran_out;
        tl_jit_load moved = dump->loads.items[number - 1];
        moved.time = load.time;
        moved.address = load.address;
        tl_vector_add(&dump->loads, moved);
        return true;
    }
    load.name = (const char *)body.next;
    const uint8_t *end = body.left ? memchr(body.next, 0, body.left) : NULL;
    if (body.ran_out || !end || load.size > body.left - (size_t)(end + 1 - body.next))
        return false;
    load.offset = (uint64_t)(end + 1 - file);
    tl_table_slot *slot = tl_table_slot_for(by_index, index);
    dump->loads.failed |= !slot;
    if (slot && load.size && tl_vector_add(&dump->loads, load))
        slot->number = dump->loads.count;
    return true;
}

tl_jitdump tl_jitdump_parse(const uint8_t *bytes, size_t size)
{
    tl_jitdump dump = {0};
    tl_fields rest = {bytes, size, size && *bytes == MAGIC >> 24, false};
    tl_fields header = rest;
    uint32_t magic = tl_take32(&header);
    tl_take32(&header);
    uint32_t header_size = tl_take32(&header);
    tl_take(&header, 20);
    dump.counts_ticks = tl_take64(&header) & ARCH_TIMESTAMP;
    if (header.ran_out || magic != MAGIC || header_size < HEADER_SIZE)
        return (tl_jitdump){.damage = "it has no jitdump header"};

    tl_table by_index = {0};
    for (tl_take(&rest, header_size); rest.left && !dump.damage;) {
        dump.end = size - rest.left;
        uint32_t type = tl_take32(&rest);
        uint32_t record_size = tl_take32(&rest);
        tl_fields body = tl_take(&rest, record_size - 8);
        /* Some writers grow the file by whole pages of zeros. */
        if (!type && !record_size)
            break;
        if (record_size < RECORD_HEADER || rest.ran_out)
            dump.damage = "a record is cut off";
        else if (type <= CODE_MOVE && !take_record(&dump, &by_index, type, body, bytes))
            dump.damage = "a record is shorter than its code";
    }
    tl_table_release(&by_index);
    return dump;
}
