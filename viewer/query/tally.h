/*
 * The sums of a query while it runs: for each group (a distinct value of all the table's dimensions
 * but time), each bin and each measure. Private to this folder.
 */
#pragma once

#include "query/query.h"
#include "store/tuples.h"
#include "wire/array.h"

enum { TALLY_MAX_DIMENSIONS = 2 * SPEC_MAX_JOINED, TALLY_LEFT_OUT = -1 };

struct tally {
    const struct catalog *catalog;

    /* The rows' dimensions, then the columns', without the bin. */
    enum dimension dimensions[TALLY_MAX_DIMENSIONS];
    struct tuples groups;
    struct filter *process_filters, *key_filters; /* ordered by dimension */
    bool without_running;

    int measure_count;
    enum wire_measure measures[WIRE_MEASURES];

    int bins; /* 1 for a table that is not split by time */
    double bins_a_nanosecond;
    int64_t *edges;  /* one more than bins */
    double **sums;   /* for each bin, a stb_ds array: group after group, the measures of each */
    double *scratch; /* one for each edge */
    bool estimated;
};

/* The group of a cell, or TALLY_LEFT_OUT if the table or a filter leaves it out. */
ptrdiff_t tally_group(struct tally *tally, uint32_t process, const struct wire_key *key);

/* Whether the filters let anything of a process through. */
bool tally_takes_process(const struct tally *tally, uint32_t process);

/* Gives a bin room for every group so far. */
void tally_widen(struct tally *tally, int bin);

/* Adds the tally's measures of `values`, which is indexed by enum wire_measure. */
static inline void tally_add(struct tally *tally, ptrdiff_t group, int bin, const int64_t *values)
{
    if (group * tally->measure_count >= arrlen(tally->sums[bin]))
        tally_widen(tally, bin);
    double *sum = tally->sums[bin] + group * tally->measure_count;
    for (int i = 0; i < tally->measure_count; i++) {
        enum wire_measure measure = tally->measures[i];
        double value = (double)values[measure];
        if (measure == WIRE_SHORTEST)
            sum[i] = value > 0 && (sum[i] == 0 || value < sum[i]) ? value : sum[i];
        else if (measure == WIRE_LONGEST)
            sum[i] = MAX(sum[i], value);
        else
            sum[i] += value;
    }
}

/* The bin that holds a time: -1 before the first, `bins` after the last. */
static inline int tally_bin(const struct tally *tally, int64_t time)
{
    const int64_t *edges = tally->edges;
    if (time < edges[0])
        return -1;
    if (time >= edges[tally->bins])
        return tally->bins;
    int bin = MIN((int)((double)(time - edges[0]) * tally->bins_a_nanosecond), tally->bins - 1);
    while (time < edges[bin])
        bin--;
    while (time >= edges[bin + 1])
        bin++;
    return bin;
}

/* Shares out a sample that reaches over an edge. `cells` is one of the batch's tables. */
void tally_spread(struct tally *tally, const struct wire_batch *batch,
                  const struct wire_sample *sample, const struct wire_cell *cells,
                  struct wire_range range);

/* Orders the groups into the rows and columns of a table whose range and axes' splits are set. */
bool tally_lay_out(const struct tally *tally, unsigned statistics, struct table *table,
                   struct error *error);
