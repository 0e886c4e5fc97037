/* Sets up each level's domain, operator and smoother. All functions are collective. */
#pragma once

#include "multigrid/problem.h"
#include "multigrid/transfer.h"

enum scaling {
    SCALING_POINTWISE, /* each residual is divided by its own cell's diagonal */
    SCALING_GLOBAL,    /* by the largest diagonal of the level, found by Allreduce MAX */
};

/* The finest level: five-point finite differences. Leaves f at zero. */
void operator_discretize(struct grid *grid, const struct problem *problem);

/* Fills f, with the source and the terms of the boundary values. */
void operator_load_source(struct grid *grid, const struct problem *problem);

/*
 * The coarse level from the fine one: inside where the restricted mask exceeds 0.5, and with the
 * Galerkin operator R A P. Takes a fine f of zero, and leaves u and f of both levels at zero.
 */
void operator_coarsen(const struct transfer *transfer);

/* Sets the smoother's weights. Fails if a diagonal is not positive. */
bool operator_weigh(struct grid *grid, enum scaling scaling, struct failure *failure);
