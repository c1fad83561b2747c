/* A viewer's answers as the JSON that its page reads, whether served or written into a report.
 * src/page/types.d.ts describes it. */
#ifndef TRACELOOM_COMMON_VIEWER_JSON_H
#define TRACELOOM_COMMON_VIEWER_JSON_H

#include "json.h"
#include "table.h"
#include "vector.h"

#include <traceloom/viewer.h>

enum {
    TL_LONGEST_PAGE_NAME = 160,
    TL_MOST_PAGE_ROWS = 3000,
    TL_MOST_PAGE_FRAMES = 12000,
    TL_PAGE_DIGITS = 17, /* A double comes back from so many as it was. */
    TL_STEPS_A_PIXEL = 16,
};

/* A long name is cut between characters, and ends in dots. */
static inline void tl_page_name(tl_json *json, const char *key, const char *name)
{
    size_t size = strnlen(name, TL_LONGEST_PAGE_NAME);
    while (size && (name[size] & 0xc0) == 0x80)
        size--;
    tl_json_key(json, key);
    tl_text_add(json->text, "\"");
    tl_json_escape(json->text, name, size);
    tl_text_add(json->text, name[size] ? "...\"" : "\"");
}

static inline void tl_page_axis(tl_json *json, const tl_axis *axis)
{
    tl_json_open(json, "axis", "{");
    tl_json_real(json, "length", axis->length, TL_PAGE_DIGITS);
    tl_json_real(json, "from", axis->from, TL_PAGE_DIGITS);
    tl_json_real(json, "to", axis->to, TL_PAGE_DIGITS);
    tl_json_string(json, "unit", axis->unit);
    tl_json_real(json, "resolution", axis->resolution, TL_PAGE_DIGITS);
    tl_json_string(json, "remark", axis->remark);
    if (axis->has_origin) {
        tl_json_key(json, "origin");
        tl_text_format(json->text, "\"%lld\"", (long long)axis->origin);
    }
    tl_json_close(json, "}");
}

static inline void tl_page_track(tl_json *json, const tl_viewer_track *track)
{
    static const char *const kinds[] = {"core",  "handlers", "gaps",   "calls",
                                        "spans", "instants", "counter"};
    tl_json_open(json, NULL, "{");
    tl_json_number(json, "number", track->number);
    tl_json_string(json, "kind", kinds[track->kind]);
    tl_page_name(json, "group", track->group);
    tl_page_name(json, "name", track->name);
    tl_json_number(json, "rows", track->rows);
    tl_json_number(json, "instructions", track->instructions);
    tl_json_real(json, "least", track->least, TL_PAGE_DIGITS);
    tl_json_real(json, "most", track->most, TL_PAGE_DIGITS);
    tl_page_name(json, "type", track->type);
    tl_json_flag(json, "isAddress", track->is_address);
    tl_json_close(json, "}");
}

/* A box's ends are given in small steps from the picture's start, and are cut just outside it. */
static inline void tl_page_end(tl_json *json, const tl_question *question, double place)
{
    double steps = (double)question->width * TL_STEPS_A_PIXEL;
    double at = (place - question->from) / (question->to - question->from) * steps;
    tl_json_signed(json, NULL, at < 0 ? -1 : (int64_t)TL_MIN(at + 0.5, steps + 1));
}

static inline void tl_page_picture(tl_json *json, const tl_question *question,
                                   const tl_answer *answer)
{
    tl_table numbers = {0};
    TL_VECTOR(const char *) names = {0};
    tl_json_real(json, "from", question->from, TL_PAGE_DIGITS);
    tl_json_real(json, "to", question->to, TL_PAGE_DIGITS);
    tl_json_number(json, "steps", (uint64_t)question->width * TL_STEPS_A_PIXEL);
    tl_json_flag(json, "coarse", answer->is_coarse);
    tl_json_open(json, "boxes", "[");
    for (size_t i = 0; i < answer->box_count; i++) {
        const tl_box *box = &answer->boxes[i];
        tl_table_slot *slot = tl_table_slot_for(&numbers, TL_KEY((uintptr_t)box->name));
        if (slot && !slot->number && tl_vector_add(&names, box->name))
            slot->number = names.count;
        json->text->failed |= !slot || !slot->number;
        tl_json_open(json, NULL, "[");
        tl_json_number(json, NULL, box->track);
        tl_json_number(json, NULL, box->row);
        tl_page_end(json, question, box->from);
        tl_page_end(json, question, box->to);
        tl_json_number(json, NULL, slot ? slot->number - 1 : 0);
        tl_json_number(json, NULL, box->count);
        tl_json_number(json, NULL, box->flags);
        if (box->least != 0 || box->most != 0) {
            tl_json_real(json, NULL, box->value, TL_PAGE_DIGITS);
            tl_json_real(json, NULL, box->least, TL_PAGE_DIGITS);
            tl_json_real(json, NULL, box->most, TL_PAGE_DIGITS);
        }
        tl_json_close(json, "]");
    }
    tl_json_close(json, "]");
    tl_json_open(json, "names", "[");
    for (size_t i = 0; i < names.count; i++)
        tl_page_name(json, NULL, names.items[i]);
    tl_json_close(json, "]");
    tl_table_release(&numbers);
    tl_vector_release(&names);
}

