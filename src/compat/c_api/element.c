/* Generic elements to and from OpenCSD's struct. */
#include "c_api/api.h"

#define LOWEST_BIT(field) ((ocsd_generic_trace_elem){.field = 1}.flag_bits)

static void set_range(ocsd_generic_trace_elem *to, const tl_range *range, bool has_cycles)
{
    to->isa = range->isa;
    to->st_addr = range->start;
    to->en_addr = range->end;
    to->num_instr_range = range->instructions;
    to->last_i_type = range->waypoint;
    to->last_i_subtype = api_subtype(range->flags, range->isa);
    /* One store, since the client's next load of the word would wait for several. */
    to->flag_bits =
        LOWEST_BIT(has_cc) * has_cycles |
        LOWEST_BIT(last_instr_exec) * ((range->flags & TL_RANGE_TAKEN) != 0) |
        LOWEST_BIT(last_instr_sz) * (4U - (range->flags & TL_INSTRUCTION_NARROW) / 2U) |
        LOWEST_BIT(last_instr_cond) * ((range->flags & TL_INSTRUCTION_CONDITIONAL) != 0);
}

static void set_context(ocsd_generic_trace_elem *to, const tl_context *context)
{
    bool has_level = context->flags & TL_CONTEXT_HAS_LEVEL;
    to->isa = context->isa;
    to->context = (ocsd_pe_context){
        .security_level = context->security,
        .exception_level = has_level ? (ocsd_ex_level)context->level : ocsd_EL_unknown,
        .context_id = context->id,
        .vmid = context->vmid,
        .bits64 = context->isa == TL_ISA_A64,
        .ctxt_id_valid = (context->flags & TL_CONTEXT_HAS_ID) != 0,
        .vmid_valid = (context->flags & TL_CONTEXT_HAS_VMID) != 0,
        .el_valid = has_level,
    };
}

static void set_software_trace(api_element *to, const tl_element *from)
{
    tl_write write = compat_write_of(from);
    bool error = from->kind == TL_ELEMENT_GAP;
    ocsd_swt_info_t *info = &to->native.sw_trace_info;
    *info = (ocsd_swt_info_t){write.master, write.channel, {.swt_flag_bits = 0}};
    info->swt_payload_pkt_bitsize = write.bits;
    info->swt_payload_num_packets = write.bits != 0;
    info->swt_marker_packet = (write.flags & TL_WRITE_MARKED) != 0;
    info->swt_has_timestamp = to->native.has_ts = (write.flags & TL_WRITE_HAS_TIMESTAMP) != 0;
    info->swt_master_err = error && from->gap.reason == TL_GAP_MASTER_OVERFLOW;
    info->swt_global_err = error && from->gap.reason == TL_GAP_OVERFLOW;
    info->swt_trigger_event = from->kind == TL_ELEMENT_TRIGGER;
    info->swt_frequency = from->kind == TL_ELEMENT_FREQUENCY;
    info->swt_id_valid = (write.flags & TL_WRITE_HAS_MASTER) != 0;
    to->native.timestamp = to->native.has_ts ? write.timestamp : to->native.timestamp;
    to->native.extended_data = write.bits != 0;
    to->native.ptr_extended_data = write.bits ? &to->payload : NULL;
    if (write.bits <= 8)
        to->payload.bits8 = (uint8_t)write.value;
    else if (write.bits == 16)
        to->payload.bits16 = (uint16_t)write.value;
    else if (write.bits == 32)
        to->payload.bits32 = (uint32_t)write.value;
    else
        to->payload.bits64 = write.value;
}

/* Each new reason and element has taken the number of the last, which has moved up. */
static unsigned reason_of(const compat_element *from)
{
    if (from->reason == COMPAT_END)
        return UNSYNC_EOT;
    return from->reason < (unsigned)UNSYNC_EOT ? from->reason : (unsigned)UNSYNC_BAD_PACKET;
}

