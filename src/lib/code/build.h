/* A build: what makes two binaries the same, whichever captures they come from. */
#ifndef TRACELOOM_CODE_BUILD_H
#define TRACELOOM_CODE_BUILD_H

#include "code/binary.h"

typedef struct tl_build {
    const char *id; /* This is the build ID, or "". */
    bool is_elf;    /* Otherwise its addresses are not those of an ELF file. */
    /* This is a digest of the symbols that a loader has listed, and of a module's layout. */
    uint64_t symbols;

    /* These stand in for a build ID. Code that is not known has no name either. */
    const char *name;
    uint64_t size;
    uint64_t content;        /* Ask tl_build_content() for this. */
    const tl_binary *unread; /* The content is this binary's, and is not worked out yet. */
} tl_build;

/* Any loader that lists symbols calls this when it has done so. */
void tl_binary_digest_listed(tl_binary *binary);

/* `binary` may be NULL. */
tl_build tl_build_of(const tl_binary *binary);

/* Returns a digest of the bytes of a build that has no ID. The first call reads them all. */
uint64_t tl_build_content(tl_build *build);

/* The two must agree in all other fields. */
bool tl_build_has_content_of(tl_build *one, tl_build *other);

#endif
