#include "output/listing.h"

#include "hints.h"
#include "json.h"
#include "output/element.h"

#include <math.h>

enum { REMEMBERED = 1 << 15 };

/* An instruction's line, but for its start. */
typedef struct cli_remembered {
    const tl_code_file *file;
    uint64_t pc;
    size_t size;
    tl_text fields;
} remembered;

cli_time *cli_time_of(cli_times *self, const tl_source *source)
{
    tl_table_slot *place = tl_table_slot_for(&self->places, TL_KEY((uintptr_t)source));
    if (place && !place->number && tl_vector_add(&self->times, (cli_time){0}))
        place->number = self->times.count;
    return place && place->number ? &self->times.items[place->number - 1] : NULL;
}

void cli_times_release(cli_times *self)
{
    tl_table_release(&self->places);
    tl_vector_release(&self->times);
}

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
    cli_line ending = {&self->ending, self->line.json};
    self->ending.size = 0;
    if (name)
        cli_line_text(ending, "function", name);
    cli_line_end(ending);
    /* A C++ function may be named without its parameters. */
    size_t length = self->function ? strlen(self->function) : 0;
    self->wanted = !self->function || (name && !strncmp(name, self->function, length) &&
                                       (!name[length] || name[length] == '('));
}

static const uint64_t *address_of(const tl_element *element)
{
    return element->kind == TL_ELEMENT_RANGE    ? &element->range.start
           : element->kind == TL_ELEMENT_SAMPLE ? &element->sample.address
           : element->kind == TL_ELEMENT_CALLER ? &element->caller.address
           : element->kind == TL_ELEMENT_PC_SAMPLE && element->pc_sample.has_address
               ? &element->pc_sample.address
               : NULL;
}

bool cli_has_text(const tl_element *element)
{
    return element->kind >= TL_ELEMENT_MESSAGE && element->kind <= TL_ELEMENT_SAMPLE;
}

bool cli_listing_look(cli_listing *self, cli_time *time, const tl_element *element)
{
    if (element->kind == TL_ELEMENT_CALLER)
        return self->shows_callers;
    const uint64_t *address = address_of(element);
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
    cli_line line = {&known->fields, self->line.json};
    cli_line_hex(line, "address", address);
    if (place.function)
        cli_line_text(line, "function", place.function);
    if (place.inlined)
        cli_line_text(line, "inlined", place.inlined);
    if (place.source_file) {
        cli_line_text(line, "file", place.source_file);
        cli_line_number(line, "line", place.line);
    }
    cli_line_words(line, text, strlen(text));
    cli_line_end(line);
    return known;
}

static void add_instructions(cli_listing *self, const tl_element *element)
{
    if (!self->remembered)
        self->remembered = calloc(REMEMBERED, sizeof *self->remembered);
    self->line.text->failed |= !self->remembered;
    for (uint64_t at = element->range.start; !self->line.text->failed && at < element->range.end;) {
        const remembered *known = describe(self, element->range.isa, at);
        cli_line_start(self->line, self->origin->source->id, element->offset, false, "kind",
                       "instruction");
        tl_text_add_bytes(self->line.text, known->fields.bytes, known->fields.size);
        at += known->size;
    }
}

static void add_real_time(cli_line line, const tl_source *source, uint64_t ticks)
{
    const tl_clock *clock = source->clock;
    int64_t time = (int64_t)((uint64_t)tl_source_time(source, ticks) + (uint64_t)clock->shift);
    if (clock->hertz && time >= 0)
        cli_line_number(line, "time", (uint64_t)time);
    else if (clock->hertz)
        tl_text_format(line.text, line.json ? ",\"time\":%lld" : " time=%lld", (long long)time);
}

static void add_time(cli_line line, const tl_source *source, uint64_t ticks)
{
    cli_line_number(line, "ticks", ticks);
    add_real_time(line, source, ticks);
}

