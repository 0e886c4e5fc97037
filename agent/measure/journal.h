/*
 * One thread's single calls and bursts during one interval, in the order of time.
 *
 * While tracing it takes them all. Otherwise, and once a trace has no more room, it keeps the
 * weightiest: whenever it holds twice its quota it drops the lighter half and raises the bar.
 */
#pragma once

#include "measure/key.h"

/* Times are ticks. Its legs follow those of the entry before. */
struct entry {
    uint64_t since, until;
    int64_t sent, received;
    uint32_t legs;
    uint16_t cell;
    uint8_t weight; /* journal_weight() */
    bool counted;
};

struct journal {
    struct entry *entries;
    struct leg *legs;
    uint32_t count, capacity;
    uint32_t leg_count, leg_capacity;
    uint32_t new_legs;              /* the last legs, which wait for their entry */
    uint32_t settled, settled_legs; /* the part of a trace that is kept whatever follows */
    uint32_t quota;
    uint64_t bar; /* the least weight that is still worth an entry, in ticks */
    bool tracing;
};

/* Set when a trace is filling up; cleared by whoever empties it. */
INTERNAL atomic_bool journal_pressing;

/* Ticks on a scale with four steps to each power of two. */
HOT uint8_t journal_weight(uint64_t ticks)
{
    unsigned power = 63 - (unsigned)__builtin_clzll(ticks | 4);
    return (uint8_t)(4 * power + (ticks >> (power - 2) & 3));
}

void journal_reset(struct journal *journal, bool tracing, uint32_t quota, uint64_t bar);

/* Keeps only the `quota` weightiest of the entries that are not settled. */
void journal_thin(struct journal *journal, uint32_t quota);

bool journal_make_room(struct journal *journal);
bool journal_make_leg_room(struct journal *journal);

/* Adds a leg to the next entry. */
HOT void journal_add_leg(struct journal *journal, const struct leg *leg, uint8_t flags)
{
    if (UNLIKELY(journal->leg_count == journal->leg_capacity) && !journal_make_leg_room(journal))
        return;
    leg_copy(&journal->legs[journal->leg_count], leg);
    journal->legs[journal->leg_count++].flags = flags;
    journal->new_legs++;
}

/* Drops the legs of an entry that is not worth keeping after all. */
HOT void journal_skip(struct journal *journal)
{
    journal->leg_count -= journal->new_legs;
    journal->new_legs = 0;
}

HOT void journal_add(struct journal *journal, struct entry entry)
{
    bool crowded = journal->tracing ? journal->count % 4096 == 0
                                    : journal->count - journal->settled >= 2 * journal->quota;
    if (UNLIKELY(crowded || journal->count == journal->capacity) && !journal_make_room(journal)) {
        journal_skip(journal);
        return;
    }
    entry.legs = journal->new_legs;
    journal->new_legs = 0;
    journal->entries[journal->count++] = entry;
}
