/* The protocol that turns one process's Arm NN packets into elements. */
#ifndef TRACELOOM_ARMNN_PROTOCOL_H
#define TRACELOOM_ARMNN_PROTOCOL_H

#include "formats/logs/stream.h"

extern const tl_protocol tl_armnn_protocol;
extern const tl_log_dialect tl_armnn_dialect;

#endif
