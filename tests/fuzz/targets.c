/* Runs an input as the target that TRACELOOM_FUZZ names, in a folder that workshop.py has made.
 * Most targets put it in the place of some files and run a whole program, which its length selects.
 */
#include "fuzz.h"

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_FILES = 4, MOST_COMMANDS = 10, MOST_WORDS = 24 };

#define EXPORT "traceloom export -o /dev/null --format "
#define CAPTURE " input --elf demo.elf"
#define LOG " input --meta app.rta.xml --bin strings.bin@0x800000"
#define CLIENT(setting) ("client trace.bin demo.elf 0x400000 " setting)
#define RECORDING " input --symfs ."
#define ALL_COMMANDS(capture)                                                                \
    {                                                                                        \
        "traceloom stats --json" capture, "traceloom decode" capture,                        \
            "traceloom packets --json" capture, "traceloom log" capture,                     \
            "traceloom profile" capture, "traceloom decode --instructions --last 9" capture, \
            EXPORT "html" capture, EXPORT "fxt" capture, "traceloom backtrace" capture,      \
            "traceloom calls --function sort" capture                                        \
    }

static const struct target {
    const char *name;
    const char *files[MOST_FILES]; /* a form feed in the input starts the next */
    const char *commands[MOST_COMMANDS];
} targets[] = {
    {"raw", {"input"}, ALL_COMMANDS(CAPTURE)},
    {"perf", {"input"}, ALL_COMMANDS(RECORDING)},
    {"uia", {"input"}, ALL_COMMANDS(LOG)},
    {"armnn", {"input"}, ALL_COMMANDS(" input")},
    {"meta", {"app.rta.xml", "strings.bin"}, {"traceloom decode" LOG}},
    {"snapshot",
     {"snapshot.ini", "trace.ini", "cpu_0.ini", "etm_0.ini"},
     {"traceloom info .", "traceloom stats .", "lister -ss_dir . -decode -logstdout"}},
    {"program",
     {"demo.elf"},
     {"traceloom decode --instructions"
      " .",
      "traceloom backtrace --source-map .=sources .", "traceloom calls --function sotr .",
      EXPORT "lcov"
             " .",
      EXPORT "callgrind"
             " .",
      EXPORT "bolt"
             " ."}},
    {"compat",
     {"trace.bin"},
     {"lister -ss_dir . -decode -logstdout -o_raw_unpacked",
      CLIENT("ETMV4I 0x28000ea1 0x4100f403 0x488 0 0 0 0 0 0 0x1841 0x10 0x800 1"),
      CLIENT("ETMV3 0x410cf250 0x1000d000 0x344008f2 0x11 0x700 1"),
      CLIENT("PTM 0x411cf312 0x3000d000 0x34c01ac2 0x12 0x700 1"), CLIENT("STM 0x130005")}},
};

static void write_files(const struct target *target, const uint8_t *data, size_t size)
{
    for (size_t i = 0; i < MOST_FILES && target->files[i]; i++) {
        const uint8_t *end =
            size && i + 1 < MOST_FILES && target->files[i + 1] ? memchr(data, '\f', size) : NULL;
        size_t part = end ? (size_t)(end - data) : size;
        FILE *file = fopen(target->files[i], "wb");
        if (!file || fwrite(data, 1, part, file) != part || fclose(file))
            abort();
        data += part + (end != NULL);
        size -= part + (end != NULL);
    }
}

static void run(const char *command)
{
    char line[256];
    char *words[MOST_WORDS] = {0};
    int count = 0;
    snprintf(line, sizeof line, "%s", command);
    for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
        words[count++] = word;
    optind = 0;
    (*command == 't' ? traceloom_main : *command == 'l' ? lister_main : c_api_main)(count, words);
}

/* Any other input would only be a slow way to fuzz the raw target. */
static bool has_own_start(const char *name, const uint8_t *data, size_t size)
{
    if (!strcmp(name, "perf"))
        return size > 8 && (!memcmp(data, "PERFILE2", 8) || !memcmp(data, "2ELIFREP", 8));
    if (!strcmp(name, "armnn"))
        return size > 12 && !memcmp(data, "\0\0\0", 4) &&
               (!memcmp(data + 8, "4TIE", 4) || !memcmp(data + 8, "EIT4", 4));
    return strcmp(name, "uia") != 0 ||
           (size > 16 && *data >> 4 == 10 && data[12] == 0xff && data[13] == 0xff);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *name = getenv("TRACELOOM_FUZZ");
    for (size_t i = 0; name && i < sizeof targets / sizeof *targets; i++) {
        if (strcmp(name, targets[i].name) != 0)
            continue;
        if (!has_own_start(name, data, size))
            return 0;
        size_t count = 1;
        while (count < MOST_COMMANDS && targets[i].commands[count])
            count++;
        write_files(&targets[i], data, size);
        run(targets[i].commands[size % count]);
        return 0;
    }
    if (!name || !fuzz_parser(name, data, size))
        fuzz_decoder(data, size);
    return 0;
}
