/* A view: the code that a core saw for a while. The decoder, the disassembler, the symbols and the
 * analyses all ask it, so they cannot disagree. It is a plain value, and any thread may use it. */
#ifndef TRACELOOM_CODE_VIEW_H
#define TRACELOOM_CODE_VIEW_H

#include "code/history.h"

/* The parts of an address space that change independently, in the order that they are asked. */
typedef enum tl_layer { TL_LAYER_PROCESS, TL_LAYER_JIT, TL_LAYER_KERNEL, TL_LAYERS } tl_layer;

typedef struct tl_view {
    const tl_history *histories[TL_LAYERS]; /* Each may be NULL. */
    tl_era_span spans[TL_LAYERS];
    const tl_placements *fixed;     /* These never change, and lie under the layers. */
    const tl_placement *everywhere; /* If set, this is the answer for every address. */
    unsigned spaces;                /* TL_SPACE_ bits */
} tl_view;

/* Stands for all the code of a virtual machine. */
extern const tl_placement tl_guest_code;

/* Returns the placement at an address, or NULL. If `last` is not NULL, it gets the last address
 * that has this answer. */
const tl_placement *tl_view_find(const tl_view *view, uint64_t address, uint64_t *last);

/* Copies bytes from the placement at an address, as a tl_code_reader does. */
size_t tl_view_read(const tl_view *view, uint64_t address, void *bytes, size_t size);

/* Views that give the same code mostly have the same key, and others all but never do. */
uint64_t tl_view_key(const tl_view *view);

/* Returns an image of fixed placements, which must outlive it, or NULL without memory. */
tl_image *tl_view_image(const tl_placements *fixed);

#endif
