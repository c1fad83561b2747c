#include "export/formats.h"
#include "options.h"

typedef struct tl_format {
    const char *name;
    tl_writer *write;
    unsigned needs;
    bool for_each_binary;
} format;

static const format formats[] = {
    {"folded", tl_write_folded, TL_NEEDS_STACKS, false},
    {"callgrind", tl_write_callgrind, TL_NEEDS_STACKS | TL_NEEDS_COUNTS, false},
    {"lcov", tl_write_lcov, TL_NEEDS_COUNTS, false},
    {"llvm", tl_write_llvm, TL_NEEDS_COUNTS, true},
    {"autofdo", tl_write_autofdo, TL_NEEDS_COUNTS, true},
    {"bolt", tl_write_bolt, TL_NEEDS_COUNTS, true},
    {"fxt", tl_write_fxt, TL_NEEDS_STACKS | TL_NEEDS_TIMELINE, false},
    {"chrome", tl_write_chrome, TL_NEEDS_STACKS | TL_NEEDS_TIMELINE, false},
    {"html", tl_write_html, TL_NEEDS_COUNTS | TL_NEEDS_STACKS | TL_NEEDS_TIMELINE, false},
};

tl_analysis *tl_analysis_new(const tl_analysis_options *given, tl_error *error)
{
    tl_analysis_options options;
    if (tl_options_copy(&options, sizeof options, given, "tl_analysis_options", error) != TL_OK)
        return NULL;
    const format *found = NULL;
    for (size_t i = 0; options.format && i < TL_COUNT(formats); i++)
        found = !strcmp(options.format, formats[i].name) ? &formats[i] : found;
    if (options.format && !found) {
        tl_fail(error, TL_ERROR_ARGUMENT,
                "the format is folded, callgrind, lcov, llvm, autofdo, bolt, fxt, chrome or html, "
                "not \"%s\"",
                options.format);
        return NULL;
    }
    tl_analysis *analysis = tl_analysis_start(found ? found->needs : TL_NEEDS_STACKS);
    if (analysis)
        analysis->format = found;
    else
        tl_fail_memory(error);
    return analysis;
}

static void remark(const tl_export *to, const char *text)
{
    if (to->options->remark && *text)
        to->options->remark(to->options->user, text);
}

static int write_file(tl_export to, const char *path, tl_error *error)
{
    tl_analysis *analysis = to.analysis;
    tl_output output;
    tl_output_open(&output, path);
    to.output = &output;
    to.text = &output.text;
    const char *why_empty = output.problem ? NULL : analysis->format->write(&to);
    output.text.failed |= tl_totals_failed(&analysis->totals);
    output.problem = output.problem ? output.problem : analysis->timeline.problem;
    int status = tl_output_close(&output, !why_empty, error);
    return why_empty && status == TL_OK
               ? tl_fail(error, TL_ERROR_FORMAT, "%s would be empty: %s", path, why_empty)
               : status;
}

static bool has_profile(const tl_binary *binary)
{
    return binary->module->elf && binary->runs.count;
}

static const char *base_name(const tl_binary *binary)
{
    const char *slash = strrchr(binary->path, '/');
    return slash ? slash + 1 : binary->path;
}

static int write_each_binary(tl_export to, tl_error *error)
{
    tl_pool *pool = &to.analysis->totals.pool;
    const tl_list *binaries = &to.analysis->totals.binaries;
    const char *path = to.options->path;
    size_t count = 0;
    for (size_t i = 0; i < binaries->count; i++)
        count += has_profile(binaries->items[i]);
    if (!count)
        return tl_fail(
            error, TL_ERROR_FORMAT,
            "%s would be empty: no traced instruction lies in an ELF file; give it with --elf",
            path);
    int status = TL_OK;
    for (size_t i = 0; i < binaries->count && status == TL_OK; i++) {
        if (!has_profile(to.binary = binaries->items[i]))
            continue;
        const char *own =
            count > 1 ? tl_pool_format(pool, "%s.%s", path, base_name(to.binary)) : path;
        for (size_t k = 0; k < i; k++)
            if (has_profile(binaries->items[k]) &&
                !strcmp(base_name(binaries->items[k]), base_name(to.binary)))
                own = tl_pool_format(pool, "%s.%s.%zu", path, base_name(to.binary), i);
        status = write_file(to, own, error);
        if (count > 1 && status == TL_OK)
            remark(&to, tl_pool_format(pool, "wrote %s for %s", own, to.binary->path));
    }
    return status;
}

int tl_analysis_export(tl_analysis *analysis, const tl_export_options *given, tl_error *error)
{
    tl_export_options options;
    int status = tl_options_copy(&options, sizeof options, given, "tl_export_options", error);
    if (status == TL_OK && (!options.path || !analysis->format))
        return tl_fail(error, TL_ERROR_ARGUMENT,
                       "an export needs a path, and an analysis that was made with a format");
    if (status == TL_OK)
        status = tl_analysis_finish(analysis, error);
    if (status != TL_OK)
        return status;
    tl_export to = {analysis, .options = &options};
    if (analysis->needs & TL_NEEDS_TIMELINE)
        remark(&to, analysis->time_remark);
    if (!analysis->summary.total.instructions && analysis->summary.samples)
        remark(&to, "the figures are sampled, not exact");
    return analysis->format->for_each_binary ? write_each_binary(to, error)
                                             : write_file(to, options.path, error);
}
