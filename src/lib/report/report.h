/* What all reports share. */
#ifndef TRACELOOM_LIB_REPORT_H
#define TRACELOOM_LIB_REPORT_H

#include "report_json.h"

/* Hands the text over as a string; or without memory frees it, and returns NULL. */
char *tl_report_take(tl_text *text, tl_error *error);

/* Ends the object with the captures' warnings, and then does the same. */
char *tl_report_end(tl_json *json, tl_capture *const *captures, size_t count, tl_error *error);

#endif
