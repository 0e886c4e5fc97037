/* mpitop-work multigrid: solves Poisson's equation in a basin, and checks the answer. */
#include <math.h>

#include "multigrid/multigrid.h"
#include "work/command.h"

static const char *const cycle_names[] = {"w", "v", NULL};
static const char *const scaling_names[] = {"pointwise", "global", NULL};

static struct {
    size_t intervals, sweeps, cycles;
    int cycle, scaling;
    double tolerance, seconds;
    bool overlap;
} settings = {.intervals = 1024, .sweeps = 2, .cycles = 200, .tolerance = 1e-12};

static const struct command_option options[] = {
    {"n", "N", "intervals along each axis (default 1024)", .count = &settings.intervals, .least = 4,
     .most = MULTIGRID_MOST_INTERVALS},
    {"cycle", NULL, "the shape of a cycle (default w)", .choice = &settings.cycle,
     .choices = cycle_names},
    {"scaling", NULL, "divide by each diagonal (default), or by the largest",
     .choice = &settings.scaling, .choices = scaling_names},
    {"sweeps", "N", "Jacobi sweeps on each side of a correction (default 2)",
     .count = &settings.sweeps, .least = 1, .most = 1000},
    {"overlap", NULL, "compute while the halos travel", .flag = &settings.overlap},
    {"tolerance", "T", "stop at T times the first residual (default 1e-12)",
     .real = &settings.tolerance, .least = 1e-15, .most = 0.5},
    {"cycles", "N", "fail if that takes more than N cycles (default 200)",
     .count = &settings.cycles, .least = 1, .most = 1e9},
    {"seconds", "S", "solve again and again for S seconds", .real = &settings.seconds,
     .least = 0.001, .most = 1e9},
    {0},
};

struct outcome {
    size_t cycles;
    double reduction; /* of the residual's l2 norm, by all cycles together */
};

static void print_levels(const struct multigrid *solver)
{
    command_say("%5s %13s %12s %11s %7s\n", "level", "cells", "unknowns", "subdomains", "copies");
    for (int level = 0; level < solver->levels; level++) {
        struct layout layout = solver->grids[level].layout;
        char cells[32], subdomains[32];
        snprintf(cells, sizeof cells, "%d x %d", layout_cells(layout), layout_cells(layout));
        snprintf(subdomains, sizeof subdomains, "%d x %d", layout.x.ranks / layout.x.group,
                 layout.y.ranks / layout.y.group);
        command_say("%5d %13s %12zu %11s %7d\n", level, cells, solver->grids[level].unknowns,
                    subdomains, layout_copies(layout));
    }
}

/* All ranks get the same norms, so all stop after the same cycle. */
static struct outcome solve(struct multigrid *solver, bool verbose)
{
    grid_clear(&solver->grids[0], solver->grids[0].u);
    double first = multigrid_residual(solver).l2;
    struct outcome outcome = {.reduction = 1};
    while (outcome.reduction > settings.tolerance && outcome.cycles < settings.cycles) {
        multigrid_cycle(solver);
        double before = outcome.reduction;
        outcome = (struct outcome){outcome.cycles + 1, multigrid_residual(solver).l2 / first};
        if (verbose)
            command_say("cycle %-3zu residual %.3e  factor %.3f\n", outcome.cycles,
                        outcome.reduction, outcome.reduction / before);
    }
    return outcome;
}

static void solve_until(struct multigrid *solver, double start)
{
    double shown = 0;
    for (size_t solves = 1;; solves++) {
        /* Clocks differ, so rank 0's decides for all. */
        double seconds = MPI_Wtime() - start;
        MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        if (floor(seconds) > floor(shown))
            command_say("%5.0f s  solve %zu\n", shown = seconds, solves);
        if (seconds >= settings.seconds)
            return;
        solve(solver, false);
    }
}

static bool demonstrate(struct multigrid *solver, struct failure *failure)
{
    print_levels(solver);
    double start = MPI_Wtime();
    struct outcome outcome = solve(solver, true);
    double seconds = MPI_Wtime() - start;
    if (!(outcome.reduction <= settings.tolerance))
        return failure_set(failure,
                           "after %zu cycles the residual is %.3g of the first, not %.3g; raise "
                           "--cycles or --tolerance",
                           outcome.cycles, outcome.reduction, settings.tolerance);
    if (settings.seconds)
        solve_until(solver, start);

    struct norms error = multigrid_error(solver, solver->problem.boundary);
    command_say("cycles %zu in %.3f s, mean factor %.3f\n", outcome.cycles, seconds,
                pow(outcome.reduction, 1 / (double)outcome.cycles));
    command_say("error against the exact solution: rms %.6e, largest %.6e\n",
                error.l2 / sqrt((double)solver->grids[0].unknowns), error.infinity);
    return true;
}

static bool run(struct failure *failure)
{
    struct problem problem = problem_basin((int)settings.intervals);
    struct multigrid_plan plan = {settings.cycle, settings.scaling, (int)settings.sweeps,
                                  settings.overlap};
    struct multigrid solver;
    bool ok = multigrid_create(&solver, &problem, plan, MPI_COMM_WORLD, failure) &&
              demonstrate(&solver, failure);
    multigrid_free(&solver);
    return ok;
}

const struct command command_multigrid = {
    .name = "multigrid",
    .summary = "a Poisson solver in a basin with islands: the call mix of a real code",
    .description =
        "Solves Poisson's equation in a basin with islands, on a grid of ranks. Halos are\n"
        "exchanged by Irecv, Isend and Wait, coarse levels are gathered by Allgatherv,\n"
        "and residuals are measured by Allreduce.\n",
    .examples = "  mpiexec -n 4 mpitop-work multigrid --n 2048\n"
                "  mpitop mpiexec -n 4 mpitop-work multigrid --overlap --seconds 30\n",
    .options = options,
    .run = run,
};
