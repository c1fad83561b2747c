/* Tasks are found in the kernel's lists. A build that has none still shows them: as variables of
 * the control block's type, and as memory that has all the marks of a block. */
#include "code/rtos.h"

#include "code/exception_frame.h"
#include "code/kernels.h"
#include "table.h"

enum { WORD = 4, LONGEST_NAME = 255, FLOAT_WORDS = 16 };

typedef struct lister {
    const tl_rtos *rtos;
    const tl_memory *memory;
    tl_pool *pool;
    tl_rtos_tasks *tasks;
    tl_table seen; /* This has the blocks that are listed, and the items that have been passed. */
} lister;

/* Another thread may be reading the symbols. `name` may be NULL. */
static uint64_t address_of(tl_binary *program, const char *name)
{
    pthread_mutex_lock(&program->lock);
    uint64_t address = name ? tl_binary_symbol(program, name) : 0;
    pthread_mutex_unlock(&program->lock);
    return address;
}

static bool find_current(tl_rtos *self, tl_kernel_place place)
{
    uint64_t address = address_of(self->program, place.variable);
    const tl_variable *variable = address ? tl_variable_at(self->program, address) : NULL;
    tl_part_of pointer = tl_type_member(variable ? variable->type : NULL, place.member);
    if (!address || (*place.member && !pointer.type))
        return false;
    const tl_type *type = pointer.type;
    type = type && type->kind == TL_TYPE_ARRAY ? type->target : type;
    type = type && type->kind == TL_TYPE_POINTER ? type->target : NULL;
    self->current = address + pointer.offset;
    self->first_function = address_of(self->program, self->kernel->first_function) & ~UINT64_C(1);
    self->block = type && type->members.count ? type : NULL;
    return true;
}

bool tl_rtos_find(tl_rtos *self, tl_binary *program)
{
    const tl_kernel *kernel;
    for (size_t i = 0; program->machine == EM_ARM && (kernel = tl_kernel_at(i)); i++) {
        *self = (tl_rtos){kernel, kernel->name, .program = program};
        for (size_t k = 0; k < TL_COUNT(kernel->current); k++)
            if (find_current(self, kernel->current[k]))
                return true;
    }
    *self = (tl_rtos){0};
    return false;
}

static tl_part_of member_of(const tl_type *type, const char *path)
{
    return path ? tl_type_member(type, path) : (tl_part_of){0};
}

/* Returns 0 if the type has no such member, or memory lacks it. */
static uint32_t read_member(const tl_memory *memory, const tl_type *type, uint64_t address,
                            const char *path)
{
    tl_part_of member = member_of(type, path);
    uint64_t value;
    return member.type &&
                   tl_memory_number(memory, address + member.offset, member.type->size, &value)
               ? (uint32_t)value
               : 0;
}

/* Returns whether the name is ended by a zero, and has no control character. */
static bool read_name(const tl_rtos *self, const tl_memory *memory, uint64_t block,
                      char name[LONGEST_NAME + 1])
{
    tl_part_of member = member_of(self->block, self->kernel->task_name);
    bool is_array = member.type && member.type->kind == TL_TYPE_ARRAY;
    uint64_t address = is_array ? block + member.offset
                                : read_member(memory, self->block, block, self->kernel->task_name);
    size_t most = is_array ? (size_t)TL_MIN(member.type->size, LONGEST_NAME) : LONGEST_NAME;
    size_t length = 0;
    uint64_t letter = 1;
    bool is_plain = true;
    while (address && length < most && tl_memory_number(memory, address + length, 1, &letter) &&
           letter) {
        is_plain &= letter >= ' ' && letter <= '~';
        name[length++] = (char)letter;
    }
    name[length] = '\0';
    return is_plain && length && length < most;
}

bool tl_rtos_read_task(const tl_rtos *self, const tl_memory *memory, uint64_t block, tl_pool *pool,
                       tl_rtos_task *task)
{
    uint32_t word;
    char name[LONGEST_NAME + 1];
    if (!block || !tl_memory_is_variable(memory, block))
        return false;
    read_name(self, memory, block, name);
    uint32_t entry = read_member(memory, self->block, block, self->kernel->entry) & ~1U;
    *task = (tl_rtos_task){
        block, tl_pool_format(pool, "%s", name), tl_memory_is_code(memory, entry) ? entry : 0,
        .is_current = tl_memory_word(memory, self->current, &word) && word == block};
    return true;
}

static uint64_t restore_callee_registers(const tl_memory *memory, uint64_t address,
                                         tl_arm_registers *registers)
{
    for (unsigned number = 4; number <= 11; number++, address += WORD)
        tl_memory_restore(memory, address, registers, number);
    return address;
}

/* Returns whether a task's stack holds a saved frame of this form. */
static bool read_saved_frame(const lister *self, uint64_t block, const char *form,
                             tl_arm_registers *registers)
{
    const tl_kernel *kernel = self->rtos->kernel;
    const tl_memory *memory = self->memory;
    const tl_type *type = self->rtos->block;
    uint64_t at = read_member(memory, type, block, kernel->stack_pointer);
    uint32_t exception_return = read_member(memory, type, block, kernel->exception_return);
    tl_part_of callee = member_of(type, kernel->callee_registers);
    *registers = (tl_arm_registers){0};
    if (!exception_return)
        exception_return = TL_RETURN_PLAIN | TL_RETURN_THREAD_MODE;
    if (callee.type)
        restore_callee_registers(memory, block + callee.offset, registers);
    for (; *form; form++) {
        if (*form == 'e' && (!tl_memory_word(memory, at, &exception_return) ||
                             !tl_is_exception_return(exception_return)))
            return false;
        if (*form == 'r')
            at = restore_callee_registers(memory, at, registers);
        else if (*form != 'f')
            at += WORD;
        else if (!(exception_return & TL_RETURN_NO_FLOATS))
            at += (uint64_t)FLOAT_WORDS * WORD;
    }
    bool is_frame = tl_exception_frame_pop(memory, (uint32_t)at, exception_return, registers);
    /* A new task may have the Thumb bit in its address. */
    registers->values[TL_ARM_PC] &= ~1U;
    return is_frame && registers->values[TL_ARM_STATUS] & TL_XPSR_THUMB &&
           tl_memory_is_code(memory, registers->values[TL_ARM_PC]);
}

