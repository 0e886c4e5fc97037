#include "measure/totals.h"

#include "measure/budget.h"

#include <string.h>

enum {
    FIRST_CELLS = 16,
    FIRST_ROWS = 4,
    PLACES_A_CELL = 4,
    CELLS_WITH_CPU = 12288,
    CELLS_WITH_DETAIL = 15360,
    MOST_CELLS = 32768,
};

static size_t index_size(uint32_t capacity)
{
    return (size_t)capacity * PLACES_A_CELL * sizeof(uint16_t);
}

/* The place in the index that holds `key`, or the empty one where it belongs. */
static uint16_t *locate(const struct totals *totals, struct key key)
{
    size_t mask = (size_t)totals->capacity * PLACES_A_CELL - 1, at = totals_home(totals, key);
    while (totals->index[at] && !key_equal(totals->cells[totals->index[at]].key, key))
        at = (at + 1) & mask;
    return &totals->index[at];
}

static bool grow_cells(struct totals *totals, enum need need)
{
    uint32_t capacity = totals->capacity ? 2 * totals->capacity : FIRST_CELLS;
    uint16_t *index = capacity <= MOST_CELLS ? budget_take(index_size(capacity), need) : NULL;
    struct cell *cells = index ? budget_grow(totals->cells, totals->capacity * sizeof *cells,
                                             capacity * sizeof *cells, need)
                               : NULL;
    if (!cells) {
        budget_give(index, index_size(capacity));
        return false;
    }
    budget_give(totals->index, index_size(totals->capacity));
    totals->cells = cells;
    totals->index = index;
    totals->capacity = capacity;
    totals->shift = 64 - (unsigned)__builtin_ctz(capacity * PLACES_A_CELL);
    for (uint32_t i = 1; i < totals->count; i++)
        *locate(totals, cells[i].key) = (uint16_t)i;
    return true;
}

static bool grow_rows(struct totals *totals, enum need need)
{
    uint32_t capacity = totals->row_capacity ? 2 * totals->row_capacity : FIRST_ROWS;
    size_t row = sizeof *totals->lengths;
    void *lengths = budget_grow(totals->lengths, totals->row_capacity * row, capacity * row, need);
    if (!lengths)
        return false;
    totals->lengths = lengths;
    totals->row_capacity = capacity;
    return true;
}

/* Detail stops short of the end, so that totals seldom have to grow a large array. */
static bool fits(uint32_t count, uint32_t capacity, enum need need)
{
    return count < (need == NEED_DETAIL ? capacity - capacity / 16 : capacity);
}

/* Returns the new cell's index, or 0. */
static uint16_t add(struct totals *totals, struct key key, uint32_t row, enum need need)
{
    if (need == NEED_DETAIL && totals->count >= CELLS_WITH_DETAIL)
        return 0;
    if (!fits(totals->count, totals->capacity, need) && !grow_cells(totals, need))
        return 0;
    *locate(totals, key) = (uint16_t)totals->count;
    totals->cells[totals->count] = (struct cell){.key = key, .shortest = UINT64_MAX, .row = row};
    return (uint16_t)totals->count++;
}

/* The row of lengths that calls under `key` share, or 0. */
static uint32_t find_row(struct totals *totals, struct key key, enum need need)
{
    struct key holder =
        key_make(key_get(key, KEY_TYPE), key_get(key, KEY_KIND), key_get(key, KEY_SITE),
                 key_get(key, KEY_REGION), WIRE_CPU_UNKNOWN);
    key_set(&holder, KEY_AWAITS, TOTALS_HOLDER);
    uint16_t known = *locate(totals, holder);
    if (known)
        return totals->cells[known].row;
    if (!fits(totals->rows, totals->row_capacity, need) && !grow_rows(totals, need))
        return 0;
    if (!add(totals, holder, totals->rows, need))
        return 0;
    memset(totals->lengths[totals->rows], 0, sizeof *totals->lengths);
    return totals->rows++;
}

static uint16_t find_or_add(struct totals *totals, struct key key, enum need need)
{
    uint16_t known = *locate(totals, key);
    if (known)
        return known;
    if (!key_in_mpi(key))
        return add(totals, key, 0, need);
    uint32_t row = find_row(totals, key, need);
    return row ? add(totals, key, row, need) : 0;
}

/* Keeps only what totals need: the type, its kind and what it awaits. */
static struct key fold(struct key key)
{
    static const enum key_part ids[] = {KEY_SITE, KEY_REGION, KEY_COMM};
    for (size_t i = 0; i < sizeof ids / sizeof *ids; i++)
        if (key_get(key, ids[i]) != WIRE_NONE)
            key_set(&key, ids[i], WIRE_OTHER);
    if ((int32_t)key_get(key, KEY_PEER) >= 0)
        key_set(&key, KEY_PEER, (uint32_t)WIRE_PEER_OTHER);
    if (key_get(key, KEY_SIZE) != WIRE_SIZE_NONE)
        key_set(&key, KEY_SIZE, WIRE_SIZE_OTHER);
    key_set(&key, KEY_CPU, WIRE_CPU_UNKNOWN);
    return key;
}

struct cell *totals_search(struct totals *totals, struct key key)
{
    uint16_t known = *locate(totals, key);
    if (known)
        return &totals->cells[known];

    /* A thread that wanders over many cpus repeats its keys on each, so the cpu goes first. */
    if (totals->count >= CELLS_WITH_CPU) {
        key_set(&key, KEY_CPU, WIRE_CPU_UNKNOWN);
        totals->folded = true;
    }
    uint16_t cell = find_or_add(totals, key, NEED_DETAIL);
    if (!cell) {
        totals->folded = true;
        cell = find_or_add(totals, fold(key), NEED_TOTALS);
    }
    return &totals->cells[cell];
}

void totals_clear(struct totals *totals)
{
    if (totals->count > 1)
        memset(totals->index, 0, index_size(totals->capacity));
    totals->count = totals->rows = 1;
    totals->last_row = 0;
    totals->folded = false;
}

bool totals_create(struct totals *totals)
{
    *totals = (struct totals){.count = 1, .rows = 1};
    if (!grow_cells(totals, NEED_TOTALS) || !grow_rows(totals, NEED_TOTALS))
        return false;
    totals->cells[0] = (struct cell){.key = {UINT64_MAX, UINT64_MAX}};
    return true;
}

void totals_destroy(struct totals *totals)
{
    budget_give(totals->cells, totals->capacity * sizeof *totals->cells);
    budget_give(totals->index, index_size(totals->capacity));
    budget_give(totals->lengths, totals->row_capacity * sizeof *totals->lengths);
    *totals = (struct totals){0};
}
