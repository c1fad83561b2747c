/* Decodes one source with every size of chunk, batch and cache, and with and without the fast
 * paths. If all agree it prints the elements as JSON lines.
 *
 * Usage: every_way PROTOCOL CORE FLAGS TRACE CODE ADDRESS [REGISTER VALUE]... */
#include "output/element.h"

#include <traceloom/segments.h>

enum { FIRST_REGISTER = 7, LARGEST_BATCH = 1000, SPREAD = 3 };

typedef struct way {
    size_t chunk;
    size_t batch;
    size_t cache_bytes;
    unsigned flags;
    bool scattered;
    bool shares; /* Another decoder, which sees no code, uses the same cache between reads. */
} way;

static _Noreturn void fail(const char *what, const way *how)
{
    fprintf(stderr, "%s, with chunks of %zu and batches of %zu\n", what, how->chunk, how->batch);
    exit(EXIT_FAILURE);
}

static tl_text read_file(const char *path)
{
    tl_text text = {0};
    char bytes[4096];
    FILE *file = fopen(path, "rb");
    for (size_t count; file && (count = fread(bytes, 1, sizeof bytes, file));)
        tl_text_add_bytes(&text, bytes, count);
    if (file)
        fclose(file);
    return text;
}

/* What a reading gave, and the decoder's state after each chunk. */
typedef struct outcome {
    tl_text results;
    tl_text states;
    uint64_t skipped[TL_SKIP_REASONS];
} outcome;

static bool is_same(const tl_text *one, const tl_text *other)
{
    return one->size == other->size && (!one->size || !memcmp(one->bytes, other->bytes, one->size));
}

/* With TL_DECODE_TOTALS, these are only counted. */
static size_t cycle_counts;

static void add_element(tl_text *results, tl_element element, const way *how)
{
    if (how->flags & TL_DECODE_TOTALS && element.kind == TL_ELEMENT_CYCLES) {
        cycle_counts++;
        return;
    }
    /* Segments give no offsets for their ranges. */
    bool has_offset = !(how->flags & TL_DECODE_SEGMENTS) || element.kind != TL_ELEMENT_RANGE;
    element.offset = has_offset ? element.offset / (how->scattered ? SPREAD : 1) : 0;
    tl_text_add_bytes(results, &element, sizeof element);
}

/* An element that is written out has its true offset, unless only totals were asked for. */
static void add_written(tl_text *results, tl_element element, const way *how)
{
    add_element(results, element,
                how->flags & TL_DECODE_TOTALS ? how : &(way){.scattered = how->scattered});
}

static void add_segments(tl_text *results, const tl_segments *segments, const way *how)
{
    const uint64_t prime = 1099511628211;
    uint64_t sums[3] = {0, 0, 1};
    for (size_t i = 0, time = 0; i <= segments->count; i++) {
        for (; time < segments->time_count && segments->time_places[time] == i; time++)
            add_element(results, segments->times[time], how);
        const tl_range *ranges[TL_SEGMENT_RANGES];
        size_t count = i < segments->count ? tl_segments_ranges(segments, i, ranges) : 0;
        if (!i && (!count || memcmp(*ranges, &segments->first, sizeof **ranges) != 0))
            fail("the first range differs", how);
        if (count && (segments->items[i].start & ~UINT64_C(1)) != ranges[0]->start)
            fail("a segment starts elsewhere", how);
        for (size_t k = 0; k < count; k++) {
            add_element(results, (tl_element){.range = *ranges[k]}, how);
            sums[0]++;
            sums[1] += ranges[k]->instructions;
            sums[2] = (sums[2] * prime + ranges[k]->start) * prime + ranges[k]->end;
        }
    }
    uint64_t digest = 1;
    if (segments->ranges != sums[0] || tl_segments_add_up(segments, &digest) != sums[1] ||
        digest != sums[2])
        fail("segments add up wrongly", how);
}

