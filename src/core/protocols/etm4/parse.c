#include "protocols/etm4/parse.h"

#include "bytes.h"
#include "stream/cursor.h"

enum { NUMBER_BYTES = 5, ETE_PE_RESET = 0, ETE_TRANSACTION_FAIL = 0x18 };

typedef struct reader {
    tl_cursor cursor;
    const tl_etm4_config *config;
    const tl_etm4_history *history;
    tl_etm4_parsed *parsed;
    tl_etm4_packet *fields;
    uint8_t header;
} reader;

static uint8_t next(reader *from)
{
    return tl_cursor_byte(&from->cursor);
}

/* Names the packet, and returns whether the configuration allows it. */
static bool is(reader *from, tl_etm4_type type, bool allowed)
{
    from->parsed->type = (uint8_t)type;
    from->parsed->status = allowed ? TL_PACKET_OK : TL_PACKET_RESERVED;
    return allowed;
}

/* The same, for a header that has no meaning at all unless it `exists`. */
static bool is_if(reader *from, tl_etm4_type type, bool exists)
{
    return is(from, exists ? type : TL_ETM4_NONE, exists);
}

static uint32_t read_number(reader *from, unsigned most)
{
    uint32_t value = 0;
    for (unsigned count = 0;; count++) {
        uint8_t byte = next(from);
        if (count < most)
            value |= (uint32_t)(byte & 0x7f) << 7 * count;
        else
            from->parsed->overlong = true;
        if (!(byte & 0x80))
            return value;
    }
}

static void set_count(reader *from, uint32_t count)
{
    from->fields->count = count;
    from->fields->has |= TL_ETM4_HAS_COUNT;
}

static void set_cycles(reader *from, uint64_t cycles)
{
    from->fields->cycles = cycles;
    from->fields->has |= TL_ETM4_HAS_CYCLES;
}

static void read_extension(reader *from)
{
    uint8_t byte = next(from);
    if (byte == 0x03 || byte == 0x05) {
        is(from, byte == 0x03 ? TL_ETM4_DISCARD : TL_ETM4_OVERFLOW, true);
        return;
    }
    is(from, byte || tl_cursor_ran_out(&from->cursor) ? TL_ETM4_EXTENSION : TL_ETM4_ASYNC, true);
    while (!byte && from->cursor.used <= TL_ETM4_SYNC_ZEROS)
        byte = next(from);
    if (byte != 0x80 || from->cursor.used <= TL_ETM4_SYNC_ZEROS)
        from->parsed->status = TL_PACKET_MALFORMED;
}

static void read_trace_info(reader *from)
{
    enum { INFO, KEY, SPEC, CYCT, SECTIONS = 5 };
    uint32_t sections[SECTIONS];
    uint8_t present = read_number(from, NUMBER_BYTES) & ((1 << SECTIONS) - 1);
    for (unsigned i = 0; i < SECTIONS; i++)
        sections[i] = tl_bit(present, i) ? read_number(from, NUMBER_BYTES) : 0;

    from->fields->sections = present;
    from->fields->info = (uint8_t)sections[INFO];
    if (tl_bit(present, SPEC))
        set_count(from, sections[SPEC]);
    if (tl_bit(present, CYCT))
        set_cycles(from, sections[CYCT]);
}

static void read_timestamp(reader *from)
{
    unsigned bits;
    uint64_t low = tl_cursor_groups(&from->cursor, 9, 8, &bits);
    from->fields->value = tl_replace_low_bits(from->history->timestamp, low, bits);
    from->fields->value_bits = (uint8_t)bits;
    if (from->header & 1)
        set_cycles(from, read_number(from, TL_ETM4_CYCLE_BYTES) &
                             tl_low_bits(from->config->cycle_counter_bits));
}

static void read_exception(reader *from)
{
    tl_etm4_packet *fields = from->fields;
    uint8_t first = next(from);
    uint8_t second = first & 0x80 ? next(from) : 0;
    fields->exception = (uint16_t)(tl_bits(first, 5, 1) | tl_bits(second, 4, 0) << 5);
    fields->address_mode = (uint8_t)(tl_bit(first, 6) << 1 | (first & 1));
    fields->fault_pending = tl_bit(second, 5);

    bool reset = fields->exception == ETE_PE_RESET;
    if (!from->config->ete || tl_cursor_ran_out(&from->cursor) ||
        (!reset && fields->exception != ETE_TRANSACTION_FAIL))
        return;
    is(from, reset ? TL_ETM4_PE_RESET : TL_ETM4_TRANSACTION_FAIL, true);
    if (!(first & 0x80))
        next(from); /* an Ignore packet stands in for the address */
}

