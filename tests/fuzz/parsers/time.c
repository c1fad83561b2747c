/* A time as a user types it. */
#include "model/time_text.h"
#include "parser.h"

/* What is read is written in a form that reads the same. */
static void parse_time(tl_pool *pool, const uint8_t *data, size_t size)
{
    tl_typed_time typed;
    tl_typed_time again;
    if (tl_typed_time_read(tl_pool_format(pool, "%.*s", (int)size, size ? (const char *)data : ""),
                           &typed, NULL) != TL_OK)
        return;
    require(tl_typed_time_read(tl_time_format(typed.amount).text, &again, NULL) == TL_OK);
    require(again.amount.value == typed.amount.value && again.amount.unit == typed.amount.unit);
}

FUZZ_PARSER(time, parse_time)