/* Writes segments out a few at a time, and checks them against their other form. */
static void read_segments(tl_text *results, const tl_segments *segments, const way *how)
{
    tl_element some[SPREAD + 2];
    tl_text listed = {0};
    tl_text read = {0};
    way listing = {.flags = TL_DECODE_SEGMENTS, .scattered = how->scattered};
    add_segments(&listed, segments, &listing);
    cycle_counts += segments->omitted_count;
    for (size_t count; (count = tl_segments_read(segments, some, TL_COUNT(some)));) {
        for (size_t i = 0; i < count; i++) {
            add_written(results, some[i], how);
            add_element(&read, some[i], &listing);
        }
    }
    if (!is_same(&listed, &read))
        fail("segments are written out differently", how);
    tl_text_release(&listed);
    tl_text_release(&read);
}

static void add_state(outcome *so_far, const tl_decoder *decoder)
{
    uint8_t bytes[4096];
    tl_text_add_bytes(&so_far->states, &so_far->results.size, sizeof so_far->results.size);
    tl_text_add_bytes(&so_far->states, &cycle_counts, sizeof cycle_counts);
    tl_text_add_bytes(&so_far->states, bytes, tl_decoder_fingerprint(decoder, bytes, sizeof bytes));
}

static void drain(tl_decoder *decoder, tl_parser *parser, tl_input input, const way *how,
                  tl_text *results)
{
    static tl_element elements[LARGEST_BATCH];
    static tl_packet packets[LARGEST_BATCH];
    unsigned spread = how->scattered ? SPREAD : 1;
    ptrdiff_t count;
    while ((count = decoder ? tl_decoder_read(decoder, &input, elements, how->batch)
                            : tl_parser_read(parser, &input, packets, how->batch)) > 0) {
        for (ptrdiff_t i = 0; i < count; i++) {
            unsigned kind = decoder ? elements[i].kind : 0;
            if ((kind == TL_ELEMENT_CONTEXT || kind == TL_ELEMENT_SEGMENTS) && i + 1 < count)
                fail("a batch goes on after a context or segments", how);
            if (kind == TL_ELEMENT_SEGMENTS) {
                read_segments(results, elements[i].segments.list, how);
            } else if (decoder) {
                add_written(results, elements[i], how);
            } else {
                packets[i].offset /= spread;
                tl_text_add_bytes(results, &packets[i], sizeof *packets);
            }
        }
    }
    if (count < 0 || input.left)
        fail("a read failed or left input", how);
}

static outcome read_all(tl_decoder_options options, bool decoding, const tl_text *trace,
                        const way *how)
{
    tl_error error;
    outcome found = {0};
    cycle_counts = 0;
    options.flags |= how->flags;
    options.cache_bytes = how->cache_bytes;
    tl_decoder *decoder = decoding ? tl_decoder_new(&options, &error) : NULL;
    tl_parser *parser = decoding ? NULL : tl_parser_new(&options, &error);
    if (!decoder && !parser)
        fail(error.text, how);
    options.image = NULL;
    tl_decoder *other = decoder && how->shares ? tl_decoder_new(&options, &error) : NULL;
    tl_code_cache *cache = other ? tl_code_cache_new(how->cache_bytes) : NULL;
    tl_text ignored = {0};
    if (other) {
        tl_decoder_select(decoder, (tl_code_version){1, UINT64_MAX, cache});
        tl_decoder_select(other, (tl_code_version){2, UINT64_MAX, cache});
    }

    for (size_t at = 0, size; at < trace->size; at += size) {
        size = trace->size - at < how->chunk ? trace->size - at : how->chunk;
        /* Copies of the exact size, so that the sanitizers see any read past them. */
        uint8_t *bytes = malloc(size);
        uint32_t *places = malloc(size * sizeof *places);
        if (!bytes || !places)
            fail("out of memory", how);
        for (size_t i = 0; i < size; i++)
            places[i] = (uint32_t)(SPREAD * i);
        drain(decoder, parser,
              (tl_input){memcpy(bytes, trace->bytes + at, size), size,
                         how->scattered ? SPREAD * at : at, how->scattered ? places : NULL, false},
              how, &found.results);
        if (other)
            drain(other, NULL, (tl_input){.next = bytes, .left = size, .offset = at}, how,
                  &ignored);
        if (decoder)
            add_state(&found, decoder);
        free(bytes);
        free(places);
    }
    drain(decoder, parser, (tl_input){.last = true}, how, &found.results);
    for (tl_skip_reason reason = 0; decoder && reason < TL_SKIP_REASONS; reason++)
        found.skipped[reason] = tl_decoder_skipped(decoder, reason);
    tl_decoder_free(decoder);
    tl_decoder_free(other);
    tl_code_cache_free(cache);
    tl_text_release(&ignored);
    tl_parser_free(parser);
    return found;
}

