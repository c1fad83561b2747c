#include "server/sources.h"

#include "table.h"
#include "vector.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_FILE = 64 << 20, LONGEST_LINE = 400, CONTEXT_LINES = 4 };

typedef TL_VECTOR(uint32_t) line_numbers;

/* Returns NULL, or why the file cannot be shown. Opening a device could have an effect. */
static const char *read_source(const char *path, tl_text *text)
{
    struct stat status;
    if (stat(path, &status))
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "It is not a regular file";
    if (status.st_size > LARGEST_FILE)
        return "It is larger than 64 MiB";
    char *bytes = tl_text_room(text, (size_t)status.st_size);
    int file = bytes ? open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC) : -1;
    ssize_t size = file < 0 ? -1 : pread(file, bytes, (size_t)status.st_size, 0);
    const char *problem = size < 0 ? strerror(errno) : NULL;
    if (file >= 0)
        close(file);
    text->size = problem ? 0 : (size_t)size;
    return problem;
}

static void add_lines(tl_json *json, const tl_text *text, const line_numbers *wanted)
{
    size_t next = 0;
    uint64_t number = 1;
    for (size_t at = 0; at < text->size; number++) {
        const char *start = text->bytes + at;
        const char *end = memchr(start, '\n', text->size - at);
        size_t length = end ? (size_t)(end - start) : text->size - at;
        at += length + 1;
        while (next < wanted->count && (uint64_t)wanted->items[next] + CONTEXT_LINES < number)
            next++;
        if (next == wanted->count)
            return;
        if (number + CONTEXT_LINES < wanted->items[next])
            continue;
        length -= length && start[length - 1] == '\r';
        tl_json_open(json, NULL, "[");
        tl_json_number(json, NULL, number);
        tl_json_bytes(json, NULL, start, TL_MIN(length, (size_t)LONGEST_LINE));
        tl_json_flag(json, NULL, length > LONGEST_LINE);
        tl_json_close(json, "]");
    }
}

static int by_number(const void *one, const void *other)
{
    return TL_COMPARE(*(const uint32_t *)one, *(const uint32_t *)other);
}

static void add_source(tl_json *json, const char *path, const tl_answer *answer)
{
    line_numbers wanted = {0};
    tl_text text = {0};
    for (size_t i = 0; i < answer->executed_count; i++) {
        const tl_executed *each = &answer->executed[i];
        if (each->source_file && !strcmp(each->source_file, path))
            tl_vector_add(&wanted, each->line);
    }
    tl_vector_sort(&wanted, by_number);
    const char *problem = read_source(path, &text);
    tl_json_open(json, NULL, "{");
    tl_json_string(json, "path", path);
    tl_json_string(json, "problem", problem ? problem : "");
    tl_json_open(json, "lines", "[");
    add_lines(json, &text, &wanted);
    tl_json_close(json, "]}");
    json->text->failed |= wanted.failed;
    tl_vector_release(&wanted);
    tl_text_release(&text);
}

void cli_add_executed(tl_json *json, const tl_answer *answer)
{
    tl_table numbers = {0};
    tl_json_open(json, "sources", "[");
    for (size_t i = 0; i < answer->executed_count; i++) {
        const char *path = answer->executed[i].source_file;
        tl_table_slot *slot = path ? tl_table_slot_for(&numbers, TL_TEXT_KEY(path, 0)) : NULL;
        json->text->failed |= path && !slot;
        if (slot && !slot->number) {
            slot->number = numbers.count;
            add_source(json, path, answer);
        }
    }
    tl_json_close(json, "]");
    tl_json_open(json, "executed", "[");
    for (size_t i = 0; i < answer->executed_count; i++) {
        const tl_executed *each = &answer->executed[i];
        const char *path = each->source_file;
        tl_json_open(json, NULL, "{");
        tl_json_address(json, "address", each->address);
        tl_json_flag(json, "follows", i && each[-1].address + each[-1].size == each->address);
        tl_json_number(json, "count", each->count);
        tl_json_flag(json, "uncertain", each->is_uncertain);
        tl_json_string(json, "text", each->text);
        tl_json_number(json, "source", path ? tl_table_number(&numbers, TL_TEXT_KEY(path, 0)) : 0);
        tl_json_number(json, "line", each->line);
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
    tl_table_release(&numbers);
}
