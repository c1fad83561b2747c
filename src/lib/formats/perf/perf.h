/* Loading a recording of Linux perf or Android simpleperf. */
#ifndef TRACELOOM_PERF_PERF_H
#define TRACELOOM_PERF_PERF_H

#include "model/capture.h"

bool tl_perf_recognise(const uint8_t *head, size_t size);

/* `given` is a list of tl_user_file. Returns a tl_status. */
int tl_perf_load(tl_capture *capture, tl_file *file, const tl_list *given, tl_error *error);

#endif
