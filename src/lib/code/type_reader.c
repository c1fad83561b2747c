/* A type's members are copied later than the type, since they may lead back to it or far away. */
#include "code/type_reader.h"

#include "bytes.h"

#include <dwarf.h>
#include <inttypes.h>

enum { DEEPEST = 32 };

static const tl_type *copy_type(tl_type_reader *self, Dwarf_Die *entry, unsigned depth);

static uint64_t number_of(Dwarf_Die *entry, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr_integrate(entry, name, &attribute), &value) ? otherwise
                                                                                  : value;
}

static const char *name_of(tl_type_reader *self, Dwarf_Die *entry)
{
    const char *name = dwarf_diename(entry);
    return name ? tl_pool_format(self->pool, "%s", name) : NULL;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth limits it. */
static const tl_type *follow(tl_type_reader *self, Dwarf_Die *entry, unsigned attribute_name,
                             unsigned depth)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    return depth < DEEPEST && dwarf_formref_die(
                                  dwarf_attr_integrate(entry, attribute_name, &attribute), &target)
               ? copy_type(self, &target, depth + 1)
               : NULL;
}

static void describe_base(tl_type *type, Dwarf_Die *entry)
{
    switch (number_of(entry, DW_AT_encoding, 0)) {
    case DW_ATE_signed:
    case DW_ATE_signed_char:
        type->is_signed = true;
        type->kind = TL_TYPE_INTEGER;
        break;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF:
        type->kind = TL_TYPE_INTEGER;
        break;
    case DW_ATE_boolean:
        type->kind = TL_TYPE_BOOLEAN;
        break;
    case DW_ATE_float:
        type->is_signed = true;
        type->kind = TL_TYPE_FLOAT;
        break;
    default:
        break;
    }
}

static void describe_enum(tl_type_reader *self, tl_type *type, Dwarf_Die *entry)
{
    type->kind = TL_TYPE_ENUM;
    type->is_signed = type->target && type->target->is_signed;
    Dwarf_Die each;
    for (int end = dwarf_child(entry, &each); !end; end = dwarf_siblingof(&each, &each)) {
        const char *name = dwarf_tag(&each) == DW_TAG_enumerator ? name_of(self, &each) : NULL;
        uint64_t mask = tl_low_bits(8 * (unsigned)TL_MIN(type->size, 8));
        if (name)
            tl_pool_add(self->pool, &type->enumerators,
                        (tl_enumerator){name, number_of(&each, DW_AT_const_value, 0) & mask});
    }
}

/* DWARF gives all dimensions in one entry. Here each is an array of the next. */
static void describe_array(tl_type_reader *self, tl_type *type, Dwarf_Die *entry)
{
    uint64_t counts[DEEPEST];
    size_t dimensions = 0;
    Dwarf_Die each;
    for (int end = dwarf_child(entry, &each); !end && dimensions < DEEPEST;
         end = dwarf_siblingof(&each, &each))
        if (dwarf_tag(&each) == DW_TAG_subrange_type)
            counts[dimensions++] =
                number_of(&each, DW_AT_count, number_of(&each, DW_AT_upper_bound, UINT64_MAX) + 1);
    const tl_type *element = type->target;
    const tl_type *inner = element;
    const char *bounds = "";
    while (inner && dimensions--) {
        tl_type *array = dimensions ? tl_pool_new(self->pool, sizeof *array) : type;
        bounds = tl_pool_format(self->pool, "[%" PRIu64 "]%s", counts[dimensions], bounds);
        if (array)
            *array =
                (tl_type){TL_TYPE_ARRAY, tl_pool_format(self->pool, "%s%s", element->name, bounds),
                          .size = inner->size * counts[dimensions], .target = inner};
        inner = array;
    }
}

static void fill_later(tl_type_reader *self, tl_type *type, Dwarf_Die *entry)
{
    Dwarf_Die peeled;
    if ((type->kind == TL_TYPE_STRUCT || type->kind == TL_TYPE_UNION) &&
        !dwarf_peel_type(entry, &peeled))
        self->pool->failed |= !tl_vector_add(&self->unfilled, (tl_unfilled_type){type, peeled});
}

