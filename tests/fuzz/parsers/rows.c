/* A debugger's rows of memory. */
#include "dumps.h"

FUZZ_PARSER(rows, read_dump)
