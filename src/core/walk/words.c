#include "walk/words.h"

#include "base/cpu.h"
#include "walk/segment_list.h"

/* One call's work. */
typedef struct pass {
    tl_walker *walker;
    tl_segment_list *list;
    size_t count;
    size_t room;
    uint64_t *top; /* of the return stack */
    tl_words_end end;
} pass;

bool tl_words_can_start(tl_walker *walker)
{
    tl_walker_take_return(walker);
    if (!tl_walker_knows_position(walker))
        return false;
    tl_walker_enter_block(walker);
    tl_position position = tl_walker_position(walker);
    return !(walker->at & TL_LINK_KIND) && !position.it_left && tl_pc_is_known(position.pc) &&
           tl_segment_cache_prepare(&walker->cache->segments, &walker->cache->graph);
}

__attribute__((noinline)) static const tl_cached_segment *find(const pass *self, uint64_t pc,
                                                               uint64_t key)
{
    tl_code_cache *cache = self->walker->cache;
    return tl_segment_find(&cache->segments, &cache->graph, pc, key);
}

TL_INLINE const tl_cached_segment *look_up(const pass *self, tl_segment_probe probe, uint64_t pc,
                                           uint64_t key)
{
    const tl_cached_segment *home = tl_segment_home(probe, pc, key);
    return TL_NEARLY_ALWAYS(tl_segment_is(home, pc, key)) ? home : find(self, pc, key);
}

static const tl_segment *last_of(const tl_segment_list *list)
{
    return &list->items[list->count - 1];
}

/* Lists the segments of whole words from `at` on, and returns the first word that it leaves. */
TL_INLINE size_t follow_whole(pass *self, size_t at)
{
    const tl_words *words = &self->list->words;
    tl_segment *items = self->list->items + self->list->count;
    const tl_segment *last = items - (at != 0);
    const tl_segment_probe probe = tl_segment_probe_of(&self->walker->cache->segments);
    size_t room = self->room;
    for (; at < self->count; at++) {
        uint64_t pc = words->pcs[at];
        /* Without this branch, each look-up would wait for the one before. */
        if (__builtin_expect(pc == TL_PC_GOES_ON, 0)) {
            pc = last->end;
            TL_OPAQUE(pc);
        }
        const tl_cached_segment *segment = look_up(self, probe, pc, words->keys[at]);
        if (!TL_NEARLY_ALWAYS(tl_segment_room(segment) <= room) ||
            !TL_NEARLY_ALWAYS(!segment->rest))
            break;
        room -= tl_segment_room(segment);
        *items++ = segment->given;
        last = &segment->given;
    }
    self->room = room;
    return at;
}

/* Lists the segments of one word, and returns whether it got to its end. */
static bool follow_parts(pass *self, size_t at)
{
    tl_segment_list *list = self->list;
    uint64_t pc = list->words.pcs[at];
    if (pc == TL_PC_GOES_ON)
        pc = last_of(list)->end;
    for (self->end.key = list->words.keys[at]; self->end.key;) {
        const tl_cached_segment *segment = find(self, pc, self->end.key);
        if (tl_segment_room(segment) > self->room) {
            self->end.is_stuck = segment->given.ranges == TL_SEGMENT_STUCK;
            return false;
        }
        self->room -= segment->given.ranges;
        list->items[list->count] = segment->given;
        list->ends[list->count++] = list->words.ends[at];
        pc = segment->given.end;
        self->end.key = segment->rest;
    }
    return true;
}

TL_INLINE void follow(pass *self, size_t (*whole)(pass *self, size_t at))
{
    tl_segment_list *list = self->list;
    tl_words *words = &list->words;
    size_t first = 0;
    do {
        size_t at = self->end.word = whole(self, first);
        memcpy(&list->ends[list->count], &words->ends[first], (at - first) * sizeof *list->ends);
        uint16_t item = (uint16_t)list->count;
        for (size_t i = first; i <= at; i++)
            words->first_items[i] = item++;
        list->count += at - first;
        first = at + 1;
    } while (first <= self->count && follow_parts(self, first - 1));
}

/* This is no return address, and has no segment. It lies just below the stack's oldest entry. */
#define FLOOR UINT64_MAX

/* How a segment moves the top of the return stack, by its `stack_effect`. */
typedef struct moves {
    int8_t by_itself;
    int8_t before_address;
    int8_t floor; /* This is where it leaves the floor at the least, from the top before it. */
    int8_t padding;
} moves;

#define MOVES(byte)                                                                              \
    {                                                                                            \
        ((byte)&TL_SEGMENT_PUSH_COUNT) - !!((byte)&TL_SEGMENT_RETURNS),                          \
            (byte)&TL_SEGMENT_PUSH_COUNT, ((byte) >> TL_SEGMENT_PEAK_SHIFT) - TL_RETURN_DEPTH, 0 \
    }
#define MOVES_4(byte) MOVES(byte), MOVES((byte) + 1), MOVES((byte) + 2), MOVES((byte) + 3)
#define MOVES_16(byte) MOVES_4(byte), MOVES_4((byte) + 4), MOVES_4((byte) + 8), MOVES_4((byte) + 12)
#define MOVES_48(byte) MOVES_16(byte), MOVES_16((byte) + 16), MOVES_16((byte) + 32)
static const moves all_moves[] = {MOVES_48(0), MOVES_48(48), MOVES_48(96)};

