#include "health/review.h"

#include "error.h"
#include "health/buffers.h"
#include "model/dating.h"

#include <inttypes.h>

static const struct {
    unsigned reason;
    const char *what;
    const char *advice;
} losses[] = {
    {TL_GAP_OVERFLOW, "the trace unit overflowed", ""},
    {TL_GAP_MASTER_OVERFLOW, "writes were lost", ""},
    {TL_GAP_LOST_RECORDS, "records were lost", ""},
    {TL_GAP_BAD_PACKET, "a bad packet", "; the bytes are damaged, or the registers are wrong"},
    {TL_GAP_BAD_SPECULATION, "speculation that does not add up", "; check TRCIDR8 and TRCIDR0"},
    {TL_GAP_NO_ADDRESS, "an address packet was missing", ""},
    {TL_GAP_EMPTY_RETURN_STACK, "a return with no call",
     "; check the code and the return stack setting"},
    {TL_GAP_UNKNOWN_RETURN, "a return to a call that was not seen", ""},
    {TL_GAP_MISSING_CODE, "code that no image covers", ""},
    {TL_GAP_WRONG_CODE, "code that cannot be what ran", ""},
};

static void release_tallies(tl_review *review)
{
    for (size_t i = 0; i < review->tallies.count; i++)
        tl_tally_release(&review->tallies.items[i]);
    tl_vector_release(&review->tallies);
}

static bool has_lossy_warning(const tl_capture *capture)
{
    bool found = false;
    for (size_t i = 0; i < capture->warnings.count; i++)
        found |= capture->warnings.items[i]->lossy;
    return found;
}

/* What they say stays in the pool, since a caller may still point to it. Warnings that were added
 * while reading, for a source that appeared late, are kept like those from opening. */
static void forget_warnings(tl_capture *capture)
{
    tl_review *review = capture->review;
    size_t end = review->first_warning + review->warning_count;
    if (review->warning_count && end <= capture->warnings.count)
        tl_vector_remove(&capture->warnings, review->first_warning, review->warning_count);
    review->first_warning = capture->warnings.count;
    review->warning_count = 0;
}

void tl_review_drop_warnings(tl_capture *capture)
{
    tl_review *review = capture->review;
    if (!review->is_finished && !capture->counts)
        return;
    review->warning_count = capture->warnings.count - review->first_warning;
    forget_warnings(capture);
}

int tl_review_start(tl_capture *capture, tl_error *error)
{
    if (!capture->review && !(capture->review = calloc(1, sizeof *capture->review)))
        return tl_fail_memory(error);
    tl_review *review = capture->review;
    forget_warnings(capture);
    release_tallies(review);
    *review = (tl_review){.pool = review->pool,
                          .first_warning = review->first_warning,
                          .health.is_lossy = has_lossy_warning(capture)};
    return tl_review_tally_all(capture) ? TL_OK : tl_fail_memory(error);
}

bool tl_review_tally_all(tl_capture *capture)
{
    return tl_vector_extend(&capture->review->tallies, capture->sources.count);
}

void tl_review_free(tl_review *review)
{
    if (!review)
        return;
    release_tallies(review);
    tl_pool_release(&review->pool);
    free(review);
}

void tl_review_warn(tl_capture *capture, tl_warning warning, const char *format, ...)
{
    tl_warning *added = tl_pool_add_new(&capture->review->pool, &capture->warnings);
    if (!added)
        return;
    va_list arguments;
    va_start(arguments, format);
    warning.message = tl_pool_format_list(&capture->review->pool, format, arguments);
    va_end(arguments);
    warning.remedy = warning.remedy ? warning.remedy : "";
    *added = warning;
    capture->review->warning_count++;
}

static void review_source(tl_capture *capture, const tl_source *source, const tl_tally *tally)
{
    const char *path = source->buffer->path;
    for (size_t i = 0; i < TL_COUNT(losses); i++) {
        unsigned reason = losses[i].reason;
        const tl_occurrences *gaps = &tally->gaps[reason];
        if (!gaps->count || (capture->options.ignores_code && reason >= TL_GAP_MISSING_CODE &&
                             reason < TL_GAP_MASTER_OVERFLOW))
            continue;
        char address[40] = "";
        if (reason == TL_GAP_MISSING_CODE || reason == TL_GAP_WRONG_CODE)
            snprintf(address, sizeof address, ", address 0x%" PRIx64, gaps->first_address);
        tl_review_warn(capture, (tl_warning){tl_gap_reason_name(reason), .lossy = true},
                       "%s: ID 0x%x: %s, %" PRIu64 " time%s, first at offset %" PRIu64 "%s%s", path,
                       source->id, losses[i].what, gaps->count, gaps->count == 1 ? "" : "s",
                       gaps->first_offset, address, losses[i].advice);
    }
    if (tally->note_flags & TL_NOTE_INCOMPLETE)
        tl_review_warn(capture, (tl_warning){"missing_text", .remedy = "give_metadata"},
                       "%s: %s: some events or strings are not known", path, source->name);
    if (tally->note_flags & TL_NOTE_INFERRED)
        tl_review_warn(
            capture, (tl_warning){.code = "inferred_names"},
            "%s: %s: the timeline was activated after a network was loaded, so its layers are "
            "matched to workloads only by their order",
            path, source->name);
    if (tally->has_unsized_id)
        tl_review_warn(
            capture, (tl_warning){.code = "unsized_id"},
            "%s: ID 0x%x: the trace has context IDs or VMIDs that TRCIDR2 gives no size for", path,
            source->id);
}

