#include "query/table.h"

#include "base/array.h"
#include "base/text.h"
#include "base/utf8.h"

#include <stdio.h>

void table_mark_estimate(struct table *table, size_t cell)
{
    if (!table->estimates)
        table->estimates = array_zeroed(table->rows.count * table->columns.count, sizeof(bool));
    table->estimates[cell] = true;
}

int64_t table_bin_edge(const struct table *table, int64_t bin)
{
    int64_t length = table->to - table->from, bins = MAX(table->bins, 1);
    return table->from + length / bins * bin + length % bins * bin / bins;
}

static const char *label_bin(const struct table *table, int64_t bin, char *label)
{
    int64_t edge = table_bin_edge(table, bin + 1) - table->catalog->origin;
    bool finer_than_six_decimals = (table->to - table->from) / MAX(table->bins, 1) < 1000;
    snprintf(label, DIMENSION_LABEL_SIZE, "%.*f", finer_than_six_decimals ? 9 : 6,
             (double)edge / 1e9);
    return label;
}

const char *table_label(const struct table *table, const struct table_axis *axis, size_t position,
                        char label[DIMENSION_LABEL_SIZE])
{
    snprintf(label, DIMENSION_LABEL_SIZE, "%s", axis->labels ? axis->labels[position] : "all");
    size_t length = 0;
    for (int i = 0; !axis->labels && i < axis->split.count && length < DIMENSION_LABEL_SIZE; i++) {
        char part[DIMENSION_LABEL_SIZE];
        enum dimension dimension = axis->split.dimensions[i];
        int64_t value = table_key(axis, position, i);
        length += (size_t)snprintf(
            label + length, DIMENSION_LABEL_SIZE - length, "%s%s", i ? ":" : "",
            dimension == DIMENSION_BIN ? label_bin(table, value, part)
                                       : dimension_label(table->catalog, dimension, value, part));
    }
    return utf8_clean(label);
}

static void free_axis(struct table_axis *axis)
{
    text_free_all(axis->labels);
    free(axis->values);
}

void table_free(struct table *table)
{
    free_axis(&table->rows);
    free_axis(&table->columns);
    for (int statistic = 0; statistic < STATISTICS; statistic++)
        free(table->values[statistic]);
    free(table->estimates);
    *table = (struct table){0};
}
