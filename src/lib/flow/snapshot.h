/* A copy of a stack as bytes. They hold pointers, so they are good only while its flow lives. */
#ifndef TRACELOOM_FLOW_SNAPSHOT_H
#define TRACELOOM_FLOW_SNAPSHOT_H

#include "flow/stack.h"
#include "text.h"

void tl_snapshot_take(tl_text *to, const tl_stack *stack);

/* Returns false without memory. The stack can then still be released. */
bool tl_snapshot_restore(tl_stack *stack, const char *bytes);

#endif
