#include "measure/region.h"

#include "measure/table.h"
#include "wire/sample.h"

#include <string.h>

enum { DEPTH_LIMIT = 64 };

static struct region *_Atomic regions[REGION_LIMIT];
static _Atomic uint32_t region_count = WIRE_FIRST_ID;
static struct table ids = {.entry_size = sizeof(uint64_t), .detail_tiers = 4};

/* Regions for which there was no room are "other", and only their depth is known. */
static THREAD_LOCAL struct {
    uint32_t region, folded;
} place;

static uint64_t hash_name(const char *name)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; i < REGION_NAME_LIMIT - 1 && name[i]; i++)
        hash = (hash ^ (uint8_t)name[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* Two threads may add the same region at once. The collector unites them by their names. */
static uint32_t add(uint64_t key, uint32_t parent, const char *name, uint64_t hash)
{
    uint32_t depth = parent == WIRE_NONE ? 1 : region_get(parent)->depth + 1;
    if (depth > DEPTH_LIMIT || PEEK(region_count) >= REGION_LIMIT)
        return WIRE_OTHER;
    struct region *region = budget_take(sizeof *region, NEED_DETAIL);
    uint64_t id = region ? region_count++ : REGION_LIMIT;
    if (id >= REGION_LIMIT) {
        budget_give(region, sizeof *region);
        return WIRE_OTHER;
    }
    *region = (struct region){.hash = hash, .parent = parent, .depth = depth};
    memcpy(region->name, name, strnlen(name, REGION_NAME_LIMIT - 1));
    STORE(regions[id], region);
    table_put(&ids, key, &id, NEED_TOTALS);
    return (uint32_t)id;
}

static uint32_t find(uint32_t parent, const char *name)
{
    uint64_t hash = hash_name(name), key = hash_add(hash, parent) >> 1 | 1;
    const uint64_t *id = table_find(&ids, key).entry;
    return id ? (uint32_t)*id : add(key, parent, name, hash);
}

void region_begin(const char *name)
{
    uint32_t region = place.folded ? WIRE_OTHER : find(place.region, name);
    if (region == WIRE_OTHER)
        place.folded++;
    else
        place.region = region;
}

bool region_end(const char *name)
{
    if (place.folded) {
        place.folded--;
    } else {
        uint64_t hash = hash_name(name);
        uint32_t open = place.region;
        while (open != WIRE_NONE && region_get(open)->hash != hash)
            open = region_get(open)->parent;
        if (open == WIRE_NONE)
            return false;
        place.region = region_get(open)->parent;
    }
    return true;
}

uint32_t region_now(void)
{
    return place.folded ? WIRE_OTHER : place.region;
}

const struct region *region_get(uint32_t id)
{
    return LOAD(regions[id]);
}
