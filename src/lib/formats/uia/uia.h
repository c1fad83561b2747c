/* A TI UIA log as a capture, with one source for each core. */
#ifndef TRACELOOM_UIA_UIA_H
#define TRACELOOM_UIA_UIA_H

#include "formats/logs/log.h"

typedef struct tl_uia_log tl_uia_log;

bool tl_uia_recognise(const uint8_t *head, size_t size);

/* `given` is a list of tl_user_file. Returns a tl_status. */
int tl_uia_load(tl_capture *capture, tl_file *file, const tl_list *given, tl_error *error);

/* A log that is still being received, which the capture owns. NULL on failure. */
tl_uia_log *tl_uia_start_live(tl_capture *capture, const tl_list *given, tl_error *error);

/* Learns from a packet of events at an offset of the file, and returns its source or NULL. */
tl_source_entry *tl_uia_add_live(tl_uia_log *log, tl_fields packet, uint64_t offset);

#endif
