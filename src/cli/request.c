#include "request.h"

#include "commands/commands.h"
#include "help.h"
#include "notices.h"
#include "numbers.h"
#include "output/streams.h"

#include <getopt.h>
#include <inttypes.h>

enum { GO_ON = -1, POSITIONAL = 1, MOST_THREADS = 4096, LARGEST_ID = 0x7f };

enum {
    HELP = 'h',
    VERSION = 256,
    JSON,
    STRICT,
    BUFFER,
    ID,
    THREADS,
    PLAIN,
    ELF,
    BIN,
    SOURCE,
    CORE,
    FRAMING,
    SYMFS,
    CACHE,
    PORT,
    META,
    RATE,
    OFFSET,
    FORMAT,
    FUNCTION,
    LAST,
    BY,
    THREAD,
    PROCESS,
    BINARY,
    CPU,
    FROM,
    TO,
    INSTRUCTIONS,
    ORDER,
    CALLS,
    AT,
    FAIL_ABOVE,
    SOURCE_MAP,
    HTTP,
    RECONNECT,
    MEMORY,
    WRITE_POINTER,
    OUTPUT = 'o'
};

enum { MOST_LAST = 100000000, LARGEST_PORT = 0xffff };

/* The lists of words share one allocation. The last holds four lists of files. */
enum {
    PATH_LIST,
    ELF_LIST,
    BIN_LIST,
    SOURCE_LIST,
    META_LIST,
    RATE_LIST,
    OFFSET_LIST,
    THREAD_LIST,
    PROCESS_LIST,
    BINARY_LIST,
    SOURCE_MAP_LIST,
    MEMORY_LIST,
    CHOSEN_LIST,
    LISTS = CHOSEN_LIST + 4
};

static const struct option options[] = {
    {"help", no_argument, NULL, HELP},
    {"version", no_argument, NULL, VERSION},
    {"json", no_argument, NULL, JSON},
    {"strict", no_argument, NULL, STRICT},
    {"buffer", required_argument, NULL, BUFFER},
    {"id", required_argument, NULL, ID},
    {"threads", required_argument, NULL, THREADS},
    {"plain", no_argument, NULL, PLAIN},
    {"elf", required_argument, NULL, ELF},
    {"bin", required_argument, NULL, BIN},
    {"source", required_argument, NULL, SOURCE},
    {"core", required_argument, NULL, CORE},
    {"framing", required_argument, NULL, FRAMING},
    {"symfs", required_argument, NULL, SYMFS},
    {"buildid-dir", required_argument, NULL, CACHE},
    {"port", required_argument, NULL, PORT},
    {"meta", required_argument, NULL, META},
    {"rate", required_argument, NULL, RATE},
    {"offset", required_argument, NULL, OFFSET},
    {"format", required_argument, NULL, FORMAT},
    {"function", required_argument, NULL, FUNCTION},
    {"last", required_argument, NULL, LAST},
    {"by", required_argument, NULL, BY},
    {"thread", required_argument, NULL, THREAD},
    {"process", required_argument, NULL, PROCESS},
    {"binary", required_argument, NULL, BINARY},
    {"cpu", required_argument, NULL, CPU},
    {"from", required_argument, NULL, FROM},
    {"to", required_argument, NULL, TO},
    {"output", required_argument, NULL, OUTPUT},
    {"instructions", no_argument, NULL, INSTRUCTIONS},
    {"order", required_argument, NULL, ORDER},
    {"calls", no_argument, NULL, CALLS},
    {"at", required_argument, NULL, AT},
    {"fail-above", required_argument, NULL, FAIL_ABOVE},
    {"source-map", required_argument, NULL, SOURCE_MAP},
    {"http", required_argument, NULL, HTTP},
    {"reconnect", required_argument, NULL, RECONNECT},
    {"memory", required_argument, NULL, MEMORY},
    {"write-pointer", required_argument, NULL, WRITE_POINTER},
    {0},
};

