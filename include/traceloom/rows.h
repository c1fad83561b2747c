/* Rows: ranges, elements and flow events that each say where and when they ran, for a table.
 *
 * A batch of elements has one origin and leaves the time to its reader. Rows stand by themselves,
 * so a batch of any length can mix threads, sources and captures.
 */
#ifndef TRACELOOM_ROWS_H
#define TRACELOOM_ROWS_H

#include <traceloom/analysis.h>

TL_BEGIN_DECLS

enum { TL_NO_CODE_FILE = -1 };

/* Sources and code files are numbered on through the captures, in the order that those were given.
 */
typedef struct tl_row_origin {
    /* The source's latest time, as tl_source_time() plus its clock's shift; or 0 before its first.
     */
    int64_t time;
    /* The index for tl_capture_code_file() of the file that names the address of a range, a sample
     * or a caller; or TL_NO_CODE_FILE. */
    int32_t code_file;
    uint32_t source; /* This is the index for tl_capture_source(). */
    uint32_t thread; /* These two are as in a tl_group, so firmware has its task or handler. */
    uint32_t process;
} tl_row_origin;

typedef struct tl_range_row {
    tl_range range;
    tl_row_origin origin;
} tl_range_row;

typedef struct tl_element_row {
    tl_element element;
    tl_row_origin origin;
    /* The text that continues the element lies here in tl_row_reader_text(). */
    uint32_t text_start;
    uint32_t text_size;
} tl_element_row;

typedef struct tl_row_reader tl_row_reader;

typedef struct tl_row_options {
    size_t size; /* sizeof(tl_row_options) */
    /* Bit n keeps the elements of kind n, and 0 keeps all. Text has no rows of its own. */
    uint64_t kinds;
    bool is_by_time; /* Each capture is read as by tl_capture_read_by_time(). */
} tl_row_options;

/* It reads the captures one after the other, each from where tl_capture_read() has come to. They
 * have to stay open until it is freed, and nothing else may read them meanwhile. `options` may be
 * NULL. */
tl_row_reader *tl_row_reader_new(tl_capture *const *captures, size_t count,
                                 const tl_row_options *options, tl_error *error);
void tl_row_reader_free(tl_row_reader *reader);

/* Each returns the number of rows, 0 at the end, or a negative tl_status. The first passes over all
 * elements but ranges. */
ptrdiff_t tl_row_reader_ranges(tl_row_reader *reader, tl_range_row *rows, size_t capacity,
                               tl_error *error);
ptrdiff_t tl_row_reader_elements(tl_row_reader *reader, tl_element_row *rows, size_t capacity,
                                 tl_error *error);

/* The text of the latest batch of elements. It lasts until the next read, and may hold any bytes.
 */
const char *tl_row_reader_text(const tl_row_reader *reader);

/* A tl_flow_event. */
typedef struct tl_flow_row {
    int64_t time;                /* This includes its clock's shift. */
    const tl_function *function; /* This may be NULL. It lasts until tl_flow_rows() returns. */
    const char *thread_name;     /* So does this. */
    uint32_t source;             /* as in tl_row_origin */
    uint32_t thread;
    uint32_t process;
    uint32_t depth;
    uint8_t kind; /* a tl_flow_kind */
    uint8_t exception;
    bool is_call;
    bool has_time;
} tl_flow_row;

typedef void tl_flow_row_taker(void *user, const tl_flow_row *rows, size_t count);

/* Decodes the captures, and hands their flow events over in batches, on any thread but on one at a
 * time. Returns a tl_status. */
int tl_flow_rows(tl_capture *const *captures, size_t count, tl_flow_row_taker *take, void *user,
                 tl_error *error);

TL_END_DECLS

#endif
