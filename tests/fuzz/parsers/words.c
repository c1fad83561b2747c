/* A list of values. */
#include "dumps.h"

FUZZ_PARSER(words, read_dump)
