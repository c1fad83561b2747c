#include "protocols/itm/hardware.h"

#include "base/exception_numbers.h"
#include "bytes.h"

enum {
    COUNTER_WRAP,
    EXCEPTION = TL_ITM_EXCEPTIONS,
    PC_SAMPLE,
    PMU_OVERFLOW,
    FIRST_MATCH = 8,
    FIRST_VALUE = 16,
    END = 24
};

static bool interpret_exception(const tl_itm_packet *packet, tl_exception *exception)
{
    static const uint8_t kinds[] = {0, TL_ELEMENT_EXCEPTION, TL_ELEMENT_EXCEPTION_EXIT,
                                    TL_ELEMENT_EXCEPTION_RESUME};
    uint8_t kind = kinds[tl_bits(packet->value, 13, 12)];
    unsigned number = tl_bits(packet->value, 8, 0);
    if (packet->bits != 16 || !kind || tl_bits(packet->value, 11, 9))
        return false;
    exception->kind = kind;
    tl_exception_set_number(exception, number);
    return true;
}

static bool interpret_sample(const tl_itm_packet *packet, tl_pc_sample *sample)
{
    bool has_address = packet->bits == 32;
    /* One byte says why there is no address: 0 asleep, 0xff tracing prohibited. */
    if (!has_address && (packet->bits != 8 || (packet->value && packet->value != 0xff)))
        return false;
    sample->kind = TL_ELEMENT_PC_SAMPLE;
    sample->has_address = has_address;
    sample->asleep = !has_address && !packet->value;
    sample->address = has_address ? packet->value : 0;
    return true;
}

static void interpret_watch(const tl_itm_packet *packet, tl_watch *watch)
{
    bool odd = packet->discriminator & 1;
    watch->kind = TL_ELEMENT_WATCH;
    watch->comparator = (uint8_t)tl_bits(packet->discriminator, 2, 1);
    if (packet->discriminator >= FIRST_VALUE)
        watch->type = odd ? TL_WATCH_WRITE : TL_WATCH_READ;
    else if (!odd && packet->bits == 8 && packet->value & 1)
        return; /* TL_WATCH_MATCH */
    else
        watch->type = odd ? TL_WATCH_ADDRESS : TL_WATCH_PC;
    watch->bits = packet->bits;
    watch->value = packet->value;
}

bool tl_itm_interpret(const tl_itm_packet *packet, tl_element *element)
{
    unsigned source = packet->discriminator;
    if (source == EXCEPTION)
        return interpret_exception(packet, &element->exception);
    if (source == PC_SAMPLE)
        return interpret_sample(packet, &element->pc_sample);
    if (source >= FIRST_MATCH && source < END) {
        interpret_watch(packet, &element->watch);
        return true;
    }
    bool pmu = source == PMU_OVERFLOW;
    if (packet->bits != 8 || !(pmu || (source == COUNTER_WRAP && packet->value < 0x40)))
        return false;
    element->kind = TL_ELEMENT_COUNTER_WRAP;
    element->counter_wrap.pmu = pmu;
    element->counter_wrap.mask = (uint32_t)packet->value;
    return true;
}
