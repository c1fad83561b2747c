#include "formats/raw/spec.h"

#include "error.h"
#include "names.h"
#include "numbers.h"

#include <inttypes.h>

enum { ID_MASK = 0x7f };

static bool set(tl_spec *spec, const char *name, uint64_t value)
{
    tl_guess *guess = &spec->guess;
    const char *id_register = guess->protocol->id_register;
    bool known = (id_register && tl_name_is(name, id_register)) ||
                 (tl_name_is(name, "id") && value <= ID_MASK);
    if (known) {
        spec->has_id = true;
        spec->id = value >> (tl_name_is(name, "id") ? 0 : guess->protocol->id_shift) & ID_MASK;
    }
    for (size_t i = 0; i < guess->register_count; i++) {
        if (tl_name_is(name, guess->registers[i].name)) {
            guess->registers[i].value = value;
            guess->fixed |= 1U << i;
            known = true;
        }
    }
    /* A register of ITM's has the ID beside its settings, and 0 there gives none. */
    spec->has_id &= spec->id || tl_name_is(name, "id");
    /* People paste all the ID registers that they saved. */
    return known || tl_name_after(name, "TRCIDR") || tl_name_is(name, "TRCAUTHSTATUS");
}

static const char *list_protocols(tl_pool *pool)
{
    const char *list = tl_protocol_at(0)->name;
    for (size_t i = 1; tl_protocol_at(i); i++)
        list = tl_pool_format(pool, "%s%s%s", list, tl_protocol_at(i + 1) ? ", " : " or ",
                              tl_protocol_at(i)->name);
    return list;
}

int tl_spec_parse(tl_pool *pool, const char *text, tl_spec *spec, tl_error *error)
{
    char *rest = tl_pool_copy(pool, text, strlen(text));
    if (!rest)
        return tl_fail_memory(error);
    const char *name = strtok_r(rest, ", ", &rest);
    const tl_protocol *protocol = name ? tl_protocol_find(name) : NULL;
    if (!protocol)
        return tl_fail(error, TL_ERROR_ARGUMENT, "source \"%s\": the protocol is %s", text,
                       list_protocols(pool));
    *spec = (tl_spec){.guess = tl_guess_usual(protocol)};

    for (char *item; (item = strtok_r(NULL, ", ", &rest));) {
        char *equals = strchr(item, '=');
        uint64_t value;
        if (!equals || !tl_parse_number(equals + 1, &value))
            return tl_fail(error, TL_ERROR_ARGUMENT,
                           "source \"%s\": \"%s\" is not of the form NAME=0x123", text, item);
        *equals = '\0';
        if (!set(spec, item, value))
            return tl_fail(error, TL_ERROR_ARGUMENT,
                           "source \"%s\": %s has no register %s, or the ID is above 0x7f", text,
                           protocol->name, item);
    }
    return TL_OK;
}

const char *tl_spec_text(tl_pool *pool, const tl_guess *guess, unsigned id)
{
    const char *text = tl_pool_format(pool, id ? "%s,id=0x%x" : "%s", guess->protocol->name, id);
    for (size_t i = 0; i < guess->register_count; i++)
        text = tl_pool_format(pool, "%s,%s=0x%" PRIx64, text, guess->registers[i].name,
                              guess->registers[i].value);
    return text;
}
