/* A round-robin kernel with the variables and members of FreeRTOS, Zephyr or ThreadX. */
#include "kernel.h"

#include <stddef.h>

/* This is the form of what the port saves, as port.S has it. */
#ifndef SAVED
#define SAVED "ref"
#endif

enum { TASKS = 3, STACK_WORDS = 320, FRAME_WORDS = 8, NAME_SIZE = 16 };

static _Alignas(8) uint32_t stacks[TASKS][STACK_WORDS];
static _Alignas(8) char heap[512];
static int task_count;

#if defined(ZEPHYR)

struct k_thread {
    struct {
        union {
            void *node[2];
            uint64_t tree;
        };
        uint8_t thread_state;
    } base;
    struct {
        uint32_t v1, v2, v3, v4, v5, v6, v7, v8;
        uint32_t *psp;
    } callee_saved;
#ifdef MONITOR
    struct {
        void (*pEntry)(void);
    } entry;
    struct k_thread *next_thread;
#else
    char name[NAME_SIZE];
#endif
    struct {
        uint32_t basepri;
        union {
            uint32_t mode;
            struct {
                uint8_t mode_bits;
                uint8_t mode_exc_return;
            };
        };
    } arch;
};

struct {
    struct {
        uint32_t nested;
        struct k_thread *current;
    } cpus[1];
#ifdef MONITOR
    struct k_thread *threads;
#endif
} _kernel;

typedef struct k_thread block;
#define CURRENT _kernel.cpus[0].current

/* The switch has pushed r4 to r11 and EXC_RETURN, which belong in the block. */
static void put_away(block *task, uint32_t *saved)
{
    for (int i = 0; i < 8; i++)
        ((volatile uint32_t *)&task->callee_saved)[i] = saved[i];
    task->arch.mode_exc_return = (uint8_t)saved[8];
    task->callee_saved.psp = saved + 9 + (saved[8] & 0x10 ? 0 : 16);
}

static uint32_t *take_out(block *task)
{
    return task->callee_saved.psp - 9 - (task->arch.mode_exc_return & 0x10 ? 0 : 16);
}

static void list_task(block *task, const char *name, void (*entry)(void))
{
#ifdef MONITOR
    task->entry.pEntry = entry;
    task->next_thread = _kernel.threads;
    _kernel.threads = task;
#else
    for (int i = 0; name[i]; i++)
        task->name[i] = name[i];
#endif
}

#elif defined(THREADX)

typedef struct TX_THREAD_STRUCT {
    uint32_t tx_thread_id;
    uint32_t tx_thread_run_count;
    void *tx_thread_stack_ptr;
    const char *tx_thread_name;
    void (*tx_thread_entry)(void);
    struct TX_THREAD_STRUCT *tx_thread_created_next;
} block;

block *_tx_thread_current_ptr;
block *_tx_thread_created_ptr;
#define CURRENT _tx_thread_current_ptr
#define STACK_POINTER tx_thread_stack_ptr

static void list_task(block *task, const char *name, void (*entry)(void))
{
    task->tx_thread_name = name;
    task->tx_thread_entry = entry;
    if (!_tx_thread_created_ptr)
        _tx_thread_created_ptr = task->tx_thread_created_next = task;
    task->tx_thread_created_next = _tx_thread_created_ptr->tx_thread_created_next;
    _tx_thread_created_ptr->tx_thread_created_next = task;
}

#else

struct xLIST_ITEM {
    uint32_t xItemValue;
    struct xLIST_ITEM *pxNext;
    struct xLIST_ITEM *pxPrevious;
    void *pvOwner;
};

typedef struct {
    uint32_t uxNumberOfItems;
    struct xLIST_ITEM *pxIndex;
    struct {
        uint32_t xItemValue;
        struct xLIST_ITEM *pxNext;
        struct xLIST_ITEM *pxPrevious;
    } xListEnd;
} List_t;

typedef struct tskTaskControlBlock {
    uint32_t *pxTopOfStack;
    struct xLIST_ITEM xStateListItem;
    char pcTaskName[NAME_SIZE];
} block;

block *volatile pxCurrentTCB;
List_t pxReadyTasksLists[2];
List_t xSuspendedTaskList;
#define CURRENT pxCurrentTCB
#define STACK_POINTER pxTopOfStack

static void list_task(block *task, const char *name, void (*entry)(void))
{
    (void)entry;
    List_t *list = task_count ? &pxReadyTasksLists[1] : &xSuspendedTaskList;
    for (int i = 0; name[i]; i++)
        task->pcTaskName[i] = name[i];
    task->xStateListItem.pvOwner = task;
    task->xStateListItem.pxNext =
        list->uxNumberOfItems++ ? list->xListEnd.pxNext : (struct xLIST_ITEM *)&list->xListEnd;
    list->xListEnd.pxNext = &task->xStateListItem;
}

#endif

#ifdef STACK_POINTER
static void put_away(block *task, uint32_t *saved)
{
    task->STACK_POINTER = saved;
}

static uint32_t *take_out(block *task)
{
    return task->STACK_POINTER;
}
#endif

static block *volatile order[TASKS];

static void task_exit(void)
{
    for (;;)
        task_yield();
}

void task_create(const char *name, void (*entry)(void))
{
    static const char form[] = SAVED;
    uint32_t *saved = stacks[task_count] + STACK_WORDS - FRAME_WORDS;
    saved[5] = (uint32_t)(uintptr_t)task_exit;
    saved[6] = (uint32_t)(uintptr_t)entry & ~1U;
    saved[7] = 1 << 24;
    for (size_t i = sizeof form - 1; i-- > 0;) {
        saved -= form[i] == 'r' ? 8 : form[i] != 'f';
        if (form[i] == 'e')
            *saved = 0xfffffffd;
    }
    block *task = order[task_count] = (block *)heap + task_count;
    put_away(task, saved);
    list_task(task, name, entry);
    task_count++;
}

uint32_t *choose_task(uint32_t *stopped)
{
    static int next;
    if (CURRENT)
        put_away(CURRENT, stopped);
    CURRENT = order[next];
    next = next + 1 < task_count ? next + 1 : 0;
    return take_out(CURRENT);
}
