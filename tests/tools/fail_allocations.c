/* Exports a capture again and again, with the first allocation failing, then the second, and so on.
 * Each run has to give an error or the file of a run in which none fails. The format "calls" stands
 * for the slowest call of a function and the stack within it, "window" for the capture's end in
 * order of time, and "view" for each kind of question to a viewer. The format "crash" is a
 * backtrace, for which OUTPUT is the memory, "top" is a monitor, and "reports" is rows and reports.
 *
 * Usage: fail_allocations CAPTURE FORMAT OUTPUT ELF SYMFS [META] */
#include "table.h"

#include <stdio.h>
#include <traceloom.h>

static size_t left; /* allocations until the one that fails; 0 if none will */

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
 */
#define WRAP(name, parameters, arguments)                        \
    void *__real_##name parameters;                              \
    void *__wrap_##name parameters;                              \
    void *__wrap_##name parameters                               \
    {                                                            \
        return left && !--left ? NULL : __real_##name arguments; \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP(strndup, (const char *text, size_t size), (text, size))
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses) */

static uint64_t hash_slowest_call(tl_capture *capture)
{
    tl_calls *calls = tl_calls_measure(
        &capture, 1, &(tl_calls_options){sizeof(tl_calls_options), .function = "next_random"},
        NULL);
    const tl_call *call = calls ? tl_calls_slowest(calls, 0) : NULL;
    tl_backtrace *backtrace =
        call ? tl_backtrace_new(&capture, 1, &(tl_time){call->start, call->unit}, NULL) : NULL;
    uint64_t hash = backtrace ? tl_hash(tl_calls_summarize(calls)->count, call->start) : 0;
    const tl_stack_frame *frame;
    for (size_t i = 0; backtrace && (frame = tl_backtrace_frame(backtrace, 0, i)); i++)
        hash = tl_hash(tl_hash(hash, frame->address), frame->line);
    tl_backtrace_free(backtrace);
    tl_calls_free(calls);
    tl_capture_close(capture);
    return hash;
}

static uint64_t hash_crash(tl_capture *capture)
{
    tl_backtrace *backtrace = tl_backtrace_new(&capture, 1, NULL, NULL);
    uint64_t hash = backtrace ? 1 + !tl_backtrace_register(backtrace, 0) : 0;
    const tl_stack_frame *frame;
    for (size_t i = 0; backtrace && tl_backtrace_thread(backtrace, i); i++)
        for (size_t k = 0; (frame = tl_backtrace_frame(backtrace, i, k)); k++)
            hash = tl_hash(tl_hash(hash, frame->address), frame->line);
    tl_backtrace_free(backtrace);
    tl_capture_close(capture);
    return hash;
}

static uint64_t hash_window(tl_capture *capture)
{
    tl_time from;
    tl_element batch[64];
    uint64_t hash = 1;
    ptrdiff_t count = tl_time_parse(&capture, 1, "-2000", &from, NULL);
    if (!count)
        count = tl_capture_set_window(capture, &(tl_time_window){sizeof(tl_time_window), from.value,
                                                                 UINT64_MAX, .unit = from.unit});
    while (count >= 0 && (count = tl_capture_read_by_time(capture, batch, 64, NULL)) > 0)
        for (ptrdiff_t i = 0; i < count; i++)
            hash = tl_hash(tl_hash(hash, batch[i].kind), batch[i].offset);
    tl_capture_close(capture);
    return count ? 0 : hash;
}

static uint64_t hash_answers(tl_capture *capture)
{
    tl_viewer *viewer = tl_viewer_new(NULL);
    uint64_t hash = viewer && !tl_capture_visit(capture, tl_viewer_visitor(viewer)) &&
                    !tl_viewer_finish(viewer, NULL);
    for (tl_question_kind kind = 0; hash && kind <= TL_ASK_SLOWEST; kind++) {
        tl_answer *answer;
        tl_question question = {sizeof question, kind, 100, 150, 400, 1, 1, .name = "next_random"};
        hash = tl_viewer_ask(viewer, &question, &answer, NULL)
                   ? 0
                   : tl_hash(tl_hash(hash, answer->box_count + answer->stack_count),
                             answer->executed_count + answer->calls_compared + !answer->call);
        tl_answer_free(answer);
    }
    tl_viewer_free(viewer);
    tl_capture_close(capture);
    return hash;
}

static int hash_bytes(void *user, const char *bytes, size_t size)
{
    uint64_t *hash = user;
    for (size_t i = 0; i < size; i++)
        *hash = tl_hash(*hash, (uint8_t)bytes[i]);
    return 0;
}

