#include "hints.h"

#include "output/streams.h"
#include "report_json.h"

void cli_say_with_hint(const char *prefix, const char *message, const char *remedy)
{
    tl_text hint = {0};
    tl_text_add_hint(&hint, remedy);
    cli_say("%s%s%s", prefix, message, tl_text_string(&hint));
    tl_text_release(&hint);
}

void cli_say_error(const tl_error *error)
{
    cli_say_with_hint("", error->text, tl_error_remedy(error));
}
