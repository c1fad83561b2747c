/* Firmware that crashes in the way that a debugger chooses. The loop in spin() fills a short
 * buffer, so that the trace lacks every call before it. */
#include "kernel.h"

#define CALLED __attribute__((noinline))
#define NOWHERE 0x70000000

enum { STORE, PADDED, IN_HANDLER, WILD_CALL, NULL_CALL, WILD_RETURN, PLAIN_LEAF, NO_RULES };

void store_padded(uint32_t address);
void store_without_rules(uint32_t address);
void store_after_push_without_rules(uint32_t address);
void return_to(uint32_t address);
void call_system(void);
void SVC_Handler(void);
void dropped(void);

volatile int way;
volatile int uses_floats;
volatile int has_tasks;
volatile int rounds;
uint32_t fault_record[8];
static volatile int sink;
static void (*volatile callback)(void);
static uint32_t *volatile target;

/* Its entry of call frame information stays at address 0, over the functions that are there. */
void dropped(void)
{
    volatile char room[200];
#pragma clang loop unroll(full)
    for (int i = 0; i < 200; i++)
        room[i] = (char)sink;
    sink = (uint8_t)room[0];
}

CALLED static void spin(void)
{
    for (volatile int i = 0; i < 400; i++)
        sink++;
}

static void use_floats(void)
{
#ifdef __ARM_FP
    static volatile float level;
    if (uses_floats)
        level = level * 3;
#endif
}

CALLED static void store(void)
{
    volatile int room[6];
    room[5] = 1;
    target = (uint32_t *)NOWHERE;
    *target = (uint32_t)room[5];
}

CALLED static void in_handler(void)
{
    use_floats();
    store();
    sink++;
}

void SVC_Handler(void)
{
    in_handler();
    sink++;
}

CALLED static void inner(void)
{
    spin();
    use_floats();
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address is meant to be wild. */
    callback = way == WILD_CALL ? (void (*)(void))(NOWHERE + 1) : 0;
    if (way == PADDED)
        store_padded(NOWHERE);
    if (way == IN_HANDLER)
        call_system();
    if (way == WILD_CALL || way == NULL_CALL)
        callback(); /* NOLINT(clang-analyzer-core.CallAndMessage): this is the crash. */
    if (way == WILD_RETURN)
        return_to(NOWHERE + 1);
    if (way == PLAIN_LEAF)
        store_without_rules(NOWHERE);
    if (way == NO_RULES)
        store_after_push_without_rules(NOWHERE);
    store();
    sink++;
}

CALLED static void middle(void)
{
    volatile int room[30];
    room[sink & 1] = 0;
    inner();
    sink += room[1];
}

CALLED static void outer(void)
{
    middle();
    sink++;
}

CALLED static void wait_here(void)
{
    task_yield();
    sink++;
}

static void crashing_task(void)
{
    for (;; rounds++) {
        if (rounds == 2)
            outer();
        wait_here();
    }
}

static void plain_task(void)
{
    for (;;)
        wait_here();
}

CALLED static void compute(void)
{
    use_floats();
    wait_here();
    sink++;
}

static void computing_task(void)
{
    for (;;)
        compute();
}

int main(void)
{
    if (has_tasks) {
        task_create("plain", plain_task);
        task_create("computing", computing_task);
        task_create("crashing", crashing_task);
        task_yield();
    }
    outer();
    return sink;
}