/* A segment ends at each return to a call before it, so here every look-up waits for the one
 * before, and all that can be is worked out while it does. */
TL_INLINE void follow_with_returns(pass *self)
{
    tl_segment_list *list = self->list;
    tl_words *words = &list->words;
    const tl_segment_probe probe = tl_segment_probe_of(&self->walker->cache->segments);
    size_t items = words->first_items[0] = (uint16_t)list->count;
    size_t room = self->room;
    size_t at = 0;
    uint64_t pc = words->pcs[0];
    uint64_t key = words->keys[0];
    uint64_t *top = self->top;
    do {
        const tl_cached_segment *segment = look_up(self, probe, pc, key);
        if (!TL_NEARLY_ALWAYS(tl_segment_room(segment) <= room)) {
            self->end.is_stuck = segment->given.ranges == TL_SEGMENT_STUCK;
            break;
        }
        room -= tl_segment_room(segment);
        uint64_t rest = segment->rest;
        uint64_t target = words->pcs[at + 1];
        /* This is 0 if an address comes next. Only its last step waits for the segment. */
        uint64_t goes_on = target == TL_PC_GOES_ON;
        TL_OPAQUE(goes_on);
        goes_on |= rest;
        key = tl_if_equal(rest, 0, words->keys[at + 1], rest);
        pc = tl_if_equal(segment->given.end, TL_PC_RETURN, *top, segment->given.end);
        pc = tl_if_equal(goes_on, 0, target, pc);

        list->items[items] = segment->given;
        list->ends[items++] = words->ends[at];
        words->first_items[at + 1] = (uint16_t)items;
        at += !rest;
        const moves *move = &all_moves[segment->given.stack_effect];
        top[move->floor] = FLOOR;
        memcpy(top + 1, segment->pushes, sizeof segment->pushes);
        top += (ptrdiff_t)tl_if_equal(goes_on, 0, (uint64_t)move->before_address,
                                      (uint64_t)move->by_itself);
    } while (at < self->count);
    self->top = top;
    self->room = room;
    self->end.word = at;
    self->end.key = key;
    list->count = items;
}

/* Each loop is a function of its own, so that it gets all the registers. */
__attribute__((noinline)) static size_t follow_whole_narrow(pass *self, size_t at)
{
    return follow_whole(self, at);
}

TL_WIDE static size_t follow_whole_wide(pass *self, size_t at)
{
    return follow_whole(self, at);
}

TL_WIDE static void follow_with_returns_wide(pass *self)
{
    follow_with_returns(self);
}

/* Whether an address comes between the last segment and where following has stopped. */
static bool has_jumped(const pass *self)
{
    const tl_words *words = &self->list->words;
    return words->first_items[self->end.word] == self->list->count &&
           words->pcs[self->end.word] != TL_PC_GOES_ON;
}

/* The loop has the stack in a row, and not in a ring. */
static void follow_on_stack(pass *self)
{
    tl_return_stack *stack = &self->walker->returns;
    size_t listed = self->list->count;
    self->top = self->list->returns + TL_RETURN_DEPTH;
    *self->top = FLOOR;
    for (int64_t entry = stack->floor + 1; entry <= stack->top; entry++)
        *++self->top = stack->pcs[(size_t)entry % TL_RETURN_SLOTS];
    if (tl_cpu_is_wide())
        follow_with_returns_wide(self);
    else
        follow_with_returns(self);
    /* A return that no segment follows is left to the walker. */
    self->top += self->list->count > listed && !has_jumped(self) &&
                 last_of(self->list)->stack_effect & TL_SEGMENT_RETURNS;
    stack->floor = stack->top = TL_RETURN_DEPTH;
    for (const uint64_t *entry = self->top; *entry != FLOOR; entry--)
        stack->pcs[stack->floor--] = *entry;
}

/* Puts the walker after the list's last segment, and the address that follows that. */
static void move_walker(const pass *self)
{
    tl_walker *walker = self->walker;
    const tl_segment *last = last_of(self->list);
    if (has_jumped(self)) {
        tl_walker_jump(walker, self->list->words.pcs[self->end.word]);
    } else if (tl_pc_is_known(last->end) && !(last->stack_effect & TL_SEGMENT_RETURNS)) {
        tl_walker_jump(walker, last->end);
    } else {
        const tl_code_cache *cache = walker->cache;
        const tl_range *range =
            tl_step_range(&cache->graph, cache->segments.steps[last->number + last->ranges - 1]);
        walker->position = (tl_position){tl_pc(range->start, range->isa), 0};
        walker->at = cache->graph.indirect;
    }
}

tl_words_end tl_words_follow(tl_walker *walker, tl_segment_list *list, size_t count, size_t room)
{
    pass self = {walker, list, count, room, .top = NULL};
    size_t listed = list->count;
    tl_walker_take_return(walker);
    tl_position start = tl_walker_position(walker);
    if (!tl_walker_knows_position(walker) || !tl_pc_is_known(start.pc))
        return (tl_words_end){0, list->words.keys[0], true};
    list->words.pcs[0] = start.pc & (tl_code_pc_mask(&walker->code) | 1);
    if (walker->settings.return_stack)
        follow_on_stack(&self);
    else
        follow(&self, tl_cpu_is_wide() ? follow_whole_wide : follow_whole_narrow);
    walker->cache->segments.uses += list->count - listed;
    list->range_count += room - self.room;
    if (list->count > listed)
        move_walker(&self);
    return self.end;
}
