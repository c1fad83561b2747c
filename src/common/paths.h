/* The parts of a path. */
#ifndef TRACELOOM_COMMON_PATHS_H
#define TRACELOOM_COMMON_PATHS_H

#include <string.h>

static inline const char *tl_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* The two arguments that print a path's folder, with its last slash, through "%.*s". */
#define TL_FOLDER_OF(path) (int)(tl_base_name(path) - (path)), (path)

#endif
