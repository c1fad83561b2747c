/* A runtime's jitdump. */
#include "code/jitdump.h"
#include "parser.h"

static void parse_jitdump(tl_pool *pool, const uint8_t *data, size_t size)
{
    (void)pool;
    tl_jitdump dump = tl_jitdump_parse(data, size);
    require(dump.end <= size);
    for (size_t i = 0; i < dump.loads.count; i++) {
        const tl_jit_load *load = &dump.loads.items[i];
        require(load->size && lies_within(load->offset, load->size, size));
        require(load->name + strlen(load->name) + 1 == (const char *)data + load->offset);
    }
    tl_vector_release(&dump.loads);
}

FUZZ_PARSER(jitdump, parse_jitdump)
