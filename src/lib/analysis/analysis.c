#include "analysis/analysis.h"

#include "analysis/calls.h"
#include "analysis/reported_turns.h"
#include "error.h"
#include "model/inputs.h"

typedef struct tl_source_consumers {
    tl_reporter reporter;
    tl_call_marker calls;
    tl_handler_timer handlers;
    tl_reported_turns turns;
} consumers;

/* Returns NULL without memory. */
static consumers *consumers_of(tl_analysis *self, tl_core_state *core)
{
    consumers *found = tl_vector_at(&self->consumers, core->index);
    if (found)
        return found;
    tl_pool *pool = &self->flow.catalog.pool;
    tl_timeline *timeline = self->reports.timeline;
    tl_lane *lane = timeline ? tl_timeline_add_lane(timeline, core) : NULL;
    pool->failed |= !tl_vector_extend(&self->consumers, core->index + 1);
    if (pool->failed || !(found = tl_pool_new(pool, sizeof *found)))
        return NULL;
    tl_reporter_init(&found->reporter, &self->reports, core, lane);
    found->calls = (tl_call_marker){timeline, .lane = lane};
    found->handlers.shared = &self->handlers;
    self->source_count++;
    return self->consumers.items[core->index] = found;
}

static void take_side(void *user, tl_core_state *core, const tl_side_element *sides, size_t count)
{
    tl_analysis *self = user;
    consumers *own = consumers_of(self, core);
    if (!own)
        return;
    tl_reporter_add(&own->reporter, sides, count);
    if (core->runner.turn) {
        tl_handler_timer_side(&own->handlers, core, sides);
        tl_reported_turns_add(&own->turns, &self->flow, core, &own->reporter.pen, sides);
    }
}

static void take_turn(void *user, tl_core_state *core, const tl_scheduled_turn *next,
                      bool is_selected)
{
    consumers *own = consumers_of(user, core);
    if (own)
        tl_handler_timer_turn(&own->handlers, core, next, is_selected);
}

static void take_event(void *user, tl_core_state *core, const tl_flow_event *event)
{
    tl_analysis *self = user;
    consumers *own = self->reports.timeline ? consumers_of(self, core) : NULL;
    if (own)
        tl_call_marker_add(&own->calls, core, event);
    if (self->options.flow)
        self->options.flow(self->options.user, event);
}

static void take_part(void *user, tl_core_state *core, const tl_run *run, size_t part, tl_cost cost)
{
    tl_sites_add_part(&((tl_analysis *)user)->sites, core, run, part, cost);
}

static void take_runs(void *user, tl_core_state *core, const tl_run_tree *tree)
{
    tl_sites_add_runs(&((tl_analysis *)user)->sites, core->stack, tree);
}

tl_analysis *tl_analysis_start(const tl_analysis_options *options, unsigned needs)
{
    needs |= options->flow ? TL_NEEDS_STACKS : 0;
    needs |= options->gathers & TL_GATHER_COUNTS ? TL_NEEDS_EDGES | TL_NEEDS_COVERAGE : 0;
    unsigned detail =
        (needs & TL_NEEDS_STACKS ? TL_DETAIL_CHANGES : 0U) |
        (needs & (TL_NEEDS_EDGES | TL_NEEDS_COVERAGE | TL_NEEDS_SITES) ? TL_DETAIL_COUNTS : 0U);
    bool has_timeline = needs & TL_NEEDS_TIMELINE;
    tl_analysis *self = calloc(1, sizeof *self);
    tl_flow_options flow = {detail,
                            {self, take_side, take_turn,
                             has_timeline || options->flow ? take_event : NULL,
                             .part = needs & TL_NEEDS_SITES ? take_part : NULL,
                             .runs = needs & TL_NEEDS_SITES ? take_runs : NULL},
                            .omits_tree = options->format ? needs & TL_NEEDS_ONLY_SUMS
                                                          : options->gathers & TL_GATHER_NO_TREE};
    if (!self || !tl_flow_init(&self->flow, flow)) {
        tl_analysis_free(self);
        return NULL;
    }
    self->needs = needs;
    self->flow.visitor.take_counts = tl_stored_take;
    self->options = *options;
    self->timeline.pool = self->handlers.pool = &self->flow.catalog.pool;
    tl_reports_init(&self->reports, &self->flow, has_timeline ? &self->timeline : NULL);
    self->sites.flow = &self->flow;
    self->reports.samples.sites = flow.observer.part ? &self->sites : NULL;
    return self;
}