static bool has_saved_frame(const lister *self, uint64_t block)
{
    tl_arm_registers registers;
    for (const char *const *form = self->rtos->kernel->saved_frames; *form; form++)
        if (read_saved_frame(self, block, *form, &registers))
            return true;
    return false;
}

/* A program has one port, so the form that fits the most tasks is that of all. */
static void read_registers(const lister *self)
{
    const char *best = NULL;
    size_t most = 0;
    tl_arm_registers registers;
    for (const char *const *form = self->rtos->kernel->saved_frames; *form; form++) {
        size_t fits = 0;
        for (size_t i = 0; i < self->tasks->count; i++)
            fits += !self->tasks->items[i].is_current &&
                    read_saved_frame(self, self->tasks->items[i].block, *form, &registers);
        best = fits > most ? *form : best;
        most = TL_MAX(most, fits);
    }
    for (size_t i = 0; best && i < self->tasks->count; i++) {
        tl_rtos_task *task = &self->tasks->items[i];
        if (!task->is_current && read_saved_frame(self, task->block, best, &registers))
            task->registers = registers;
    }
}

static bool is_new(lister *self, uint64_t address, bool is_item)
{
    tl_table_slot *slot = tl_table_slot_for(&self->seen, TL_KEY(address, is_item));
    self->pool->failed |= !slot;
    return slot && !slot->number++;
}

static void add_task(lister *self, uint64_t block)
{
    const tl_kernel *kernel = self->rtos->kernel;
    tl_rtos_task task;
    if (block % WORD == 0 && is_new(self, block, false) &&
        !(read_member(self->memory, self->rtos->block, block, kernel->state) &
          kernel->dead_states) &&
        tl_rtos_read_task(self->rtos, self->memory, block, self->pool, &task))
        tl_pool_add(self->pool, self->tasks, task);
}

/* Returns whether the program has such lists. */
static bool add_listed(lister *self, tl_kernel_place place)
{
    const tl_kernel *kernel = self->rtos->kernel;
    const tl_variable *heads =
        place.variable ? tl_variable_named(self->rtos->program, place.variable) : NULL;
    tl_part_of first = tl_type_member(heads ? heads->type : NULL, place.member);
    if (!heads || !first.type || !first.type->target)
        return false;
    const tl_type *item_type = kernel->owner ? first.type->target : self->rtos->block;
    uint64_t stride = heads->type->kind == TL_TYPE_ARRAY ? heads->type->target->size : heads->size;
    uint32_t item;
    for (uint64_t at = 0; stride && at < heads->size &&
                          tl_memory_word(self->memory, heads->address + at + first.offset, &item);
         at += stride)
        for (; item && item - heads->address >= heads->size && is_new(self, item, true);
             item = read_member(self->memory, item_type, item, kernel->next))
            add_task(self, kernel->owner ? read_member(self->memory, item_type, item, kernel->owner)
                                         : item);
    return true;
}

static void add_variables(lister *self)
{
    const tl_type *block = self->rtos->block;
    const tl_variable *variable;
    uint32_t word;
    for (size_t i = 0; (variable = tl_variable_by_index(self->rtos->program, i)); i++) {
        const tl_type *type = variable->type;
        type = type->kind == TL_TYPE_ARRAY ? type->target : type;
        if (!type->tag || !block->tag || !block->size || strcmp(type->tag, block->tag) != 0)
            continue;
        for (uint64_t at = variable->address;
             at - variable->address < variable->size && tl_memory_word(self->memory, at, &word);
             at += block->size)
            if (has_saved_frame(self, at))
                add_task(self, at);
    }
}

/* A block that a heap holds has a pointer to it, a name, and a stack with a saved frame. */
static void add_pointed_to(lister *self)
{
    char name[LONGEST_NAME + 1];
    for (tl_memory_cursor at = {0}; tl_memory_next_word(self->memory, &at);)
        if (at.value && at.value % WORD == 0 && tl_memory_is_variable(self->memory, at.value) &&
            read_name(self->rtos, self->memory, at.value, name) && has_saved_frame(self, at.value))
            add_task(self, at.value);
}

static int by_block(const void *one, const void *other)
{
    return TL_COMPARE(((const tl_rtos_task *)one)->block, ((const tl_rtos_task *)other)->block);
}

void tl_rtos_list_tasks(const tl_rtos *rtos, const tl_memory *memory, tl_pool *pool,
                        tl_rtos_tasks *tasks)
{
    lister self = {rtos, memory, pool, .tasks = tasks};
    uint32_t current;
    if (!rtos->block)
        return;
    if (tl_memory_word(memory, rtos->current, &current))
        add_task(&self, current);
    bool has_lists = false;
    for (size_t i = 0; i < TL_COUNT(rtos->kernel->lists); i++)
        has_lists |= add_listed(&self, rtos->kernel->lists[i]);
    if (!has_lists) {
        add_variables(&self);
        add_pointed_to(&self);
    }
    tl_vector_sort(tasks, by_block);
    read_registers(&self);
    tl_table_release(&self.seen);
}
