/*
 * A multigrid solver for a problem.h on a grid of ranks. All functions are collective.
 *
 *     struct multigrid solver;
 *     if (multigrid_create(&solver, &problem, (struct multigrid_plan){0}, comm, &failure))
 *         while (multigrid_residual(&solver).l2 > goal)
 *             multigrid_cycle(&solver);
 *     multigrid_free(&solver);
 *
 * The solution is grids[0].u. Each cell's arithmetic is the same however the levels are cut, so
 * after the same number of cycles it has the same bits on any number of ranks.
 *
 * Regions: "setup", "smooth", "restrict" and "prolong", and within them "halo" and "gather".
 */
#pragma once

#include "multigrid/operator.h"

enum cycle {
    CYCLE_W, /* visits each coarser level twice */
    CYCLE_V, /* once: fewer messages, but along coasts it converges more slowly as levels are added
              */
};

/* A zero means the default. */
struct multigrid_plan {
    enum cycle cycle;
    enum scaling scaling;
    int sweeps;   /* of the smoother, before and again after the coarse correction; 2 by default */
    bool overlap; /* compute a subdomain's interior while its halo is exchanged */
};

enum { MULTIGRID_MOST_LEVELS = 21, MULTIGRID_MOST_INTERVALS = 1 << 20 };

/* Points into itself, so it must stay where it was created. */
struct multigrid {
    struct multigrid_plan plan;
    struct problem problem;
    MPI_Comm comm; /* its own, so that its messages cannot meet the caller's */
    int levels;
    struct grid grids[MULTIGRID_MOST_LEVELS];         /* from fine to coarse */
    struct transfer transfers[MULTIGRID_MOST_LEVELS]; /* between each grid and the next */
};

/* Builds all levels, with u = 0. The caller calls multigrid_free, also after a failure. */
bool multigrid_create(struct multigrid *solver, const struct problem *problem,
                      struct multigrid_plan plan, MPI_Comm comm, struct failure *failure);

void multigrid_free(struct multigrid *solver);

/* Improves u by one cycle. */
void multigrid_cycle(struct multigrid *solver);

/* The norms of f - A u. */
struct norms multigrid_residual(struct multigrid *solver);

/* The norms of the difference between u and a function of the position. */
struct norms multigrid_error(struct multigrid *solver, double (*exact)(double x, double y));
