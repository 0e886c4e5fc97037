#include "measure/tally.h"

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
static uint16_t *locate(const struct tally *tally, struct key key)
{
    size_t mask = (size_t)tally->capacity * PLACES_A_CELL - 1, at = tally_home(tally, key);
    while (tally->index[at] && !key_equal(tally->cells[tally->index[at]].key, key))
        at = (at + 1) & mask;
    return &tally->index[at];
}

static bool grow_cells(struct tally *tally, enum need need)
{
    uint32_t capacity = tally->capacity ? 2 * tally->capacity : FIRST_CELLS;
    uint16_t *index = capacity <= MOST_CELLS ? budget_take(index_size(capacity), need) : NULL;
    struct cell *cells = index ? budget_grow(tally->cells, tally->capacity * sizeof *cells,
                                             capacity * sizeof *cells, need)
                               : NULL;
    if (!cells) {
        budget_give(index, index_size(capacity));
        return false;
    }
    budget_give(tally->index, index_size(tally->capacity));
    tally->cells = cells;
    tally->index = index;
    tally->capacity = capacity;
    tally->shift = 64 - (unsigned)__builtin_ctz(capacity * PLACES_A_CELL);
    for (uint32_t i = 1; i < tally->count; i++)
        *locate(tally, cells[i].key) = (uint16_t)i;
    return true;
}

static bool grow_rows(struct tally *tally, enum need need)
{
    uint32_t capacity = tally->row_capacity ? 2 * tally->row_capacity : FIRST_ROWS;
    size_t row = sizeof *tally->lengths;
    void *lengths = budget_grow(tally->lengths, tally->row_capacity * row, capacity * row, need);
    if (!lengths)
        return false;
    tally->lengths = lengths;
    tally->row_capacity = capacity;
    return true;
}

/* Detail stops short of the end, so that totals seldom have to grow a large array. */
static bool fits(uint32_t count, uint32_t capacity, enum need need)
{
    return count < (need == NEED_DETAIL ? capacity - capacity / 16 : capacity);
}

/* Returns the new cell's index, or 0. */
static uint16_t add(struct tally *tally, struct key key, uint32_t row, enum need need)
{
    if (need == NEED_DETAIL && tally->count >= CELLS_WITH_DETAIL)
        return 0;
    if (!fits(tally->count, tally->capacity, need) && !grow_cells(tally, need))
        return 0;
    *locate(tally, key) = (uint16_t)tally->count;
    tally->cells[tally->count] = (struct cell){.key = key, .shortest = UINT64_MAX, .row = row};
    return (uint16_t)tally->count++;
}

/* The row of lengths that calls under `key` share, or 0. */
static uint32_t find_row(struct tally *tally, struct key key, enum need need)
{
    struct key holder =
        key_make(key_get(key, KEY_TYPE), key_get(key, KEY_KIND), key_get(key, KEY_SITE),
                 key_get(key, KEY_REGION), WIRE_CPU_UNKNOWN);
    key_set(&holder, KEY_AWAITS, TALLY_HOLDER);
    uint16_t known = *locate(tally, holder);
    if (known)
        return tally->cells[known].row;
    if (!fits(tally->rows, tally->row_capacity, need) && !grow_rows(tally, need))
        return 0;
    if (!add(tally, holder, tally->rows, need))
        return 0;
    memset(tally->lengths[tally->rows], 0, sizeof *tally->lengths);
    return tally->rows++;
}

static uint16_t find_or_add(struct tally *tally, struct key key, enum need need)
{
    uint16_t known = *locate(tally, key);
    if (known)
        return known;
    if (!key_in_mpi(key))
        return add(tally, key, 0, need);
    uint32_t row = find_row(tally, key, need);
    return row ? add(tally, key, row, need) : 0;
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

struct cell *tally_search(struct tally *tally, struct key key)
{
    uint16_t known = *locate(tally, key);
    if (known)
        return &tally->cells[known];

    /* A thread that wanders over many cpus repeats its keys on each, so the cpu goes first. */
    if (tally->count >= CELLS_WITH_CPU) {
        key_set(&key, KEY_CPU, WIRE_CPU_UNKNOWN);
        tally->folded = true;
    }
    uint16_t cell = find_or_add(tally, key, NEED_DETAIL);
    if (!cell) {
        tally->folded = true;
        cell = find_or_add(tally, fold(key), NEED_TOTALS);
    }
    return &tally->cells[cell];
}

void tally_clear(struct tally *tally)
{
    if (tally->count > 1)
        memset(tally->index, 0, index_size(tally->capacity));
    tally->count = tally->rows = 1;
    tally->last_row = 0;
    tally->folded = false;
}

bool tally_create(struct tally *tally)
{
    *tally = (struct tally){.count = 1, .rows = 1};
    if (!grow_cells(tally, NEED_TOTALS) || !grow_rows(tally, NEED_TOTALS))
        return false;
    tally->cells[0] = (struct cell){.key = {UINT64_MAX, UINT64_MAX}};
    return true;
}

void tally_destroy(struct tally *tally)
{
    budget_give(tally->cells, tally->capacity * sizeof *tally->cells);
    budget_give(tally->index, index_size(tally->capacity));
    budget_give(tally->lengths, tally->row_capacity * sizeof *tally->lengths);
    *tally = (struct tally){0};
}
