/* Reading a build's uia.xml or rta.xml. */
#ifndef TRACELOOM_UIA_META_H
#define TRACELOOM_UIA_META_H

#include "formats/uia/build.h"

/* Returns a tl_status. */
int tl_uia_meta_read(tl_uia_build *build, tl_capture *capture, const char *path, tl_error *error);

#endif
