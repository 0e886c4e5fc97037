/*
 * The l2 and infinity norms of a vector that is spread over ranks, delivered to all of them.
 *
 * A NaN in any counted cell makes both norms NaN, and a rank may hold no cells. The l2 norm is
 * right for any magnitudes, even where their squares would overflow or vanish. The local phase is
 * the region "norm", and the collective one, an Allreduce MAX and an Allreduce SUM, is "reduce".
 */
#pragma once

#include <mpi.h>
#include <stddef.h>
#include <stdint.h>

struct norms {
    double l2, infinity;
};

/* A rank's rectangle of cells. It leaves out a halo by starting inside it, with a wider stride. */
struct norm_block {
    const double *values; /* the first cell that counts */
    const uint8_t *mask; /* laid out like the values; cells with 0 are left out. NULL counts all. */
    size_t columns, rows;
    size_t stride; /* from one row to the next, in cells */
    int copies;    /* how many ranks hold these same cells, if several do: they count once */
};

/* Collective. */
struct norms norm_of_block(const struct norm_block *block, MPI_Comm comm);

/* For data of other shapes or types, the caller feeds its values to norm_add piece by piece. */
struct norm_sums {
    double scale; /* that values are multiplied by before they are squared */
    double squares, largest;
};

void norm_add(struct norm_sums *sums, const double *values, const uint8_t *mask, size_t count);

/* Adds all of a rank's values. It is called a second time if they have to be scaled. */
typedef void norm_scan(const void *data, struct norm_sums *sums);

/* Collective. */
struct norms norm_of(norm_scan *scan, const void *data, MPI_Comm comm);
