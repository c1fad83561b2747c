/* ORBFLOW and a listener's marks. What comes out does not depend on how the bytes come. */
#include "formats/wrapped/unwrapper.h"
#include "parser.h"

/* Leaves the data of the first stream in `trace`, and returns the number of holes. */
static size_t unwrap(tl_bytes bytes, bool is_orbflow, size_t step, tl_text *trace)
{
    tl_unwrapper unwrapper = {.is_orbflow = is_orbflow};
    for (size_t at = 0; at < bytes.size; at += step)
        tl_unwrapper_add(&unwrapper, tl_bytes_head(tl_bytes_after(bytes, at), step));
    tl_unwrapper_finish(&unwrapper);
    size_t holes = unwrapper.holes.count;
    require(!holes || unwrapper.holes.items[holes - 1].to <= unwrapper.trace.size);
    tl_sample sample = {0};
    tl_sample_split(&sample, (tl_bytes){(uint8_t *)unwrapper.trace.bytes, unwrapper.trace.size},
                    (tl_layout){is_orbflow ? TL_FRAMING_FRAMES : TL_FRAMING_NONE, 0});
    tl_text_add_bytes(trace, sample.ids[is_orbflow].bytes, sample.ids[is_orbflow].size);
    tl_sample_release(&sample);
    tl_unwrapper_release(&unwrapper);
    return holes;
}

static void unwrap_in_two_ways(tl_pool *pool, const uint8_t *data, size_t size)
{
    (void)pool;
    tl_bytes bytes = {data, size};
    bool is_orbflow = tl_orbflow_recognise(bytes);
    tl_text whole = {0};
    tl_text parts = {0};
    require(unwrap(bytes, is_orbflow, size, &whole) ==
            unwrap(bytes, is_orbflow, 1 + size % 23, &parts));
    require(whole.size == parts.size &&
            (!whole.size || !memcmp(whole.bytes, parts.bytes, whole.size)));
    tl_text_release(&whole);
    tl_text_release(&parts);
}

FUZZ_PARSER(wrapped, unwrap_in_two_ways)
