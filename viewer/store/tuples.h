/*
 * Numbers distinct tuples of 32-bit words in the order of their first appearance. This is the inner
 * loop of every query and summary, where stb_ds's general hash costs several times as much.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Set `width`, and the rest to zero. */
struct tuples {
    size_t width; /* words in a tuple; may be 0 */
    size_t count;
    uint32_t *words;
    uint32_t *slots; /* a tuple's number plus one, or 0 */
    size_t slot_count;
    size_t next; /* after the last one found: batch after batch repeats the same order */
};

/* The number of a tuple; `count` as it was before the call if the tuple is new. */
uint32_t tuples_number(struct tuples *tuples, const uint32_t *tuple);

static inline const uint32_t *tuples_at(const struct tuples *tuples, size_t number)
{
    return tuples->words + number * tuples->width;
}

void tuples_clear(struct tuples *tuples);
void tuples_free(struct tuples *tuples);
