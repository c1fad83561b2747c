/* The program's names for the functions of common/line.h. */
#ifndef TRACELOOM_CLI_LINE_H
#define TRACELOOM_CLI_LINE_H

#include <line.h>

#define cli_line tl_line
#define cli_line_start tl_line_start
#define cli_line_end tl_line_end
#define cli_line_number tl_line_number
#define cli_line_hex tl_line_hex
#define cli_line_text tl_line_text
#define cli_line_words tl_line_words
#define cli_line_flag tl_line_flag

#endif