/* A search needs whole names, which a report does not. */
static inline void tl_page_functions(tl_json *json, const tl_answer *answer, bool cuts_names)
{
    tl_json_number(json, "functionCount", answer->function_count);
    tl_json_open(json, "functions", "[");
    for (size_t i = 0; i < TL_MIN(answer->function_count, (size_t)TL_MOST_PAGE_ROWS); i++) {
        const tl_figures *row = &answer->functions[i];
        tl_json_open(json, NULL, "[");
        (cuts_names ? tl_page_name : tl_json_string)(json, NULL, row->name);
        tl_json_number(json, NULL, row->instructions);
        tl_json_number(json, NULL, row->inclusive_instructions);
        tl_json_number(json, NULL, row->calls);
        tl_json_number(json, NULL, row->samples);
        tl_json_number(json, NULL, (uint64_t)TL_MIN(row->length + 0.5, 0x1p63));
        tl_json_number(json, NULL, (uint64_t)TL_MIN(row->inclusive_length + 0.5, 0x1p63));
        tl_page_name(json, NULL, row->binary);
        tl_json_close(json, "]");
    }
    tl_json_close(json, "]");
}

static inline uint64_t tl_page_weight(const tl_figures *stack, bool has_instructions)
{
    return has_instructions ? stack->inclusive_instructions : stack->inclusive_samples;
}

/* The lightest frames are left out, until the rest are few enough. */
static inline void tl_page_frames(tl_json *json, const tl_answer *answer, uint64_t instructions,
                                  uint64_t samples)
{
    const uint64_t finest_share = 20000;
    uint64_t least = (instructions ? instructions : samples) / finest_share + 1;
    for (;; least *= 2) {
        size_t count = 0;
        for (size_t i = 0; i < answer->stack_count; i++)
            count += tl_page_weight(&answer->stacks[i], instructions) >= least;
        if (count <= TL_MOST_PAGE_FRAMES)
            break;
    }
    tl_json_open(json, "frames", "[");
    for (size_t i = 0; i < answer->stack_count; i++) {
        const tl_figures *stack = &answer->stacks[i];
        if (tl_page_weight(stack, instructions) < least)
            continue;
        tl_json_open(json, NULL, "[");
        tl_page_name(json, NULL, stack->name);
        tl_json_number(json, NULL, i + 1);
        tl_json_number(json, NULL, stack->caller);
        tl_json_number(json, NULL, tl_page_weight(stack, instructions));
        tl_json_close(json, "]");
    }
    tl_json_close(json, "]");
}

static inline void tl_page_figures(tl_json *json, const tl_answer *answer, bool cuts_names)
{
    uint64_t instructions = 0;
    uint64_t samples = 0;
    for (size_t i = 0; i < answer->function_count; i++) {
        instructions += answer->functions[i].instructions;
        samples += answer->functions[i].samples;
    }
    tl_json_number(json, "instructions", instructions);
    tl_json_number(json, "samples", samples);
    tl_json_flag(json, "lacksStacks", answer->lacks_stacks);
    tl_page_functions(json, answer, cuts_names);
    tl_page_frames(json, answer, instructions, samples);
    tl_json_number(json, "spanCount", answer->span_count);
    tl_json_open(json, "spans", "[");
    for (size_t i = 0; i < TL_MIN(answer->span_count, (size_t)TL_MOST_PAGE_ROWS); i++) {
        const tl_span_total *span = &answer->spans[i];
        tl_json_open(json, NULL, "[");
        tl_page_name(json, NULL, span->name);
        tl_json_number(json, NULL, span->count);
        tl_json_number(json, NULL, span->least);
        tl_json_number(json, NULL, span->total / span->count);
        tl_json_number(json, NULL, span->most);
        tl_json_string(json, NULL, span->in_cycles ? "cycles" : span->in_ticks ? "ticks" : "ns");
        tl_page_name(json, NULL,
                     span->handler && span->handler->function ? span->handler->function : "");
        tl_json_close(json, "]");
    }
    tl_json_close(json, "]");
}

/* The page's start, up to where its style goes. */
static inline void tl_page_head(tl_text *text)
{
    tl_text_add(text, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                      "<title>traceloom</title>\n");
}

#endif
