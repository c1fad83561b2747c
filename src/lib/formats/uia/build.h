/* What is known of the build that wrote a log: its events, its strings and its clock. */
#ifndef TRACELOOM_UIA_BUILD_H
#define TRACELOOM_UIA_BUILD_H

#include "formats/uia/meanings.h"
#include "formats/uia/wire.h"
#include "model/user_files.h"

typedef struct tl_uia_event {
    const char *format;            /* or NULL */
    const tl_uia_meaning *meaning; /* or NULL */
} tl_uia_event;

/* The cores of a system may run different programs, which their byte order can tell apart. */
typedef struct tl_uia_build {
    tl_table events[2]; /* of tl_uia_event, by ID; for little- and big-endian targets */
    tl_placements programs;
    uint64_t format_table; /* its address, or 0 */
    uint64_t hertz;        /* or 0 */
} tl_uia_build;

/* Reads the options' metadata and the given programs. Returns a tl_status. */
int tl_uia_build_load(tl_uia_build *build, tl_capture *capture, tl_error *error);
void tl_uia_build_release(tl_uia_build *build);

tl_uia_event tl_uia_event_of(const tl_uia_build *build, const tl_uia_packet *packet, uint16_t id);

/* The bytes of a program from an address on, and their placement; or NULL. */
const tl_placement *tl_uia_memory(const tl_uia_build *build, bool big_endian, uint64_t address,
                                  tl_fields *bytes);

/* The string at an address, or NULL. */
const char *tl_uia_string(const tl_uia_build *build, bool big_endian, uint64_t address);

#endif
