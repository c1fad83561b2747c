#include "protocols/builtin.h"

#include "array.h"
#include "names.h"

static const tl_protocol *const protocols[] = {
    &tl_etm4_protocol, &tl_ete_protocol, &tl_etm3_protocol, &tl_ptm_protocol,
    &tl_itm_protocol,  &tl_stm_protocol, &tl_mtb_protocol,
};

const tl_protocol *tl_protocol_at(size_t index)
{
    return index < TL_COUNT(protocols) ? protocols[index] : NULL;
}

const tl_protocol *tl_protocol_find(const char *name)
{
    for (size_t i = 0; name && i < TL_COUNT(protocols); i++)
        if (tl_name_is(name, protocols[i]->name))
            return protocols[i];
    return NULL;
}
