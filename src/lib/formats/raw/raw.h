/* Loading a bare dump of CoreSight trace, which says nothing about itself. */
#ifndef TRACELOOM_RAW_RAW_H
#define TRACELOOM_RAW_RAW_H

#include "detect/framing.h"

/* `head` is the start of the file, and `given` a list of tl_user_file. Returns a tl_status. */
int tl_raw_load(tl_capture *capture, tl_file *file, tl_bytes head,
                const tl_framing_request *framing, const tl_list *given, tl_error *error);

#endif