static void warn_of_missing(tl_capture *capture, const tl_missing_code *missing)
{
    const tl_placement *placement = tl_placement_of(missing->file);
    const char *code = placement == &tl_guest_code       ? "guest_code"
                       : placement == &tl_unsettled_code ? "unsettled_code"
                                                         : "missing_binary";
    tl_review_warn(capture,
                   (tl_warning){code, .lossy = true,
                                .remedy = placement->binary ? placement->binary->remedy : NULL},
                   "%s: %s; it costs about %.1f%% of the trace", missing->file->path,
                   missing->file->problem, 100 * missing->share);
}

static void warn_of_mismatches(tl_capture *capture, const tl_file_faults *faults, uint64_t ranges)
{
    const tl_occurrences *found = &faults->mismatches;
    bool is_kernel = !strcmp(faults->file->binary, "[kernel]");
    tl_review_warn(
        capture,
        (tl_warning){"wrong_image", .lossy = true, .remedy = is_kernel ? "record_kcore" : NULL},
        "%s disagrees with the trace %" PRIu64 " time%s in %" PRIu64
        " ranges (%.3g%%), first at address 0x%" PRIx64 ", offset %" PRIu64
        "; check that it is the code that ran, and where it is placed",
        faults->file->path, found->count, found->count == 1 ? "" : "s", ranges,
        100 * (double)found->count / (double)TL_MAX(ranges, found->count), found->first_address,
        found->first_offset);
}

static int by_cost(const void *one, const void *other)
{
    const tl_file_faults *a = one;
    const tl_file_faults *b = other;
    int order = a->lost_span != b->lost_span ? TL_COMPARE(b->lost_span, a->lost_span)
                                             : strcmp(a->file->path, b->file->path);
    return order ? order : TL_COMPARE(!a->file->problem, !b->file->problem);
}

static void review_files(tl_capture *capture)
{
    tl_review *review = capture->review;
    tl_tally all = {0};
    uint64_t ranges = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < review->tallies.count; i++) {
        const tl_tally *tally = &review->tallies.items[i];
        uint64_t own_bytes = capture->sources.items[i]->source.bytes;
        /* A source's bytes are taken to be spread evenly over its part of the buffer. */
        double density =
            (double)own_bytes / ((double)(tally->last_offset - tally->first.offset) + 1);
        for (size_t k = 0; k < tally->faults.count; k++) {
            tl_file_faults faults = tally->faults.items[k];
            faults.lost_span = (uint64_t)((double)faults.lost_span * density);
            tl_tally_add_faults(&all, &faults);
        }
        if (tally->missing.is_set)
            tl_tally_add_faults(
                &all,
                &(tl_file_faults){tally->missing.file,
                                  .lost_span = (uint64_t)((double)(tally->last_offset -
                                                                   TL_MIN(tally->last_offset,
                                                                          tally->missing.offset)) *
                                                          density)});
        ranges += tally->kinds[TL_ELEMENT_RANGE];
        bytes += tally->first.is_set ? own_bytes : 0;
        all.faults.failed |= tally->faults.failed;
    }
    tl_vector_sort(&all.faults, by_cost);
    tl_missing_code *missing = tl_pool_new(&review->pool, all.faults.count * sizeof *missing);
    review->health.missing = missing;
    for (size_t i = 0; missing && i < all.faults.count; i++) {
        const tl_file_faults *faults = &all.faults.items[i];
        if (faults->file->problem) {
            tl_missing_code *added = &missing[review->health.missing_count++];
            /* Where nothing at all was decoded, the only file that is missing has cost everything.
             */
            double share = (double)faults->lost_span / (double)(bytes + 1);
            *added = (tl_missing_code){faults->file, !ranges && all.faults.count == 1 ? 1 : share};
            warn_of_missing(capture, added);
        } else if (faults->mismatches.count) {
            warn_of_mismatches(capture, faults, ranges);
        }
    }
    review->pool.failed |= all.faults.failed;
    tl_tally_release(&all);
}

uint64_t tl_tally_count(const tl_tally *tally, bool substantial)
{
    const uint32_t slight = 1 << TL_ELEMENT_CONTEXT | 1 << TL_ELEMENT_TRACE_ON;
    uint64_t count = 0;
    for (unsigned kind = 0; kind < TL_KIND_COUNT; kind++)
        if (kind != TL_ELEMENT_GAP && !(substantial && slight >> kind & 1))
            count += tally->kinds[kind];
    return count;
}