/* `type` has the entry's name and size, and the type that it refers to. */
static void describe(tl_type_reader *self, tl_type *type, Dwarf_Die *entry)
{
    const tl_type *target = type->target;
    const char *name = type->name;
    Dwarf_Die unit;
    uint8_t address_size = 0;
    switch (dwarf_tag(entry)) {
    case DW_TAG_base_type:
        describe_base(type, entry);
        break;
    case DW_TAG_enumeration_type:
        describe_enum(self, type, entry);
        type->name = tl_pool_format(self->pool, "enum%s%s", *name ? " " : "", name);
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
        dwarf_diecu(entry, &unit, &address_size, NULL);
        type->kind = TL_TYPE_POINTER;
        type->size = type->size ? type->size : address_size;
        type->name = tl_pool_format(self->pool, "%s *", target ? target->name : "void");
        break;
    case DW_TAG_subroutine_type:
        type->name = "function";
        break;
    case DW_TAG_array_type:
        describe_array(self, type, entry);
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        type->kind = dwarf_tag(entry) == DW_TAG_union_type ? TL_TYPE_UNION : TL_TYPE_STRUCT;
        type->tag = *name ? name : NULL;
        type->name =
            tl_pool_format(self->pool, "%s%s%s", type->kind == TL_TYPE_UNION ? "union" : "struct",
                           *name ? " " : "", name);
        break;
    case DW_TAG_typedef:
        *type = target ? *target : *type;
        type->name = name;
        break;
    default:
        break;
    }
}

static bool is_qualifier(int tag)
{
    return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
           tag == DW_TAG_atomic_type;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth limits it. */
static const tl_type *copy_type(tl_type_reader *self, Dwarf_Die *entry, unsigned depth)
{
    if (is_qualifier(dwarf_tag(entry)))
        return follow(self, entry, DW_AT_type, depth);
    if (dwarf_hasattr(entry, DW_AT_signature))
        return follow(self, entry, DW_AT_signature, depth);
    tl_key key = TL_KEY((uintptr_t)entry->addr);
    tl_type *type = tl_table_get(&self->copies, key);
    if (type)
        return type;
    const char *name = name_of(self, entry);
    const tl_type *target = follow(self, entry, DW_AT_type, depth);
    type = tl_pool_new(self->pool, sizeof *type);
    if (!type || !tl_table_put(&self->copies, key, type)) {
        self->pool->failed = true;
        return NULL;
    }
    *type = (tl_type){
        .name = name ? name : "", .size = number_of(entry, DW_AT_byte_size, 0), .target = target};
    describe(self, type, entry);
    fill_later(self, type, entry);
    return type;
}

const tl_type *tl_type_reader_type_of(tl_type_reader *self, Dwarf_Die *entry)
{
    return follow(self, entry, DW_AT_type, 0);
}

/* DWARF 2 gives an offset as an expression. */
static uint64_t offset_of(Dwarf_Die *member)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *steps;
    size_t count;
    return dwarf_attr(member, DW_AT_data_member_location, &attribute) &&
                   !dwarf_getlocation(&attribute, &steps, &count) && count == 1
               ? steps->number
               : number_of(member, DW_AT_data_member_location, 0);
}

void tl_type_reader_finish(tl_type_reader *self)
{
    while (self->unfilled.count) {
        tl_unfilled_type next = self->unfilled.items[--self->unfilled.count];
        Dwarf_Die each;
        for (int end = dwarf_child(&next.entry, &each); !end; end = dwarf_siblingof(&each, &each)) {
            int tag = dwarf_tag(&each);
            if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
                dwarf_hasattr(&each, DW_AT_declaration))
                continue;
            tl_member member = {name_of(self, &each), offset_of(&each),
                                tl_type_reader_type_of(self, &each),
                                dwarf_hasattr(&each, DW_AT_bit_size)};
            if (member.type)
                tl_pool_add(self->pool, &next.type->members, member);
        }
    }
}

void tl_type_reader_release(tl_type_reader *self)
{
    tl_table_release(&self->copies);
    tl_vector_release(&self->unfilled);
}
