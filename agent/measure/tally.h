/*
 * One thread's totals during one interval, by key. It grows to fit the thread's work and is emptied
 * by each harvest, so keys that went out of use, such as those of an earlier cpu, cost nothing.
 */
#pragma once

#include "measure/clock.h"
#include "measure/key.h"

enum { TALLY_LENGTHS = 64 };

/* A cell with this for `awaits` holds nothing but the row of lengths for its key. */
enum { TALLY_HOLDER = 15 };

/* Times are ticks. */
struct cell {
    struct key key;
    uint64_t time, count, shortest, longest;
    int64_t sent, received, messages;
    uint32_t row; /* of lengths */
};

struct tally {
    struct cell *cells; /* the first matches no key, and takes what no memory was found for */
    uint16_t *index;    /* open addressing, four places a cell; 0 is empty */
    uint64_t (*lengths)[TALLY_LENGTHS];
    uint64_t last_length; /* in nanoseconds */
    uint32_t last_row;
    unsigned shift;
    uint32_t count, capacity;
    uint32_t rows, row_capacity;
    bool folded;
};

bool tally_create(struct tally *tally);
void tally_destroy(struct tally *tally);
void tally_clear(struct tally *tally);
struct cell *tally_search(struct tally *tally, struct key key);

HOT size_t tally_home(const struct tally *tally, struct key key)
{
    return hash_high(key.where ^ key.where >> 29 ^ hash_high(key.what)) >> tally->shift;
}

/* The cell for a key, or for a coarser one if memory is short. It lasts until the next call. */
HOT struct cell *tally_cell(struct tally *tally, struct key key)
{
    struct cell *cell = &tally->cells[tally->index[tally_home(tally, key)]];
    return LIKELY(key_equal(cell->key, key)) ? cell : tally_search(tally, key);
}

/* Enters the last call that was counted in its row of lengths. */
HOT void tally_flush(struct tally *tally)
{
    tally->lengths[tally->last_row][wire_length_class(tally->last_length)]++;
}

/*
 * Counts a call that returned. Its length is entered one call late: a store whose address has to
 * wait for the clock holds up every load behind it.
 */
HOT void tally_count(struct tally *tally, struct cell *cell, uint64_t duration)
{
    tally_flush(tally);
    tally->last_row = cell->row;
    tally->last_length = clock_nanoseconds(duration);
    cell->count++;
    if (UNLIKELY(duration < cell->shortest))
        cell->shortest = duration;
    if (UNLIKELY(duration > cell->longest))
        cell->longest = duration;
}
