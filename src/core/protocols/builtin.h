/* The protocols that the library comes with. Each is defined in its own folder. */
#ifndef TRACELOOM_PROTOCOLS_BUILTIN_H
#define TRACELOOM_PROTOCOLS_BUILTIN_H

#include <traceloom/protocol.h>

extern const tl_protocol tl_etm4_protocol;
extern const tl_protocol tl_ete_protocol;
extern const tl_protocol tl_etm3_protocol;
extern const tl_protocol tl_ptm_protocol;
extern const tl_protocol tl_itm_protocol;
extern const tl_protocol tl_stm_protocol;
extern const tl_protocol tl_mtb_protocol;

#endif
