/* Stands in for libFuzzer: runs each file that it is given. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words)
{
    static uint8_t data[1 << 20];
    for (int i = 1; i < count; i++) {
        FILE *file = fopen(words[i], "rb");
        if (!file)
            return 1;
        size_t size = fread(data, 1, sizeof data, file);
        fclose(file);
        fprintf(stderr, "Running: %s\n", words[i]);
        /* A block of the input's own size lets a sanitizer see a read past its end. */
        uint8_t *exact = malloc(size ? size : 1);
        if (!exact)
            return 1;
        LLVMFuzzerTestOneInput(memcpy(exact, data, size), size);
        free(exact);
    }
    return 0;
}
