#include "error.h"
#include "export/compiler.h"
#include "model/inputs.h"
#include "options.h"
#include "paths.h"

#include <traceloom/counts.h>

#define EXPORTERS(row)                                                                         \
    row(folded) row(callgrind) row(lcov) row(llvm) row(autofdo) row(bolt) row(fxt) row(chrome) \
        row(html) row(pprof) row(counts) row(csv)

#define DECLARE(name) extern const tl_exporter tl_##name##_exporter;
#define ADDRESS(name) &tl_##name##_exporter,
EXPORTERS(DECLARE)
static const tl_exporter *const exporters[] = {EXPORTERS(ADDRESS)};

const tl_export_format *tl_export_format_at(size_t index)
{
    return index < TL_COUNT(exporters) ? &exporters[index]->format : NULL;
}

static const tl_exporter *find_exporter(const char *name, tl_error *error)
{
    tl_text names = {0};
    for (size_t i = 0; i < TL_COUNT(exporters); i++)
        if (!strcmp(name, exporters[i]->format.name))
            return exporters[i];
    for (size_t i = 0; i < TL_COUNT(exporters); i++) {
        const char *between = i + 1 < TL_COUNT(exporters) ? ", " : " or ";
        tl_text_format(&names, "%s%s", i ? between : "", exporters[i]->format.name);
    }
    tl_fail(error, TL_ERROR_ARGUMENT, "the format is %s, not \"%s\"", tl_text_string(&names), name);
    tl_text_release(&names);
    return NULL;
}

int tl_counts_check_format(const char *format, tl_error *error)
{
    const tl_exporter *exporter = find_exporter(format ? format : "", error);
    if (!exporter)
        return TL_ERROR_ARGUMENT;
    const char *lack = tl_stored_lack(exporter->needs);
    return lack ? tl_fail(error, TL_ERROR_UNSUPPORTED,
                          "the format %s needs %s, which counts do not have", format, lack)
                : TL_OK;
}

tl_analysis *tl_analysis_new(const tl_analysis_options *given, tl_error *error)
{
    tl_analysis_options options;
    const tl_exporter *exporter = NULL;
    if (tl_options_copy(&options, sizeof options, given, "tl_analysis_options", error) != TL_OK ||
        (options.format && !(exporter = find_exporter(options.format, error))))
        return NULL;
    if (options.gathers & ~(unsigned)(TL_GATHER_COUNTS | TL_GATHER_NO_TREE)) {
        tl_fail(error, TL_ERROR_UNSUPPORTED,
                "the analysis asks for something that version %s does not gather", TL_VERSION);
        return NULL;
    }
    tl_analysis *analysis =
        tl_analysis_start(&options, exporter ? exporter->needs : TL_NEEDS_STACKS);
    if (analysis)
        analysis->exporter = exporter;
    else
        tl_fail_memory(error);
    return analysis;
}

static int write_file(tl_export to, const char *path, tl_error *error)
{
    tl_analysis *analysis = to.analysis;
    const tl_catalog *catalog = &analysis->flow.catalog;
    for (size_t i = 0; i < catalog->captures.count; i++)
        if (tl_capture_check_output(catalog->captures.items[i], path, error) != TL_OK)
            return TL_ERROR_IO;
    if (analysis->timeline.problem)
        return tl_fail(error, TL_ERROR_IO, "the timeline's temporary file, in TMPDIR or /tmp: %s",
                       strerror(analysis->timeline.problem));
    tl_output output;
    tl_output_open(&output, path);
    to.output = &output;
    to.text = &output.text;
    const char *why_empty = output.problem ? NULL : analysis->exporter->write(&to);
    output.text.failed |= tl_catalog_failed(&analysis->flow.catalog);
    output.problem = output.problem ? output.problem : analysis->timeline.problem;
    /* Writing may have read names and lines for the first time. */
    for (size_t i = 0; i < catalog->captures.count; i++) {
        int status = tl_capture_check_inputs(catalog->captures.items[i], TL_OK, error);
        if (status != TL_OK) {
            tl_output_close(&output, false, NULL);
            return status;
        }
    }
    int status = tl_output_close(&output, !why_empty, error);
    return why_empty && status == TL_OK
               ? tl_fail(error, TL_ERROR_FORMAT, "%s would be empty: %s", path, why_empty)
               : status;
}

