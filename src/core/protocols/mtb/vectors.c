#include "protocols/mtb/vectors.h"

#include "base/exception_numbers.h"
#include "bytes.h"

enum { VECTOR_BYTES = 4, THUMB = 1, FIRST_HANDLER = 2, MOST_VECTORS = 512 };

static void search(const tl_code *code, uint32_t table, uint32_t address, tl_mtb_handler *found)
{
    uint8_t bytes[MOST_VECTORS * VECTOR_BYTES];
    size_t size = tl_image_read(code->image, &code->context, table, bytes, sizeof bytes);
    for (unsigned number = FIRST_HANDLER; number < size / VECTOR_BYTES; number++) {
        uint32_t vector = tl_load32(bytes + (size_t)VECTOR_BYTES * number);
        /* Nothing gives the table's length, but the code after it soon has an even word. Vendors
         * keep checksums and sizes among the first vectors. */
        if (number >= TL_FIRST_INTERRUPT && vector && !(vector & THUMB))
            return;
        if (vector != (address | THUMB) || tl_exception_type_of(number) == TL_EXCEPTION_OTHER)
            continue;
        found->number = !found->is_listed || found->number == number ? number : 0;
        found->is_listed = true;
    }
}

tl_mtb_handler tl_mtb_find_handler(const tl_code *code, const uint32_t tables[TL_MTB_TABLES],
                                   uint32_t address)
{
    tl_mtb_handler found = {0};
    search(code, tables[0], address, &found);
    if (tables[1] && tables[1] != tables[0])
        search(code, tables[1], address, &found);
    return found;
}
