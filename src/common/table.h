/* A hash table from keys to pointers or numbers. */
#ifndef TRACELOOM_COMMON_TABLE_H
#define TRACELOOM_COMMON_TABLE_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A key is up to three numbers and a string, and all of it is compared. */
typedef struct tl_key {
    uint64_t words[3];
    const char *text; /* The table keeps a copy of it. It may be NULL. */
} tl_key;

#define TL_KEY(...) ((tl_key){.words = {__VA_ARGS__}})
#define TL_TEXT_KEY(string, ...) ((tl_key){.words = {__VA_ARGS__}, .text = (string)})

typedef struct tl_table_slot {
    tl_key key;
    union {
        void *pointer;
        uint64_t number;
    };
    uint32_t hash;
    bool used;
} tl_table_slot;

/* A table starts zeroed. */
typedef struct tl_table {
    tl_table_slot *slots;
    size_t capacity; /* This is a power of two. */
    size_t count;
} tl_table;

static inline uint64_t tl_hash(uint64_t hash, uint64_t value)
{
    /* The first product keeps pairs of small numbers, such as a kind and an ID, apart. */
    hash = (hash * UINT64_C(0xd6e8feb86659fd93) + value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

static inline uint64_t tl_hash_text(const char *text)
{
    uint64_t hash = 1;
    for (; *text; text++)
        hash = tl_hash(hash, (uint8_t)*text);
    return hash;
}

static inline uint32_t tl_key_hash(const tl_key *key)
{
    uint64_t hash = tl_hash(key->text ? tl_hash_text(key->text) : 0, key->words[0]);
    return (uint32_t)tl_hash(tl_hash(hash, key->words[1]), key->words[2]);
}

static inline bool tl_key_is(const tl_key *key, const tl_key *other)
{
    return !memcmp(key->words, other->words, sizeof key->words) &&
           (key->text && other->text ? !strcmp(key->text, other->text) : key->text == other->text);
}

static inline void tl_table_release(tl_table *table)
{
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].key.text)
            free((void *)table->slots[i].key.text);
    free(table->slots);
    *table = (tl_table){0};
}

/* Returns the slot with this key, or the empty one where it belongs. The table must have slots. */
static inline tl_table_slot *tl_table_probe(const tl_table *table, const tl_key *key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        tl_table_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->used || (slot->hash == hash && tl_key_is(&slot->key, key)))
            return slot;
    }
}

static inline bool tl_table_grow(tl_table *table)
{
    tl_table grown = {NULL, table->capacity ? 2 * table->capacity : 16, table->count};
    if (!(grown.slots = calloc(grown.capacity, sizeof *grown.slots)))
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].used)
            *tl_table_probe(&grown, &table->slots[i].key, table->slots[i].hash) = table->slots[i];
    free(table->slots);
    *table = grown;
    return true;
}

/* Returns the key's slot, whose value is zero if it is new, or NULL without memory. The slot may
 * move when another key is added, but its copy of the text does not. */
static inline tl_table_slot *tl_table_slot_for(tl_table *table, tl_key key)
{
    if (4 * table->count >= 3 * table->capacity && !tl_table_grow(table))
        return NULL;
    uint32_t hash = tl_key_hash(&key);
    tl_table_slot *slot = tl_table_probe(table, &key, hash);
    if (slot->used)
        return slot;
    if (key.text) {
        size_t size = strlen(key.text) + 1;
        char *copy = malloc(size);
        if (!copy)
            return NULL;
        key.text = memcpy(copy, key.text, size);
    }
    *slot = (tl_table_slot){key, .number = 0, .hash = hash, .used = true};
    table->count++;
    return slot;
}

/* Starts to load the slot that a search for the key will read first. */
static inline void tl_table_prefetch(const tl_table *table, tl_key key)
{
    if (table->slots)
        __builtin_prefetch(&table->slots[tl_key_hash(&key) & (table->capacity - 1)]);
}

/* These give NULL or 0 for a key that is not there. */
static inline tl_table_slot *tl_table_find(const tl_table *table, tl_key key)
{
    tl_table_slot *slot = table->slots ? tl_table_probe(table, &key, tl_key_hash(&key)) : NULL;
    return slot && slot->used ? slot : NULL;
}

static inline void *tl_table_get(const tl_table *table, tl_key key)
{
    const tl_table_slot *slot = tl_table_find(table, key);
    return slot ? slot->pointer : NULL;
}

static inline uint64_t tl_table_number(const tl_table *table, tl_key key)
{
    const tl_table_slot *slot = tl_table_find(table, key);
    return slot ? slot->number : 0;
}

/* Returns false without memory. */
static inline bool tl_table_put(tl_table *table, tl_key key, void *pointer)
{
    tl_table_slot *slot = tl_table_slot_for(table, key);
    if (slot)
        slot->pointer = pointer;
    return slot;
}

#endif
