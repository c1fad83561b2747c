/* An ini file in memory. Sections may repeat, and names match in any letter case. */
#ifndef TRACELOOM_SNAPSHOT_INI_H
#define TRACELOOM_SNAPSHOT_INI_H

#include "model/capture.h"

typedef struct tl_ini_entry {
    const char *key;       /* without any list in parentheses */
    const char *qualifier; /* that list, or "" */
    const char *value;     /* without quotes */
    unsigned line;
} tl_ini_entry;

typedef struct tl_ini_section {
    const char *name;
    unsigned line;
    TL_VECTOR(tl_ini_entry *) entries;
} tl_ini_section;

typedef struct tl_ini {
    const char *path;
    TL_VECTOR(tl_ini_section *) sections;
} tl_ini;

/* Returns a tl_status. A line that is not understood is a warning. */
int tl_ini_load(tl_ini *ini, tl_capture *capture, const char *path, tl_error *error);

/* These return the first match or NULL, and take NULL for a section. */
const tl_ini_section *tl_ini_section_named(const tl_ini *ini, const char *name);
const tl_ini_entry *tl_ini_entry_named(const tl_ini_section *section, const char *key);
const char *tl_ini_value(const tl_ini_section *section, const char *key);

/* The same for an index. */
const tl_ini_entry *tl_ini_entry_at(const tl_ini_section *section, size_t index);

/* Returns false, with a warning, if the value is not a number or the key is repeated with another.
 */
bool tl_ini_number(tl_capture *capture, const tl_ini *ini, const tl_ini_section *section,
                   const tl_ini_entry *entry, uint64_t *value);

/* The next item of a comma-separated list, skipping empty ones; or NULL. It advances `list`. */
const char *tl_ini_next_item(tl_pool *pool, const char **list);

#endif
