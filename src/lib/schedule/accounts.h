/* The accounts that paths.h describes. They know tasks only by their stacks and labels. */
#ifndef TRACELOOM_SCHEDULE_ACCOUNTS_H
#define TRACELOOM_SCHEDULE_ACCOUNTS_H

#include "schedule/paths.h"

/* Past the second, the task that has waited longest is forgotten. */
enum { TL_MOST_ACCOUNTS = 32, TL_MOST_WAITING = 256 };

typedef struct tl_waiting_task {
    uint32_t stack;
    uint64_t label;
} tl_waiting_task;

/* What an account says of one slice. */
typedef struct tl_choice {
    size_t slice;
    tl_waiting_task from; /* Its stack is 0 for a task that has not been seen before. */
    tl_waiting_task to;
    uint64_t outermost; /* It returned here from the outermost known frame, or this is 0. */
    uint32_t earlier;   /* This is 1 more than the index of the choice before, or 0. */
    uint32_t rival;   /* This is the same for one that leads to the same tasks at the same cost. */
    bool is_possible; /* It is part of an account that costs least. */
    bool is_guessed;
} tl_choice;

typedef struct tl_account {
    uint64_t hash; /* This is of its tasks, in any order. */
    uint32_t cost;
    uint32_t behind; /* For so many slices another has cost less. */
    uint32_t choice; /* This is 1 more than the index of its latest, or 0. */
    size_t count;
    tl_waiting_task tasks[TL_MOST_WAITING]; /* The last to run comes last. */
} tl_account;

/* It starts zeroed, but for the first four. */
typedef struct tl_accounts {
    const tl_slicer *slicer;
    tl_task_paths *paths;
    void (*settle)(void *user, const tl_choice *choice); /* This takes each slice in turn. */
    void *user;
    tl_table link_index;
    tl_account *now; /* These two have room for TL_MOST_ACCOUNTS. */
    tl_account *next;
    size_t count;
    size_t epoch_start;
    bool may_miss_tasks; /* The epoch does not begin where the program does. */
    TL_VECTOR(tl_choice) choices;
    TL_VECTOR(struct tl_account_offer) offers;
} tl_accounts;

/* Takes the next slice. Without memory the pool is marked as failed. */
void tl_accounts_add(tl_accounts *accounts, size_t slice);

/* Settles the slices that are left. */
void tl_accounts_settle(tl_accounts *accounts);
void tl_accounts_release(tl_accounts *accounts);

#endif
