#include "store/merge.h"

#include "base/array.h"
#include "store/tuples.h"

#include <string.h>

enum { KEY_WORDS = sizeof(struct wire_key) / sizeof(uint32_t) };

/* One of the merged sample's tables of cells. */
struct sums {
    struct wire_cell **cells;
    uint32_t first;
    struct tuples keys;
};

struct merge {
    const struct wire_batch *batch;
    struct wire_batch *merged;
    struct sums cells, briefs, lengths;
    uint32_t *moved; /* where each cell of the current sample went */
};

static void sums_open(struct sums *sums, struct wire_cell **cells)
{
    sums->cells = cells;
    sums->first = (uint32_t)arrlenu(*cells);
    sums->keys.width = KEY_WORDS;
    tuples_clear(&sums->keys);
}

/* Adds the measures of `cell` under `key`, and returns the index of the sum. */
static uint32_t sums_add(struct sums *sums, const struct wire_key *key,
                         const struct wire_cell *cell)
{
    uint32_t words[KEY_WORDS];
    memcpy(words, key, sizeof words);
    uint32_t index = sums->first + tuples_number(&sums->keys, words);
    if (index == arrlenu(*sums->cells))
        arrput(*sums->cells, (struct wire_cell){.key = *key});
    wire_cell_add(&(*sums->cells)[index], cell);
    return index;
}

static struct wire_range sums_range(const struct sums *sums)
{
    return (struct wire_range){sums->first, (uint32_t)sums->keys.count};
}

static void add_briefs(struct merge *merge, const struct wire_cell *cells, struct wire_range range)
{
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        struct wire_key key = WIRE_EMPTY_KEY;
        key.thread = cells[i].key.thread;
        key.kind = cells[i].key.kind;
        sums_add(&merge->briefs, &key, &cells[i]);
    }
}

static struct wire_range copy_legs(struct wire_leg **to, const struct wire_leg *from,
                                   struct wire_range range)
{
    struct wire_range copy = {(uint32_t)arrlenu(*to), range.count};
    for (uint32_t i = range.first; i < range.first + range.count; i++)
        arrput(*to, from[i]);
    return copy;
}

static void add_sample(struct merge *merge, const struct wire_sample *sample)
{
    const struct wire_batch *batch = merge->batch;
    arrclear(merge->moved);
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        const struct wire_cell *cell = &batch->cells[sample->cells.first + i];
        uint32_t index = sums_add(&merge->cells, &cell->key, cell);
        arrput(merge->moved, index);
    }
    for (uint32_t i = 0; i < sample->lengths.count; i++) {
        const struct wire_cell *cell = &batch->lengths[sample->lengths.first + i];
        sums_add(&merge->lengths, &cell->key, cell);
    }
    add_briefs(merge, batch->briefs, sample->briefs);

    for (uint32_t i = 0; i < sample->spans.count; i++) {
        struct wire_span span = batch->spans[sample->spans.first + i];
        if (span.cell - sample->cells.first >= sample->cells.count)
            continue;
        span.cell = merge->moved[span.cell - sample->cells.first];
        span.legs = copy_legs(&merge->merged->legs, batch->legs, span.legs);
        arrput(merge->merged->spans, span);
    }
}

static int compare_spans(const void *a, const void *b, void *cells)
{
    const struct wire_span *x = a, *y = b;
    const struct wire_cell *cell = cells;
    int threads = cell[x->cell].key.thread - cell[y->cell].key.thread;
    return threads ? threads : COMPARE(x->begin, y->begin);
}

/* Puts the spans of several samples back in order, and their legs with them. */
static void order_spans(struct wire_batch *merged, struct wire_range range)
{
    struct wire_span *spans = merged->spans + range.first;
    uint32_t first_leg = spans[0].legs.first;
    struct wire_leg *legs = NULL;
    qsort_r(spans, range.count, sizeof *spans, compare_spans, merged->cells);
    for (uint32_t i = 0; i < range.count; i++) {
        spans[i].legs = copy_legs(&legs, merged->legs, spans[i].legs);
        spans[i].legs.first += first_leg;
    }
    if (legs)
        memcpy(merged->legs + first_leg, legs, arrlenu(legs) * sizeof *legs);
    arrfree(legs);
}

static bool spans_ordered(const struct wire_batch *merged, struct wire_range range)
{
    for (uint32_t i = range.first + 1; i < range.first + range.count; i++)
        if (compare_spans(&merged->spans[i - 1], &merged->spans[i], merged->cells) > 0)
            return false;
    return true;
}

static void merge_process(struct merge *merge, const struct wire_sample *const *samples,
                          size_t count)
{
    struct wire_batch *merged = merge->merged;
    unsigned latest = WIRE_BIT(WIRE_STATES) | WIRE_BIT(WIRE_PENDING);
    struct wire_sample *sum = wire_batch_append(merged, merge->batch, samples[count - 1], latest);
    sums_open(&merge->cells, &merged->cells);
    sums_open(&merge->briefs, &merged->briefs);
    sums_open(&merge->lengths, &merged->lengths);

    uint8_t traced = WIRE_SAMPLE_TRACED;
    for (size_t i = 0; i < count; i++) {
        add_sample(merge, samples[i]);
        sum->begin = MIN(sum->begin, samples[i]->begin);
        sum->end = MAX(sum->end, samples[i]->end);
        sum->flags |= samples[i]->flags;
        traced &= samples[i]->flags;
    }
    sum->flags = (sum->flags & ~WIRE_SAMPLE_TRACED) | traced;
    sum->end = MAX(sum->end, sum->begin);

    sum->cells = sums_range(&merge->cells);
    sum->lengths = sums_range(&merge->lengths);
    if (merge->briefs.keys.count == 0)
        add_briefs(merge, merged->cells, sum->cells);
    sum->briefs = sums_range(&merge->briefs);
    sum->spans.count = (uint32_t)arrlenu(merged->spans) - sum->spans.first;
    if (!spans_ordered(merged, sum->spans))
        order_spans(merged, sum->spans);
}

/* By process, and within one as they stand in the batch. */
static int compare_samples(const void *a, const void *b)
{
    const struct wire_sample *x = *(const struct wire_sample *const *)a;
    const struct wire_sample *y = *(const struct wire_sample *const *)b;
    return x->process != y->process ? COMPARE(x->process, y->process) : COMPARE(x, y);
}

void merge_samples(struct wire_batch *merged, const struct wire_batch *batch)
{
    size_t count = arrlenu(batch->samples);
    const struct wire_sample **order = array_zeroed(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = &batch->samples[i];
    qsort(order, count, sizeof *order, compare_samples);

    struct merge merge = {.batch = batch, .merged = merged};
    wire_batch_clear(merged);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end]->process == order[first]->process)
            end++;
        merge_process(&merge, order + first, end - first);
    }
    tuples_free(&merge.cells.keys);
    tuples_free(&merge.briefs.keys);
    tuples_free(&merge.lengths.keys);
    arrfree(merge.moved);
    free(order);
}
