#include "detect/framing.h"

#include "detect/settings.h"
#include "error.h"
#include "names.h"
#include "numbers.h"

enum { FIRST_LOOK = 32 << 10, DSTREAM_BLOCK = 512, DSTREAM_COUNTER = 510 };

int tl_framing_parse(const char *option, tl_framing_request *request, tl_error *error)
{
    *request = (tl_framing_request){.declared = option && tl_name_is(option, "declared")};
    if (!option || request->declared)
        return TL_OK;
    uint64_t offset = 0;
    const char *number = tl_name_after(option, "frames,offset=");
    request->has_framing = request->has_offset =
        number && tl_parse_number(number, &offset) && offset < TL_FRAME_BYTES;
    request->layout.offset = (unsigned)offset;
    for (unsigned framing = 0; framing <= TL_FRAMING_NONE && !request->has_framing; framing++) {
        request->has_framing = tl_name_is(option, tl_framing_name(framing));
        request->layout.framing = framing;
    }
    return request->has_framing ? TL_OK
                                : tl_fail(error, TL_ERROR_ARGUMENT,
                                          "the framing is none, frames, frames,offset=0 to 15, "
                                          "tpiu or dstream, not \"%s\"",
                                          option);
}

const char *tl_layout_text(tl_pool *pool, tl_layout layout)
{
    return layout.offset ? tl_pool_format(pool, "frames,offset=%u", layout.offset)
                         : tl_framing_name(layout.framing);
}

/* A full sync that is not part of a Linux barrier. */
static bool has_port_sync(tl_bytes head)
{
    static const uint8_t barrier[] = {255, 255, 255, 127, 255, 255, 255, 127,
                                      255, 255, 255, 127, 255, 255, 255, 127};
    for (size_t at = 0;; at += sizeof barrier) {
        at += tl_bytes_find((tl_bytes){head.start + at, head.size - at}, (tl_bytes){barrier, 4});
        if (at == head.size)
            return false;
        if (at % TL_FRAME_BYTES || head.size - at < sizeof barrier ||
            memcmp(head.start + at, barrier, sizeof barrier) != 0)
            return true;
    }
}

/* Each DSTREAM block's footer counts down. */
static bool has_footers(tl_bytes head)
{
    size_t counting = 0;
    for (size_t at = DSTREAM_COUNTER; at + DSTREAM_BLOCK < head.size; at += DSTREAM_BLOCK)
        counting += (uint8_t)(head.start[at] - 1) == head.start[at + DSTREAM_BLOCK];
    return counting > head.size / DSTREAM_BLOCK / 3;
}

typedef struct rating {
    double explained; /* bytes */
    double quality;
    bool synced;
} rating;

static rating rate(tl_sample *sample, tl_bytes head, tl_layout layout)
{
    rating result = {.synced =
                         layout.framing == TL_FRAMING_TPIU || layout.framing == TL_FRAMING_DSTREAM};
    double total = 0;
    tl_sample_split(sample, head, layout);
    for (unsigned id = 0; id < TL_ID_UNKNOWN; id++) {
        tl_bytes bytes = tl_sample_bytes(sample, id);
        bool synced = false;
        double quality = bytes.size && id <= TL_ID_LAST ? tl_guess_quality(bytes, &synced) : 0;
        /* Fill is no evidence, and a wrong layout turns it into data. */
        size_t size = 0;
        for (size_t i = 0; i < bytes.size; i++)
            size += bytes.start[i] != 0;
        result.explained += quality * quality * (double)size;
        result.synced |= synced;
        total += (double)size;
    }
    result.quality = total > 0 ? result.explained / total : 0;
    return result;
}

static bool is_convincing(const rating *found)
{
    return found->synced && found->quality > 0.85 && found->explained > 256;
}

/* The likeliest come first, since the first convincing one ends the search. */
static size_t list_layouts(tl_bytes head, const tl_framing_request *request, tl_layout *layouts)
{
    size_t count = 0;
    if (request->has_framing)
        layouts[count++] = request->layout;
    if (request->has_offset ||
        (request->has_framing && request->layout.framing != TL_FRAMING_FRAMES))
        return count;
    if (!request->has_framing) {
        bool port = has_port_sync(head);
        if (port)
            layouts[count++] =
                (tl_layout){has_footers(head) ? TL_FRAMING_DSTREAM : TL_FRAMING_TPIU, 0};
        layouts[count++] = (tl_layout){TL_FRAMING_FRAMES, 0};
        layouts[count++] = (tl_layout){TL_FRAMING_NONE, 0};
        if (!port)
            layouts[count++] = (tl_layout){TL_FRAMING_TPIU, 0};
    }
    for (unsigned offset = 1; offset < TL_FRAME_BYTES; offset++)
        layouts[count++] = (tl_layout){TL_FRAMING_FRAMES, offset};
    return count;
}

tl_layout tl_framing_detect(tl_bytes head, const tl_framing_request *request, double *quality,
                            bool *failed)
{
    tl_sample sample = {0};
    tl_layout best = request->has_framing ? request->layout : (tl_layout){TL_FRAMING_NONE, 0};
    rating top = {0};
    for (size_t size = FIRST_LOOK;; size *= 8) {
        tl_bytes part = tl_bytes_head(head, size);
        tl_layout layouts[TL_FRAME_BYTES + 3];
        size_t count = list_layouts(part, request, layouts);
        top = (rating){0};
        for (size_t i = 0; i < count && !is_convincing(&top); i++) {
            rating found = rate(&sample, part, layouts[i]);
            if (found.explained * found.quality > top.explained * top.quality) {
                top = found;
                best = layouts[i];
            }
        }
        if (top.quality > 0.5 || part.size == head.size)
            break;
    }
    *quality = top.quality;
    *failed |= sample.failed;
    tl_sample_release(&sample);
    return best;
}
