#include "store/merge.h"

#include "base/array.h"
#include "store/tuples.h"

#include <string.h>

enum { KEY_WORDS = sizeof(struct wire_key) / sizeof(uint32_t) };

struct merge {
    const struct wire_batch *batch;
    struct wire_batch *merged;
    struct wire_sample *sum;           /* of the current process */
    struct tuples keys[WIRE_TABLES];   /* that it has so far */
    struct wire_key kept[WIRE_TABLES]; /* the bits of a key that each table keeps */
    uint32_t *moved;                   /* where each cell of the current sample went */
};

/* Merges a row into the sum's row for `key`, and returns the index of that. */
static inline uint32_t add_row(struct merge *merge, enum wire_table table,
                               const uint32_t key[KEY_WORDS], const void *row)
{
    struct wire_range *range = wire_range_of(merge->sum, table);
    uint32_t index = range->first + tuples_number(&merge->keys[table], key);
    if (index == range->first + range->count) {
        struct wire_rows rows = wire_batch_resize(merge->merged, table, index + 1);
        memcpy(memcpy(wire_row(rows, index), row, rows.size), key, sizeof(struct wire_key));
        range->count++;
    } else if (wire_layouts[table].row == WIRE_ROW_CELL) {
        wire_cell_add(wire_row(wire_batch_rows(merge->merged, table), index), row);
    } else if (wire_layouts[table].row == WIRE_ROW_READING) {
        wire_reading_add(wire_row(wire_batch_rows(merge->merged, table), index), row);
    }
    return index;
}

/* Adds rows to a table, under as much of their keys as that keeps. */
static void add_rows(struct merge *merge, enum wire_table table, struct wire_rows rows,
                     struct wire_range range)
{
    uint32_t key[KEY_WORDS], kept[KEY_WORDS], empty[KEY_WORDS];
    memcpy(kept, &merge->kept[table], sizeof kept);
    memcpy(empty, &WIRE_EMPTY_KEY, sizeof empty);
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
        memcpy(key, wire_row(rows, i), sizeof key);
        for (int word = 0; word < KEY_WORDS; word++)
            key[word] = (key[word] & kept[word]) | (empty[word] & ~kept[word]);
        uint32_t index = add_row(merge, table, key, wire_row(rows, i));
        if (table == WIRE_CELLS)
            arrput(merge->moved, index);
    }
}

static void add_sample(struct merge *merge, const struct wire_sample *sample)
{
    struct wire_sample *sum = merge->sum;
    arrclear(merge->moved);
    for (int table = WIRE_SAMPLES + 1; table < WIRE_TABLES; table++) {
        if (wire_layouts[table].owner != WIRE_SAMPLES)
            continue;
        struct wire_range range = *wire_range_of(sample, table);
        if (wire_layouts[table].merging <= WIRE_DERIVED)
            add_rows(merge, table, wire_batch_rows(merge->batch, table), range);
        else if (wire_layouts[table].merging == WIRE_IN_ORDER)
            wire_range_of(sum, table)->count +=
                wire_batch_copy(merge->merged, merge->batch, table, range, WIRE_ALL_TABLES).count;
    }
    for (uint32_t i = sum->spans.count - sample->spans.count; i < sum->spans.count; i++) {
        uint32_t *cell = &merge->merged->spans[sum->spans.first + i].cell;
        *cell = merge->moved[*cell - sample->cells.first];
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
    struct wire_batch sorted = {0};
    qsort_r(spans, range.count, sizeof *spans, compare_spans, merged->cells);
    for (uint32_t i = 0; i < range.count; i++) {
        spans[i].legs = wire_batch_copy(&sorted, merged, WIRE_LEGS, spans[i].legs, 0);
        spans[i].legs.first += first_leg;
    }
    if (sorted.legs)
        memcpy(merged->legs + first_leg, sorted.legs, arrlenu(sorted.legs) * sizeof *sorted.legs);
    wire_batch_free(&sorted);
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
    unsigned latest = 0;
    for (int table = 0; table < WIRE_TABLES; table++) {
        latest |= wire_layouts[table].merging == WIRE_OF_LATEST ? WIRE_BIT(table) : 0;
        tuples_clear(&merge->keys[table]);
    }
    struct wire_sample *sum = wire_batch_append(merged, merge->batch, samples[count - 1], latest);
    merge->sum = sum;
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
    for (int table = WIRE_SAMPLES + 1; table < WIRE_TABLES; table++)
        if (wire_layouts[table].merging == WIRE_DERIVED && !wire_range_of(sum, table)->count)
            add_rows(merge, table, wire_batch_rows(merged, WIRE_CELLS), sum->cells);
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
    for (int table = 0; table < WIRE_TABLES; table++) {
        merge.keys[table].width = KEY_WORDS;
        for (size_t i = 0; i < COUNT_OF(wire_key_columns); i++)
            if (wire_layouts[table].kept & WIRE_BIT(WIRE_MEASURES + i))
                memset((char *)&merge.kept[table] + wire_key_columns[i].offset, 0xff,
                       wire_key_columns[i].width);
    }
    wire_batch_clear(merged);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end]->process == order[first]->process)
            end++;
        merge_process(&merge, order + first, end - first);
    }
    for (int table = 0; table < WIRE_TABLES; table++)
        tuples_free(&merge.keys[table]);
    arrfree(merge.moved);
    free(order);
}
