/*
 * Fills the halo of a field from the eight neighbouring subdomains, in the region "halo".
 *
 * The exchange comes in two halves, so that a caller can compute while the messages travel. Between
 * them it may read the subdomain's own cells, but must not write to the field or read its halo.
 */
#pragma once

#include "multigrid/grid.h"

/* An exchange under way. */
struct halo {
    MPI_Request requests[16];
    int count;
};

void halo_start(struct halo *halo, const struct grid *grid, double *field);

void halo_finish(struct halo *halo);

/* Both halves at once. */
void halo_exchange(const struct grid *grid, double *field);
