#include "store/tuples.h"

#include "base/array.h"

#include <stdbool.h>
#include <string.h>

enum { FIRST_SLOTS = 256 };

static bool equal(const uint32_t *a, const uint32_t *b, size_t width)
{
    for (size_t i = 0; i < width; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* The slot that holds a tuple, or the free one where it belongs. */
static inline uint32_t *find(const struct tuples *tuples, const uint32_t *tuple)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < tuples->width; i++)
        hash = (hash + tuple[i]) * UINT64_C(0x9e3779b97f4a7c15);
    for (size_t i = hash >> (__builtin_clzll(tuples->slot_count) + 1);; i++) {
        uint32_t *slot = &tuples->slots[i & (tuples->slot_count - 1)];
        if (!*slot || equal(tuples_at(tuples, *slot - 1), tuple, tuples->width))
            return slot;
    }
}

static void grow(struct tuples *tuples)
{
    tuples->slot_count = tuples->slot_count ? 2 * tuples->slot_count : FIRST_SLOTS;
    free(tuples->slots);
    tuples->slots = array_zeroed(tuples->slot_count, sizeof *tuples->slots);
    tuples->words =
        array_resize(tuples->words, tuples->slot_count / 2 * tuples->width * sizeof *tuples->words);
    for (size_t number = 0; number < tuples->count; number++)
        *find(tuples, tuples_at(tuples, number)) = (uint32_t)number + 1;
}

uint32_t tuples_number(struct tuples *tuples, const uint32_t *tuple)
{
    if (tuples->next < tuples->count &&
        equal(tuples_at(tuples, tuples->next), tuple, tuples->width))
        return (uint32_t)tuples->next++;
    if (tuples->count == tuples->slot_count / 2)
        grow(tuples);
    uint32_t *slot = find(tuples, tuple);
    if (!*slot) {
        memcpy(tuples->words + tuples->count * tuples->width, tuple, tuples->width * sizeof *tuple);
        *slot = (uint32_t)++tuples->count;
    }
    tuples->next = *slot;
    return *slot - 1;
}

void tuples_clear(struct tuples *tuples)
{
    /* One large set must not make each later clearing slow. */
    if (tuples->slot_count > FIRST_SLOTS && tuples->count < tuples->slot_count / 16)
        tuples_free(tuples);
    else if (tuples->count)
        memset(tuples->slots, 0, tuples->slot_count * sizeof *tuples->slots);
    tuples->count = 0;
}

void tuples_free(struct tuples *tuples)
{
    free(tuples->words);
    free(tuples->slots);
    *tuples = (struct tuples){.width = tuples->width};
}
