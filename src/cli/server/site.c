#include "server/site.h"

#include "server/sources.h"
#include "viewer_json.h"

static const char json_type[] = "application/json";

typedef struct asker {
    cli_site *site;
    const cli_http_request *request;
} asker;

static void take_turn(cli_site *self)
{
    pthread_mutex_lock(&self->lock);
    for (uint64_t ticket = self->tickets++; self->serving != ticket;)
        pthread_cond_wait(&self->changed, &self->lock);
    pthread_mutex_unlock(&self->lock);
}

static void end_turn(cli_site *self)
{
    pthread_mutex_lock(&self->lock);
    self->serving++;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
}

static bool is_wanted(const asker *self)
{
    return !self->site->is_closing && !cli_http_is_abandoned(self->request);
}

/* Long work lets the questions that are waiting go first, so that it does not hold up a zoom. */
static bool note_progress(void *user, uint64_t done, uint64_t total)
{
    const asker *self = user;
    self->site->progress = (double)done / (double)total;
    end_turn(self->site);
    take_turn(self->site);
    return is_wanted(self);
}

static void refuse(cli_http_reply *reply, unsigned status, const char *message)
{
    tl_json json = {&reply->body, false};
    reply->status = status;
    tl_json_open(&json, NULL, "{");
    tl_json_string(&json, "error", message);
    tl_json_close(&json, "}");
}

static void add_index(tl_json *json, const cli_site *self)
{
    const cli_run *run = self->run;
    const tl_viewer_track *track;
    tl_json_open(json, "captures", "[");
    for (size_t i = 0; i < run->input_count; i++)
        tl_page_name(json, NULL, run->inputs[i].path);
    tl_json_close(json, "]");
    tl_page_axis(json, tl_viewer_axis(self->viewer));
    tl_json_open(json, "tracks", "[");
    for (size_t i = 0; (track = tl_viewer_track_at(self->viewer, i)); i++)
        tl_page_track(json, track);
    tl_json_close(json, "]");
    tl_json_open(json, "warnings", "[");
    for (size_t i = 0; i < run->warnings.count; i++)
        tl_json_string(json, NULL, run->warnings.items[i].message);
    tl_json_close(json, "]");
}

static void add_call(tl_json *json, const tl_answer *answer)
{
    const tl_viewer_call *call = answer->call;
    tl_json_number(json, "compared", answer->calls_compared);
    if (!call)
        return;
    tl_json_open(json, "call", "{");
    tl_json_string(json, "name", call->name);
    tl_json_string(json, "binary", call->binary);
    tl_json_number(json, "track", call->track);
    tl_json_number(json, "row", call->row);
    tl_json_real(json, "from", call->from, TL_PAGE_DIGITS);
    tl_json_real(json, "to", call->to, TL_PAGE_DIGITS);
    tl_json_flag(json, "hasStart", call->has_start);
    tl_json_flag(json, "hasEnd", call->has_end);
    tl_json_flag(json, "endsInJump", call->ends_in_jump);
    tl_json_close(json, "}");
    tl_json_open(json, "callers", "[");
    for (size_t i = 0; i < answer->caller_count; i++)
        tl_page_name(json, NULL, answer->callers[i]);
    tl_json_close(json, "]");
    cli_add_executed(json, answer);
}

static void add_answer(tl_text *to, const tl_question *question, const tl_answer *answer)
{
    tl_json json = {to, false};
    tl_json_open(&json, NULL, "{");
    if (question->kind == TL_ASK_PICTURE)
        tl_page_picture(&json, question, answer);
    else if (question->kind == TL_ASK_FIGURES)
        tl_page_figures(&json, answer, false);
    else if (question->kind == TL_ASK_FUNCTIONS)
        tl_page_functions(&json, answer, false);
    else
        add_call(&json, answer);
    tl_json_close(&json, "}");
}

/* One that is absent is 0. */
static bool read_place(const cli_http_request *request, const char *name, double *place)
{
    const char *text = cli_http_parameter(request, name);
    char *end = NULL;
    *place = text ? strtod(text, &end) : 0;
    return !text || (end != text && !*end);
}

