/*
 * A map from nonzero words, such as MPI handles, to entries, for all threads and without a lock.
 *
 * A key belongs in a short window of slots. When its window is full it goes to the next tier,
 * which is four times as large and allocated only then. Nothing ever moves, so an entry's address
 * lasts until its removal, and a removal leaves no trace. A key may occur more than once.
 */
#pragma once

#include "measure/budget.h"
#include "measure/shared.h"

enum { TABLE_TIERS = 9, TABLE_WINDOW = 8, TABLE_FIRST_BITS = 8 };

#define TABLE_FREE    UINT64_C(0)
#define TABLE_CLAIMED UINT64_MAX

/* A tier is its keys, then its entries. */
struct table {
    size_t entry_size; /* a multiple of 8 */
    unsigned detail_tiers;
    _Atomic uint64_t *_Atomic tiers[TABLE_TIERS];
};

/* Both are NULL if there is no such slot. */
struct slot {
    _Atomic uint64_t *key;
    void *entry;
};

/* Whether threads may be in MPI at the same time. If not, claims and counts lock no instruction. */
INTERNAL atomic_bool table_concurrent;

HOT size_t table_slots(unsigned tier)
{
    return ((size_t)1 << (TABLE_FIRST_BITS + 2 * tier)) + TABLE_WINDOW;
}

HOT size_t table_home(uint64_t key, unsigned tier)
{
    return hash_high(key) >> (64 - TABLE_FIRST_BITS - 2 * tier);
}

HOT struct slot table_slot(const struct table *table, _Atomic uint64_t *keys, unsigned tier,
                           size_t index)
{
    return (struct slot){keys + index,
                         (char *)(keys + table_slots(tier)) + index * table->entry_size};
}

/* The next slot that holds `key`. `position` starts at 0. */
struct slot table_find_next(struct table *table, uint64_t key, unsigned *position);

/* The next slot that holds any key. `position` starts at 0. */
struct slot table_next(struct table *table, uint64_t *position);

struct slot table_claim_anywhere(struct table *table, uint64_t key, enum need need, bool locked);

HOT struct slot table_find(struct table *table, uint64_t key)
{
    _Atomic uint64_t *keys = LOAD(table->tiers[0]);
    size_t home = table_home(key, 0);
    if (LIKELY(keys && LOAD(keys[home]) == key))
        return table_slot(table, keys, 0, home);
    unsigned position = 0;
    return table_find_next(table, key, &position);
}

/* Takes an empty slot for `key`. Fill its entry, then publish it. */
HOT struct slot table_claim(struct table *table, uint64_t key, enum need need)
{
    _Atomic uint64_t *keys = LOAD(table->tiers[0]);
    size_t home = table_home(key, 0);
    if (LIKELY(!table_concurrent && keys && PEEK(keys[home]) == TABLE_FREE))
        return table_slot(table, keys, 0, home);
    return table_claim_anywhere(table, key, need, table_concurrent);
}

HOT void table_publish(struct slot slot, uint64_t key)
{
    STORE(*slot.key, key);
}

HOT void table_remove(struct slot slot)
{
    STORE(*slot.key, TABLE_FREE);
    FENCE(memory_order_release);
}

/* Adds a copy of `entry`, from any thread at any time. Returns where it is, or NULL. */
void *table_put(struct table *table, uint64_t key, const void *entry, enum need need);

/* Adds one to a counter in an entry, and returns the sum. */
HOT uint32_t table_count(_Atomic uint32_t *counter)
{
    if (table_concurrent)
        return atomic_fetch_add_explicit(counter, 1, memory_order_relaxed) + 1;
    uint32_t sum = PEEK(*counter) + 1;
    atomic_store_explicit(counter, sum, memory_order_relaxed);
    return sum;
}