static void read_cycle_count(reader *from)
{
    uint8_t header = from->header;
    bool commits = from->config->cycle_counts_commit;
    uint64_t threshold = from->history->cycle_threshold;
    uint32_t commit = 0;
    if (header >= 0x10) {
        from->fields->format = 3;
        commit = tl_bits(header, 3, 2) + 1;
        set_cycles(from, threshold + (header & 3U));
    } else if (header >= 0x0e) {
        from->fields->format = 1;
        commit = commits ? read_number(from, NUMBER_BYTES) : 0;
        if (header == 0x0e)
            set_cycles(from, threshold + read_number(from, TL_ETM4_CYCLE_BYTES));
    } else {
        uint8_t byte = next(from);
        from->fields->format = 2;
        commit = tl_bits(byte, 7, 4) + (header == 0x0c ? 1 : from->config->max_speculation - 15);
        set_cycles(from, threshold + (byte & 15U));
    }
    if (commits)
        set_count(from, commit);
}

static void read_cancel(reader *from)
{
    tl_etm4_packet *fields = from->fields;
    uint8_t header = from->header;
    tl_etm4_cancel cancel = tl_etm4_cancel_of(header);
    is(from, cancel.has_number || cancel.count ? TL_ETM4_CANCEL : TL_ETM4_MISPREDICT, true);
    fields->mispredict = cancel.mispredicts;
    fields->atom_count = cancel.atom_count;
    fields->atoms = cancel.atoms;
    if (from->parsed->type == TL_ETM4_MISPREDICT)
        return;
    fields->format = cancel.has_number ? 1 : header < 0x38 ? 2 : 3;
    set_count(from, cancel.has_number ? read_number(from, NUMBER_BYTES) : cancel.count);
}

static bool is_conditional(reader *from, tl_etm4_type type, uint8_t format)
{
    from->fields->format = format;
    return is(from, type, from->config->traces_conditionals);
}

/* Headers 0x40 to 0x6f. Only their lengths matter. */
static void read_conditional(reader *from)
{
    uint8_t header = from->header;
    if (header == 0x43) {
        is_conditional(from, TL_ETM4_CONDITIONAL_FLUSH, 0);
    } else if (header < 0x43) {
        is_conditional(from, TL_ETM4_CONDITIONAL_INSTRUCTION, 2);
    } else if (header < 0x50) {
        if ((header & 3) != 3)
            is_conditional(from, TL_ETM4_CONDITIONAL_RESULT, header < 0x48 ? 4 : 2);
    } else if (header < 0x60) {
        if (is_conditional(from, TL_ETM4_CONDITIONAL_RESULT, 3))
            next(from);
    } else if (header == 0x6c) {
        if (is_conditional(from, TL_ETM4_CONDITIONAL_INSTRUCTION, 1))
            read_number(from, NUMBER_BYTES);
    } else if (header == 0x6d) {
        if (is_conditional(from, TL_ETM4_CONDITIONAL_INSTRUCTION, 3))
            next(from);
    } else if (header >= 0x68 && is_conditional(from, TL_ETM4_CONDITIONAL_RESULT, 1)) {
        for (int results = header < 0x6c ? 2 : 1; results > 0; results--)
            if (next(from) & 0x80)
                read_number(from, NUMBER_BYTES);
    }
}

static void set_address(reader *from, uint64_t pc)
{
    from->fields->address = pc & ~UINT64_C(1);
    from->fields->thumb = pc & 1;
    from->fields->has |= TL_ETM4_HAS_ADDRESS;
}

static void read_exact_address(reader *from)
{
    from->fields->history_index = from->header & 3;
    set_address(from, from->history->pcs[from->header & 3]);
}

/* `size` is 4 or 8 bytes, or 0 for the short form. */
static void read_address(reader *from, unsigned size, bool thumb)
{
    unsigned shift = thumb ? 1 : 2;
    uint8_t first = next(from);
    uint64_t low = (uint64_t)(first & 0x7f) << shift | thumb;
    unsigned bits = 7 + shift;
    if (size) {
        low |= (uint64_t)next(from) << bits & 0xffff;
        low |= tl_cursor_number(&from->cursor, size - 2) << 16;
        bits = 8 * size;
    } else if (first & 0x80) {
        low |= (uint64_t)next(from) << bits;
        bits += 8;
    }
    from->fields->address_bits = (uint8_t)bits;
    set_address(from, tl_replace_low_bits(from->history->pcs[0], low, bits));
}

