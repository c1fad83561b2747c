#include "watch/typed_value.h"

#include "bytes.h"

#include <float.h>
#include <math.h>

static tl_type_kind kind_of(const tl_type *type)
{
    return type ? type->kind : TL_TYPE_UNKNOWN;
}

/* IEEE 754's binary16, which is Arm's __fp16. */
static double half_float(uint32_t bits)
{
    enum { SPECIAL = 31, HIDDEN_BIT = 1024 };
    unsigned exponent = tl_bits(bits, 14, 10);
    unsigned fraction = tl_bits(bits, 9, 0);
    double size = exponent ? (double)((uint64_t)(HIDDEN_BIT + fraction) << exponent) * 0x1p-25
                           : fraction * 0x1p-24;
    if (exponent == SPECIAL)
        size = fraction ? NAN : INFINITY;
    return tl_bit(bits, 15) ? -size : size;
}

double tl_typed_number(const tl_type *type, uint32_t bits)
{
    if (kind_of(type) == TL_TYPE_FLOAT) {
        float single;
        memcpy(&single, &bits, sizeof single);
        return type->size == sizeof single ? single : half_float(bits);
    }
    bool is_negative = type && type->is_signed && tl_bit(bits, 8 * (unsigned)type->size - 1);
    return is_negative ? bits - (double)(UINT64_C(1) << 8 * type->size) : bits;
}

const char *tl_typed_word(const tl_type *type, double number)
{
    if (!isfinite(number))
        return isnan(number) ? "nan" : number > 0 ? "inf" : "-inf";
    if (kind_of(type) == TL_TYPE_BOOLEAN && number <= 1)
        return number > 0 ? "true" : "false";
    if (kind_of(type) != TL_TYPE_ENUM)
        return NULL;
    return tl_type_enumerator(type,
                              (uint64_t)(int64_t)number & tl_low_bits(8 * (unsigned)type->size));
}

/* Writes the fewest digits that give the number back. */
static void write_real(double number, bool is_single, char *room)
{
    for (int digits = is_single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(room, TL_VALUE_TEXT_SIZE, "%.*g", digits, number);
        if ((is_single ? strtof(room, NULL) : strtod(room, NULL)) == number)
            return;
    }
}

const char *tl_typed_text(const tl_type *type, double number, char room[TL_VALUE_TEXT_SIZE])
{
    const char *word = tl_typed_word(type, number);
    if (word)
        return word;
    double size = number < 0 ? -number : number;
    if (kind_of(type) == TL_TYPE_FLOAT || size >= 0x1p64 || size != (double)(uint64_t)size)
        write_real(number, kind_of(type) == TL_TYPE_FLOAT, room);
    else if (kind_of(type) == TL_TYPE_POINTER)
        *tl_put_hex(tl_put(room, "0x"), (uint64_t)size) = '\0';
    else
        *tl_put_decimal(number < 0 ? tl_put(room, "-") : room, (uint64_t)size) = '\0';
    return room;
}
