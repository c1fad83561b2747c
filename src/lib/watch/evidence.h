/* What one ITM's trace shows of its DWT's comparators. */
#ifndef TRACELOOM_WATCH_EVIDENCE_H
#define TRACELOOM_WATCH_EVIDENCE_H

#include <traceloom/element.h>

enum { TL_COMPARATORS = 4, TL_EXCEPTION_NUMBERS = 512, TL_PENDSV = 14 };

/* The packets of one access, taken together. */
typedef struct tl_sighting {
    uint32_t value;
    uint32_t pc;
    uint32_t address;
    uint8_t comparator;
    uint8_t size;         /* This counts the value's bytes, and is 0 until there is one. */
    uint8_t address_bits; /* So many low bits are given, which may be none. */
    bool has_pc;
    bool is_write;
} tl_sighting;

/* The writes that came with nothing but their value. */
typedef struct tl_bare_writes {
    uint64_t count;                            /* This leaves out those before the first handler. */
    uint64_t by_handler[TL_EXCEPTION_NUMBERS]; /* Thread mode is 0. */
    unsigned busiest;                          /* This handler had the most, or is 0. */
    uint64_t switches;                         /* So many runs of PendSV had some. */
    uint64_t latest_switch;
    uint32_t first_value; /* This is the first that was not 0. */
    bool varies;          /* A later one was neither that nor 0. */
    bool has_number;      /* One was neither 0 nor like the address of a struct in RAM. */
} tl_bare_writes;

/* It starts zeroed. */
typedef struct tl_evidence {
    tl_sighting open[TL_COMPARATORS]; /* These wait for their values. */
    unsigned handler;                 /* This one runs, or it is 0. */
    bool has_seen_handler;
    uint64_t switches; /* This counts the runs of PendSV. */
    tl_bare_writes writes[TL_COMPARATORS];
} tl_evidence;

/* Takes the source's elements in order. For a watch it gives the sighting so far, and returns
 * whether that is complete. */
bool tl_evidence_pair(tl_evidence *evidence, const tl_element *element, tl_sighting *sighting);

/* Takes them too, to see which handlers the writes come in. `sighting` is the element's, or NULL.
 */
void tl_evidence_add(tl_evidence *evidence, const tl_element *element, const tl_sighting *sighting);

#endif
