/* A data logger with two tasks, which crashes when a record has a channel that is not there. */
#include <stdint.h>

#define CALLED __attribute__((noinline))

enum { TASKS = 2, STACK_WORDS = 192, SAVED_WORDS = 17, CHANNELS = 2, SAMPLES = 24 };

/* The kernel has the names that tools look for in FreeRTOS. */
struct task {
    uint32_t *pxTopOfStack;
    char pcTaskName[12];
};

struct channel {
    uint32_t checksum;
    uint32_t records;
};

void task_yield(void);
uint32_t *choose_task(uint32_t *stopped);

struct task *volatile pxCurrentTCB;
uint32_t fault_record[8];
static struct task tasks[TASKS];
static _Alignas(8) uint32_t stacks[TASKS][STACK_WORDS];
static struct channel channels[CHANNELS];
static volatile uint32_t samples[SAMPLES];
static volatile uint32_t next_channel;

static void create_task(int index, const char *name, void (*entry)(void))
{
    uint32_t *saved = stacks[index] + STACK_WORDS - SAVED_WORDS;
    saved[8] = 0xfffffffd;
    saved[15] = (uint32_t)(uintptr_t)entry & ~1U;
    saved[16] = 1 << 24;
    tasks[index].pxTopOfStack = saved;
    for (int i = 0; name[i]; i++)
        tasks[index].pcTaskName[i] = name[i];
}

uint32_t *choose_task(uint32_t *stopped)
{
    if (pxCurrentTCB)
        pxCurrentTCB->pxTopOfStack = stopped;
    pxCurrentTCB = &tasks[pxCurrentTCB == tasks];
    return pxCurrentTCB->pxTopOfStack;
}

CALLED static void measure(uint32_t round)
{
    for (uint32_t i = 0; i < SAMPLES; i++)
        samples[i] = round * i;
    next_channel = round < 3 ? round % CHANNELS : 0xa000000;
    task_yield();
}

static void sensor_task(void)
{
    for (uint32_t round = 0;; round++)
        measure(round);
}

static void add_record(volatile struct channel *channel, uint32_t checksum)
{
    channel->checksum = checksum;
    channel->records++;
}

CALLED static void commit(uint32_t channel, uint32_t checksum)
{
    add_record(&channels[channel], checksum);
}

CALLED static void write_record(uint32_t channel)
{
    uint32_t checksum = 0;
    for (uint32_t i = 0; i < SAMPLES; i++)
        checksum = checksum * 31 + samples[i];
    commit(channel, checksum);
}

CALLED static void flush(void)
{
    write_record(next_channel);
}

static void storage_task(void)
{
    for (;;) {
        flush();
        task_yield();
    }
}

int main(void)
{
    create_task(0, "sensor", sensor_task);
    create_task(1, "storage", storage_task);
    task_yield();
    return 0;
}