static uint64_t hash_reports(tl_capture *capture)
{
    uint64_t hash = 1;
    tl_element_row row;
    tl_row_reader *reader = tl_row_reader_new(&capture, 1, NULL, NULL);
    ptrdiff_t count = reader ? 1 : TL_ERROR_MEMORY;
    while (count > 0 && (count = tl_row_reader_elements(reader, &row, 1, NULL)) > 0)
        hash = tl_hash(tl_hash(hash, (uint64_t)row.origin.code_file), row.text_size);
    tl_row_reader_free(reader);
    char *health = count ? NULL : tl_report_health(&capture, 1, (const char *[]){""}, NULL);
    tl_written_options options = {sizeof options, .write = hash_bytes, .user = &hash};
    bool done = health && !hash_bytes(&hash, health, strlen(health)) &&
                !tl_capture_set_window(capture, NULL) &&
                tl_report_written(&capture, 1, &options, NULL) >= 0;
    tl_report_free(health);
    tl_capture_close(capture);
    return done ? hash : 0;
}

static uint64_t hash_monitor(tl_capture *capture)
{
    tl_monitor *monitor = tl_monitor_new(NULL);
    tl_element batch[64];
    const tl_origin *origin;
    ptrdiff_t status = monitor ? tl_monitor_survey(monitor, capture) : TL_ERROR_MEMORY;
    while (!status && (status = tl_capture_read(capture, batch, 64, &origin)) > 0)
        status = tl_monitor_add(monitor, origin, batch, (size_t)status);
    uint64_t hash = !status && !tl_monitor_end_period(monitor, true);
    const tl_monitor_value *value;
    for (size_t i = 0; hash && (value = tl_monitor_value_at(monitor, i)); i++)
        hash = tl_hash(tl_hash(hash, tl_hash_text(value->name)), tl_hash_text(value->text));
    const tl_monitor_table *table = hash ? tl_monitor_table_of(monitor) : NULL;
    hash = table ? tl_hash(hash, table->handler_count + table->line_count) : 0;
    tl_monitor_free(monitor);
    tl_capture_close(capture);
    return hash;
}

/* A hash of the file, or 0 after an error. */
static uint64_t export_once(char **words)
{
    const char *elf[] = {words[4], NULL};
    const char *meta[] = {words[6], NULL};
    const char *memory[] = {strcmp(words[2], "crash") ? NULL : words[3], NULL};
    tl_capture *capture = tl_capture_open(
        words[1],
        &(tl_capture_options){sizeof(tl_capture_options), .threads = 1, .elf_files = elf,
                              .symfs = words[5], .meta_files = meta, .memory_files = memory},
        NULL);
    if (*memory)
        return capture ? hash_crash(capture) : 0;
    if (capture && !strcmp(words[2], "calls"))
        return hash_slowest_call(capture);
    if (capture && !strcmp(words[2], "reports"))
        return hash_reports(capture);
    if (capture && !strcmp(words[2], "view"))
        return hash_answers(capture);
    if (capture && !strcmp(words[2], "top"))
        return hash_monitor(capture);
    if (capture && !strcmp(words[2], "window"))
        return hash_window(capture);
    tl_analysis *analysis = tl_analysis_new(
        &(tl_analysis_options){sizeof(tl_analysis_options), .format = words[2]}, NULL);
    bool done =
        capture && analysis && tl_capture_visit(capture, tl_analysis_visitor(analysis)) == 0 &&
        tl_analysis_export(analysis,
                           &(tl_export_options){sizeof(tl_export_options), .path = words[3]},
                           NULL) == TL_OK;
    tl_analysis_free(analysis);
    tl_capture_close(capture);
    FILE *file = done ? fopen(words[3], "rb") : NULL;
    uint64_t hash = done;
    for (int byte; file && (byte = getc(file)) != EOF;)
        hash = tl_hash(hash, (uint64_t)byte);
    if (file)
        fclose(file);
    return hash;
}

int main(int count, char **words)
{
    uint64_t clean = count > 5 ? export_once(words) : 0;
    size_t wrong = !clean;
    size_t failing = 0;
    for (; clean && !left; failing++) {
        left = failing + 1;
        uint64_t hash = export_once(words);
        if (hash && hash != clean)
            wrong += fprintf(stderr, "another result when allocation %zu fails\n", failing + 1) > 0;
    }
    printf("%zu\n", failing);
    return wrong != 0;
}
