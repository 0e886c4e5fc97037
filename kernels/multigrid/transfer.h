/*
 * Moves fields between a level and the next coarser one. All functions are collective.
 *
 * Restriction R is full weighting, [1 2 1; 2 4 2; 1 2 1] / 16. Prolongation P is bilinear, which is
 * 4 times the transpose of R. Both leave cells outside the domain at zero.
 */
#pragma once

#include "multigrid/grid.h"

struct transfer {
    struct grid *fine, *coarse;

    /* Where subdomains merge, each rank restricts a piece and gathers the others. */
    int piece_count; /* 1 elsewhere, and the rest is unused */
    MPI_Comm merging;
    struct box *pieces;
    int *counts, *starts;
    double *packed;
};

/* The caller calls transfer_free, also after a failure. */
bool transfer_create(struct transfer *transfer, struct grid *fine, struct grid *coarse,
                     struct failure *failure);

/* Also takes a transfer that is all zero. */
void transfer_free(struct transfer *transfer);

/* coarse f = R (fine spare) */
void transfer_restrict(const struct transfer *transfer);

/* fine u += P (coarse u) */
void transfer_prolong(const struct transfer *transfer);
