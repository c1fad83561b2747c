/* A debugger's session, or a hex dump: rows of memory, among commands and whatever else. */
#include "dumps/command.h"
#include "dumps/form.h"
#include "dumps/memory_row.h"
#include "dumps/scan.h"

enum { XXD_WIDTH = 2, MOST_REPEATED = 64 << 20 };

typedef struct state {
    /* The survey finds these. All but the first are about rows whose syntax leaves the order open.
     */
    size_t longest;
    size_t orders[TL_ROW_ORDERS];
    bool has_odd_width;
    bool is_as_written;

    tl_memory_row last; /* Its size is 0 unless it is the line before. */
    uint64_t last_line;
    bool follows_prompt;
    bool repeats; /* A star says that the last row goes on up to the next address. */
    size_t repeated;

    /* These are about the present command. */
    bool is_other_format;
    tl_dump_command command;
    uint64_t asked_end; /* This is 0 until its first row has come, or if it is not known. */
    uint64_t printed_end;
    size_t first_size;
    bool is_last_full;
} state;

static bool survey(void *given, const tl_text_line *line)
{
    state *self = given;
    tl_memory_row row;
    if (!tl_memory_row_parse(&row, line->text) || !row.size)
        return false;
    self->longest = TL_MAX(self->longest, row.size);
    if (row.is_order_open && row.width > 1) {
        self->orders[row.order]++;
        self->has_odd_width |= row.width != XXD_WIDTH;
    }
    return true;
}

static const char *settle(void *given, tl_pool *pool)
{
    (void)pool;
    state *self = given;
    size_t lowest_first = self->orders[TL_ROW_LOWEST_FIRST];
    size_t as_written = self->orders[TL_ROW_AS_WRITTEN];
    self->is_as_written = as_written >= lowest_first;
    return as_written == lowest_first && self->has_odd_width
               ? "nothing shows whether its words have their lowest byte first or last"
               : NULL;
}

static void mark_end(tl_dump_builder *to, uint64_t address, bool starts_command)
{
    tl_dump_place(to, (tl_dump_piece){address, .starts_command = starts_command});
}

/* A last row that is short was meant as the last, whatever the count seems to say. */
static void end_command(void *given, tl_dump_builder *to)
{
    state *self = given;
    if (self->printed_end < self->asked_end && self->is_last_full) {
        uint64_t line = to->line;
        to->line = self->last_line;
        mark_end(to, self->asked_end, false);
        to->line = line;
    }
    self->asked_end = self->printed_end = self->command.count = self->first_size = 0;
    self->is_other_format = false;
}

/* A command is believed only if its first row fits it. */
static void start_output(state *self, const tl_memory_row *row, tl_dump_builder *to)
{
    const tl_dump_command *command = &self->command;
    uint64_t start = command->has_address ? command->address : row->address;
    uint64_t size = command->count * (command->counts_bytes ? 1 : row->width);
    self->first_size = row->size;
    if (start > row->address || row->address - start >= size || (row->address - start) % row->size)
        return;
    self->asked_end = start + size;
    if (start == row->address)
        return;
    bool has_fault = to->has_fault;
    mark_end(to, start, true);
    to->has_fault = has_fault;
    self->follows_prompt = false;
}

static void repeat_last(state *self, uint64_t end, tl_dump_builder *to)
{
    const tl_memory_row *last = &self->last;
    uint64_t size = end - last->address;
    self->repeats = false;
    if (!last->size || end <= last->address || size % last->size)
        return;
    if (size > MOST_REPEATED - self->repeated) {
        to->refusal = "its stars stand for more than 64 MiB";
        return;
    }
    self->repeated += (size_t)size;
    uint8_t *bytes = malloc((size_t)size);
    to->pool->failed |= !bytes;
    if (!bytes)
        return;
    for (size_t at = 0; at < size; at += last->size)
        memcpy(bytes + at, last->bytes, last->size);
    tl_dump_retract(to, last->size);
    tl_dump_place(to, (tl_dump_piece){last->address, bytes, .size = (size_t)size});
    free(bytes);
    self->last.size = 0;
}

/* Only the rows around it show that a row has lost a value, or that its only one is cut short. */
static void check_neighbours(state *self, tl_memory_row *row, tl_dump_builder *to)
{
    const tl_memory_row *last = &self->last;
    uint64_t step = row->address - last->address;
    if (!last->size || !row->size || self->follows_prompt)
        return;
    if (step == last->size && last->size == self->longest && row->size == row->width &&
        row->width < last->width && !row->is_order_open) {
        row->fault = "its value is cut short";
        row->size = 0;
    } else if (step == self->longest && last->size < step && !last->fault) {
        uint64_t line = to->line;
        tl_dump_retract(to, last->size);
        to->line = self->last_line;
        tl_dump_lose(to, 0, "it has too few values");
        to->line = line;
    }
}

static void add_row(state *self, tl_memory_row *row, tl_dump_builder *to)
{
    if (!(row->is_order_open && self->is_as_written))
        tl_memory_row_reverse(row);
    to->dump->has_offsets |= row->is_of_file && !row->address;
    if (!self->first_size)
        start_output(self, row, to);
    bool is_in_step = !self->follows_prompt && self->last_line &&
                      row->address > self->last.address &&
                      (row->address - self->last.address) % self->longest == 0;
    tl_dump_place(to, (tl_dump_piece){row->address, row->bytes, row->size,
                                      .starts_command = self->follows_prompt,
                                      .is_aside = row->size < self->longest && !is_in_step});
    self->printed_end = TL_MAX(self->printed_end, row->address + row->size);
    self->is_last_full = row->size == self->first_size && !row->fault;
    self->follows_prompt = false;
}

static void read_row(state *self, tl_memory_row *row, tl_dump_builder *to)
{
    if (self->repeats)
        repeat_last(self, row->address, to);
    check_neighbours(self, row, to);
    if (row->size)
        add_row(self, row, to);
    if (row->fault)
        tl_dump_lose(to, 0, row->fault);
    self->last = *row;
    self->last_line = to->line;
}

static void read_line(void *given, const tl_text_line *line, tl_dump_builder *to)
{
    state *self = given;
    const char *text = line->text;
    tl_memory_row row;
    tl_dump_command command;
    uint64_t address;
    /* A bare prompt makes GDB go on, but OpenOCD also shows one after each line of its log. */
    self->follows_prompt |= line->has_prompt;
    if (tl_memory_row_parse(&row, text)) {
        /* A command that gave nothing at all has lost nothing. */
        if (!self->is_other_format && (row.size || !row.is_unreadable || !self->follows_prompt))
            read_row(self, &row, to);
    } else if (!strcmp(text, "*")) {
        self->repeats = true;
    } else if (self->repeats && tl_scan_digits(&text, 16, &address) && !*text) {
        repeat_last(self, address, to);
    } else if (tl_dump_command_parse(&command, line->text)) {
        end_command(self, to);
        self->command = command;
        self->is_other_format = !command.is_hexadecimal;
        self->follows_prompt = true;
    } else if (line->has_prompt && *line->text) {
        end_command(self, to);
    }
}

const tl_dump_form tl_memory_rows_form = {
    .name = "a dump of memory",
    .state_size = sizeof(state),
    .survey = survey,
    .settle = settle,
    .read = read_line,
    .finish = end_command,
};
