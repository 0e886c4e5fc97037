/*
 * One thread's totals during one interval, by key. It grows to fit the thread's work and is emptied
 * by each harvest, so keys that went out of use, such as those of an earlier cpu, cost nothing.
 */
#pragma once

#include "measure/clock.h"
#include "measure/key.h"

enum { TOTALS_LENGTHS = 64 };

/* A cell with this for `awaits` holds nothing but the row of lengths for its key. */
enum { TOTALS_HOLDER = 15 };

/* Times are ticks. */
struct cell {
    struct key key;
    uint64_t time, count, shortest, longest;
    int64_t sent, received, messages;
    uint32_t row; /* of lengths */
};

struct totals {
    struct cell *cells; /* the first matches no key, and takes what no memory was found for */
    uint16_t *index;    /* open addressing, four places a cell; 0 is empty */
    uint64_t (*lengths)[TOTALS_LENGTHS];
    uint64_t last_length; /* in nanoseconds */
    uint32_t last_row;
    unsigned shift;
    uint32_t count, capacity;
    uint32_t rows, row_capacity;
    bool folded;
};

bool totals_create(struct totals *totals);
void totals_destroy(struct totals *totals);
void totals_clear(struct totals *totals);
struct cell *totals_search(struct totals *totals, struct key key);

HOT size_t totals_home(const struct totals *totals, struct key key)
{
    return hash_high(key.where ^ key.where >> 29 ^ hash_high(key.what)) >> totals->shift;
}

/* The cell for a key, or for a coarser one if memory is short. It lasts until the next call. */
HOT struct cell *totals_cell(struct totals *totals, struct key key)
{
    struct cell *cell = &totals->cells[totals->index[totals_home(totals, key)]];
    return LIKELY(key_equal(cell->key, key)) ? cell : totals_search(totals, key);
}

/* Enters the last call that was counted in its row of lengths. */
HOT void totals_flush(struct totals *totals)
{
    totals->lengths[totals->last_row][wire_length_class(totals->last_length)]++;
}

/*
 * Counts a call that returned. Its length is entered one call late: a store whose address has to
 * wait for the clock holds up every load behind it.
 */
HOT void totals_count(struct totals *totals, struct cell *cell, uint64_t duration)
{
    totals_flush(totals);
    totals->last_row = cell->row;
    totals->last_length = clock_nanoseconds(duration);
    cell->count++;
    if (UNLIKELY(duration < cell->shortest))
        cell->shortest = duration;
    if (UNLIKELY(duration > cell->longest))
        cell->longest = duration;
}
