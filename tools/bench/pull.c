/* Pulls every element of a capture on one thread, and adds up its ranges. Usage: pull CAPTURE */
#include <inttypes.h>
#include <stdio.h>
#include <traceloom.h>

enum { BATCH = 2048 };

int main(int count, char **words)
{
    static tl_element batch[BATCH];
    const uint64_t prime = UINT64_C(1099511628211);
    tl_capture *capture = count == 2 ? tl_capture_open(words[1], NULL, NULL) : NULL;
    if (!capture)
        return 1;
    uint64_t instructions = 0;
    uint64_t digest = 0;
    ptrdiff_t got;
    while ((got = tl_capture_read(capture, batch, BATCH, NULL)) > 0) {
        for (const tl_element *each = batch; each < batch + got; each++) {
            if (each->kind != TL_ELEMENT_RANGE)
                continue;
            instructions += each->range.instructions;
            digest = digest * (prime * prime) + (each->range.start * prime + each->range.end);
        }
    }
    printf("{\"instructions\": %" PRIu64 ", \"path_digest\": \"%016" PRIx64 "\"}\n", instructions,
           digest);
    tl_capture_close(capture);
    return got < 0;
}
