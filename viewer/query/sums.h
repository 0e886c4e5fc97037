/*
 * The sums of a query while it runs: for each group (a distinct value of all the table's dimensions
 * but time), each bin and each measure. Private to this folder.
 */
#pragma once

#include "base/array.h"
#include "query/table.h"
#include "store/recording.h"
#include "store/tuples.h"

enum { SUMS_MAX_DIMENSIONS = 2 * SPEC_MAX_JOINED, SUMS_LEFT_OUT = -1, SUMS_ACROSS = -2 };

struct sums {
    const struct catalog *catalog;

    /* The rows' dimensions, then the columns', without the bin. */
    enum dimension dimensions[SUMS_MAX_DIMENSIONS];
    struct tuples groups;
    struct filter *process_filters, *key_filters; /* ordered by dimension */
    bool without_running;

    int measure_count;
    enum wire_measure measures[WIRE_MEASURES];

    int bins; /* 1 for a table that is not split by time */
    double bins_a_nanosecond;
    int64_t *edges; /* one more than bins */
    /*
     * For each bin, a stb_ds array: group after group, the measures of each. Then as many again,
     * for the shortest and longest calls that are only known to lie near that bin.
     */
    double **of_bin;
    double *scratch; /* one for each edge */
    bool sketch;
};

/* The group of a cell, or SUMS_LEFT_OUT if the table or a filter leaves it out. */
ptrdiff_t sums_group(struct sums *sums, uint32_t process, const struct wire_key *key);

/* Whether the filters let anything of a process through. */
bool sums_takes_process(const struct sums *sums, uint32_t process);

/* Gives a bin room for every group so far. */
void sums_widen(struct sums *sums, int bin);

/* Adds the query's measures of `values`, which is indexed by enum wire_measure. */
static inline void sums_add(struct sums *sums, ptrdiff_t group, int bin, const int64_t *values)
{
    if (group * sums->measure_count >= arrlen(sums->of_bin[bin]))
        sums_widen(sums, bin);
    double *sum = sums->of_bin[bin] + group * sums->measure_count;
    for (int i = 0; i < sums->measure_count; i++) {
        enum wire_measure measure = sums->measures[i];
        double value = (double)values[measure];
        if (wire_measures[measure].rule == WIRE_MIN)
            sum[i] = value > 0 && (sum[i] == 0 || value < sum[i]) ? value : sum[i];
        else if (wire_measures[measure].rule == WIRE_MAX)
            sum[i] = MAX(sum[i], value);
        else
            sum[i] += value;
    }
}

/* The bin that holds a time: -1 before the first, `bins` after the last. */
static inline int sums_bin(const struct sums *sums, int64_t time)
{
    const int64_t *edges = sums->edges;
    if (time < edges[0])
        return -1;
    if (time >= edges[sums->bins])
        return sums->bins;
    int bin = MIN((int)((double)(time - edges[0]) * sums->bins_a_nanosecond), sums->bins - 1);
    while (time < edges[bin])
        bin--;
    while (time >= edges[bin + 1])
        bin++;
    return bin;
}

/* The same for all of a range of time, or SUMS_ACROSS. */
static inline int sums_sole_bin(const struct sums *sums, int64_t begin, int64_t end)
{
    int bin = sums_bin(sums, end - 1);
    return bin < 0 || begin >= sums->edges[bin] ? bin : SUMS_ACROSS;
}

static inline bool sums_fit(const struct sums *sums)
{
    return sums->groups.count * (size_t)sums->bins <= TABLE_MAX_VALUES;
}

/* Sums a gauge as the measure WIRE_TIME, and counts its readings. */
void sums_read_gauge(struct sums *sums, struct recording *recording, enum wire_gauge gauge);

/* Shares out a sample that reaches over an edge. `cells` is one of the batch's tables. */
void sums_spread(struct sums *sums, const struct wire_batch *batch,
                 const struct wire_sample *sample, const struct wire_cell *cells,
                 struct wire_range range);

/* Orders the groups into the rows and columns of a table whose range and axes' splits are set. */
bool sums_lay_out(const struct sums *sums, unsigned statistics, struct table *table,
                  struct error *error);