/* In perf's cache, a file goes by its build ID or is called "elf". */
static const char *file_name_of(const tl_binary_entry *entry)
{
    const char *name = tl_base_name(entry->path);
    const char *id = entry->build.id;
    bool is_cached =
        strlen(id) > 2 && (!strcmp(name, "elf") || !strncmp(name, id + 2, strlen(id + 2)));
    return is_cached ? tl_base_name(entry->name) : name;
}

static bool has_namesake(const tl_catalog *catalog, const tl_binary_entry *entry)
{
    for (size_t i = 0; i < catalog->binaries.count; i++) {
        const tl_binary_entry *other = catalog->binaries.items[i];
        if (other != entry && !strcmp(file_name_of(other), file_name_of(entry)) &&
            tl_export_gets_file(catalog, i))
            return true;
    }
    return false;
}

/* Returns the path for one of several binaries. Those that share a name get their build ID, or
 * else a number. */
static const char *path_for(const tl_export *to, tl_table *names)
{
    tl_catalog *catalog = &to->analysis->flow.catalog;
    tl_pool *pool = &catalog->pool;
    const char *id = has_namesake(catalog, to->binary) ? to->binary->build.id : "";
    const char *path = tl_pool_format(pool, "%s.%s%s%s", to->options->path,
                                      file_name_of(to->binary), *id ? "." : "", id);
    tl_table_slot *slot = tl_table_slot_for(names, TL_TEXT_KEY(path, 0));
    pool->failed |= !slot;
    return slot && slot->number++ ? tl_pool_format(pool, "%s.%" PRIu64, path, slot->number) : path;
}

static int write_each_binary(tl_export to, tl_error *error)
{
    tl_catalog *catalog = &to.analysis->flow.catalog;
    const char *path = to.options->path;
    size_t count = 0;
    for (size_t i = 0; i < catalog->binaries.count; i++)
        count += tl_export_gets_file(catalog, i);
    if (!to.analysis->summary.total.instructions)
        return tl_fail(error, TL_ERROR_FORMAT,
                       "%s would be empty: this format needs instruction trace, and there %s", path,
                       to.analysis->summary.samples ? "are only samples" : "is none");
    if (!count)
        return tl_suggest(error, "give_code",
                          tl_fail(error, TL_ERROR_FORMAT,
                                  "%s would be empty: no traced instruction lies in an ELF file",
                                  path));
    if (count > 1 && !strcmp(path, "-"))
        return tl_fail(error, TL_ERROR_ARGUMENT,
                       "each of the %zu binaries that ran needs a file of its own, so standard "
                       "output will not do",
                       count);
    tl_table names = {0};
    int status = TL_OK;
    for (size_t i = 0; i < catalog->binaries.count && status == TL_OK; i++) {
        if (!tl_export_gets_file(catalog, i))
            continue;
        to.binary = catalog->binaries.items[i];
        const char *own = count > 1 ? path_for(&to, &names) : path;
        status = catalog->pool.failed ? tl_fail_memory(error) : write_file(to, own, error);
        if (count > 1 && status == TL_OK)
            tl_export_remark(
                &to, tl_pool_format(&catalog->pool, "wrote %s for %s", own, to.binary->path));
    }
    tl_table_release(&names);
    return status;
}

int tl_analysis_export(tl_analysis *analysis, const tl_export_options *given, tl_error *error)
{
    tl_export_options options;
    int status = tl_options_copy(&options, sizeof options, given, "tl_export_options", error);
    if (status == TL_OK && (!options.path || !analysis->exporter))
        return tl_fail(error, TL_ERROR_ARGUMENT,
                       "an export needs a path, and an analysis that was made with a format");
    if (status == TL_OK)
        status = tl_analysis_finish(analysis, error);
    if (status != TL_OK)
        return status;
    tl_export to = {analysis, .options = &options};
    if (analysis->needs & TL_NEEDS_TIMELINE && !analysis->exporter->explains_time)
        tl_export_remark(&to, analysis->timeline.remark);
    else if (analysis->needs & TL_NEEDS_TIMELINE && !analysis->timeline.is_aligned)
        tl_export_remark(&to, TL_UNALIGNED_REMARK);
    if (!analysis->summary.total.instructions && analysis->summary.samples &&
        analysis->needs != TL_NEEDS_TIMELINE)
        tl_export_remark(&to, "the figures are sampled, not exact");
    return analysis->exporter->format.is_for_each_binary ? write_each_binary(to, error)
                                                         : write_file(to, options.path, error);
}