void tl_analysis_free(tl_analysis *self)
{
    if (!self)
        return;
    for (size_t i = 0; i < self->consumers.count; i++)
        if (self->consumers.items[i])
            tl_reporter_release(&self->consumers.items[i]->reporter);
    tl_vector_release(&self->consumers);
    tl_vector_release(&self->calls);
    tl_vector_release(&self->edges);
    tl_vector_release(&self->coverage);
    tl_handler_totals_release(&self->handlers);
    tl_reports_release(&self->reports);
    tl_sites_release(&self->sites);
    tl_timeline_release(&self->timeline);
    tl_flow_release(&self->flow);
    free(self);
}

static void work_out(tl_analysis *self)
{
    tl_catalog *catalog = &self->flow.catalog;
    tl_flow_finish(&self->flow);
    for (size_t i = 0; i < self->consumers.count; i++) {
        consumers *own = self->consumers.items[i];
        if (own) {
            tl_reporter_end(&own->reporter);
            tl_reported_turns_end(&own->turns, &own->reporter.pen);
        }
    }
    tl_stored_add(self);
    tl_handler_totals_finish(&self->handlers, &self->reports.spans);
    if (tl_flow_failed(&self->flow))
        return;
    /* This meets the functions that never ran, so it comes before they are sorted. */
    if (self->needs & TL_NEEDS_COVERAGE)
        tl_coverage_find(catalog, &self->coverage);
    tl_catalog_sort(catalog);
    if (self->needs & TL_NEEDS_EDGES)
        tl_edges_find(catalog, &self->edges);
    if (!(self->needs & TL_NEEDS_STACKS))
        tl_profile_attribute_runs(catalog);
    tl_call_tree_build(self->flow.options.omits_tree ? NULL : &self->calls, &self->flow.tree,
                       catalog);
    tl_profile_build(&self->profile, &self->flow, self->reports.samples.events.count);
    tl_reports_finish(&self->reports);
    tl_timeline_settle(&self->timeline);
    self->summary = (tl_summary){self->profile.total,  self->reports.samples.count,
                                 self->flow.has_ticks, !self->timeline.is_aligned,
                                 self->profile.asleep, self->profile.thread_total};
    for (size_t i = 0; i < self->timeline.lanes.count; i++) {
        const tl_lane *lane = self->timeline.lanes.items[i];
        self->summary.in_ticks |= lane->has_time && !lane->source->clock->hertz;
    }
}

int tl_analysis_finish(tl_analysis *self, tl_error *error)
{
    if (!self->is_finished)
        work_out(self);
    self->is_finished = true;
    if (self->stored.error.status != TL_OK)
        return tl_fail(error, self->stored.error.status, "%s", self->stored.error.text);
    for (size_t i = 0; i < self->flow.catalog.captures.count; i++) {
        int status = tl_capture_check_inputs(self->flow.catalog.captures.items[i], TL_OK, error);
        if (status != TL_OK)
            return status;
    }
    return tl_flow_failed(&self->flow) || tl_catalog_failed(&self->flow.catalog)
               ? tl_fail_memory(error)
               : TL_OK;
}

const tl_visitor *tl_analysis_visitor(tl_analysis *self)
{
    return &self->flow.visitor;
}

const tl_function *tl_analysis_function(const tl_analysis *self, size_t index)
{
    const tl_function_entry *entry = tl_vector_at(&self->profile.functions, index);
    return entry ? &entry->function : NULL;
}

const tl_span_total *tl_analysis_span(const tl_analysis *self, size_t index)
{
    return tl_vector_at(&self->reports.spans.totals, index);
}

const tl_handler_total *tl_analysis_handler(const tl_analysis *self, size_t index)
{
    const tl_handler_entry *entry = tl_vector_at(&self->handlers.entries, index);
    return entry ? &entry->total : NULL;
}

const tl_counter_total *tl_analysis_counter(const tl_analysis *self, size_t index)
{
    return tl_vector_at(&self->reports.counters.totals, index);
}

const char *tl_analysis_event(const tl_analysis *self, size_t index)
{
    return tl_vector_at(&self->reports.samples.events, index);
}

const tl_summary *tl_analysis_summary(const tl_analysis *self)
{
    return &self->summary;
}

const tl_group *tl_analysis_group(const tl_analysis *self, tl_group_kind kind, size_t index)
{
    return kind <= TL_BY_BINARY ? tl_vector_at(&self->profile.groups[kind], index) : NULL;
}

const tl_call_node *tl_analysis_node(const tl_analysis *self, size_t index)
{
    return index < self->calls.count ? &self->calls.items[index].node : NULL;
}

const tl_edge *tl_analysis_edge(const tl_analysis *self, size_t index)
{
    return index < self->edges.count ? &self->edges.items[index] : NULL;
}

const tl_coverage *tl_analysis_coverage(const tl_analysis *self, size_t index)
{
    return index < self->coverage.count ? &self->coverage.items[index] : NULL;
}
