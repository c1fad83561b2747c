/* A binary's variables that have a fixed address, and their types, from DWARF. Without that, the
 * symbol table gives names and sizes alone. All of it lasts as long as the binary, and any thread
 * may ask. Addresses are as linked. */
#ifndef TRACELOOM_CODE_VARIABLES_H
#define TRACELOOM_CODE_VARIABLES_H

#include "code/binary.h"
#include "text.h"

typedef enum tl_type_kind {
    TL_TYPE_UNKNOWN,
    TL_TYPE_INTEGER,
    TL_TYPE_BOOLEAN,
    TL_TYPE_FLOAT,
    TL_TYPE_ENUM,
    TL_TYPE_POINTER,
    TL_TYPE_ARRAY,
    TL_TYPE_STRUCT,
    TL_TYPE_UNION,
} tl_type_kind;

typedef struct tl_member {
    const char *name; /* This is NULL for a base class, or a struct or union that has none. */
    uint64_t offset;
    const struct tl_type *type;
    bool is_bit_field;
} tl_member;

typedef struct tl_enumerator {
    const char *name;
    uint64_t value; /* It is cut to the type's size. */
} tl_enumerator;

/* Qualifiers are left out, and a typedef is the type that it stands for under another name. */
typedef struct tl_type {
    tl_type_kind kind;
    const char *name; /* This is as in "uint32_t", "struct motor *" or "char[16]"; or "". */
    const char *tag;  /* This is a struct's or union's own name, or NULL. */
    uint64_t size;
    bool is_signed;
    const struct tl_type *target; /* This is what it points to or is an array of, or NULL. */
    TL_VECTOR(tl_member) members;
    TL_VECTOR(tl_enumerator) enumerators;
} tl_type;

typedef struct tl_variable {
    const char *name;
    uint64_t address;
    uint64_t size;
    const tl_type *type; /* This is never NULL, but its kind may be unknown. */
} tl_variable;

/* A part of an object, at an offset from its start. */
typedef struct tl_part_of {
    uint64_t offset;
    const tl_type *type; /* This is NULL if there is no such part. */
} tl_part_of;

/* These read on first use, and return NULL if there is no such variable. The indices are in order
 * of address. */
const tl_variable *tl_variable_by_index(tl_binary *binary, size_t index);
const tl_variable *tl_variable_named(tl_binary *binary, const char *name);
const tl_variable *tl_variable_at(tl_binary *binary, uint64_t address);

/* Returns the innermost member or element that holds `size` bytes at an address in a variable, and
 * adds its name, such as "motors[1].speed", to `name`. It does not guess at a union's member. */
tl_part_of tl_variable_part(const tl_variable *variable, uint64_t address, uint64_t size,
                            tl_text *name);

/* Finds a member by a path such as "cpus.current", where an array stands for its first element.
 * `type` may be NULL. */
tl_part_of tl_type_member(const tl_type *type, const char *path);

/* Returns the name of an enum's value, or NULL. */
const char *tl_type_enumerator(const tl_type *type, uint64_t value);

#endif
