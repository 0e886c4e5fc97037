#include "multigrid/multigrid.h"

#include "mpitop.h"
#include "multigrid/stencil.h"
#include "reduce/team.h"

/* The coarsest level has a few dozen cells at most, and smoothing alone solves it. */
enum { DEFAULT_SWEEPS = 2, COARSEST_CELLS = 9, COARSEST_SWEEPS = 20 };

static bool add_coarser_level(struct multigrid *solver, struct failure *failure)
{
    struct grid *fine = &solver->grids[solver->levels - 1], *coarse = fine + 1;
    struct transfer *transfer = &solver->transfers[solver->levels - 1];
    if (!grid_create(coarse, layout_coarser(fine->layout), solver->comm, failure) ||
        !transfer_create(transfer, fine, coarse, failure))
        return false;
    operator_coarsen(transfer);
    solver->levels++;
    return true;
}

static bool build_levels(struct multigrid *solver, struct failure *failure)
{
    int ranks[2] = {0, 0};
    MPI_Dims_create(team_size(solver->comm), 2, ranks);
    /* The larger count goes along y: rows are cheaper to send than columns. */
    struct layout layout =
        layout_finest(solver->problem.intervals + 1, ranks[1], ranks[0], team_rank(solver->comm));
    /* The coarser levels have a third of the cells together, and two more fields. */
    if (!team_has_memory(1.5 * (double)grid_bytes(layout), solver->comm, failure) ||
        !grid_create(&solver->grids[0], layout, solver->comm, failure))
        return false;
    operator_discretize(&solver->grids[0], &solver->problem);
    solver->levels = 1;

    for (struct grid *grid = solver->grids;; grid++) {
        if (!operator_weigh(grid, solver->plan.scaling, failure))
            return false;
        if (layout_cells(grid->layout) <= COARSEST_CELLS || grid->unknowns == 0)
            break;
        if (!add_coarser_level(solver, failure))
            return false;
    }
    operator_load_source(&solver->grids[0], &solver->problem);
    return true;
}

bool multigrid_create(struct multigrid *solver, const struct problem *problem,
                      struct multigrid_plan plan, MPI_Comm comm, struct failure *failure)
{
    if (plan.sweeps == 0)
        plan.sweeps = DEFAULT_SWEEPS;
    *solver = (struct multigrid){.plan = plan, .problem = *problem};
    MPI_Comm_dup(comm, &solver->comm);
    if (problem->intervals < 2 || problem->intervals > MULTIGRID_MOST_INTERVALS)
        return failure_set(failure, "a grid has 2 to %d intervals along each axis, not %d",
                           MULTIGRID_MOST_INTERVALS, problem->intervals);
    mpitop_begin("setup");
    bool ok = build_levels(solver, failure);
    mpitop_end("setup");
    return ok;
}

void multigrid_free(struct multigrid *solver)
{
    for (int level = 0; level < MULTIGRID_MOST_LEVELS; level++) {
        transfer_free(&solver->transfers[level]);
        grid_free(&solver->grids[level]);
    }
    MPI_Comm_free(&solver->comm);
}

static void smooth(struct grid *grid, int sweeps, bool overlap)
{
    mpitop_begin("smooth");
    for (int i = 0; i < sweeps; i++) {
        stencil_sweep(grid, stencil_jacobi, overlap);
        double *smoother = grid->spare;
        grid->spare = grid->u;
        grid->u = smoother;
    }
    mpitop_end("smooth");
}

/* Smoothing removes the rough part of the error. What is left can be found on a coarser grid. */
static void cycle_from(struct multigrid *solver, int level)
{
    struct multigrid_plan plan = solver->plan;
    struct grid *grid = &solver->grids[level], *coarse = grid + 1;
    if (level == solver->levels - 1) {
        smooth(grid, COARSEST_SWEEPS, plan.overlap);
        return;
    }
    smooth(grid, plan.sweeps, plan.overlap);

    mpitop_begin("restrict");
    stencil_sweep(grid, stencil_residual, plan.overlap);
    transfer_restrict(&solver->transfers[level]);
    grid_clear(coarse, coarse->u);
    mpitop_end("restrict");

    cycle_from(solver, level + 1);
    if (plan.cycle == CYCLE_W)
        cycle_from(solver, level + 1);

    mpitop_begin("prolong");
    transfer_prolong(&solver->transfers[level]);
    mpitop_end("prolong");

    smooth(grid, plan.sweeps, plan.overlap);
}

void multigrid_cycle(struct multigrid *solver)
{
    cycle_from(solver, 0);
}

struct norms multigrid_residual(struct multigrid *solver)
{
    struct grid *grid = &solver->grids[0];
    stencil_sweep(grid, stencil_residual, solver->plan.overlap);
    return grid_norms(grid, grid->spare);
}

struct norms multigrid_error(struct multigrid *solver, double (*exact)(double x, double y))
{
    struct grid *grid = &solver->grids[0];
    double n = solver->problem.intervals;
    FOR_EACH_CELL (x, y, grid->box) {
        ptrdiff_t i = grid_index(grid, x, y);
        grid->spare[i] = grid->inside[i] ? grid->u[i] - exact(x / n, y / n) : 0;
    }
    return grid_norms(grid, grid->spare);
}
