#include "output/listing.h"

#include "elements.h"
#include "hints.h"
#include "note_line.h"
#include "output/element.h"

enum { REMEMBERED = 1 << 15 };

/* An instruction's line, but for its start. */
typedef struct cli_remembered {
    const tl_code_file *file;
    uint64_t pc;
    size_t size;
    tl_text fields;
} remembered;

void cli_listing_release(cli_listing *self)
{
    for (size_t i = 0; self->remembered && i < REMEMBERED; i++)
        tl_text_release(&self->remembered[i].fields);
    free(self->remembered);
    tl_disassembler_free(self->disassembler);
    tl_text_release(&self->ending);
}

bool cli_listing_show_instructions(cli_listing *self)
{
    tl_error error;
    if (!(self->disassembler = tl_disassembler_new(&error)))
        cli_say_error(&error);
    return self->disassembler;
}

void cli_listing_enter(cli_listing *self, const tl_origin *origin)
{
    self->origin = origin;
    self->place.end = self->place.start;
}

static bool is_current(const cli_listing *self, uint64_t address)
{
    return address - self->place.start < self->place.end - self->place.start;
}

static void move_to(cli_listing *self, uint64_t address)
{
    const char *old = self->place.function;
    self->place = tl_code_file_locate(tl_origin_code_file(self->origin, address), address, false);
    const char *name = self->place.function;
    if (name == old && self->ending.size)
        return;
    tl_line ending = {&self->ending, self->line.json};
    self->ending.size = 0;
    if (name)
        tl_line_text(ending, "function", name);
    tl_line_end(ending);
    /* A C++ function may be named without its parameters. */
    size_t length = self->function ? strlen(self->function) : 0;
    self->wanted = !self->function || (name && !strncmp(name, self->function, length) &&
                                       (!name[length] || name[length] == '('));
}

bool cli_listing_look(cli_listing *self, tl_latest_time *time, const tl_element *element)
{
    if (element->kind == TL_ELEMENT_CALLER)
        return self->shows_callers;
    const uint64_t *address = tl_element_address(element);
    if (address && !is_current(self, *address))
        move_to(self, *address);
    if (element->kind == TL_ELEMENT_SAMPLE)
        self->shows_callers = self->wanted;
    if (address)
        return self->wanted;
    time->is_known |= tl_element_time(element, &time->ticks);
    /* A sample's line has its time and its thread. */
    bool of_sample = element->kind <= TL_ELEMENT_TIMESTAMP && element->kind != TL_ELEMENT_GAP &&
                     self->origin->source->options->protocol->traits & TL_PROTOCOL_SAMPLES;
    return element->kind != TL_ELEMENT_TEXT && !self->function && !of_sample;
}

static const remembered *describe(cli_listing *self, tl_isa isa, uint64_t address)
{
    /* A patch may replace one instruction of a range, so each is looked up by itself. */
    const tl_code_file *file = tl_origin_code_file(self->origin, address);
    remembered *known = &self->remembered[address / 2 % REMEMBERED];
    if (known->size && known->file == file && known->pc == (address ^ (uint64_t)isa << 62))
        return known;
    char text[TL_DISASSEMBLY_SIZE];
    tl_place place = tl_code_file_locate(file, address, true);
    *known =
        (remembered){file,
                     address ^ (uint64_t)isa << 62,
                     tl_disassembler_read(self->disassembler, file,
                                          self->origin->source->options->core, isa, address, text),
                     {known->fields.bytes, 0, known->fields.capacity, false}};
    tl_line line = {&known->fields, self->line.json};
    tl_line_hex(line, "address", address);
    if (place.function)
        tl_line_text(line, "function", place.function);
    if (place.inlined)
        tl_line_text(line, "inlined", place.inlined);
    if (place.source_file) {
        tl_line_text(line, "file", place.source_file);
        tl_line_number(line, "line", place.line);
    }
    tl_line_words(line, text, strlen(text));
    tl_line_end(line);
    return known;
}

static void add_instructions(cli_listing *self, const tl_element *element)
{
    if (!self->remembered)
        self->remembered = calloc(REMEMBERED, sizeof *self->remembered);
    self->line.text->failed |= !self->remembered;
    for (uint64_t at = element->range.start; !self->line.text->failed && at < element->range.end;) {
        const remembered *known = describe(self, element->range.isa, at);
        tl_line_start(self->line, self->origin->source->id, element->offset, false, "kind",
                      "instruction");
        tl_text_add_bytes(self->line.text, known->fields.bytes, known->fields.size);
        at += known->size;
    }
}

static void add_sample(tl_line line, const tl_origin *origin, tl_latest_time time,
                       const tl_element *element, const tl_element *end)
{
    char text[TL_TEXT_MOST + 1];
    tl_element_text(element, (size_t)(end - element), text);
    tl_line_text(line, "event", text);
    tl_line_number(line, "period", element->sample.period);
    tl_line_hex(line, "address", element->sample.address);
    tl_line_number(line, "process", origin->process);
    tl_line_number(line, "thread", origin->thread);
    if (origin->thread_name)
        tl_line_text(line, "command", origin->thread_name);
    if (time.is_known)
        tl_line_time(line, origin->source, time.ticks);
}

static void add_watched(cli_listing *self, const tl_element *element)
{
    const tl_value *value;
    int count = tl_watches_read(self->watches, self->origin->source, element, &value);
    self->line.text->failed |= count < 0;
    if (count > 0 && value->is_variable) {
        tl_line_text(self->line, "variable", value->name);
        tl_line_text(self->line, "shown", value->text);
    }
    if (element->kind != TL_ELEMENT_WATCH || element->watch.type != TL_WATCH_PC ||
        element->watch.bits != 32)
        return;
    uint64_t pc = element->watch.value;
    tl_place place = tl_code_file_locate(tl_origin_code_file(self->origin, pc), pc, false);
    if (place.function)
        tl_line_text(self->line, "function", place.function);
}

void cli_listing_add(cli_listing *self, tl_latest_time time, const tl_element *element,
                     const tl_element *end)
{
    if (element->kind == TL_ELEMENT_RANGE && self->disassembler) {
        add_instructions(self, element);
        return;
    }
    const tl_source *source = self->origin->source;
    if (tl_element_has_text(element) && element->kind != TL_ELEMENT_SAMPLE) {
        tl_line_note(self->line, source, element, end);
        return;
    }
    cli_start_element(self->line, source->id, element);
    if (element->kind == TL_ELEMENT_SAMPLE)
        add_sample(self->line, self->origin, time, element, end);
    const uint64_t *address = tl_element_address(element);
    if (address && !is_current(self, *address))
        move_to(self, *address);
    uint64_t ticks;
    if (element->kind != TL_ELEMENT_RANGE && source->clock->hertz &&
        element->kind != TL_ELEMENT_LOCAL_TIME && tl_element_time(element, &ticks))
        tl_line_real_time(self->line, source, ticks);
    if (element->kind != TL_ELEMENT_RANGE && self->watches)
        add_watched(self, element);
    if (address)
        tl_text_add_bytes(self->line.text, self->ending.bytes, self->ending.size);
    else
        tl_line_end(self->line);
}
