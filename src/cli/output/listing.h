/* What `decode` prints for elements, with their functions, lines and disassembly. */
#ifndef TRACELOOM_CLI_LISTING_H
#define TRACELOOM_CLI_LISTING_H

#include "output/line.h"
#include "table.h"
#include "vector.h"

/* It starts zeroed, but for the first two. */
typedef struct cli_listing {
    cli_line line;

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

/* A source's latest time. */
typedef struct cli_time {
    uint64_t ticks;
    bool is_known;
} cli_time;

/* The latest time of each source. It starts zeroed. */
typedef struct cli_times {
    tl_table places; /* a source's index in `times`, from 1 */
    TL_VECTOR(cli_time) times;
} cli_times;

/* The result lasts until the next call. It is NULL without memory. */
cli_time *cli_time_of(cli_times *times, const tl_source *source);
void cli_times_release(cli_times *times);

void cli_listing_release(cli_listing *listing);

/* Makes it list a range's instructions. If it cannot, it says why and returns false. */
bool cli_listing_show_instructions(cli_listing *listing);

/* Sets where the next elements come from. The origin must last until they have been printed. */
void cli_listing_enter(cli_listing *listing, const tl_origin *origin);

/* Moves the time on to an element's, and returns whether the element is to be listed. */
bool cli_listing_look(cli_listing *listing, cli_time *time, const tl_element *element);

/* Whether an element's line is made from the text elements that follow it. */
bool cli_has_text(const tl_element *element);

/* Prints an element, whose text lies before `end`. */
void cli_listing_add(cli_listing *listing, cli_time time, const tl_element *element,
                     const tl_element *end);

#endif
