/* What `decode` prints for elements, with their functions, lines and disassembly. */
#ifndef TRACELOOM_CLI_LISTING_H
#define TRACELOOM_CLI_LISTING_H

#include "line.h"
#include "source_times.h"

/* It starts zeroed, but for the first two. */
typedef struct cli_listing {
    tl_line line;

    const char *function; /* only its ranges and samples, or NULL */

    const tl_origin *origin;

    /* The function of the latest range, and the end of its line. */
    tl_place place;
    tl_text ending;
    bool wanted;
    bool shows_callers; /* The latest sample was listed. */

    tl_disassembler *disassembler; /* if it shows instructions */
    struct cli_remembered *remembered;

    tl_watches *watches; /* This is borrowed, or NULL. It needs the elements in order. */
} cli_listing;

void cli_listing_release(cli_listing *listing);

/* Makes it list a range's instructions. If it cannot, it says why and returns false. */
bool cli_listing_show_instructions(cli_listing *listing);

/* Sets where the next elements come from. The origin must last until they have been printed. */
void cli_listing_enter(cli_listing *listing, const tl_origin *origin);

/* Moves the time on to an element's, and returns whether the element is to be listed. */
bool cli_listing_look(cli_listing *listing, tl_latest_time *time, const tl_element *element);

/* Prints an element, whose text lies before `end`. */
void cli_listing_add(cli_listing *listing, tl_latest_time time, const tl_element *element,
                     const tl_element *end);

#endif
