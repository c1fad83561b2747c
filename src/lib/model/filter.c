#include "model/filter.h"

#include "numbers.h"
#include "paths.h"

/* Linux keeps only this much of a name. */
enum { LONGEST_THREAD_NAME = 15 };

static void copy_words(tl_words *to, tl_pool *pool, const char *const *words)
{
    for (; words && *words; words++)
        tl_pool_add(pool, to, tl_pool_format(pool, "%s", *words));
}

void tl_filter_init(tl_filter *filter, tl_pool *pool, const tl_capture_options *options)
{
    copy_words(&filter->threads, pool, options->only_threads);
    copy_words(&filter->processes, pool, options->only_processes);
    copy_words(&filter->binaries, pool, options->only_binaries);
    filter->gives_all_unselected = filter->has_times = options->from || options->to;
    filter->from = options->from ? *options->from : 0;
    filter->to = options->to ? *options->to : UINT64_MAX;
}

static bool is_number(const char *word, uint32_t id)
{
    uint64_t number;
    return tl_parse_number(word, &number) && number == id;
}

static bool is_called(const tl_thread *thread, const char *word, bool at_any_time)
{
    for (size_t i = thread->names.count; i-- > 0;) {
        const char *name = thread->names.items[i].name;
        if (!strcmp(name, word) ||
            (strlen(name) == LONGEST_THREAD_NAME && !strncmp(name, word, LONGEST_THREAD_NAME)))
            return true;
        if (!at_any_time)
            break;
    }
    return is_number(word, thread->id);
}

/* Sets a flag for each thread that one of the words names, or whose process it names. */
static void match(const tl_words *words, const tl_tasks *tasks, bool by_process, bool *matches)
{
    for (size_t i = 0; i < words->count; i++) {
        bool found = false;
        for (int at_any_time = 0; at_any_time < 2 && !found; at_any_time++) {
            for (size_t k = 0; k < tasks->threads.count; k++) {
                const tl_thread *thread = tasks->threads.items[k];
                if (is_called(by_process ? thread->leader : thread, words->items[i], at_any_time))
                    matches[k] = found = true;
            }
        }
    }
}

void tl_filter_mark_threads(const tl_filter *filter, tl_tasks *tasks)
{
    size_t count = tasks->threads.count;
    bool *matches = tl_pool_new(tasks->store.pool, 2 * count);
    if (!matches)
        return;
    match(&filter->threads, tasks, false, matches);
    match(&filter->processes, tasks, true, matches + count);
    for (size_t i = 0; i < count; i++)
        tasks->threads.items[i]->is_selected = (!filter->threads.count || matches[i]) &&
                                               (!filter->processes.count || matches[count + i]);
}

void tl_filter_mark_binary(const tl_filter *filter, tl_binary *binary)
{
    binary->is_selected = !filter->binaries.count;
    for (size_t i = 0; i < filter->binaries.count; i++) {
        const char *word = filter->binaries.items[i];
        size_t length = strlen(word);
        /* The brackets of "[kernel]" mean something to a shell, so they may be left out. */
        bool in_brackets = *binary->name == '[' && !strncmp(binary->name + 1, word, length) &&
                           !strcmp(binary->name + 1 + length, "]");
        binary->is_selected |= in_brackets || !strcmp(binary->name, word) ||
                               !strcmp(tl_base_name(binary->name), word) ||
                               !strcmp(binary->path, word);
    }
}

bool tl_filter_keeps_scope(const tl_filter *filter, const tl_scope *scope)
{
    if (scope->thread && scope->thread->id == scope->thread_id)
        return scope->thread->is_selected;
    bool kept = !filter->threads.count;
    for (size_t i = 0; i < filter->threads.count; i++)
        kept |= is_number(filter->threads.items[i], scope->thread_id);
    return (kept && !filter->processes.count) || (scope->thread && scope->thread->is_selected);
}
