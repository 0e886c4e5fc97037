#include "waits/ends.h"

#include "base/array.h"

#include <string.h>

struct end_slot {
    uint64_t hash; /* 0 while free */
    int64_t value;
};

enum { NEIGHBOURS = 16 }; /* messages whose slots lie together */
enum { SLOTS_IN_A_LINE = 4 };

static uint64_t mix(uint64_t hash, uint32_t high, uint32_t low)
{
    hash = (hash ^ ((uint64_t)high << 32 | low)) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* The hash of the run of neighbours that a name is in, or of a later run of its channel. */
static uint64_t run_of(const struct end_name *name, uint32_t later)
{
    uint64_t hash = mix(0, name->envelope.comm, (uint32_t)name->envelope.tag);
    hash = mix(hash, (uint32_t)name->envelope.source, (uint32_t)name->envelope.destination);
    hash = mix(hash, name->side, name->envelope.sequence / NEIGHBOURS + later);
    return mix(hash, 0, 0) | UINT64_C(1) << 63;
}

static void prefetch_run(const struct ends *ends, uint64_t run)
{
    const struct end_slot *first = &ends->slots[run * NEIGHBOURS & (ends->size - 1)];
    for (int i = 0; i < NEIGHBOURS; i += SLOTS_IN_A_LINE)
        __builtin_prefetch(first + i);
}

/* The slot that has the name, or the free one where it belongs. */
static struct end_slot *probe(const struct ends *ends, const struct end_name *name, uint64_t *hash)
{
    uint64_t run = run_of(name, 0);
    *hash = run + name->envelope.sequence % NEIGHBOURS;
    if (name->envelope.sequence % NEIGHBOURS == 0)
        prefetch_run(ends, run_of(name, 1));

    /* Turning each run spreads the channels that carry a single message over its slots. */
    size_t at = (size_t)(run * NEIGHBOURS + ((run >> 48) + name->envelope.sequence) % NEIGHBOURS);
    for (;; at += NEIGHBOURS + 1) {
        struct end_slot *slot = &ends->slots[at & (ends->size - 1)];
        if (slot->hash == *hash || !slot->hash)
            return slot;
    }
}

void ends_reset(struct ends *ends, size_t count)
{
    size_t size = 64;
    while (size < count + count / 2)
        size *= 2;
    if (size <= ends->size && size * 4 > ends->size) {
        memset(ends->slots, 0, ends->size * sizeof *ends->slots);
        return;
    }
    free(ends->slots);
    *ends = (struct ends){array_zeroed(size, sizeof *ends->slots), size};
}

void ends_free(struct ends *ends)
{
    free(ends->slots);
}

const int64_t *ends_find(const struct ends *ends, const struct end_name *name)
{
    if (!ends->size)
        return NULL;
    uint64_t hash;
    const struct end_slot *slot = probe(ends, name, &hash);
    return slot->hash ? &slot->value : NULL;
}

int64_t *ends_add(struct ends *ends, const struct end_name *name, int64_t initial)
{
    uint64_t hash;
    struct end_slot *slot = probe(ends, name, &hash);
    if (!slot->hash)
        *slot = (struct end_slot){hash, initial};
    return &slot->value;
}
