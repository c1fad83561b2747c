/* The text of sigrok's UART decoder. */
#include "dumps.h"

FUZZ_PARSER(sigrok, read_dump)