static bool read_count(const cli_http_request *request, const char *name, uint32_t *count)
{
    double value;
    bool fits = read_place(request, name, &value) && value >= 0 && value <= UINT32_MAX;
    *count = fits ? (uint32_t)value : 0;
    return fits && *count == value;
}

static void ask(cli_site *self, const cli_http_request *request, tl_question_kind kind,
                cli_http_reply *reply)
{
    asker own = {self, request};
    tl_question question = {sizeof question,
                            kind,
                            .name = cli_http_parameter(request, "name"),
                            .needs_stacks = cli_http_parameter(request, "stacks"),
                            .progress = note_progress,
                            .user = &own};
    if (!read_place(request, "from", &question.from) || !read_place(request, "to", &question.to) ||
        !read_count(request, "width", &question.width) ||
        !read_count(request, "track", &question.track) ||
        !read_count(request, "row", &question.row)) {
        refuse(reply, CLI_HTTP_BAD_REQUEST, "a parameter is not a number of the right kind");
        return;
    }
    tl_answer *answer = NULL;
    tl_error error;
    take_turn(self);
    int status =
        is_wanted(&own) ? tl_viewer_ask(self->viewer, &question, &answer, &error) : TL_ABANDONED;
    end_turn(self);
    if (status == TL_OK)
        add_answer(&reply->body, &question, answer);
    else if (status == TL_ABANDONED)
        refuse(reply, CLI_HTTP_NOT_READY, "the work was stopped");
    else
        refuse(reply, status == TL_ERROR_ARGUMENT ? CLI_HTTP_BAD_REQUEST : CLI_HTTP_FAILED,
               error.text);
    tl_answer_free(answer);
}

static void serve_data(cli_site *self, const cli_http_request *request, const char *path,
                       cli_http_reply *reply)
{
    static const char *const questions[] = {
        [TL_ASK_PICTURE] = "picture",     [TL_ASK_FIGURES] = "figures",
        [TL_ASK_FUNCTIONS] = "functions", [TL_ASK_CALL] = "call",
        [TL_ASK_NEXT] = "next",           [TL_ASK_PREVIOUS] = "previous",
        [TL_ASK_SLOWEST] = "slowest",
    };
    size_t kind = 0;
    while (kind < TL_COUNT(questions) && strcmp(path, questions[kind]) != 0)
        kind++;
    cli_site_state state = self->state;
    tl_json json = {&reply->body, false};
    bool is_status = !strcmp(path, "status");
    if (!strcmp(path, "progress") || (is_status && state == CLI_SITE_INDEXING)) {
        tl_json_open(&json, NULL, "{");
        tl_json_real(&json, "progress", self->progress, 3);
        tl_json_close(&json, "}");
    } else if (!is_status && kind == TL_COUNT(questions)) {
        refuse(reply, CLI_HTTP_NOT_FOUND, "there is nothing at this address");
    } else if (state == CLI_SITE_FAILED) {
        refuse(reply, CLI_HTTP_FAILED, self->error.text);
    } else if (state == CLI_SITE_INDEXING) {
        refuse(reply, CLI_HTTP_NOT_READY, "the captures are still being read");
    } else if (is_status) {
        tl_json_open(&json, NULL, "{");
        add_index(&json, self);
        tl_json_close(&json, "}");
    } else {
        ask(self, request, (tl_question_kind)kind, reply);
    }
}

void cli_site_serve(void *user, const cli_http_request *request, const char *path,
                    cli_http_reply *reply)
{
    cli_site *self = user;
    const tl_page *page = tl_viewer_page();
    self->has_visitor = true;
    reply->status = CLI_HTTP_OK;
    if (!*path) {
        reply->type = "text/html; charset=utf-8";
        tl_page_head(&reply->body);
        tl_text_format(&reply->body,
                       "<link rel=\"stylesheet\" href=\"page.css\">\n%s"
                       "<script src=\"page.js\"></script>\n",
                       page->body);
    } else if (!strcmp(path, "page.css")) {
        reply->type = "text/css; charset=utf-8";
        tl_text_add(&reply->body, page->style);
    } else if (!strcmp(path, "page.js")) {
        reply->type = "text/javascript; charset=utf-8";
        tl_text_add(&reply->body, page->script);
    } else {
        reply->type = json_type;
        serve_data(self, request, path, reply);
    }
}
