/* The writers of the export formats. */
#ifndef TRACELOOM_EXPORT_FORMATS_H
#define TRACELOOM_EXPORT_FORMATS_H

#include "analysis/analysis.h"
#include "support/output.h"

#include <inttypes.h>

typedef struct tl_export {
    tl_analysis *analysis;
    const tl_export_options *options;
    const tl_binary *binary; /* of a format that has one file for each */
    tl_output *output;
    tl_text *text; /* the output's */
} tl_export;

/* Returns NULL, or why there is nothing to write. */
typedef const char *tl_writer(const tl_export *to);

tl_writer tl_write_folded, tl_write_callgrind, tl_write_lcov, tl_write_llvm, tl_write_autofdo,
    tl_write_bolt, tl_write_fxt, tl_write_chrome, tl_write_html;

/* A name from a capture, which cannot end its line or hold any of `special`. */
static inline void tl_export_name(const tl_export *to, const char *name, const char *special)
{
    tl_text_add_escaped(to->text, name, strlen(name), special, "\\x");
}

#endif
