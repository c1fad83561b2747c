/* The pre-aggregated profile that BOLT reads. */
#include "export/compiler.h"

static char *put_address(char *at, uint64_t address)
{
    return address == TL_ELSEWHERE ? tl_put(at, " X:0") : tl_put_hex(tl_put(at, " "), address);
}

static void write_pairs(const tl_export *to, tl_address_pairs pairs, const char *kind,
                        const char *end)
{
    for (size_t i = 0; i < pairs.count; i++) {
        char *at = tl_text_room(to->text, TL_PAIR_ROOM);
        if (!at)
            break;
        at = put_address(put_address(tl_put(at, kind), pairs.items[i].from), pairs.items[i].to);
        tl_text_end(to->text, tl_put(tl_put_decimal(tl_put(at, " "), pairs.items[i].count), end));
    }
    tl_vector_release(&pairs);
}

static const char *write_bolt(const tl_export *to)
{
    /* A branch ends with its mispredictions, which trace does not give. */
    write_pairs(to, tl_export_branches(to, true), "B", " 0\n");
    write_pairs(to, tl_export_runs(to), "F", "\n");
    return NULL;
}

const tl_exporter tl_bolt_exporter = {
    {"bolt", "perf2bolt", .is_for_each_binary = true}, TL_NEEDS_EDGES, .write = write_bolt};
