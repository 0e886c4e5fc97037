/* Turns the groups of a query into the ordered rows and columns of a table. */
#include "query/sums.h"

#include "base/array.h"
#include "base/human.h"

#include <math.h>
#include <string.h>

/* An axis on its way into the table. Its entries are each of its own tuples in each of its bins. */
struct side {
    const struct catalog *catalog;
    struct table_axis *axis;
    struct tuples tuples;
    size_t bins;
    uint32_t *tuple_of_group;
    uint32_t *position_of_entry;
};

/* Finds the side's tuples among the groups, where they start at word `first`. */
static struct side side_open(const struct sums *sums, struct table_axis *axis, size_t first)
{
    struct side side = {.catalog = sums->catalog, .axis = axis, .bins = 1};
    for (int i = 0; i < axis->split.count; i++) {
        if (axis->split.dimensions[i] == DIMENSION_BIN)
            side.bins = (size_t)sums->bins;
        else
            side.tuples.width++;
    }
    if (side.tuples.width == 0)
        tuples_number(&side.tuples, &(uint32_t){0});
    side.tuple_of_group = array_zeroed(sums->groups.count, sizeof *side.tuple_of_group);
    for (size_t group = 0; group < sums->groups.count; group++)
        side.tuple_of_group[group] =
            tuples_number(&side.tuples, tuples_at(&sums->groups, group) + first);
    axis->count = side.tuples.count * side.bins;
    return side;
}

static void side_close(struct side *side)
{
    tuples_free(&side->tuples);
    free(side->tuple_of_group);
    free(side->position_of_entry);
}

static void entry_values(const struct side *side, size_t entry, int64_t *values)
{
    const struct spec_axis *split = &side->axis->split;
    const uint32_t *tuple = tuples_at(&side->tuples, entry / side->bins);
    for (int i = 0; i < split->count; i++) {
        if (split->dimensions[i] == DIMENSION_BIN)
            values[i] = (int64_t)(entry % side->bins);
        else if (tuple)
            values[i] = (int32_t)*tuple++;
    }
}

static int compare_values(const struct catalog *catalog, enum dimension dimension, int64_t a,
                          int64_t b)
{
    int order = 0;
    if (dimension == DIMENSION_TYPE && MIN(a, b) < WIRE_FIRST_ID) {
        order = COMPARE(b, a);
    } else if (dimension == DIMENSION_TYPE) {
        order = strcmp(catalog_type_name(catalog, (uint32_t)a),
                       catalog_type_name(catalog, (uint32_t)b));
    } else if (dimension == DIMENSION_PROCESS) {
        order = catalog_compare_processes(&(uint32_t){a}, &(uint32_t){b}, (void *)catalog);
    }
    return order ? order : COMPARE(a, b);
}

/* While the entries are sorted, the axis holds their values unsorted. */
static int compare_entries(const void *a, const void *b, void *context)
{
    const struct side *side = context;
    const struct table_axis *axis = side->axis;
    for (int i = 0; i < axis->split.count; i++) {
        int64_t x = table_key(axis, *(const uint32_t *)a, i);
        int64_t y = table_key(axis, *(const uint32_t *)b, i);
        if (x != y)
            return compare_values(side->catalog, axis->split.dimensions[i], x, y);
    }
    return 0;
}

static void side_order(struct side *side)
{
    struct table_axis *axis = side->axis;
    size_t width = (size_t)axis->split.count;
    uint32_t *entries = array_zeroed(axis->count, sizeof *entries);
    axis->values = array_zeroed(axis->count * width, sizeof *axis->values);
    for (size_t entry = 0; entry < axis->count; entry++) {
        entries[entry] = (uint32_t)entry;
        entry_values(side, entry, axis->values + entry * width);
    }
    qsort_r(entries, axis->count, sizeof *entries, compare_entries, side);

    side->position_of_entry = array_zeroed(axis->count, sizeof *side->position_of_entry);
    for (size_t position = 0; position < axis->count; position++) {
        side->position_of_entry[entries[position]] = (uint32_t)position;
        entry_values(side, entries[position], axis->values + position * width);
    }
    free(entries);
}

