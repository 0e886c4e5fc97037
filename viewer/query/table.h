/* A table of values with labelled rows and columns, from a query or from a statistics file. */
#pragma once

#include "query/spec.h"

enum { TABLE_MAX_VALUES = 1 << 26 };

struct table_axis {
    size_t count;
    struct spec_axis split;
    int64_t *values; /* malloc'ed; split.count for each position */
    char **labels;   /* a stb_ds array of malloc'ed text, if they do not come from `values` */
};

/* A table owns its arrays and borrows the catalog. */
struct table {
    char title[SPEC_TITLE_SIZE];
    enum statistic statistic;
    struct table_axis rows, columns;

    /* Row after row, malloc'ed, for each statistic that was asked for. NAN is unknown. */
    double *values[STATISTICS];

    /* Likewise, whether each value of `statistic` is an estimate; NULL if none is. */
    bool *estimates;

    const struct catalog *catalog;
    int64_t from, to; /* the range that it covers */
    int bins;
};

static inline double table_value(const struct table *table, enum statistic statistic, size_t row,
                                 size_t column)
{
    return table->values[statistic][row * table->columns.count + column];
}

/*
 * The one rule for marking a value with "~": its estimated part could change the three digits that
 * are shown. A shortest or longest call is all estimate if it is only a bound.
 */
static inline bool table_is_estimate(double value, double estimated)
{
    return estimated > value / 1000;
}

static inline bool table_estimated(const struct table *table, size_t row, size_t column)
{
    return table->estimates && table->estimates[row * table->columns.count + column];
}

/* The value of the `part`th dimension of an axis at a position. */
static inline int64_t table_key(const struct table_axis *axis, size_t position, int part)
{
    return axis->values[position * (size_t)axis->split.count + (size_t)part];
}

static inline int64_t table_last_key(const struct table_axis *axis, size_t position)
{
    return table_key(axis, position, axis->split.count - 1);
}

/* Takes the index of a value. */
void table_mark_estimate(struct table *table, size_t cell);

/* The time at which a bin begins. */
int64_t table_bin_edge(const struct table *table, int64_t bin);

/* The label of a row or column, its parts joined by ':'. Returns `label`. */
const char *table_label(const struct table *table, const struct table_axis *axis, size_t position,
                        char label[DIMENSION_LABEL_SIZE]);

void table_free(struct table *table);
