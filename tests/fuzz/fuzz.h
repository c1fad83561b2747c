/* The entry points of libFuzzer, and of the targets. */
#ifndef TRACELOOM_TESTS_FUZZ_H
#define TRACELOOM_TESTS_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void fuzz_decoder(const uint8_t *data, size_t size);

/* Returns false if no parser has that name. */
bool fuzz_parser(const char *name, const uint8_t *data, size_t size);

/* The programs, each built with another name for main(). */
int traceloom_main(int count, char **words);
int lister_main(int count, char **words);
int c_api_main(int count, char **words);

#endif
