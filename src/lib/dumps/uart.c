#include "dumps/uart.h"

#include "dumps/scan.h"

#include <stdio.h>

bool tl_uart_survey_add(tl_uart_survey *self, const tl_radix *radixes, const char *channel,
                        const char *text)
{
    bool is_byte = false;
    for (size_t i = 0; radixes[i].name; i++) {
        bool fits = radixes[i].parse(text) >= 0;
        self->fits[i] += fits;
        is_byte |= fits;
    }
    if (!is_byte)
        return false;
    if (!self->bytes++)
        snprintf(self->channel, TL_CHANNEL_NAME, "%s", channel);
    if (strncmp(channel, self->channel, TL_CHANNEL_NAME - 1) != 0 && !self->other_bytes++)
        snprintf(self->other_channel, TL_CHANNEL_NAME, "%s", channel);
    return true;
}

const char *tl_uart_survey_settle(tl_uart_survey *self, const tl_radix *radixes, tl_pool *pool)
{
    if (self->other_bytes)
        return tl_pool_format(pool, "it has the bytes of both \"%s\" and \"%s\"; export only one",
                              self->channel, self->other_channel);
    size_t best = 0;
    for (size_t i = 0; radixes[i].name; i++)
        best = self->fits[i] > self->fits[best] ? i : best;
    self->radix = &radixes[best];
    for (size_t i = best + 1; radixes[i].name; i++)
        if (self->fits[i] == self->fits[best])
            return tl_pool_format(pool, "its values may be %s or %s; export more of them",
                                  radixes[best].name, radixes[i].name);
    return NULL;
}

int tl_uart_number(const char *text, unsigned base, size_t digits)
{
    uint64_t value;
    bool is_padded = *text == '0' && text[1];
    size_t count = tl_scan_digits(&text, base, &value);
    bool has_length = digits ? count == digits : count && count <= 3 && !is_padded;
    return has_length && !*text && value <= UINT8_MAX ? (int)value : -1;
}

int tl_uart_decimal(const char *text)
{
    return tl_uart_number(text, 10, 0);
}