bool api_set_element(api_element *element, const compat_element *from)
{
    ocsd_generic_trace_elem *to = &element->native;
    const tl_element *fields = &from->fields;
    to->elem_type = from->type;
    to->cycle_count = from->cycles;
    if (from->type == COMPAT_INSTR_RANGE) {
        set_range(to, &fields->range, from->has_cycles);
        return true;
    }
    to->flag_bits = 0;
    to->has_cc = from->has_cycles;
    to->sync_marker = (trace_marker_payload_t){0};
    to->ptr_extended_data = NULL;
    switch (from->type) {
    case COMPAT_NO_SYNC:
    case COMPAT_EO_TRACE:
        to->unsync_eot_info = reason_of(from);
        break;
    case COMPAT_TRACE_ON:
        to->trace_on_reason = fields->trace_on.reason;
        break;
    case COMPAT_PE_CONTEXT:
        set_context(to, &fields->context);
        break;
    case COMPAT_I_RANGE_NOPATH:
        to->st_addr = fields->untraced.start;
        to->en_addr = fields->untraced.next;
        to->num_instr_range = fields->untraced.instructions;
        break;
    case COMPAT_ADDR_NACC:
        to->st_addr = fields->gap.address;
        to->exception_number = fields->gap.spaces;
        break;
    case COMPAT_EXCEPTION:
        to->exception_number = fields->exception.number;
        to->en_addr = fields->exception.return_address;
        to->excep_ret_addr = (fields->exception.flags & TL_EXCEPTION_HAS_RETURN) != 0;
        to->excep_ret_addr_br_tgt = (fields->exception.flags & TL_EXCEPTION_AT_BRANCH_TARGET) != 0;
#if API_HAS_TAIL_CHAIN
        to->excep_M_tail_chain = from->is_tail_chained;
#endif
        break;
    case COMPAT_TIMESTAMP:
        to->timestamp = fields->timestamp.value;
        break;
    case COMPAT_EVENT:
        to->trace_event = fields->kind == TL_ELEMENT_TRIGGER
                              ? (trace_event_t){EVENT_TRIGGER, 0}
                              : (trace_event_t){EVENT_NUMBERED, (uint16_t)fields->event.mask};
        break;
    case COMPAT_SWTRACE:
        set_software_trace(element, fields);
        break;
    case COMPAT_MEMTRANS:
        to->mem_trans = fields->transaction.state;
        break;
#if API_HAS_INSTRUMENTATION
    case COMPAT_INSTRUMENTATION:
        to->sw_ite = (trace_sw_ite_t){fields->instrumentation.level, fields->instrumentation.value};
        break;
#endif
#if API_HAS_ITM
    case COMPAT_ITMTRACE:
        api_set_itm_element(to, from);
        break;
#endif
    default:
        break;
    }
    return from->type < (unsigned)OCSD_GEN_TRC_ELEM_CUSTOM;
}

static tl_range range_of(const ocsd_generic_trace_elem *from)
{
    static const uint8_t subtypes[] = {0, TL_INSTRUCTION_CALL, TL_INSTRUCTION_RETURN,
                                       TL_INSTRUCTION_EXCEPTION_RETURN, TL_INSTRUCTION_RETURN};
    unsigned flags = subtypes[from->last_i_subtype % TL_COUNT(subtypes)] |
                     (from->last_instr_exec ? TL_RANGE_TAKEN : 0U) |
                     (from->last_instr_cond ? TL_INSTRUCTION_CONDITIONAL : 0U) |
                     (from->last_instr_sz == 2 ? TL_INSTRUCTION_NARROW : 0U);
    return (tl_range){
        TL_ELEMENT_RANGE,      (uint8_t)flags, (uint8_t)from->isa, (uint8_t)from->last_i_type,
        from->num_instr_range, from->st_addr,  from->en_addr};
}

static tl_context context_of(const ocsd_generic_trace_elem *from)
{
    const ocsd_pe_context *context = &from->context;
    unsigned flags =
        (context->el_valid && context->exception_level >= 0 ? TL_CONTEXT_HAS_LEVEL : 0U) |
        (context->ctxt_id_valid ? TL_CONTEXT_HAS_ID : 0U) |
        (context->vmid_valid ? TL_CONTEXT_HAS_VMID : 0U);
    return (tl_context){TL_ELEMENT_CONTEXT,
                        (uint8_t)flags,
                        (uint8_t)from->isa,
                        (uint8_t)context->security_level,
                        (uint8_t)context->exception_level,
                        context->context_id,
                        context->vmid};
}

static void read_software_trace(const ocsd_generic_trace_elem *from, tl_element *to)
{
    const ocsd_swt_info_t *info = &from->sw_trace_info;
    const void *payload = from->ptr_extended_data;
    uint8_t bits = payload ? info->swt_payload_pkt_bitsize : 0;
    uint64_t value = !bits        ? 0
                     : bits <= 8  ? *(const uint8_t *)payload
                     : bits <= 16 ? *(const uint16_t *)payload
                     : bits <= 32 ? *(const uint32_t *)payload
                                  : *(const uint64_t *)payload;
    unsigned flags = (info->swt_id_valid ? TL_WRITE_HAS_MASTER : 0U) |
                     (info->swt_has_timestamp ? TL_WRITE_HAS_TIMESTAMP : 0U) |
                     (info->swt_marker_packet ? TL_WRITE_MARKED : 0U);
    if (info->swt_global_err || info->swt_master_err)
        to->gap =
            (tl_gap){.kind = TL_ELEMENT_GAP,
                     .reason = info->swt_global_err ? TL_GAP_OVERFLOW : TL_GAP_MASTER_OVERFLOW,
                     .code = (uint8_t)value,
                     .has_master = info->swt_id_valid,
                     .master = info->swt_master_id};
    else if (info->swt_frequency)
        to->frequency = (tl_frequency){TL_ELEMENT_FREQUENCY, info->swt_id_valid,
                                       info->swt_master_id, info->swt_channel_id, value};
    else
        to->write = (tl_write){info->swt_trigger_event ? TL_ELEMENT_TRIGGER : TL_ELEMENT_WRITE,
                               (uint8_t)flags,
                               bits,
                               info->swt_master_id,
                               info->swt_channel_id,
                               value,
                               from->timestamp};
}

