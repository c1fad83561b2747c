/* The descriptors of ETMv4 and ETE, and their packet listing. */
#include "protocols/builtin.h"
#include "protocols/etm4/decode.h"
#include "protocols/etm4/describe.h"
#include "protocols/etm4/parse.h"
#include "stream/sync.h"

_Static_assert(sizeof(tl_etm4_packet) <= sizeof((tl_packet *)0)->fields, "the fields must fit");

typedef struct etm4 {
    tl_etm4_decoder *decoder;
    tl_etm4_config config;
    tl_etm4_history history;
    bool synced;
} etm4;

static int init(etm4 *self, const uint64_t *registers, const tl_decoder_options *options,
                bool decoding, bool ete, tl_error *error)
{
    self->config = tl_etm4_configure(registers, options->core, ete);
    return decoding ? tl_etm4_decoder_new(&self->decoder, &self->config, options, error) : TL_OK;
}

static int init_etm4(void *state, const uint64_t *registers, const tl_decoder_options *options,
                     bool decoding, tl_error *error)
{
    return init(state, registers, options, decoding, false, error);
}

static int init_ete(void *state, const uint64_t *registers, const tl_decoder_options *options,
                    bool decoding, tl_error *error)
{
    return init(state, registers, options, decoding, true, error);
}

static void release(void *state)
{
    tl_etm4_decoder_free(((etm4 *)state)->decoder);
}

static void reset(void *state)
{
    etm4 *self = state;
    self->history = (tl_etm4_history){0};
    self->synced = false;
    if (self->decoder)
        tl_etm4_decoder_reset(self->decoder);
}

static ptrdiff_t packets(void *state, tl_input *input, tl_packet *results, size_t capacity)
{
    etm4 *self = state;
    size_t count = 0;
    if (!self->synced)
        count = tl_list_unsynced(TL_ETM4_SYNC_ZEROS, input, results, capacity, &self->synced);
    for (; self->synced && input->left && count < capacity; count++) {
        tl_etm4_parsed parsed;
        tl_etm4_parse(&self->config, &self->history, input, &parsed);
        if (parsed.status == TL_PACKET_CUT_OFF && !input->last)
            break;
        tl_packet_take(&results[count], input, parsed.size, parsed.type, parsed.status);
        memcpy(results[count].fields, &parsed.fields, sizeof parsed.fields);
    }
    return (ptrdiff_t)count;
}

static ptrdiff_t elements(void *state, tl_input *input, tl_element *results, size_t capacity)
{
    return tl_etm4_decode(((etm4 *)state)->decoder, input, results, capacity);
}

static size_t fingerprint(const void *state, void *bytes, size_t capacity)
{
    return tl_etm4_fingerprint(((const etm4 *)state)->decoder, bytes, capacity);
}

static uint64_t skipped(const void *state, tl_skip_reason reason)
{
    return tl_etm4_skipped(((const etm4 *)state)->decoder, reason);
}

static void select_version(void *state, tl_code_version version)
{
    tl_etm4_select(((etm4 *)state)->decoder, version);
}

static const tl_register_spec etm4_registers[] = {
    {"TRCCONFIGR", 0, true}, {"TRCIDR0", 0, true},           {"TRCIDR2", 0, true},
    {"TRCIDR8", 0, false},   {"TRCIDR1", 0x4100f403, false}, {0},
};

static const tl_register_spec ete_registers[] = {
    {"TRCCONFIGR", 0, true},
    {"TRCIDR0", 0, true},
    {"TRCIDR2", 0, true},
    {"TRCIDR8", 0, false},
    {"TRCDEVARCH", 0x47705a13, false},
    {0},
};

const tl_protocol tl_etm4_protocol = {
    .size = sizeof(tl_protocol),
    .name = "etmv4",
    .registers = etm4_registers,
    .id_register = "TRCTRACEIDR",
    .state_size = sizeof(etm4),
    .init = init_etm4,
    .release = release,
    .reset = reset,
    .packets = packets,
    .elements = elements,
    .describe = tl_etm4_describe,
    .fingerprint = fingerprint,
    .skipped = skipped,
    .select = select_version,
    .traits = TL_PROTOCOL_INSTRUCTIONS,
    .device_types = (const char *const[]){"ETM4", "ETMv4", NULL},
};

const tl_protocol tl_ete_protocol = {
    .size = sizeof(tl_protocol),
    .name = "ete",
    .registers = ete_registers,
    .id_register = "TRCTRACEIDR",
    .state_size = sizeof(etm4),
    .init = init_ete,
    .release = release,
    .reset = reset,
    .packets = packets,
    .elements = elements,
    .describe = tl_etm4_describe,
    .fingerprint = fingerprint,
    .skipped = skipped,
    .select = select_version,
    .traits = TL_PROTOCOL_INSTRUCTIONS,
    .device_types = (const char *const[]){"ETE", NULL},
};
