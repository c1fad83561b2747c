/* Weighing a surprise among timestamps. What a lost byte leaves there often parses, and falls back
 * into step at once. So the bytes are read as they are, and with one put back or a few left out,
 * and each reading is priced in bits by the stream's habits. */
#ifndef TRACELOOM_ITM_READINGS_H
#define TRACELOOM_ITM_READINGS_H

#include "protocols/itm/habits.h"

/* Returns 0 if the input is cheapest as it is; or how many bytes to drop; or TL_ITM_NEEDS_MORE. */
int tl_itm_weigh(const tl_itm_habits *habits, const tl_input *input);

#endif
