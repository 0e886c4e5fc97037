/* A row of time bins as a few lines of text. */
#pragma once

#include "query/table.h"

#include <stdio.h>

enum { HISTOGRAM_HEIGHT = 4, HISTOGRAM_LINES = HISTOGRAM_HEIGHT + 1 };

struct histogram {
    const double *values; /* NAN is unknown */
    size_t count;
    double top; /* the value of a full column */
    const char *top_label;
    int64_t from, to; /* from the start of the run */
};

/* Bins that outnumber the columns share one, which shows their mean. */
void histogram_write(FILE *out, const struct histogram *histogram);

/* Draws each column of a statistics file's table of time bins, or their sum if there are many. */
void histogram_write_table(FILE *out, const struct table *table);
