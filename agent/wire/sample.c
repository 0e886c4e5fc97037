#include "wire/sample.h"

#include "base/array.h"

#include <string.h>

#define EACH_TABLE(action, batch)                                                                  \
    do {                                                                                           \
        action((batch)->samples);                                                                  \
        action((batch)->cells);                                                                    \
        action((batch)->briefs);                                                                   \
        action((batch)->lengths);                                                                  \
        action((batch)->spans);                                                                    \
        action((batch)->legs);                                                                     \
        action((batch)->states);                                                                   \
        action((batch)->pending);                                                                  \
    } while (0)

void wire_batch_clear(struct wire_batch *batch)
{
    EACH_TABLE(arrclear, batch);
}

void wire_batch_free(struct wire_batch *batch)
{
    EACH_TABLE(arrfree, batch);
}

/* Copies the rows of `range` from one array to the end of another, and points it at the copies. */
#define MOVE_RANGE(to, from, range, wanted)                                                        \
    do {                                                                                           \
        uint32_t first = (range).first, count = (wanted) ? (range).count : 0;                      \
        (range) = (struct wire_range){(uint32_t)arrlenu(to), count};                               \
        if (count)                                                                                 \
            memcpy(arraddnptr(to, count), (from) + first, count * sizeof *(to));                   \
    } while (0)

struct wire_sample *wire_batch_append(struct wire_batch *batch, const struct wire_batch *from,
                                      const struct wire_sample *sample, unsigned tables)
{
    struct wire_sample copy = *sample;
    MOVE_RANGE(batch->cells, from->cells, copy.cells, tables & WIRE_BIT(WIRE_CELLS));
    MOVE_RANGE(batch->briefs, from->briefs, copy.briefs, tables & WIRE_BIT(WIRE_BRIEFS));
    MOVE_RANGE(batch->lengths, from->lengths, copy.lengths, tables & WIRE_BIT(WIRE_LENGTHS));
    MOVE_RANGE(batch->spans, from->spans, copy.spans, tables & WIRE_BIT(WIRE_SPANS));
    MOVE_RANGE(batch->states, from->states, copy.states, tables & WIRE_BIT(WIRE_STATES));
    for (uint32_t i = 0; i < copy.spans.count; i++) {
        struct wire_span *span = &batch->spans[copy.spans.first + i];
        span->cell += copy.cells.first - sample->cells.first;
        MOVE_RANGE(batch->legs, from->legs, span->legs, tables & WIRE_BIT(WIRE_LEGS));
    }
    for (uint32_t i = 0; i < copy.states.count; i++) {
        struct wire_state *state = &batch->states[copy.states.first + i];
        MOVE_RANGE(batch->pending, from->pending, state->pending, tables & WIRE_BIT(WIRE_PENDING));
    }
    arrput(batch->samples, copy);
    return &arrlast(batch->samples);
}

void wire_cell_add(struct wire_cell *sum, const struct wire_cell *cell)
{
    for (int measure = 0; measure < WIRE_MEASURES; measure++) {
        int64_t *total = &sum->value[measure], value = cell->value[measure];
        if (measure == WIRE_SHORTEST)
            *total = value && (!*total || value < *total) ? value : *total;
        else if (measure == WIRE_LONGEST)
            *total = value > *total ? value : *total;
        else
            *total = *total + value < WIRE_MAX_VALUE ? *total + value : WIRE_MAX_VALUE;
    }
}