/* It ends the line, unless the text is a piece of a long message that goes on. */
static void add_note_text(cli_line line, const tl_element *element, const tl_element *end)
{
    char text[TL_TEXT_MOST + 1];
    size_t size = tl_element_text(element, (size_t)(end - element), text);
    if (!(element->note.flags & TL_NOTE_CONTINUES))
        tl_text_add(line.text, line.json ? ",\"text\":\"" : ": ");
    if (line.json)
        tl_json_escape(line.text, text, size);
    else
        tl_text_add_escaped(line.text, text, size, "", "\\x");
    if (element->note.flags & TL_NOTE_UNFINISHED)
        return;
    tl_text_add(line.text, line.json ? "\"" : "");
    cli_line_end(line);
}

static void add_note_fields(cli_line line, const tl_source *source, const tl_note *note)
{
    if (note->flags & TL_NOTE_HAS_TIME)
        add_time(line, source, note->time);
    cli_line_number(line, "track", note->track);
    if (note->kind == TL_ELEMENT_MESSAGE)
        cli_line_number(line, "sequence", note->sequence);
    /* Most counters are whole numbers, which printf() is slow to print. */
    if (note->kind == TL_ELEMENT_COUNTER && note->value >= 0 && note->value <= UINT32_MAX &&
        note->value == (uint32_t)note->value)
        cli_line_number(line, "value", (uint32_t)note->value);
    else if (note->kind == TL_ELEMENT_COUNTER)
        tl_text_format(line.text, line.json ? ",\"value\":%.15g" : " value=%.15g",
                       isfinite(note->value) ? note->value : 0);
}

static void add_sample(cli_line line, const tl_origin *origin, cli_time time,
                       const tl_element *element, const tl_element *end)
{
    char text[TL_TEXT_MOST + 1];
    tl_element_text(element, (size_t)(end - element), text);
    cli_line_text(line, "event", text);
    cli_line_number(line, "period", element->sample.period);
    cli_line_hex(line, "address", element->sample.address);
    cli_line_number(line, "process", origin->process);
    cli_line_number(line, "thread", origin->thread);
    if (origin->thread_name)
        cli_line_text(line, "command", origin->thread_name);
    if (time.is_known)
        add_time(line, origin->source, time.ticks);
}

static void add_watched(cli_listing *self, const tl_element *element)
{
    const tl_value *value;
    int count = tl_watches_read(self->watches, self->origin->source, element, &value);
    self->line.text->failed |= count < 0;
    if (count > 0 && value->is_variable) {
        cli_line_text(self->line, "variable", value->name);
        cli_line_text(self->line, "shown", value->text);
    }
    if (element->kind != TL_ELEMENT_WATCH || element->watch.type != TL_WATCH_PC ||
        element->watch.bits != 32)
        return;
    uint64_t pc = element->watch.value;
    tl_place place = tl_code_file_locate(tl_origin_code_file(self->origin, pc), pc, false);
    if (place.function)
        cli_line_text(self->line, "function", place.function);
}

void cli_listing_add(cli_listing *self, cli_time time, const tl_element *element,
                     const tl_element *end)
{
    if (element->kind == TL_ELEMENT_RANGE && self->disassembler) {
        add_instructions(self, element);
        return;
    }
    const tl_source *source = self->origin->source;
    if (cli_has_text(element) && element->kind != TL_ELEMENT_SAMPLE) {
        if (!(element->note.flags & TL_NOTE_CONTINUES)) {
            cli_start_element(self->line, source->id, element);
            add_note_fields(self->line, source, &element->note);
        }
        add_note_text(self->line, element, end);
        return;
    }
    cli_start_element(self->line, source->id, element);
    if (element->kind == TL_ELEMENT_SAMPLE)
        add_sample(self->line, self->origin, time, element, end);
    const uint64_t *address = address_of(element);
    if (address && !is_current(self, *address))
        move_to(self, *address);
    uint64_t ticks;
    if (element->kind != TL_ELEMENT_RANGE && source->clock->hertz &&
        element->kind != TL_ELEMENT_LOCAL_TIME && tl_element_time(element, &ticks))
        add_real_time(self->line, source, ticks);
    if (element->kind != TL_ELEMENT_RANGE && self->watches)
        add_watched(self, element);
    if (address)
        tl_text_add_bytes(self->line.text, self->ending.bytes, self->ending.size);
    else
        cli_line_end(self->line);
}
