#include "measure/journal.h"

#include "measure/budget.h"

enum {
    FIRST_CAPACITY = 16,
    TRACE_CAPACITY = 1 << 18, /* 130 ms at two million calls a second */
    LEG_CAPACITY = 1 << 13,
    TRACE_LEG_CAPACITY = 1 << 19,
    PRESSING = 1 << 14,
    RESERVE = 512, /* the end of a full trace, where the longest of the calls that follow go */
};

atomic_bool journal_pressing;

void journal_reset(struct journal *journal, bool tracing, uint32_t quota, uint64_t bar)
{
    journal->count = journal->leg_count = journal->new_legs = 0;
    journal->settled = journal->settled_legs = 0;
    journal->tracing = tracing;
    journal->quota = quota;
    journal->bar = bar;
}

/* The least number of ticks that weighs more than `weight`. */
static uint64_t ticks_above(unsigned weight)
{
    unsigned next = weight + 1 < 8 ? 8 : weight + 1;
    return next > UINT8_MAX ? UINT64_MAX : (uint64_t)(4 + next % 4) << (next / 4 - 2);
}

void journal_thin(struct journal *journal, uint32_t quota)
{
    if (journal->count - journal->settled <= quota)
        return;
    uint32_t of_weight[UINT8_MAX + 1] = {0};
    for (uint32_t i = journal->settled; i < journal->count; i++)
        of_weight[journal->entries[i].weight]++;
    unsigned edge = UINT8_MAX;
    for (; of_weight[edge] <= quota; edge--)
        quota -= of_weight[edge];

    /* Of equal entries the first are kept, so that ranks in step keep the same iterations. */
    uint32_t kept = journal->settled, from = journal->settled_legs, to = from;
    for (uint32_t i = journal->settled; i < journal->count; i++) {
        struct entry entry = journal->entries[i];
        if (entry.weight > edge || (entry.weight == edge && quota > 0)) {
            quota -= entry.weight == edge;
            journal->entries[kept++] = entry;
            for (uint32_t leg = 0; leg < entry.legs; leg++)
                journal->legs[to++] = journal->legs[from + leg];
        }
        from += entry.legs;
    }
    while (from < journal->leg_count)
        journal->legs[to++] = journal->legs[from++];
    journal->count = kept;
    journal->leg_count = to;
    if (ticks_above(edge) > journal->bar)
        journal->bar = ticks_above(edge);
}

/* Doubles an array, up to `most` elements. Returns NULL if it cannot. */
static void *grow(void *array, uint32_t *capacity, size_t size, uint32_t most)
{
    uint32_t larger = *capacity ? 2 * *capacity : FIRST_CAPACITY;
    array =
        larger <= most ? budget_grow(array, *capacity * size, larger * size, NEED_DETAIL) : NULL;
    if (array)
        *capacity = larger;
    return array;
}

static void stop_tracing(struct journal *journal)
{
    journal->tracing = false;
    journal->settled = journal->count > RESERVE ? journal->count - RESERVE : 0;
    journal->settled_legs = journal->leg_count - journal->new_legs;
    for (uint32_t i = journal->settled; i < journal->count; i++)
        journal->settled_legs -= journal->entries[i].legs;
    journal_thin(journal, journal->quota);
    STORE(journal_pressing, true);
}

bool journal_make_room(struct journal *journal)
{
    if (!journal->tracing && journal->count - journal->settled >= 2 * journal->quota)
        journal_thin(journal, journal->quota);
    if (journal->count >= PRESSING || journal->leg_count >= 2 * PRESSING)
        STORE(journal_pressing, true);
    if (journal->count < journal->capacity)
        return true;

    struct entry *entries =
        grow(journal->entries, &journal->capacity, sizeof *entries, TRACE_CAPACITY);
    if (entries)
        journal->entries = entries;
    else if (journal->tracing)
        stop_tracing(journal);
    else
        journal_thin(journal, (journal->count - journal->settled) / 2);
    return journal->count < journal->capacity;
}

bool journal_make_leg_room(struct journal *journal)
{
    struct leg *legs = grow(journal->legs, &journal->leg_capacity, sizeof *legs,
                            journal->tracing ? TRACE_LEG_CAPACITY : LEG_CAPACITY);
    if (legs)
        journal->legs = legs;
    else if (journal->tracing)
        stop_tracing(journal);
    return journal->leg_count < journal->leg_capacity;
}
