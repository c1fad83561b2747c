/* The branches that were taken. */
#ifndef TRACELOOM_ANALYSIS_EDGES_H
#define TRACELOOM_ANALYSIS_EDGES_H

#include "flow/catalog.h"

typedef TL_VECTOR(tl_edge) tl_edges;

/* Adds each edge once, in order of binary and address. The catalog must be sorted. */
void tl_edges_find(tl_catalog *catalog, tl_edges *edges);

#endif
