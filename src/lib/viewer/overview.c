#include "viewer/overview.h"

enum {
    MOST_SAMPLES = 1 << 19,
    LEAST_FOR_A_SOURCE = 1 << 13,
    LEAST_STRIDE = 2048,
    /* A byte of trace stands for about so many instructions. */
    INSTRUCTIONS_A_BYTE = 6,
};

void tl_overview_init(tl_overview *self, uint64_t buffer_length, size_t source_count)
{
    self->most = TL_MAX(MOST_SAMPLES / source_count, (size_t)LEAST_FOR_A_SOURCE);
    self->stride = LEAST_STRIDE;
    while (buffer_length != UINT64_MAX &&
           buffer_length / MOST_SAMPLES * INSTRUCTIONS_A_BYTE > self->stride)
        self->stride *= 2;
}

static double between(const tl_sample *one, const tl_sample *other)
{
    return (double)other->start - (double)one->start;
}

/* Of each pair it keeps the stack that held for longer. */
static void thin_out(tl_overview *self)
{
    tl_sample *samples = self->samples.items;
    size_t kept = 0;
    size_t i = 0;
    for (; i + 2 < self->samples.count; i += 2) {
        const tl_sample *pair = &samples[i];
        tl_sample longer = pair[between(pair + 1, pair + 2) > between(pair, pair + 1)];
        longer.position = pair->position;
        longer.start = pair->start;
        samples[kept++] = longer;
    }
    while (i < self->samples.count)
        samples[kept++] = samples[i++];
    self->samples.count = kept;
    self->stride *= 2;
}

static void append(tl_overview *self, tl_sample sample)
{
    if (self->samples.count >= self->most)
        thin_out(self);
    tl_vector_add(&self->samples, sample);
}

void tl_overview_add(tl_overview *self, tl_sample sample)
{
    const tl_sample *last = tl_vector_last(&self->samples);
    if (last && sample.position - last->position >= self->stride / 2) {
        double rate = between(last, &sample) / (double)(sample.position - last->position);
        self->rate = self->rate > 0 ? TL_MIN(rate, 2 * self->rate) : rate;
    }
    append(self, sample);
    self->next = sample.position + self->stride;
}

static double expected_step(const tl_overview *self, const tl_sample *last, uint64_t position)
{
    return TL_MAX(self->rate, 0) * (double)(position - last->position);
}

bool tl_overview_has_waited(const tl_overview *self, uint64_t position, int64_t now)
{
    const tl_sample *last = tl_vector_last(&self->samples);
    return last && self->rate > 0 && position > last->position &&
           (double)now - (double)last->start >
               expected_step(self, last, position + 2 * self->stride) + 1;
}

void tl_overview_add_wait(tl_overview *self, tl_sample sample)
{
    const tl_sample *last = &self->samples.items[self->samples.count - 1];
    double step = TL_MIN(expected_step(self, last, sample.position), (double)(INT64_MAX / 2));
    sample.start = (int64_t)((uint64_t)last->start + (uint64_t)step);
    append(self, sample);
    self->next = sample.position + 1;
}

static int by_value(const void *one, const void *other)
{
    return TL_COMPARE(*(const int64_t *)one, *(const int64_t *)other);
}

bool tl_overview_find_usual(const tl_overview *self, int64_t *first, int64_t *last)
{
    size_t count = self->samples.count;
    int64_t *starts = count ? calloc(count, sizeof *starts) : NULL;
    if (!starts)
        return !count;
    for (size_t i = 0; i < count; i++)
        starts[i] = self->samples.items[i].start;
    tl_sort(starts, count, sizeof *starts, by_value);
    size_t quarter = count / 4;
    double lower = (double)starts[quarter];
    double upper = (double)starts[count - 1 - quarter];
    double reach = 2 * (upper - lower);
    size_t early;
    size_t kept;
    TL_COUNT_WHILE(early, count, i, (double)starts[i] < lower - reach);
    TL_COUNT_WHILE(kept, count, i, (double)starts[i] <= upper + reach);
    *first = early ? starts[early] : *first;
    *last = kept < count ? starts[kept - 1] : *last;
    free(starts);
    return true;
}
