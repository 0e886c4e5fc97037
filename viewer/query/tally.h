/*
 * The sums of a query while it runs: for each group (a distinct value of all the table's dimensions
 * but time), each bin and each measure. Private to this folder.
 */
#pragma once

#include "query/query.h"
#include "store/tuples.h"

enum { TALLY_MAX_DIMENSIONS = 2 * SPEC_MAX_JOINED, TALLY_LEFT_OUT = -1 };

struct tally {
    const struct catalog *catalog;

    /* The rows' dimensions, then the columns', without the bin. */
    enum dimension dimensions[TALLY_MAX_DIMENSIONS];
    struct tuples groups;
    struct filter *filters; /* ordered by dimension */
    bool without_running;

    int measure_count;
    enum wire_measure measures[WIRE_MEASURES];

    int bins;        /* 1 for a table that is not split by time */
    int64_t *edges;  /* one more than bins */
    double **sums;   /* for each bin, a stb_ds array: group after group, the measures of each */
    double *scratch; /* one for each edge */
    bool estimated;
};

/* The group of a cell, or TALLY_LEFT_OUT if the table or a filter leaves it out. */
ptrdiff_t tally_group(struct tally *tally, uint32_t process, const struct wire_key *key);

/* Whether the filters let anything of a process through. */
bool tally_takes_process(const struct tally *tally, uint32_t process);

/* Adds the tally's measures of `values`, which is indexed by enum wire_measure. */
void tally_add(struct tally *tally, ptrdiff_t group, int bin, const int64_t *values);

/* The bin that holds a time: -1 before the first, `bins` after the last. */
int tally_bin(const struct tally *tally, int64_t time);

/* Shares out a sample that reaches over an edge. `cells` is one of the batch's tables. */
void tally_spread(struct tally *tally, const struct wire_batch *batch,
                  const struct wire_sample *sample, const struct wire_cell *cells,
                  struct wire_range range);

/* Orders the groups into the rows and columns of a table whose range and axes' splits are set. */
bool tally_lay_out(const struct tally *tally, unsigned statistics, struct table *table,
                   struct error *error);
