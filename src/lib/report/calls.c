/* The report of one function's calls. */
#include "call_json.h"
#include "call_remarks.h"
#include "report/report.h"

static const char *const cause_kinds[] = {[TL_CAUSE_SELF] = "self",
                                          [TL_CAUSE_CALLEE] = "callee",
                                          [TL_CAUSE_SYSTEM_CALL] = "system_call",
                                          [TL_CAUSE_INTERRUPT] = "interrupt",
                                          [TL_CAUSE_WAIT] = "wait"};

static void add_slowest(tl_json *json, const tl_calls *calls, size_t index)
{
    const tl_call *call = tl_calls_slowest(calls, index);
    const tl_cause *cause;
    tl_json_open(json, NULL, "{");
    tl_json_thread(json, "thread", &call->thread);
    tl_json_number(json, "from", call->from);
    tl_json_number(json, "to", call->to);
    tl_json_number(json, "at", tl_call_middle(call));
    tl_json_number(json, "start", call->start);
    tl_json_number(json, "end", call->end);
    tl_json_string(json, "source", call->source->name);
    tl_json_string(json, "path", call->source->buffer->path);
    tl_json_call(json, call);
    tl_json_open(json, "causes", "[");
    for (size_t i = 0; (cause = tl_calls_cause(calls, index, i)); i++) {
        tl_json_open(json, NULL, "{");
        tl_json_string(json, "kind", cause_kinds[cause->kind]);
        if (cause->function)
            tl_json_string(json, "name", cause->function->name);
        if (cause->exception)
            tl_json_string(json, "exception", tl_exception_type_name(cause->exception));
        tl_json_number(json, "cost", cause->cost);
        tl_json_number(json, "usual_cost", cause->usual_cost);
        tl_json_number(json, "calls", cause->calls);
        tl_json_real(json, "usual_calls", cause->usual_calls, 6);
        tl_json_close(json, "}");
    }
    tl_json_close(json, "]");
    tl_json_close(json, "}");
}

char *tl_report_calls(tl_capture *const *captures, size_t count, const tl_calls *calls,
                      const char *name, tl_error *error)
{
    const tl_calls_summary *summary = tl_calls_summarize(calls);
    const tl_function *function;
    const tl_call_bin *bin;
    tl_json json = {.text = &(tl_text){0}};
    tl_json_open(&json, NULL, "{");
    tl_json_string(&json, "function", name);
    tl_json_number(&json, "count", summary->count);
    for (const tl_time_unit *unit = tl_call_units; unit < tl_call_units + TL_COUNT(tl_call_units);
         unit++) {
        tl_json_spread(&json, "", *unit, &summary->own[*unit]);
        tl_json_spread(&json, "elapsed_", *unit, &summary->elapsed[*unit]);
    }
    tl_json_number(&json, "resolution", summary->time_resolution);
    tl_json_number(&json, "cycle_resolution", summary->cycle_resolution);
    for (size_t i = 0; i < TL_COUNT(tl_call_remarks); i++)
        tl_json_number(&json, tl_call_remarks[i].key,
                       tl_call_remark_count(summary, &tl_call_remarks[i]));
    tl_json_flag(&json, "also_inlined", summary->is_also_inlined);
    tl_json_open(&json, "functions", "[");
    for (size_t i = 0; (function = tl_calls_function(calls, i)); i++) {
        tl_json_open(&json, NULL, "{");
        tl_json_string(&json, "name", function->name);
        tl_json_string(&json, "binary", function->binary);
        tl_json_address(&json, "address", function->address);
        tl_json_number(&json, "count", function->calls);
        tl_json_close(&json, "}");
    }
    tl_json_close(&json, "]");
    tl_json_string(&json, "unit", tl_unit_key(summary->unit));
    tl_json_open(&json, "histogram", "[");
    for (size_t i = 0; (bin = tl_calls_bin(calls, i)); i++) {
        tl_json_open(&json, NULL, "{");
        tl_json_number(&json, "minimum", bin->least);
        tl_json_number(&json, "maximum", bin->most);
        tl_json_number(&json, "count", bin->count);
        tl_json_close(&json, "}");
    }
    tl_json_close(&json, "]");
    tl_json_open(&json, "slowest", "[");
    for (size_t i = 0; tl_calls_slowest(calls, i); i++)
        add_slowest(&json, calls, i);
    tl_json_close(&json, "]");
    return tl_report_end(&json, captures, count, error);
}
