#include "viewer/painter.h"

void tl_painter_release(tl_painter *self)
{
    for (size_t i = 0; i < self->tracks.count; i++)
        tl_vector_release(&self->tracks.items[i]);
    tl_vector_release(&self->tracks);
}

static tl_painted *row_of(tl_painter *self, const tl_box *box)
{
    if (tl_vector_extend(&self->tracks, (size_t)box->track + 1) &&
        tl_vector_extend(&self->tracks.items[box->track], (size_t)box->row + 1))
        return &self->tracks.items[box->track].items[box->row];
    self->draft->pool.failed = true;
    return NULL;
}

static void merge(tl_painted *row, tl_box *last, const tl_box *box, unsigned how)
{
    double length = box->to - box->from;
    if (length > row->longest && !(how & TL_PAINT_COPIES)) {
        row->longest = length;
        last->name = box->name;
        last->flags = (last->flags & (TL_BOX_LOST | TL_BOX_CUT)) | box->flags;
    }
    last->flags |= box->flags & (TL_BOX_LOST | TL_BOX_CUT);
    last->to = TL_MAX(last->to, box->to);
    last->count += TL_MIN(how & TL_PAINT_CONTINUES ? 0 : box->count, UINT32_MAX - last->count);
    last->value = box->value;
    last->least = TL_MIN(last->least, box->least);
    last->most = TL_MAX(last->most, box->most);
}

void tl_paint(tl_painter *self, const tl_box *box, unsigned how)
{
    tl_painted *row = box->to < self->from || box->from > self->to ? NULL : row_of(self, box);
    if (!row)
        return;
    tl_draft_answer *draft = self->draft;
    tl_box *last = row->box ? &draft->boxes.items[row->box - 1] : NULL;
    double pixel = self->pixel;
    if (last && box->from >= last->from && box->from - last->to < pixel) {
        bool is_same = last->name == box->name && last->flags == box->flags;
        bool is_small = box->to - box->from < pixel;
        bool continues = how & TL_PAINT_CONTINUES && is_same && (last->count == 1 || is_small);
        bool shares_pixel = is_small && row->longest < pixel && box->from - last->from < pixel;
        if (continues || shares_pixel) {
            merge(row, last, box, how);
            row->longest = last->count == 1 && is_same ? last->to - last->from : row->longest;
            return;
        }
    }
    if (!tl_vector_add(&draft->boxes, *box))
        return;
    *row = (tl_painted){draft->boxes.count, box->to - box->from};
    if (how & TL_PAINT_COPIES)
        draft->boxes.items[row->box - 1].name = tl_pool_format(&draft->pool, "%s", box->name);
}
