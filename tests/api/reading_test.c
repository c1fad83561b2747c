/* What a reading gives depends neither on the size of its batches nor on where the bytes are. */
#include "api/support.h"
#include "vector.h"

enum { LARGEST_BATCH = 4096 };

/* An element, with all that its origin says of it. */
typedef struct entry {
    tl_element element;
    uint64_t source;
    uint64_t thread;
    uint64_t process;
    uint64_t context_id;
    uint64_t file_offset;
    char binary[16];
} entry;

typedef TL_VECTOR(entry) listing;

static entry entry_of(const tl_element *element, const tl_origin *origin)
{
    entry made = {*element, .source = origin->source->index};
    /* A context element may end the batch of the context before it. */
    if (element->kind != TL_ELEMENT_RANGE && element->kind != TL_ELEMENT_SAMPLE)
        return made;
    const tl_code_file *file = tl_origin_code_file(
        origin, element->kind == TL_ELEMENT_RANGE ? element->range.start : element->sample.address);
    REQUIRE(file);
    made.thread = origin->thread;
    made.process = origin->process;
    made.context_id = origin->context.id;
    made.file_offset = file->offset;
    snprintf(made.binary, sizeof made.binary, "%s", file->binary);
    return made;
}

/* Closes the capture. */
static listing list(tl_capture *capture, size_t capacity)
{
    listing all = {0};
    tl_element *batch = malloc(capacity * sizeof *batch);
    const tl_origin *origin;
    ptrdiff_t count;
    REQUIRE(capture && batch);
    while ((count = tl_capture_read(capture, batch, capacity, &origin)) > 0) {
        assert_in_range(count, 1, capacity);
        for (ptrdiff_t i = 0; i < count; i++)
            tl_vector_add(&all, entry_of(&batch[i], origin));
    }
    assert_int_equal(count, 0);
    assert_int_equal(tl_capture_read(capture, batch, capacity, &origin), 0);

    /* What the reading has found out about the capture is part of its result. */
    const tl_buffer *buffer;
    for (size_t i = 0; (buffer = tl_capture_buffer(capture, i)); i++)
        for (size_t fate = 0; fate < TL_BYTE_FATES; fate++)
            tl_vector_add(&all, (entry){.file_offset = buffer->fates[fate]});
    const tl_warning *warning;
    for (size_t i = 0; (warning = tl_capture_warning(capture, i)); i++) {
        entry made = {.file_offset = strlen(warning->message)};
        snprintf(made.binary, sizeof made.binary, "%s", warning->code);
        tl_vector_add(&all, made);
    }
    free(batch);
    tl_capture_close(capture);
    assert_true(!all.failed && all.count > 2 * TL_BYTE_FATES);
    return all;
}

/* Releases the second listing. */
static void assert_same(const listing *expected, listing found)
{
    assert_int_equal(found.count, expected->count);
    for (size_t i = 0; i < found.count; i++)
        assert_memory_equal(&found.items[i], &expected->items[i], sizeof(entry));
    tl_vector_release(&found);
}

static void check_batch_sizes(const char *path, const tl_capture_options *options)
{
    static const size_t sizes[] = {1, 2, 7};
    listing expected = list(open_capture(path, options), LARGEST_BATCH);
    for (size_t i = 0; i < TL_COUNT(sizes); i++)
        assert_same(&expected, list(open_capture(path, options), sizes[i]));
    tl_vector_release(&expected);
}

TEST(instruction_trace_in_any_batches)
{
    check_batch_sizes("demo", NULL);
    check_batch_sizes("mixed", NULL);
    check_batch_sizes("damaged", NULL);
}

TEST(a_recording_in_any_batches)
{
    check_batch_sizes("perf.data", OPTIONS(.symfs = "root"));
    check_batch_sizes("perf.data", OPTIONS(.symfs = "partial"));
}

TEST(samples_in_any_batches)
{
    check_batch_sizes("sampled.data", OPTIONS(.symfs = "root"));
}