static bool read_number(const char *option, uint64_t least, uint64_t most, uint64_t *value)
{
    if (tl_parse_number(optarg, value) && *value >= least && *value <= most)
        return true;
    cli_say("--%s takes a number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", option, least, most,
            optarg);
    return false;
}

static void append(const char *const *list)
{
    while (*list)
        list++;
    *(const char **)list = optarg;
}

static int take_word(cli_request *request, const char *word)
{
    if (request->command) {
        request->paths[request->path_count++] = word;
        return GO_ON;
    }
    request->command = cli_command_find(word);
    if (request->command)
        return GO_ON;
    cli_say("there is no command \"%s\"; see traceloom --help", word);
    return EXIT_USAGE;
}

/* The options that only some commands have. */
static bool take_command_option(cli_request *request, int option)
{
    tl_capture_options *capture = &request->capture;
    for (size_t i = 0; options[i].name; i++) {
        if (options[i].val != option || option == HELP)
            continue;
        request->command_options |= UINT64_C(1) << i;
        cli_filters_add(&request->filters, options[i].name, optarg);
    }
    uint64_t number = 0;
    bool valid = true;
    switch (option) {
    case PORT:
        valid = read_number("port", 0, LARGEST_PORT, &number);
        request->port = (int)number;
        break;
    case FORMAT:
        request->format = optarg;
        break;
    case OUTPUT:
        request->output = optarg;
        break;
    case FUNCTION:
        request->function = optarg;
        break;
    case INSTRUCTIONS:
        request->instructions = true;
        break;
    case ORDER:
        request->order = optarg;
        break;
    case CALLS:
        request->calls = true;
        break;
    case AT:
        request->at = optarg;
        break;
    case FAIL_ABOVE:
        request->fail_above = optarg;
        break;
    case RECONNECT:
        request->reconnect = optarg;
        return read_number("reconnect", 0, UINT32_MAX, &number);
    case HTTP:
        valid = read_number("http", 0, LARGEST_PORT, &number);
        request->http_port = (unsigned)number;
        break;
    case LAST:
        return read_number("last", 1, MOST_LAST, &request->last);
    case BY:
        request->by = optarg;
        break;
    case THREAD:
        append(capture->only_threads);
        break;
    case PROCESS:
        append(capture->only_processes);
        break;
    case BINARY:
        append(capture->only_binaries);
        break;
    case CPU:
        valid = read_number("cpu", 0, INT32_MAX, &number);
        request->cpus[capture->only_cpu_count++] = (uint32_t)number;
        break;
    case FROM:
        request->from = optarg;
        break;
    case TO:
        request->to = optarg;
        break;
    default:
        break;
    }
    return valid;
}

static int take_option(cli_request *request, int option)
{
    tl_capture_options *capture = &request->capture;
    uint64_t number;
    switch (option) {
    case POSITIONAL:
        return take_word(request, optarg);
    case VERSION:
        printf("traceloom %s\n", tl_version());
        return EXIT_DECODED;
    case JSON:
        request->json = true;
        break;
    case STRICT:
        request->strict = true;
        break;
    case BUFFER:
        capture->buffer = optarg;
        break;
    case ID:
        if (!read_number("id", 0, LARGEST_ID, &number))
            return EXIT_USAGE;
        if (!memchr(request->ids, (int)number, capture->id_count))
            request->ids[capture->id_count++] = (uint8_t)number;
        break;
    case THREADS:
        if (!read_number("threads", 1, MOST_THREADS, &number))
            return EXIT_USAGE;
        capture->threads = (unsigned)number;
        break;
    case PLAIN:
        capture->decode_flags |= TL_DECODE_PLAIN;
        break;
    case ELF:
        append(capture->elf_files);
        break;
    case BIN:
        append(capture->bin_files);
        break;
    case SOURCE:
        append(capture->sources);
        break;
    case CORE:
        capture->core = optarg;
        break;
    case FRAMING:
        capture->framing = optarg;
        break;
    case SYMFS:
        capture->symfs = optarg;
        break;
    case CACHE:
        capture->build_id_cache = optarg;
        break;
    case META:
        append(capture->meta_files);
        break;
    case SOURCE_MAP:
        append(capture->source_maps);
        break;
    case MEMORY:
        append(capture->memory_files);
        break;
    case WRITE_POINTER:
        capture->write_pointer = &request->write_pointer;
        return read_number("write-pointer", 0, UINT64_MAX, &request->write_pointer) ? GO_ON
                                                                                    : EXIT_USAGE;
    case RATE:
        append(request->rates);
        break;
    case OFFSET:
        append(request->offsets);
        break;
    default:
        return take_command_option(request, option) ? GO_ON : EXIT_USAGE;
    }
    return GO_ON;
}

