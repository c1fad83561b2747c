#include "formats/perf/sample_protocol.h"

#include "notes.h"

typedef struct sampler {
    const tl_sample_setting *setting;
    bool started;
    uint32_t thread;
    size_t moments;
    bool in_guest;
} sampler;

static int init(void *state, const uint64_t *registers, const tl_decoder_options *options,
                bool decoding, tl_error *error)
{
    (void)registers;
    (void)decoding;
    (void)error;
    ((sampler *)state)->setting = options->protocol_data;
    return options->protocol_data ? TL_OK : TL_ERROR_ARGUMENT;
}

static tl_element timestamp(uint64_t time, uint64_t offset)
{
    tl_element element = tl_blank_element(TL_ELEMENT_TIMESTAMP, offset);
    element.timestamp.value = time;
    return element;
}

static ptrdiff_t elements(void *state, tl_input *input, tl_element *results, size_t capacity)
{
    sampler *self = state;
    tl_element *next = results;
    tl_copied_sample copied;
    while (input->left >= sizeof copied &&
           (size_t)(next - results) + TL_NOTE_ROOM + 1 <= capacity) {
        memcpy(&copied, input->next, sizeof copied);
        if (copied.is_caller) {
            *next = tl_blank_element(TL_ELEMENT_CALLER, copied.position);
            next++->caller.address = copied.address;
            tl_input_skip(input, sizeof copied);
            continue;
        }
        /* There is a new context whenever the thread may see other code. See TL_SAMPLE_GUEST. */
        size_t moments = tl_tasks_moments_by(self->setting->tasks, copied.task_time);
        if (!self->started || copied.thread != self->thread || moments != self->moments ||
            copied.in_guest != self->in_guest) {
            *self = (sampler){self->setting, true, copied.thread, moments, copied.in_guest};
            *next = tl_blank_element(TL_ELEMENT_CONTEXT, copied.position);
            next->context.flags = TL_CONTEXT_HAS_ID;
            next->context.id = copied.thread;
            next->context.vmid = copied.in_guest ? TL_SAMPLE_GUEST : (uint32_t)moments;
            return next + 1 - results;
        }
        if (copied.has_time)
            *next++ = timestamp(copied.time, copied.position);
        const char *name =
            copied.event < self->setting->event_count ? self->setting->names[copied.event] : "";
        tl_element sample = tl_blank_element(TL_ELEMENT_SAMPLE, copied.position);
        sample.sample.in_kernel = copied.in_kernel;
        sample.sample.event = copied.event;
        sample.sample.address = copied.address;
        sample.sample.period = copied.period;
        next += tl_put_note(next, &sample, name, strlen(name));
        tl_input_skip(input, sizeof copied);
    }
    if (input->last && input->left < sizeof copied)
        tl_input_skip(input, input->left);
    return next - results;
}

static ptrdiff_t packets(void *state, tl_input *input, tl_packet *results, size_t capacity)
{
    size_t count = 0;
    (void)state;
    for (tl_copied_sample copied; count < capacity && input->left >= sizeof copied;) {
        memcpy(&copied, input->next, sizeof copied);
        if (!copied.is_caller)
            results[count++] =
                (tl_packet){.offset = copied.position,
                            .fields = {copied.event, copied.address, copied.period, copied.thread}};
        tl_input_skip(input, sizeof copied);
    }
    return (ptrdiff_t)count;
}

static void describe(const tl_packet *packet, tl_description *description)
{
    static const char *const names[] = {"event", "address", "period", "thread"};
    description->name = "sample";
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        tl_description_add(description, names[i], i == 1 ? TL_FIELD_HEX : TL_FIELD_NUMBER,
                           packet->fields[i]);
}

const tl_protocol tl_sample_protocol = {
    .size = sizeof(tl_protocol),
    .name = "perf_event",
    .state_size = sizeof(sampler),
    .init = init,
    .packets = packets,
    .elements = elements,
    .describe = describe,
    .traits = TL_PROTOCOL_RECORDS | TL_PROTOCOL_SAMPLES,
};