static uint32_t read_id(reader *from, unsigned size, unsigned flag)
{
    from->fields->has |= (uint8_t)(size ? flag : TL_ETM4_HAS_UNSIZED_ID);
    return (uint32_t)tl_cursor_number(&from->cursor, size);
}

static void read_context(reader *from)
{
    tl_etm4_packet *fields = from->fields;
    uint8_t info = next(from);
    fields->has |= TL_ETM4_HAS_CONTEXT;
    fields->level = info & 3;
    fields->security = (uint8_t)(tl_bit(info, 3) << 1 | tl_bit(info, 5));
    fields->aarch64 = tl_bit(info, 4);
    if (tl_bit(info, 6))
        fields->vmid = read_id(from, from->config->vmid_size, TL_ETM4_HAS_VMID);
    if (tl_bit(info, 7))
        fields->context_id = read_id(from, from->config->context_id_size, TL_ETM4_HAS_CONTEXT_ID);
}

/* Headers 0x80 to 0x8f. */
static void read_context_group(reader *from)
{
    unsigned form = from->header & 15U;
    if (form <= 1) {
        is(from, TL_ETM4_CONTEXT, true);
        if (form)
            read_context(from);
    } else if (form == 8) {
        is_if(from, TL_ETM4_TIMESTAMP_MARKER, from->config->version >= 0x46);
    } else if (is_if(from, TL_ETM4_ADDRESS, form <= 6 && form != 4)) {
        read_address(from, form < 4 ? 4 : 8, form == 3 || form == 6);
        read_context(from);
    }
}

/* Headers 0x90 to 0xbf: Address, Q and Source Address. The low nibble gives the address's form. */
static void read_address_group(reader *from)
{
    /* Exact, short, 32-bit (word) and 64-bit (double); lower case is IS1. Q also has a count alone
     * and nothing at all. */
    static const char forms[3][17] = {"EEE..Ss...Ww.Dd.", "EEE..Ss...WwC..N", "EEE.SsWwDd......"};
    static const uint8_t types[3] = {TL_ETM4_ADDRESS, TL_ETM4_Q, TL_ETM4_SOURCE_ADDRESS};
    const bool exists[3] = {true, from->config->has_q, from->config->ete};
    unsigned group = (from->header >> 4) - 9U;
    char form = forms[group][from->header & 15];
    if (!is_if(from, types[group], exists[group] && form != '.'))
        return;

    if (form == 'E')
        read_exact_address(from);
    else if (form == 'S' || form == 's')
        read_address(from, 0, form == 's');
    else if (form == 'W' || form == 'w')
        read_address(from, 4, form == 'w');
    else if (form == 'D' || form == 'd')
        read_address(from, 8, form == 'd');
    if (types[group] == TL_ETM4_Q && form != 'N')
        set_count(from, read_number(from, NUMBER_BYTES));
}

void tl_etm4_parse_atoms(uint8_t header, tl_etm4_packet *fields)
{
    static const uint8_t format_4[] = {0x0e, 0x00, 0x0a, 0x05};
    static const uint8_t format_5[] = {0x1e, 0x00, 0x0a, 0x15};
    unsigned low = header & 0x1fU;
    bool upper = header & 0x20;
    if (low <= 0x14) {
        fields->format = 6;
        fields->atom_count = (uint8_t)(low + 4);
        fields->atoms = (uint32_t)tl_low_bits(upper ? low + 3 : low + 4);
        return;
    }
    if (header >= 0xf6) {
        fields->format = header >= 0xf8 ? 3 : 1;
        fields->atoms = header & (header >= 0xf8 ? 7U : 1U);
    } else if (header >= 0xd8 && !upper) {
        fields->format = header >= 0xdc ? 4 : 2;
        fields->atoms = header >= 0xdc ? format_4[header & 3] : header & 3U;
    } else {
        fields->format = 5;
        fields->atoms = format_5[upper ? 0 : header & 3];
    }
    fields->atom_count = fields->format;
}