static size_t side_position(const struct side *side, size_t group, size_t bin)
{
    return side
        ->position_of_entry[side->tuple_of_group[group] * side->bins + (side->bins > 1 ? bin : 0)];
}

/* Where a measure stands among the sums of a group. */
static size_t slot_of(const struct sums *sums, enum wire_measure measure)
{
    size_t slot = 0;
    while (sums->measures[slot] != measure)
        slot++;
    return slot;
}

/* How much of a value is an estimate. `at` is where its group starts in the bin. */
static double estimated_part(const struct sums *sums, enum statistic statistic, size_t bin,
                             size_t at, double value)
{
    const double *bounds = sums->of_bin[sums->bins + bin];
    if (statistic == STATISTIC_WAIT || statistic == STATISTIC_GUESSED)
        return sums->sketch ? value : sums->of_bin[bin][at + slot_of(sums, WIRE_GUESSED)];
    bool extreme = statistic == STATISTIC_SHORTEST || statistic == STATISTIC_LONGEST;
    return extreme && at < arrlenu(bounds) &&
                   bounds[at + slot_of(sums, (enum wire_measure)statistic)] == value
               ? value
               : 0;
}

static void fill(const struct sums *sums, const struct side *rows, const struct side *columns,
                 enum statistic statistic, struct table *table)
{
    enum { BINS_AT_A_TIME = 8 }; /* one cache line of a row, from as many arrays as stay cached */
    bool derived = statistic >= STATISTIC_AVERAGE, average = statistic == STATISTIC_AVERAGE;
    size_t slot = slot_of(sums, derived ? WIRE_TIME : (enum wire_measure)statistic);
    size_t count_slot = derived ? slot_of(sums, WIRE_COUNT) : slot;
    size_t stride = (size_t)sums->measure_count, bins = (size_t)sums->bins;

    size_t size = rows->axis->count * columns->axis->count;
    double *values = table->values[statistic] = array_zeroed(size, sizeof *values);
    for (size_t i = 0; (derived || wire_measures[statistic].rule != WIRE_SUM) && i < size; i++)
        values[i] = NAN;
    bool marking = statistic == table->statistic && statistic != STATISTIC_TIME;
    for (size_t first = 0; first < bins; first += BINS_AT_A_TIME) {
        for (size_t group = 0; group < sums->groups.count; group++) {
            for (size_t bin = first; bin < MIN(first + BINS_AT_A_TIME, bins); bin++) {
                const double *of_bin = sums->of_bin[bin];
                size_t at = group * stride;
                if (at >= arrlenu(of_bin) || of_bin[at + count_slot] == 0)
                    continue;
                size_t cell = side_position(rows, group, bin) * columns->axis->count +
                              side_position(columns, group, bin);
                double value = values[cell] =
                    average ? of_bin[at + slot] / of_bin[at + count_slot] : of_bin[at + slot];
                if (marking &&
                    table_is_estimate(value, estimated_part(sums, statistic, bin, at, value)))
                    table_mark_estimate(table, cell);
            }
        }
    }
}

bool sums_lay_out(const struct sums *sums, unsigned statistics, struct table *table,
                  struct error *error)
{
    struct side rows = side_open(sums, &table->rows, 0);
    struct side columns = side_open(sums, &table->columns, rows.tuples.width);
    bool fits = (double)table->rows.count * (double)table->columns.count <= TABLE_MAX_VALUES;
    if (fits) {
        side_order(&rows);
        side_order(&columns);
        for (enum statistic statistic = 0; statistic < STATISTICS; statistic++)
            if (statistics & WIRE_BIT(statistic))
                fill(sums, &rows, &columns, statistic, table);
    } else {
        error_write(error,
                    "table '%s' has %s rows and %s columns, more than %s values; filter it, or "
                    "list only the pairs that occur, as in rank:peer/all/count",
                    table->title, human_integer((int64_t)table->rows.count).text,
                    human_integer((int64_t)table->columns.count).text,
                    human_integer(TABLE_MAX_VALUES).text);
    }
    side_close(&rows);
    side_close(&columns);
    return fits;
}