/* Where code is missing, timestamps and system calls are not what was wanted. With no code given,
 * interrupts are a result of their own. */
static bool gave_something(const tl_capture *capture, const tl_tally *tally)
{
    if (tally->gaps[TL_GAP_MISSING_CODE].count)
        return tally->kinds[TL_ELEMENT_RANGE] ||
               (tally->has_interrupts && !capture->code_files.count);
    return tl_tally_count(tally, true);
}

static void publish_totals(tl_source_entry *source, const tl_tally *tally)
{
    memcpy(source->element_counts, tally->kinds, sizeof tally->kinds);
    for (size_t i = 0; i < TL_GAP_REASON_COUNT; i++)
        source->gap_counts[i] = tally->gaps[i].count;
    source->totals.has_time = tally->has_time;
    source->totals.first_ticks = tally->first_ticks;
    source->totals.last_ticks = tally->last_ticks;
    source->totals.instructions = tally->has_totals ? tally->instructions : 0;
    source->totals.path_digest = tally->has_totals ? tally->path_digest : 0;
}

static void review_window(tl_capture *capture, bool has_time)
{
    const tl_filter *filter = &capture->filter;
    if (capture->lacks_history && capture->follows_stacks)
        tl_review_warn(capture, (tl_warning){"unknown_callers", .remedy = "read_from_start"},
                       "%s: decoding began just before the window, so the callers of what was "
                       "running then are unknown, and their inclusive costs are too low",
                       capture->path);
    if (!filter->has_times)
        return;
    bool counts = false;
    for (size_t i = 0; i < capture->sources.count; i++)
        counts |= tl_filter_counts(filter) &&
                  tl_source_has_trait(&capture->sources.items[i]->source, TL_PROTOCOL_INSTRUCTIONS);
    bool keeps_all = !tl_filter_counts(filter) && !capture->has_first_times && !filter->from;
    if (!has_time && filter->unit != TL_TIME_CYCLES)
        tl_review_warn(capture, (tl_warning){.code = "no_time"}, "%s: the trace has no time, so %s",
                       capture->path,
                       counts      ? "the window counts each source's instructions"
                       : keeps_all ? "a filter of time leaves nothing out"
                                   : "a filter of time selects nothing");
    for (size_t i = 0; (counts || has_time) && i < capture->sources.count; i++) {
        const tl_source *source = &capture->sources.items[i]->source;
        const tl_tally *tally = &capture->review->tallies.items[i];
        bool has_measure =
            counts ? tl_source_has_trait(source, TL_PROTOCOL_INSTRUCTIONS)
                   : keeps_all || tally->has_any_time || capture->sources.items[i]->times.has_first;
        if (!has_measure && source->bytes > source->skipped[TL_SKIP_UNSYNCED])
            tl_review_warn(capture, (tl_warning){.code = "no_time"},
                           "%s: ID 0x%x has no %s, so the window leaves it out",
                           source->buffer->path, source->id, counts ? "instructions" : "time");
    }
}

int tl_review_finish(tl_capture *capture)
{
    tl_review *review = capture->review;
    bool has_time = false;
    if (!tl_review_tally_all(capture))
        return tl_fail_memory(&capture->error);
    forget_warnings(capture);
    review->is_finished = review->health.is_empty = true;
    for (size_t i = 0; i < capture->buffers.count; i++)
        tl_review_buffer(capture, capture->buffers.items[i]);
    for (size_t i = 0; i < review->tallies.count; i++) {
        const tl_tally *tally = &review->tallies.items[i];
        publish_totals(capture->sources.items[i], tally);
        review_source(capture, &capture->sources.items[i]->source, tally);
        review->health.is_empty &= !gave_something(capture, tally);
        has_time |= tally->has_any_time;
    }
    for (size_t i = 0; i < review->tallies.count; i++) {
        const tl_source *source = &capture->sources.items[i]->source;
        const char *doubt = tl_dating_doubt(capture->sources.items[i]);
        if (doubt)
            tl_review_warn(capture, (tl_warning){.code = "unrelated_clocks"}, "%s: ID 0x%x: %s",
                           source->buffer->path, source->id, doubt);
    }
    if (!capture->options.ignores_code)
        review_files(capture);
    review_window(capture, has_time);
    review->health.is_lossy = has_lossy_warning(capture);
    return review->pool.failed ? tl_fail_memory(&capture->error) : TL_OK;
}

int tl_review_finish_packets(tl_capture *capture)
{
    tl_review *review = capture->review;
    if (!review->is_finished) {
        forget_warnings(capture);
        for (size_t i = 0; i < capture->buffers.count; i++)
            tl_review_frames(capture, capture->buffers.items[i]);
        review->health.is_lossy = has_lossy_warning(capture);
    }
    return review->pool.failed || !tl_review_tally_all(capture) ? tl_fail_memory(&capture->error)
                                                                : TL_OK;
}

const tl_health *tl_capture_health(const tl_capture *capture)
{
    return &capture->review->health;
}