/* The value of the last "[CAPTURE=]VALUE" that applies to a path, or NULL. */
static const char *value_for(const char *const *list, const char *path)
{
    const char *found = NULL;
    for (; *list; list++) {
        const char *equals = strrchr(*list, '=');
        if (!equals ||
            (strlen(path) == (size_t)(equals - *list) && !strncmp(*list, path, strlen(path))))
            found = equals ? equals + 1 : *list;
    }
    return found;
}

static bool names_only_captures(const cli_request *request, const char *const *list)
{
    for (; *list; list++) {
        bool found = !strchr(*list, '=');
        for (size_t i = 0; i < request->path_count; i++)
            found |= value_for((const char *const[]){*list, NULL}, request->paths[i]) != NULL;
        if (!found) {
            cli_say("\"%s\" names no capture on this command line", *list);
            return false;
        }
    }
    return true;
}

/* A command has the options that its help lists. To ignore another would give a wrong answer. */
static bool has_only_own_options(const cli_request *request)
{
    for (size_t i = 0; options[i].name; i++) {
        char listed[32];
        snprintf(listed, sizeof listed, " --%s ", options[i].name);
        if (request->command_options >> i & 1 && !strstr(request->command->help, listed) &&
            !(request->command->filters & cli_filter_kind(options[i].name))) {
            cli_say("%s has no option --%s; see traceloom %s --help", request->command->name,
                    options[i].name, request->command->name);
            return false;
        }
    }
    return true;
}

static void show_progress(void *user, uint64_t done, uint64_t total)
{
    (void)user;
    cli_show_progress(done, total);
}

/* No list can be longer than `most`. */
static bool start(cli_request *request, size_t most)
{
    const char *home = getenv("HOME");
    tl_text cache = {0};
    if (home)
        tl_text_format(&cache, "%s/.debug", home);
    const char **lists = calloc(LISTS * most, sizeof *lists);
    *request = (cli_request){.paths = lists,
                             .build_id_cache = cache.bytes,
                             .port = -1,
                             .cpus = calloc(most, sizeof *request->cpus)};
    if (!lists || !request->cpus)
        return false;
    request->rates = lists + RATE_LIST * most;
    request->offsets = lists + OFFSET_LIST * most;
    request->chosen = lists + CHOSEN_LIST * most;
    request->capture = (tl_capture_options){.size = sizeof request->capture,
                                            .ids = request->ids,
                                            .elf_files = lists + ELF_LIST * most,
                                            .bin_files = lists + BIN_LIST * most,
                                            .sources = lists + SOURCE_LIST * most,
                                            .meta_files = lists + META_LIST * most,
                                            .build_id_cache = cache.bytes,
                                            .only_threads = lists + THREAD_LIST * most,
                                            .only_processes = lists + PROCESS_LIST * most,
                                            .only_binaries = lists + BINARY_LIST * most,
                                            .only_cpus = request->cpus,
                                            .source_maps = lists + SOURCE_MAP_LIST * most,
                                            .memory_files = lists + MEMORY_LIST * most,
                                            .progress = show_progress,
                                            .notify = cli_notify};
    return true;
}

/* Returns the length of the CAPTURE= that a word starts with, or 0. */
static size_t capture_prefix(const cli_request *request, const char *word)
{
    for (size_t i = 0; strchr(word, '=') && i < request->path_count; i++) {
        size_t length = strlen(request->paths[i]);
        if (!strncmp(word, request->paths[i], length) && word[length] == '=')
            return length + 1;
    }
    return 0;
}

