/* A snapshot's device files: cores and memory with their dumps, and trace sources. */
#ifndef TRACELOOM_SNAPSHOT_DEVICE_H
#define TRACELOOM_SNAPSHOT_DEVICE_H

#include "formats/snapshot/ini.h"

typedef struct tl_device {
    tl_ini ini;
    const char *name;
    const char *class; /* these three are "" when absent */
    const char *type;
    const char *location;
    const tl_protocol *protocol; /* of a trace source that is supported */
    bool loaded_dumps;
    bool warned_of_core;
    tl_placements dumps;
    int32_t cpu; /* This is the number of a core, or -1. */
} tl_device;

/* A path that a snapshot gives, perhaps with backslashes, as seen from the current folder. */
const char *tl_snapshot_path(tl_capture *capture, const char *folder, const char *path);

/* NULL, with a warning, if the file cannot be used. */
tl_device *tl_device_load(tl_capture *capture, const char *path);

/* Puts the device's dumps in a source's image, over what is there. Where they overlap, the first
 * wins. */
void tl_device_show_dumps(tl_capture *capture, tl_device *device, const char *folder,
                          tl_source_entry *source);

/* Adds a trace source to a buffer, as tl_capture_add_source() does. `core` may be NULL. */
tl_source_entry *tl_device_add_source(tl_capture *capture, const tl_device *device, tl_device *core,
                                      tl_buffer_entry *buffer);

#endif