TEST(a_uia_log_in_any_batches)
{
    check_batch_sizes("uia.bin", UIA_OPTIONS);
    check_batch_sizes("two_cores.bin", UIA_OPTIONS);
}

TEST(an_arm_nn_stream_in_any_batches)
{
    check_batch_sizes("armnn.bin", NULL);
}

TEST(filters_in_any_batches)
{
    const uint64_t from = 20000;
    const uint64_t to = 60000;
    check_batch_sizes("demo", OPTIONS(.from = &from, .to = &to));
    check_batch_sizes("perf.data", SYSTEM_OPTIONS(.only_binaries = WORDS("tool")));
    check_batch_sizes("perf.data", SYSTEM_OPTIONS(.only_threads = WORDS("worker")));
}

static void check_memory(const char *path, const tl_capture_options *options, const char *format)
{
    file_bytes file = load_file(path);
    listing expected = list(open_capture(path, options), BATCH);
    /* No file has this name, which is as long as the path so that the warnings are too. */
    char name[32] = "";
    memset(name, '?', strlen(path));
    tl_capture *capture = tl_capture_open_memory(name, file.bytes, file.size, options, NULL);
    REQUIRE(capture);
    assert_string_equal(tl_capture_format(capture), format);
    assert_same(&expected, list(capture, BATCH));
    tl_vector_release(&expected);
    free(file.bytes);
}

TEST(memory_reads_as_the_file_does)
{
    check_memory("demo/trace.bin", OPTIONS(.elf_files = WORDS("demo/demo.elf")), "raw");
    check_memory("perf.data", OPTIONS(.symfs = "root"), "perf");
    check_memory("sampled.data", OPTIONS(.symfs = "root"), "perf");
    check_memory("uia.bin", UIA_OPTIONS, "uia");
    check_memory("armnn.bin", NULL, "armnn");
}

TEST(an_error_in_memory_has_the_given_name)
{
    tl_error error;
    assert_null(tl_capture_open_memory("from the probe", "PERFILE2 and no more", 20, NULL, &error));
    assert_int_equal(error.status, TL_ERROR_FORMAT);
    assert_non_null(strstr(error.text, "from the probe"));
}

TEST(a_copy_of_an_origin_outlasts_the_reading)
{
    typedef struct kept {
        tl_origin origin;
        uint64_t address;
        const tl_code_file *file;
    } kept;
    TL_VECTOR(kept) copies = {0};
    tl_capture *capture = open_system();
    tl_element element;
    const tl_origin *origin;
    while (tl_capture_read(capture, &element, 1, &origin) > 0)
        if (element.kind == TL_ELEMENT_RANGE)
            tl_vector_add(&copies, (kept){*origin, element.range.start,
                                          tl_origin_code_file(origin, element.range.start)});
    assert_int_equal(tl_capture_count(capture), TL_OK);

    size_t in_other = 0;
    for (size_t i = 0; i < copies.count; i++) {
        const kept *copy = &copies.items[i];
        bool is_other = copy->origin.process == OTHER_ID;
        assert_ptr_equal(tl_origin_code_file(&copy->origin, copy->address), copy->file);
        assert_int_equal(!strcmp(copy->file->binary, "/other"), is_other);
        assert_string_equal(copy->origin.process_name, is_other ? "other" : "tool");
        assert_int_equal(!strcmp(copy->origin.thread_name, "worker"),
                         copy->origin.thread == WORKER_ID);
        in_other += is_other;
    }
    assert_in_range(in_other, 1, copies.count - 1);
    tl_vector_release(&copies);
    tl_capture_close(capture);
}

