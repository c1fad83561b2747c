#include "model/interrupt.h"

#include "error.h"

void tl_capture_interrupt(tl_capture *capture)
{
    capture->is_interrupted = true;
}

int tl_capture_check_interrupt(const tl_capture *capture, tl_error *error)
{
    return capture->is_interrupted
               ? tl_fail(error, TL_ERROR_INTERRUPTED, "%s: interrupted", capture->path)
               : TL_OK;
}
