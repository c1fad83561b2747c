/* What the DWT's packets mean. */
#ifndef TRACELOOM_ITM_HARDWARE_H
#define TRACELOOM_ITM_HARDWARE_H

#include <traceloom/element.h>
#include <traceloom/itm.h>

/* This is the discriminator of exception trace. */
enum { TL_ITM_EXCEPTIONS = 1 };

/* Fills in a zeroed element, or returns false and leaves it if the packet has no defined meaning.
 */
bool tl_itm_interpret(const tl_itm_packet *packet, tl_element *element);

#endif
