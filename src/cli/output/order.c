#include "output/order.h"

void cli_keep_last_lines(tl_text *text, uint64_t count)
{
    size_t start = text->size;
    for (uint64_t ends = 0; start && (ends += text->bytes[start - 1] == '\n') <= count;)
        start--;
    text->size -= start;
    if (start)
        memmove(text->bytes, text->bytes + start, text->size);
}

typedef struct ending {
    tl_text *out;
    uint64_t most;
    size_t trim_at;
} ending;

static bool write_or_trim(void *user)
{
    ending *self = user;
    if (self->most && self->out->size > self->trim_at) {
        cli_keep_last_lines(self->out, self->most);
        self->trim_at = 2 * (self->out->size + TL_LINE_ORDER_BLOCK);
    }
    return self->most || cli_write_when_full(self->out);
}

void cli_order_write(tl_line_order *order, cli_run *run, uint64_t most)
{
    tl_error error;
    tl_warning doubt = tl_line_order_align(order, run->input_count);
    if (doubt.message)
        cli_warn(run, &doubt);
    if (tl_line_order_drain(order, &run->out, write_or_trim, &(ending){&run->out, most, 0},
                            &error) != TL_OK)
        cli_fail(run, &error);
    if (most)
        cli_keep_last_lines(&run->out, most);
}
