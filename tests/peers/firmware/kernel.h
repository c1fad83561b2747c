#ifndef KERNEL_H
#define KERNEL_H

#include <stdint.h>

void task_create(const char *name, void (*entry)(void));
void task_yield(void);
uint32_t *choose_task(uint32_t *stopped);

#endif