static bool copy_piped_files(cli_request *request)
{
    const tl_capture_options *capture = &request->capture;
    const char *const *lists[] = {capture->elf_files, capture->bin_files, capture->meta_files,
                                  capture->memory_files};
    for (size_t i = 0; i < TL_COUNT(lists); i++)
        for (const char **word = (const char **)lists[i]; *word; word++)
            if (!cli_copy_if_piped(&request->copies, word, capture_prefix(request, *word)))
                return false;
    return true;
}

int cli_request_parse(cli_request *request, int count, char **words)
{
    if (!start(request, (size_t)count + 1)) {
        cli_say("out of memory");
        return EXIT_NOTHING;
    }

    int status = GO_ON;
    bool wants_help = false;
    for (int option;
         status == GO_ON && (option = getopt_long(count, words, "-:ho:", options, NULL)) != -1;) {
        if (option == '?' || option == ':') {
            cli_say(option == '?' ? "there is no option %s; see traceloom --help"
                                  : "%s needs a value",
                    words[optind - 1]);
            return EXIT_USAGE;
        }
        wants_help |= option == HELP;
        status = take_option(request, option);
    }
    while (status == GO_ON && optind < count)
        status = take_word(request, words[optind++]);
    if (status != GO_ON)
        return status;

    if (wants_help || !request->command) {
        cli_print_help(request->command, wants_help ? stdout : stderr);
        return wants_help ? EXIT_DECODED : EXIT_USAGE;
    }
    if (!has_only_own_options(request) || !names_only_captures(request, request->rates) ||
        !names_only_captures(request, request->offsets))
        return EXIT_USAGE;
    if (request->order && strcmp(request->order, "time") != 0) {
        cli_say("--order takes time, and not \"%s\"", request->order);
        return EXIT_USAGE;
    }
    request->capture.ignores_code = request->command->ignores_code;
    if (request->path_count)
        return copy_piped_files(request) ? GO_ON : EXIT_NOTHING;
    cli_say("%s needs %s; see traceloom %s --help", request->command->name,
            request->command->takes_address ? "an address" : "a capture", request->command->name);
    return EXIT_USAGE;
}

void cli_request_release(cli_request *request)
{
    free((void *)request->paths);
    free(request->build_id_cache);
    free(request->cpus);
    cli_copies_release(&request->copies);
    tl_text_release(&request->filters.words);
}

/* Copies the files that are for a capture: all but those that name another, as in CAPTURE=FILE. */
static const char *const *choose(const cli_request *request, const char *path,
                                 const char *const *list, const char ***room)
{
    const char **chosen = *room;
    for (; *list; list++) {
        size_t skip = capture_prefix(request, *list);
        if (!skip || (skip == strlen(path) + 1 && !strncmp(*list, path, skip - 1)))
            *(*room)++ = *list + skip;
    }
    *(*room)++ = NULL;
    return chosen;
}

bool cli_request_options(const cli_request *request, const char *path, tl_capture_options *to,
                         int64_t *shift)
{
    const char **room = request->chosen;
    *to = request->capture;
    to->elf_files = choose(request, path, to->elf_files, &room);
    to->bin_files = choose(request, path, to->bin_files, &room);
    to->meta_files = choose(request, path, to->meta_files, &room);
    to->memory_files = choose(request, path, to->memory_files, &room);
    const char *rate = value_for(request->rates, path);
    const char *offset = value_for(request->offsets, path);
    uint64_t size = 0;
    if ((rate && (!tl_parse_number(rate, &to->hertz) || !to->hertz)) ||
        (offset && (!tl_parse_number(offset + (*offset == '-'), &size) || size > INT64_MAX))) {
        cli_say("--rate takes [CAPTURE=]HERTZ and --offset takes [CAPTURE=]NANOSECONDS, as whole "
                "numbers");
        return false;
    }
    *shift = offset && *offset == '-' ? -(int64_t)size : (int64_t)size;
    to->shift = offset ? shift : NULL;
    return true;
}