static void release(outcome *found)
{
    tl_text_release(&found->results);
    tl_text_release(&found->states);
}

/* Each chunk must give the same elements and leave the same state, so that threads can join. */
static void compare_chunks(const tl_decoder_options *options, const tl_text *trace, way how)
{
    outcome fast = read_all(*options, true, trace, &how);
    how.flags |= TL_DECODE_PLAIN;
    outcome plain = read_all(*options, true, trace, &how);
    if (!is_same(&fast.results, &plain.results))
        fail("the segments differ", &how);
    if (!is_same(&fast.states, &plain.states))
        fail("the states differ", &how);
    release(&fast);
    release(&plain);
}

static tl_text read_every_way(const tl_decoder_options *options, bool decoding,
                              const tl_text *trace)
{
    static const way plain = {SIZE_MAX, LARGEST_BATCH, 0, TL_DECODE_PLAIN, false, false};
    static const way others[] = {
        {SIZE_MAX, LARGEST_BATCH, 0, 0, false, false},
        {SIZE_MAX, 1, 0, 0, true, false},
        {1, 64, 0, 0, false, false},
        {7, 3, 0, 0, true, false},
        {100, 67, 1, 0, false, false},
        {1021, 256, 4096, 0, true, true},
        {3000, 80, 0, TL_DECODE_SEGMENTS, false, true},
    };
    outcome expected = read_all(*options, decoding, trace, &plain);
    for (size_t i = 0; i < TL_COUNT(others); i++) {
        outcome found = read_all(*options, decoding, trace, &others[i]);
        if (!is_same(&found.results, &expected.results))
            fail(decoding ? "the elements differ" : "the packets differ", &others[i]);
        if (memcmp(found.skipped, expected.skipped, sizeof found.skipped) != 0)
            fail("the skipped bytes differ", &others[i]);
        release(&found);
    }
    if (decoding) {
        compare_chunks(options, trace, (way){211, 100, 0, TL_DECODE_SEGMENTS, true, false});
        compare_chunks(
            options, trace,
            (way){2503, 100, 1 << 16, TL_DECODE_SEGMENTS | TL_DECODE_TOTALS, true, false});
    }
    tl_text_release(&expected.states);
    return expected.results;
}

int main(int count, char **words)
{
    if (count < FIRST_REGISTER)
        return 2;
    tl_register registers[TL_PROTOCOL_REGISTERS];
    tl_text trace = read_file(words[4]);
    tl_text code = read_file(words[5]);
    tl_image *image = tl_image_new();
    tl_region region = {.size = sizeof region,
                        .address = strtoull(words[6], NULL, 0),
                        .length = code.size,
                        .bytes = tl_text_string(&code)};
    tl_image_add(image, &region);
    tl_decoder_options options = {.size = sizeof options,
                                  .protocol = tl_protocol_find(words[1]),
                                  .registers = registers,
                                  .image = image,
                                  .flags = (uint32_t)strtoul(words[3], NULL, 0)};
    tl_core_find(words[2], &options.core);
    for (int i = FIRST_REGISTER; i + 1 < count && options.register_count < TL_COUNT(registers);
         i += 2)
        registers[options.register_count++] =
            (tl_register){words[i], strtoull(words[i + 1], NULL, 0)};

    tl_text packets = read_every_way(&options, false, &trace);
    tl_text elements = read_every_way(&options, true, &trace);
    tl_text out = {0};
    for (size_t at = 0; at < elements.size; at += sizeof(tl_element)) {
        cli_start_element((tl_line){&out, true}, 0, (const tl_element *)(elements.bytes + at));
        tl_line_end((tl_line){&out, true});
    }
    fputs(tl_text_string(&out), stdout);

    tl_image_free(image);
    tl_text *texts[] = {&trace, &code, &packets, &elements, &out};
    for (size_t i = 0; i < TL_COUNT(texts); i++)
        tl_text_release(texts[i]);
    return 0;
}
