#include "filters.h"

#include "output/streams.h"

static const struct {
    unsigned kind;
    const char *option;
    const char *value;
    const char *help;
    const char *hint; /* It says where the values that would match are listed. */
} known[] = {
    {CLI_FILTER_THREAD, "thread", "THREAD",
     "only this thread, task or handler, by name or number; may be repeated",
     "profile --by thread lists the threads"},
    {CLI_FILTER_PROCESS, "process", "PROCESS",
     "only this process, by name or number; may be repeated",
     "profile --by process lists the processes"},
    {CLI_FILTER_BINARY, "binary", "NAME",
     "only code in this binary, such as libc.so.6 or kernel; may be repeated",
     "profile --by binary lists the binaries"},
    {CLI_FILTER_CPU, "cpu", "N", "only this CPU; may be repeated", "info lists the CPUs"},
    {CLI_FILTER_TIME, "from", "T",
     "only from this time: as printed, or 1.5ms, or +2us or -2us from either end",
     "info shows the span of time, and a window must hold a timestamp"},
    {CLI_FILTER_TIME, "to", "T", "only up to and including this time", NULL},
};

unsigned cli_filter_kind(const char *option)
{
    for (size_t i = 0; i < TL_COUNT(known); i++)
        if (!strcmp(known[i].option, option))
            return known[i].kind;
    return 0;
}

void cli_filters_add(cli_filters *filters, const char *option, const char *value)
{
    unsigned kind = cli_filter_kind(option);
    filters->kinds |= kind;
    if (kind)
        tl_text_format(&filters->words, " --%s %s", option, value);
}

void cli_print_filters(unsigned kinds, FILE *to)
{
    enum { COLUMN = 17 };
    fputs(kinds ? "Filters:\n" : "", to);
    for (size_t i = 0; i < TL_COUNT(known); i++)
        if (kinds & known[i].kind)
            fprintf(to, "  --%s %-*s %s\n", known[i].option, COLUMN - (int)strlen(known[i].option),
                    known[i].value, known[i].help);
    fputs(kinds ? "\n" : "", to);
}

void cli_say_no_match(const cli_filters *filters)
{
    tl_text hints = {0};
    for (size_t i = 0; i < TL_COUNT(known); i++)
        if (filters->kinds & known[i].kind && known[i].hint)
            tl_text_format(&hints, "; traceloom %s", known[i].hint);
    cli_say("nothing matches%.*s%s", (int)filters->words.size,
            filters->words.size ? filters->words.bytes : "", tl_text_string(&hints));
    tl_text_release(&hints);
}
