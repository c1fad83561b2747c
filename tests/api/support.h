/* What the tests of the capture library share. They run in a folder that inputs.py has filled. */
#ifndef TRACELOOM_TESTS_API_SUPPORT_H
#define TRACELOOM_TESTS_API_SUPPORT_H

#include "array.h"
#include "core/support.h"

#include <stdio.h>
#include <string.h>

/* These are the instructions of the demo, and of each thread of perf.data. */
enum { DEMO = 97310, TOOL = 27, WORKER = 602, OTHER = 10002, SYSTEM = TOOL + WORKER + OTHER };
/* Of the tool's, so many run before it moves from CPU 0 to CPU 1, and so many in its library. */
enum { TOOL_ON_CPU_0 = 4, LIBRARY = 6 };
enum { TOOL_ID = 100, WORKER_ID = 101, OTHER_ID = 200 };

enum { BATCH = 256 };

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define OPTIONS(...) (&(tl_capture_options){sizeof(tl_capture_options), __VA_ARGS__})
#define SYSTEM_OPTIONS(...) OPTIONS(.symfs = "root", __VA_ARGS__)
#define UIA_OPTIONS \
    OPTIONS(.meta_files = WORDS("app.rta.xml"), .bin_files = WORDS("strings.bin@0x800000"))

/* A failed assertion leaves the test, though cmocka's header does not say so. */
#define REQUIRE(condition)        \
    do {                          \
        if (!(condition)) {       \
            fail_msg(#condition); \
            abort();              \
        }                         \
    } while (0)

static inline tl_capture *open_capture(const char *path, const tl_capture_options *options)
{
    tl_error error;
    tl_capture *capture = tl_capture_open(path, options, &error);
    if (!capture)
        fail_msg("%s", error.text);
    return capture;
}

static inline tl_capture *open_system(void)
{
    return open_capture("perf.data", OPTIONS(.symfs = "root"));
}

static inline uint64_t instructions_in(const tl_element *elements, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += elements[i].kind == TL_ELEMENT_RANGE ? elements[i].range.instructions : 0;
    return total;
}

/* Reads to the end. */
static inline uint64_t read_instructions(tl_capture *capture)
{
    tl_element batch[BATCH];
    uint64_t total = 0;
    ptrdiff_t count;
    while ((count = tl_capture_read(capture, batch, BATCH, NULL)) > 0)
        total += instructions_in(batch, (size_t)count);
    assert_int_equal(count, 0);
    return total;
}

static inline tl_analysis *analyse(tl_capture *capture, tl_analysis_options options)
{
    options.size = sizeof options;
    tl_analysis *analysis = tl_analysis_new(&options, NULL);
    assert_non_null(analysis);
    assert_int_equal(tl_capture_visit(capture, tl_analysis_visitor(analysis)), 0);
    assert_int_equal(tl_analysis_finish(analysis, NULL), TL_OK);
    return analysis;
}

typedef struct file_bytes {
    uint8_t *bytes;
    size_t size;
} file_bytes;

/* The caller frees the bytes, which have no padding. */
static inline file_bytes load_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    REQUIRE(file && !fseek(file, 0, SEEK_END));
    long size = ftell(file);
    REQUIRE(size > 0 && !fseek(file, 0, SEEK_SET));
    file_bytes loaded = {malloc((size_t)size), (size_t)size};
    REQUIRE(loaded.bytes && fread(loaded.bytes, 1, loaded.size, file) == loaded.size);
    fclose(file);
    return loaded;
}

#endif