/* Headers 0x00 to 0x0b. */
static void read_control(reader *from)
{
    const tl_etm4_config *config = from->config;
    switch (from->header) {
    case 0x00:
        read_extension(from);
        break;
    case 0x01:
        is(from, TL_ETM4_TRACE_INFO, true);
        read_trace_info(from);
        break;
    case 0x02:
    case 0x03:
        is(from, TL_ETM4_TIMESTAMP, true);
        read_timestamp(from);
        break;
    case 0x04:
        is(from, TL_ETM4_TRACE_ON, true);
        break;
    case 0x05:
        is_if(from, TL_ETM4_FUNCTION_RETURN,
              config->core.profile == TL_PROFILE_M && config->core.arch != TL_ARCH_V7 &&
                  config->version >= 0x42);
        break;
    case 0x06:
        is(from, TL_ETM4_EXCEPTION, true);
        read_exception(from);
        break;
    case 0x07:
        is(from, TL_ETM4_EXCEPTION_RETURN, !config->ete);
        break;
    case 0x09:
        if (is_if(from, TL_ETM4_INSTRUMENTATION, config->version >= 0x53)) {
            from->fields->level = next(from);
            from->fields->value = tl_cursor_number(&from->cursor, 8);
        }
        break;
    case 0x0a:
        is_if(from, TL_ETM4_TRANSACTION_START, config->ete);
        break;
    case 0x0b:
        is_if(from, TL_ETM4_TRANSACTION_COMMIT, config->ete);
        break;
    default:
        break;
    }
}

static void read_packet(reader *from)
{
    uint8_t header = from->header;
    if (header >= 0xc0) {
        is(from, TL_ETM4_ATOM, true);
        tl_etm4_parse_atoms(header, from->fields);
    } else if (header >= 0x90) {
        read_address_group(from);
    } else if (header >= 0x80) {
        read_context_group(from);
    } else if (header > 0x70) {
        is(from, TL_ETM4_EVENT, true);
        from->fields->value = header & 15U;
    } else if (header == 0x70) {
        is_if(from, TL_ETM4_IGNORE, from->config->version >= 0x43);
    } else if (header >= 0x40) {
        read_conditional(from);
    } else if (header >= 0x2e) {
        read_cancel(from);
    } else if (header == 0x2d) {
        is(from, TL_ETM4_COMMIT, true);
        set_count(from, read_number(from, NUMBER_BYTES));
    } else if (header >= 0x20) {
        is(from, TL_ETM4_DATA_SYNC, from->config->traces_data);
        from->fields->format = header < 0x28 ? 1 : 2;
        set_count(from, header & 7U);
    } else if (header >= 0x0c) {
        is(from, TL_ETM4_CYCLE_COUNT, true);
        read_cycle_count(from);
    } else {
        read_control(from);
    }
}

static void remember(tl_etm4_history *history, const tl_etm4_parsed *packet)
{
    const tl_etm4_packet *fields = &packet->fields;
    if (fields->has & TL_ETM4_HAS_ADDRESS || packet->type == TL_ETM4_PE_RESET ||
        packet->type == TL_ETM4_TRANSACTION_FAIL) {
        for (size_t i = TL_ETM4_HISTORY - 1; i; i--)
            history->pcs[i] = history->pcs[i - 1];
        history->pcs[0] = fields->address | fields->thumb;
    } else if (packet->type == TL_ETM4_TIMESTAMP) {
        history->timestamp = fields->value;
    } else if (packet->type == TL_ETM4_TRACE_INFO) {
        *history = (tl_etm4_history){.cycle_threshold = fields->cycles};
    }
}

void tl_etm4_parse(const tl_etm4_config *config, tl_etm4_history *history, const tl_input *input,
                   tl_etm4_parsed *parsed)
{
    memset(parsed, 0, sizeof *parsed);
    parsed->status = TL_PACKET_RESERVED;
    reader from = {tl_cursor_at(input), config, history, parsed, &parsed->fields, 0};
    from.header = next(&from);
    read_packet(&from);

    parsed->size = (uint8_t)from.cursor.used;
    if (tl_cursor_ran_out(&from.cursor)) {
        parsed->size = (uint8_t)from.cursor.size;
        parsed->status = parsed->size == TL_PACKET_BYTES ? TL_PACKET_MALFORMED : TL_PACKET_CUT_OFF;
    }
    if (parsed->status == TL_PACKET_OK)
        remember(history, parsed);
}
