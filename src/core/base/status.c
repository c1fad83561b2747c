#include "error.h"

const char *tl_version(void)
{
    return TL_VERSION;
}

const char *tl_status_text(ptrdiff_t status)
{
    switch (status) {
    case TL_ERROR_MEMORY:
        return "out of memory";
    case TL_ERROR_ARGUMENT:
        return "invalid argument";
    case TL_ERROR_UNSUPPORTED:
        return "not supported";
    case TL_ERROR_IO:
        return "input or output failed";
    case TL_ERROR_FORMAT:
        return "invalid file";
    case TL_ERROR_INTERRUPTED:
        return "interrupted";
    default:
        return status >= 0 ? "no error" : "unknown error";
    }
}

const char *tl_error_remedy(const tl_error *error)
{
    return error->text + TL_REMEDY_PLACE;
}
