/* How often each source line, function and conditional branch ran, which may be never. */
#ifndef TRACELOOM_ANALYSIS_COVERAGE_H
#define TRACELOOM_ANALYSIS_COVERAGE_H

#include "flow/catalog.h"

typedef TL_VECTOR(tl_coverage) tl_coverage_rows;

/* Adds the rows, in order of file, kind and line. */
void tl_coverage_find(tl_catalog *catalog, tl_coverage_rows *rows);

#endif
