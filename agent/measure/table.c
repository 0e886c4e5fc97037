#include "measure/table.h"

#include <string.h>

atomic_bool table_concurrent;

struct slot table_find_next(struct table *table, uint64_t key, unsigned *position)
{
    unsigned offset = *position % TABLE_WINDOW;
    for (unsigned tier = *position / TABLE_WINDOW; tier < TABLE_TIERS; tier++, offset = 0) {
        _Atomic uint64_t *keys = LOAD(table->tiers[tier]);
        if (!keys)
            break;
        for (size_t home = table_home(key, tier); offset < TABLE_WINDOW; offset++) {
            if (LOAD(keys[home + offset]) == key) {
                *position = tier * TABLE_WINDOW + offset + 1;
                return table_slot(table, keys, tier, home + offset);
            }
        }
    }
    return (struct slot){0};
}

struct slot table_next(struct table *table, uint64_t *position)
{
    size_t index = *position & UINT32_MAX;
    for (unsigned tier = *position >> 32; tier < TABLE_TIERS; tier++, index = 0) {
        _Atomic uint64_t *keys = LOAD(table->tiers[tier]);
        for (; keys && index < table_slots(tier); index++) {
            uint64_t key = LOAD(keys[index]);
            if (key != TABLE_FREE && key != TABLE_CLAIMED) {
                *position = (uint64_t)tier << 32 | (index + 1);
                return table_slot(table, keys, tier, index);
            }
        }
    }
    return (struct slot){0};
}

static _Atomic uint64_t *add_tier(struct table *table, unsigned tier, enum need need)
{
    if (need == NEED_DETAIL && tier >= table->detail_tiers)
        return NULL;
    size_t size = table_slots(tier) * (sizeof(uint64_t) + table->entry_size);
    _Atomic uint64_t *keys = budget_take(size, need), *rival = NULL;
    if (!keys || atomic_compare_exchange_strong(&table->tiers[tier], &rival, keys))
        return keys;
    budget_give(keys, size);
    return rival;
}

static bool claim(_Atomic uint64_t *key, bool locked)
{
    uint64_t expected = TABLE_FREE;
    return PEEK(*key) == TABLE_FREE &&
           (!locked || atomic_compare_exchange_strong(key, &expected, TABLE_CLAIMED));
}

struct slot table_claim_anywhere(struct table *table, uint64_t key, enum need need, bool locked)
{
    for (unsigned tier = 0; tier < TABLE_TIERS; tier++) {
        _Atomic uint64_t *keys = LOAD(table->tiers[tier]);
        if (!keys && !(keys = add_tier(table, tier, need)))
            break;
        size_t home = table_home(key, tier);
        for (size_t index = home; index < home + TABLE_WINDOW; index++)
            if (claim(&keys[index], locked))
                return table_slot(table, keys, tier, index);
    }
    return (struct slot){0};
}

void *table_put(struct table *table, uint64_t key, const void *entry, enum need need)
{
    struct slot slot = table_claim_anywhere(table, key, need, true);
    if (slot.key) {
        memcpy(slot.entry, entry, table->entry_size);
        table_publish(slot, key);
    }
    return slot.entry;
}
