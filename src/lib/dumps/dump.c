#include "dumps/dump.h"

#include "dumps/form.h"
#include "error.h"

#include <errno.h>

/* The one that has the most lines of a file's head takes it, and of equals the first. */
static const tl_dump_form *const forms[] = {
    &tl_memory_rows_form, &tl_intel_hex_form, &tl_s_records_form,
    &tl_saleae_form,      &tl_sigrok_form,    &tl_word_list_form,
};

enum { FORMS = TL_COUNT(forms), ENOUGH_LINES = 16 };

typedef struct election {
    void *states[FORMS];
    size_t votes[FORMS];
    size_t lines;
} election;

static void vote(void *user, const tl_text_line *line)
{
    election *self = user;
    self->lines += *line->text != '\0';
    for (size_t i = 0; i < FORMS; i++)
        self->votes[i] += forms[i]->survey(self->states[i], line);
}

/* A short look rules out most binaries, but memory may start with a log. Returns an errno value. */
static int check_text(tl_file *file, bool *is_text)
{
    static const size_t sizes[] = {1024, TL_DUMP_HEAD};
    *is_text = true;
    for (size_t i = 0; *is_text && i < TL_COUNT(sizes); i++) {
        uint8_t *head = malloc(sizes[i]);
        ptrdiff_t size = head ? tl_file_read(file, 0, head, sizes[i]) : -ENOMEM;
        *is_text = size > 0 && tl_is_text(head, (size_t)size);
        free(head);
        if (size < 0)
            return (int)-size;
    }
    return 0;
}

/* Returns 0 or an errno value. */
static int choose_form(tl_file *file, const tl_dump_form **chosen)
{
    bool is_text;
    int problem = check_text(file, &is_text);
    *chosen = NULL;
    if (!is_text)
        return problem;
    tl_pool pool = {0};
    election self = {0};
    for (size_t i = 0; i < FORMS; i++)
        self.states[i] = tl_pool_new(&pool, forms[i]->state_size);
    problem = pool.failed ? ENOMEM : tl_text_lines_read(file, TL_DUMP_HEAD, vote, &self);
    tl_pool_release(&pool);
    for (size_t i = 0, most = 0; i < FORMS; i++) {
        size_t votes = self.votes[i];
        if (votes > most &&
            (!forms[i]->is_weakly_marked || votes >= ENOUGH_LINES || 2 * votes > self.lines)) {
            *chosen = forms[i];
            most = votes;
        }
    }
    return problem;
}

/* Without memory it says yes, so that reading the file then reports the lack. */
bool tl_dump_recognise(const uint8_t *head, size_t size)
{
    tl_file file = tl_file_borrow("", head, size);
    const tl_dump_form *form;
    return choose_form(&file, &form) || form;
}

typedef struct pass {
    const tl_dump_form *form;
    void *state;
    tl_dump_builder builder;
} pass;

static void survey_line(void *user, const tl_text_line *line)
{
    pass *self = user;
    self->form->survey(self->state, line);
}

static void read_line(void *user, const tl_text_line *line)
{
    pass *self = user;
    self->builder.line = *line->text ? line->number : self->builder.line;
    self->form->read(self->state, line, &self->builder);
}

/* Returns 0 or an errno value, and sets the builder's refusal. */
static int read_form(pass *self, tl_file *file)
{
    const tl_dump_form *form = self->form;
    tl_dump_builder *builder = &self->builder;
    if (!(self->state = tl_pool_new(builder->pool, form->state_size)))
        return ENOMEM;
    int problem = form->settle ? tl_text_lines_read(file, file->size, survey_line, self) : 0;
    if (problem || (form->settle && (builder->refusal = form->settle(self->state, builder->pool))))
        return problem;
    problem = tl_text_lines_read(file, file->size, read_line, self);
    if (form->finish)
        form->finish(self->state, builder);
    return !tl_dump_builder_finish(builder) && !problem ? ENOMEM : problem;
}

int tl_dump_read(tl_dump *dump, tl_file *file, tl_pool *pool, tl_error *error)
{
    pass self = {.builder = {.dump = dump, .pool = pool}};
    *dump = (tl_dump){0};
    int problem = choose_form(file, &self.form);
    if (!problem && self.form) {
        dump->form = self.form->name;
        dump->is_sparse = self.form->is_sparse;
        problem = read_form(&self, file);
    }
    if (problem == ENOMEM || pool->failed)
        return tl_fail_memory(error);
    if (problem)
        return tl_fail(error, TL_ERROR_IO, "%s: %s", file->path, strerror(problem));
    return self.builder.refusal ? tl_fail(error, TL_ERROR_FORMAT, "%s is %s, but %s", file->path,
                                          dump->form, self.builder.refusal)
                                : TL_OK;
}