TEST(copies_of_a_source_a_buffer_and_a_code_file_serve)
{
    enum { IN_FIBONACCI = 0x400394, OFFSET = 100 };
    tl_capture *capture = open_capture("demo", OPTIONS(.hertz = 1000000));
    tl_source source = *tl_capture_source(capture, 0);
    assert_int_equal(tl_source_time(&source, 7), 7000);

    tl_buffer buffer = *source.buffer;
    file_bytes trace = load_file("demo/trace.bin");
    uint8_t bytes[64];
    assert_int_equal(tl_capture_read_bytes(capture, &buffer, OFFSET, bytes, sizeof bytes),
                     sizeof bytes);
    assert_memory_equal(bytes, trace.bytes + OFFSET, sizeof bytes);
    free(trace.bytes);

    tl_code_file file = *tl_capture_code_file(capture, 0);
    assert_string_equal(tl_code_file_locate(&file, IN_FIBONACCI, false).function, "fibonacci");
    tl_capture_close(capture);
}

TEST(each_core_of_a_uia_log_has_its_own_bytes)
{
    enum { PACKETS = 4, HEADER = 16, RECORD = 24 };
    for (int by_reading = 0; by_reading < 2; by_reading++) {
        tl_capture *capture = open_capture("two_cores.bin", UIA_OPTIONS);
        assert_int_equal(by_reading ? (int)read_instructions(capture) : tl_capture_count(capture),
                         0);
        for (unsigned core = 0; core < 2; core++) {
            const tl_source *source = tl_capture_source(capture, core);
            uint64_t written = PACKETS * (HEADER + RECORD * (core + 1));
            const uint64_t fates[TL_BYTE_FATES] = {[TL_BYTES_DECODED] = written};
            assert_int_equal(source->id, core);
            assert_int_equal(source->totals->elements[TL_ELEMENT_MESSAGE], PACKETS * (core + 1));
            assert_int_equal(source->bytes, written);
            assert_int_equal(source->buffer->bytes_read, written);
            assert_memory_equal(source->buffer->fates, fates, sizeof fates);
        }
        assert_false(tl_capture_health(capture)->is_lossy);
        tl_capture_close(capture);
    }
}

TEST(the_buffer_of_each_core_of_a_uia_log_holds_its_packets)
{
    enum { TURNS = 4, OF_CORE_0 = 40, OF_CORE_1 = 64, TURN = OF_CORE_0 + OF_CORE_1, SKIPPED = 3 };
    file_bytes file = load_file("two_cores.bin");
    tl_capture *capture = open_capture("two_cores.bin", NULL);
    for (size_t core = 0; core < 2; core++) {
        size_t packet = core ? OF_CORE_1 : OF_CORE_0;
        uint8_t expected[TURNS * TURN];
        uint8_t found[TURNS * TURN];
        for (size_t turn = 0; turn < TURNS; turn++)
            memcpy(expected + turn * packet, file.bytes + turn * TURN + core * OF_CORE_0, packet);
        const tl_buffer *buffer = tl_capture_buffer(capture, core);
        assert_int_equal(buffer->length, TURNS * packet);
        assert_int_equal(tl_capture_read_bytes(capture, buffer, SKIPPED, found, sizeof found),
                         buffer->length - SKIPPED);
        assert_memory_equal(found, expected + SKIPPED, buffer->length - SKIPPED);
    }
    tl_capture_close(capture);
    free(file.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instruction_trace_in_any_batches),
        cmocka_unit_test(a_recording_in_any_batches),
        cmocka_unit_test(samples_in_any_batches),
        cmocka_unit_test(a_uia_log_in_any_batches),
        cmocka_unit_test(an_arm_nn_stream_in_any_batches),
        cmocka_unit_test(filters_in_any_batches),
        cmocka_unit_test(memory_reads_as_the_file_does),
        cmocka_unit_test(an_error_in_memory_has_the_given_name),
        cmocka_unit_test(a_copy_of_an_origin_outlasts_the_reading),
        cmocka_unit_test(copies_of_a_source_a_buffer_and_a_code_file_serve),
        cmocka_unit_test(each_core_of_a_uia_log_has_its_own_bytes),
        cmocka_unit_test(the_buffer_of_each_core_of_a_uia_log_holds_its_packets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
