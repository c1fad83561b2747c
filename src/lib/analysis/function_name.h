/* Which functions a name that a person has typed stands for, and what to say if none does. */
#ifndef TRACELOOM_ANALYSIS_FUNCTION_NAME_H
#define TRACELOOM_ANALYSIS_FUNCTION_NAME_H

#include "flow/catalog.h"

/* It starts zeroed, but for the text. */
typedef struct tl_function_name {
    const char *text;
    tl_table aliases; /* For each binary, this has 1 more than the address of such a symbol. */
} tl_function_name;

void tl_function_name_release(tl_function_name *name);

/* The entry remembers the answer, so a catalog serves one name only. */
bool tl_function_name_matches(tl_function_name *name, tl_function_entry *entry);

/* Returns whether a name is the wanted one, but for C++'s parameters, a symbol's version, or the
 * ending of a compiler's copy. A part that was split off a function is not that function. */
bool tl_name_stands_for(const char *wanted, const char *name);

/* Returns how much of a name is left without the endings that compilers give to copies and parts.
 */
size_t tl_name_stem(const char *name);
bool tl_name_is_part(const char *name);

/* Returns the function into which one of this name is inlined, or NULL. It reads the DWARF. */
const char *tl_function_name_host(const tl_function_name *name, tl_binary *binary);

/* Says why no call of the function was seen, or which names are near. Returns a tl_status. */
int tl_function_name_explain(const tl_function_name *name, const tl_catalog *catalog,
                             tl_error *error);

#endif
