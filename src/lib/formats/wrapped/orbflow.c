#include "formats/wrapped/orbflow.h"

enum { EXAMINED = 32 << 10, LONGEST_RUN = 0xff, LAST_TAG = 0x7f, ITM_TAG = 1 };

const char *tl_orbflow_unpack(tl_bytes frame, uint8_t plain[TL_ORBFLOW_LONGEST], size_t *size)
{
    if (frame.size >= TL_ORBFLOW_LONGEST)
        return "an ORBFLOW frame is too long";
    size_t count = 0;
    for (size_t at = 0, run; at < frame.size; at += run) {
        run = frame.start[at];
        if (run > frame.size - at)
            return "an ORBFLOW frame is cut short";
        memcpy(plain + count, frame.start + at + 1, run - 1);
        count += run - 1;
        if (run != LONGEST_RUN && at + run < frame.size)
            plain[count++] = 0;
    }
    uint8_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum = (uint8_t)(sum + plain[i]);
    *size = count - 1;
    return count < 2 ? "an ORBFLOW frame is cut short"
           : sum     ? "an ORBFLOW frame has a wrong checksum"
                     : NULL;
}

static bool is_trace_frame(tl_bytes frame)
{
    uint8_t plain[TL_ORBFLOW_LONGEST];
    size_t size;
    return !tl_orbflow_unpack(frame, plain, &size) && size > 1 && plain[0] && plain[0] <= LAST_TAG;
}

bool tl_orbflow_skip_signature(tl_bytes *bytes)
{
    size_t size = strlen(TL_ORBFLOW_SIGNATURE);
    bool has_it = bytes->size >= size && !memcmp(bytes->start, TL_ORBFLOW_SIGNATURE, size);
    if (has_it)
        *bytes = tl_bytes_after(*bytes, size);
    return has_it;
}

/* A socket's stream may start and end inside a frame. */
bool tl_orbflow_recognise(tl_bytes head)
{
    if (tl_orbflow_skip_signature(&head))
        return true;
    head = tl_bytes_head(head, EXAMINED);
    size_t good = 0;
    size_t bad = 0;
    size_t frames = 0;
    for (size_t at = 0, size; at < head.size; at += size + 1) {
        const uint8_t *end = memchr(head.start + at, 0, head.size - at);
        if (!end)
            break;
        size = (size_t)(end - head.start) - at;
        bool is_good = is_trace_frame((tl_bytes){head.start + at, size});
        good += is_good ? size : 0;
        bad += is_good || (!at && size < TL_ORBFLOW_LONGEST) ? 0 : size;
        frames += is_good;
    }
    return good > bad && (frames > 1 || (!bad && 4 * good > head.size));
}

bool tl_orbflow_may_follow(tl_bytes head)
{
    return head.size > 2 && head.size < TL_ORBFLOW_LONGEST && head.start[0] > 2 &&
           head.start[1] == ITM_TAG && head.start[2] == 1 && !memchr(head.start, 0, head.size);
}
