/* The timeline as the page shows it: for each track, what was on top in each column. */
#ifndef TRACELOOM_EXPORT_STRIPS_H
#define TRACELOOM_EXPORT_STRIPS_H

#include "export/exporter.h"
#include "json.h"

enum { TL_LONGEST_PAGE_NAME = 160 };

static inline void tl_page_name(tl_json *json, const char *name)
{
    tl_json_bytes(json, NULL, name, strnlen(name, TL_LONGEST_PAGE_NAME));
}

/* Adds the keys "columns", "strips", "stripCount" and "names". */
void tl_page_strips(tl_json *json, tl_timeline *timeline);

#endif
