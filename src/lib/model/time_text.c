#include "model/time_text.h"

#include "array.h"
#include "error.h"
#include "model/clock.h"
#include "numbers.h"

#include <inttypes.h>
#include <string.h>

/* The units of real time come first, from the smallest. */
static const struct unit {
    const char *name;
    tl_time_unit unit;
    uint64_t size;
} units[] = {
    {"ns", TL_TIME_NANOSECONDS, 1},
    {"us", TL_TIME_NANOSECONDS, 1000},
    {"ms", TL_TIME_NANOSECONDS, 1000000},
    {"s", TL_TIME_NANOSECONDS, TL_SECOND},
    {"\xc2\xb5s", TL_TIME_NANOSECONDS, 1000}, /* the micro sign */
    {"\xce\xbcs", TL_TIME_NANOSECONDS, 1000}, /* the Greek letter */
    {"min", TL_TIME_NANOSECONDS, 60 * TL_SECOND},
    {"ticks", TL_TIME_TICKS, 1},
    {"tick", TL_TIME_TICKS, 1},
    {"cycles", TL_TIME_CYCLES, 1},
    {"cycle", TL_TIME_CYCLES, 1},
    {"instructions", TL_TIME_INSTRUCTIONS, 1},
    {"instruction", TL_TIME_INSTRUCTIONS, 1},
};

enum { SECONDS = 3, GROUP = 3, MOST_DECIMALS = 18 };

typedef struct number {
    uint64_t whole;
    uint64_t numerator; /* These two are its fraction. */
    uint64_t denominator;
    bool is_too_large;
} number;

static size_t count_digits(const char *text)
{
    return strspn(text, "0123456789");
}

/* A separator needs just three digits after it, so that a decimal comma is refused. */
static bool is_at_separator(const char *text)
{
    return *text && strchr(",_' ", *text) && count_digits(text + 1) == GROUP;
}

/* Returns where the number ends, which is `text` if there is none. */
static const char *read_number(const char *text, number *value)
{
    const char *at = text;
    *value = (number){.denominator = 1};
    bool has_groups = *text != '0' && count_digits(text) <= GROUP;
    for (; *at >= '0' && *at <= '9'; at += 1 + (has_groups && is_at_separator(at + 1)))
        value->is_too_large |= __builtin_mul_overflow(value->whole, 10, &value->whole) ||
                               __builtin_add_overflow(value->whole, *at - '0', &value->whole);
    size_t decimals = *at == '.' ? count_digits(at + 1) : 0;
    for (size_t i = 1; i <= TL_MIN(decimals, MOST_DECIMALS); i++) {
        value->numerator = value->numerator * 10 + (uint64_t)(at[i] - '0');
        value->denominator *= 10;
    }
    return decimals ? at + 1 + decimals : at;
}

/* Returns where the amount starts, or NULL if the text only names an end. */
static const char *read_origin(const char *text, tl_time_origin *origin)
{
    static const struct {
        const char *word;
        const char *sign;
        tl_time_origin origin;
    } ends[] = {{"start", "+", TL_FROM_START}, {"end", "-", TL_FROM_END}};
    for (size_t i = 0; i < TL_COUNT(ends); i++) {
        size_t length = strlen(ends[i].word);
        const char *rest = strncmp(text, ends[i].word, length) ? text : text + length;
        *origin = ends[i].origin;
        if (rest != text && !*rest)
            return NULL;
        if (*rest == *ends[i].sign)
            return rest + 1;
    }
    *origin = TL_FROM_ZERO;
    return text;
}

static const struct unit *find_unit(const char *name)
{
    for (size_t i = 0; i < TL_COUNT(units); i++)
        if (!strcmp(name, units[i].name))
            return &units[i];
    return NULL;
}

int tl_typed_time_read(const char *text, tl_typed_time *typed, tl_error *error)
{
    *typed = (tl_typed_time){0};
    const char *start = read_origin(text, &typed->origin);
    if (!start || tl_parse_number(start, &typed->amount.value))
        return TL_OK;
    number value;
    const char *end = read_number(start, &value);
    /* A fraction with no unit is in seconds, as perf and the kernel print times. */
    const struct unit *unit = *end                    ? find_unit(end + (*end == ' '))
                              : value.denominator > 1 ? &units[SECONDS]
                                                      : units;
    if (end == start || !unit)
        return tl_fail(error, TL_ERROR_ARGUMENT,
                       "\"%.40s\" is not a time such as 1500000, 1.5ms, +20us from the start or "
                       "-2s from the end; the units are ns, us, ms, s, ticks, cycles and "
                       "instructions",
                       text);
    if (value.numerator && unit->unit != TL_TIME_NANOSECONDS)
        return tl_fail(error, TL_ERROR_ARGUMENT, "\"%.40s\" is not a whole number of %s", text,
                       unit->name);
    typed->has_unit = *end || value.denominator > 1;
    typed->amount.unit = unit->unit;
    uint64_t fraction = (tl_scale(value.numerator, 2 * unit->size, value.denominator) + 1) / 2;
    if (value.is_too_large || __builtin_mul_overflow(value.whole, unit->size, &value.whole) ||
        __builtin_add_overflow(value.whole, fraction, &typed->amount.value))
        return tl_fail(error, TL_ERROR_ARGUMENT, "\"%.40s\" is more than 64 bits can hold", text);
    return TL_OK;
}

static tl_time_text format_count(tl_time time)
{
    tl_time_text result;
    char digits[24];
    size_t size = 0;
    size_t count = (size_t)snprintf(digits, sizeof digits, "%" PRIu64, time.value);
    for (size_t i = 0; i < count; i++) {
        if (i && (count - i) % GROUP == 0)
            result.text[size++] = ',';
        result.text[size++] = digits[i];
    }
    snprintf(result.text + size, sizeof result.text - size, " %s%s",
             time.unit == TL_TIME_TICKS    ? "tick"
             : time.unit == TL_TIME_CYCLES ? "cycle"
                                           : "instruction",
             time.value == 1 ? "" : "s");
    return result;
}

static tl_time_text format(tl_time time, bool is_exact)
{
    if (time.unit != TL_TIME_NANOSECONDS)
        return format_count(time);
    size_t step = 0;
    while (step < SECONDS && time.value >= units[step + 1].size)
        step++;
    tl_time_text result;
    const struct unit *unit = &units[step];
    double value = (double)time.value / (double)unit->size;
    if (!step)
        snprintf(result.text, sizeof result.text, "%" PRIu64 " ns", time.value);
    else if (is_exact)
        snprintf(result.text, sizeof result.text, "%" PRIu64 ".%0*" PRIu64 " %s",
                 time.value / unit->size, (int)(GROUP * step), time.value % unit->size, unit->name);
    else {
        /* The digits are worked out here, since printf() would use the locale's decimal point. */
        int decimals = value < 10 ? 3 : value < 100 ? 2 : 1;
        uint64_t scale = value < 10 ? 1000 : value < 100 ? 100 : 10;
        uint64_t rounded = (uint64_t)(value * (double)scale + 0.5);
        snprintf(result.text, sizeof result.text, "%" PRIu64 ".%0*" PRIu64 " %s", rounded / scale,
                 decimals, rounded % scale, unit->name);
    }
    return result;
}

tl_time_text tl_time_format(tl_time moment)
{
    return format(moment, true);
}

tl_time_text tl_duration_format(tl_time duration)
{
    return format(duration, false);
}
