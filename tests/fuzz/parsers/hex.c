/* Intel HEX and S-records. */
#include "dumps.h"

FUZZ_PARSER(hex, read_dump)
