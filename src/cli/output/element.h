/* Elements as lines of text or JSON. */
#ifndef TRACELOOM_CLI_ELEMENT_H
#define TRACELOOM_CLI_ELEMENT_H

#include "line.h"

/* Starts an element's line, which the caller may add to and must end. */
void cli_start_element(tl_line line, unsigned id, const tl_element *element);

#endif
