/* Saleae's tables. */
#include "dumps.h"

FUZZ_PARSER(saleae, read_dump)
