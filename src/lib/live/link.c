#include "live/link.h"

#include "formats/wrapped/marks.h"
#include "support/milliseconds.h"

enum { RETRY_MS = 100, TRIAL_MS = 1000 };

_Static_assert((int)TL_RECEIVED_BYTES <= (int)TL_MARK_PERIOD, "one read needs at most one mark");

static void add_mark(tl_link *self, tl_saver *saver, uint8_t kind)
{
    uint8_t mark[TL_MARK_SIZE] = TL_MARK_START;
    mark[TL_MARK_SIZE - 1] = kind;
    tl_saver_add(saver, mark, sizeof mark);
    self->has_marks = true;
    self->unmarked = 0;
}

void tl_link_add(tl_link *self, tl_saver *saver, size_t size)
{
    tl_link_confirm(self, saver);
    if (self->is_broken && saver->saved)
        add_mark(self, saver, TL_MARK_BREAK);
    else if (self->has_marks && self->unmarked + size > TL_MARK_PERIOD)
        add_mark(self, saver, TL_MARK_REMINDER);
    self->is_broken = false;
    self->unmarked += size;
    tl_saver_add(saver, saver->bytes, size);
}

void tl_link_lose(tl_link *self, tl_saver *saver, const char *what, int problem)
{
    const tl_listener_options *options = saver->options;
    const char *next = options->reconnect_ms ? "; waiting for more" : "";
    int64_t now = tl_milliseconds();
    if (!self->is_down && problem)
        tl_saver_say(saver, "broken_connection", "%s: %s, so its last bytes may be missing%s",
                     options->address, strerror(problem), next);
    else if (!self->is_down)
        tl_saver_remark(saver, "%s: %s%s", options->address, what, next);
    self->down_since = self->is_down ? self->down_since : now;
    self->is_down = self->is_broken = true;
    saver->has_ended = (uint64_t)(now - self->down_since) >= options->reconnect_ms;
    tl_saver_wake_in(saver, RETRY_MS);
}

void tl_link_try(tl_saver *saver)
{
    tl_saver_wake_in(saver, TRIAL_MS);
}

void tl_link_confirm(tl_link *self, tl_saver *saver)
{
    if (self->is_down)
        tl_saver_remark(saver, "connected to %s again", saver->options->address);
    self->is_down = false;
}