static void read_fields(const ocsd_generic_trace_elem *from, tl_element *to)
{
    switch (from->elem_type) {
    case OCSD_GEN_TRC_ELEM_TRACE_ON:
        to->trace_on.reason = (uint8_t)from->trace_on_reason;
        break;
    case OCSD_GEN_TRC_ELEM_PE_CONTEXT:
        to->context = context_of(from);
        break;
    case OCSD_GEN_TRC_ELEM_INSTR_RANGE:
        to->range = range_of(from);
        break;
    case OCSD_GEN_TRC_ELEM_I_RANGE_NOPATH:
        to->untraced = (tl_untraced){
            .instructions = from->num_instr_range, .start = from->st_addr, .next = from->en_addr};
        break;
    case OCSD_GEN_TRC_ELEM_ADDR_NACC:
        to->gap = (tl_gap){.spaces = (uint8_t)from->exception_number, .address = from->st_addr};
        break;
    case OCSD_GEN_TRC_ELEM_EXCEPTION:
        to->exception.flags = (from->excep_ret_addr ? TL_EXCEPTION_HAS_RETURN : 0) |
                              (from->excep_ret_addr_br_tgt ? TL_EXCEPTION_AT_BRANCH_TARGET : 0);
        to->exception.number = (uint16_t)from->exception_number;
        to->exception.return_address = from->en_addr;
        break;
    case OCSD_GEN_TRC_ELEM_TIMESTAMP:
        to->timestamp.value = from->timestamp;
        break;
    case OCSD_GEN_TRC_ELEM_EVENT:
        to->event = (tl_event){from->trace_event.ev_type == EVENT_TRIGGER ? TL_ELEMENT_TRIGGER
                                                                          : TL_ELEMENT_EVENT,
                               from->trace_event.ev_number};
        break;
    case OCSD_GEN_TRC_ELEM_SWTRACE:
        read_software_trace(from, to);
        break;
    case OCSD_GEN_TRC_ELEM_MEMTRANS:
        to->transaction.state = (uint8_t)from->mem_trans;
        break;
#if API_HAS_INSTRUMENTATION
    case OCSD_GEN_TRC_ELEM_INSTRUMENTATION:
        to->instrumentation.level = from->sw_ite.el;
        to->instrumentation.value = from->sw_ite.value;
        break;
#endif
    default:
        break;
    }
}

compat_element api_read_element(const ocsd_generic_trace_elem *from)
{
    compat_element element = {.type = (uint8_t)from->elem_type,
                              .reason = (uint8_t)from->unsync_eot_info,
                              .has_cycles = from->has_cc,
                              .cycles = from->cycle_count};
    if (from->elem_type >= OCSD_GEN_TRC_ELEM_CUSTOM)
        element.type = COMPAT_CUSTOM;
    if (from->unsync_eot_info == UNSYNC_EOT)
        element.reason = COMPAT_END;
    read_fields(from, &element.fields);
#if API_HAS_ITM
    if (from->elem_type == OCSD_GEN_TRC_ELEM_ITMTRACE)
        api_read_itm_element(from, &element);
#endif
    return element;
}

ocsd_err_t ocsd_gen_elem_str(const ocsd_generic_trace_elem *p_pkt, char *buffer,
                             const int buffer_size)
{
    if (!p_pkt)
        return OCSD_ERR_INVALID_PARAM_VAL;
    compat_element element = api_read_element(p_pkt);
    tl_text text = {0};
    compat_add_element(&text, &element, API_DIALECT);
    return api_give_text(&text, buffer, buffer_size);
}

void ocsd_gen_elem_init(ocsd_generic_trace_elem *p_pkt, const ocsd_gen_trc_elem_t elem_type)
{
    p_pkt->elem_type = elem_type;
    p_pkt->flag_bits = 0;
    p_pkt->ptr_extended_data = NULL;
}
