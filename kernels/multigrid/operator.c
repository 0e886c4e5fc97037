#include "multigrid/operator.h"

#include <math.h>

#include "multigrid/halo.h"
#include "multigrid/stencil.h"
#include "reduce/team.h"

/* The damping at which Jacobi best smooths the error of the five-point Laplacian. */
static const double damping = 0.8;

static const struct offset sides[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};

static bool is_inside(const struct problem *problem, int x, int y)
{
    double n = problem->intervals;
    return x > 0 && x < n && y > 0 && y < n && problem->inside(x / n, y / n);
}

/* How strongly a cell is tied to its neighbour on one side. */
static double coupling(const struct problem *problem, int x, int y, struct offset side)
{
    double n = problem->intervals;
    if (!problem->conductivity)
        return n * n;
    return n * n * problem->conductivity((x + side.dx / 2.0) / n, (y + side.dy / 2.0) / n);
}

static bool neighbour_is_inside(const struct grid *grid, int x, int y, struct offset side)
{
    return grid->inside[grid_index(grid, x + side.dx, y + side.dy)];
}

static void mask_to_spare(const struct grid *grid)
{
    FOR_EACH_CELL (x, y, grid->box)
        grid->spare[grid_index(grid, x, y)] = grid->inside[grid_index(grid, x, y)];
}

/* The squared norm of the mask counts each cell once, however many ranks hold it. */
static void count_unknowns(struct grid *grid)
{
    mask_to_spare(grid);
    double l2 = grid_norms(grid, grid->spare).l2;
    grid->unknowns = (size_t)llround(l2 * l2);
}

static void exchange_links(const struct grid *grid)
{
    for (int link = LINK_EAST; link < LINKS && grid->a[link]; link++)
        halo_exchange(grid, grid->a[link]);
}

void operator_discretize(struct grid *grid, const struct problem *problem)
{
    struct box box = grid->box, with_halo = {box.x0 - 1, box.x1 + 1, box.y0 - 1, box.y1 + 1};
    FOR_EACH_CELL (x, y, with_halo)
        grid->inside[grid_index(grid, x, y)] = is_inside(problem, x, y);

    FOR_EACH_CELL (x, y, box) {
        ptrdiff_t i = grid_index(grid, x, y);
        if (!grid->inside[i])
            continue;
        for (int side = 0; side < 4; side++)
            grid->a[LINK_CENTRE][i] += coupling(problem, x, y, sides[side]);
        for (int link = LINK_EAST; link <= LINK_NORTH; link++)
            if (neighbour_is_inside(grid, x, y, link_offsets[link]))
                grid->a[link][i] = -coupling(problem, x, y, link_offsets[link]);
    }
    exchange_links(grid);
    count_unknowns(grid);
}

void operator_load_source(struct grid *grid, const struct problem *problem)
{
    double n = problem->intervals;
    FOR_EACH_CELL (x, y, grid->box) {
        ptrdiff_t i = grid_index(grid, x, y);
        if (!grid->inside[i])
            continue;
        grid->f[i] = problem->source(x / n, y / n);
        /* A neighbour outside has a known value, so its term moves to the right-hand side. */
        for (const struct offset *side = sides; side < sides + 4; side++)
            if (!neighbour_is_inside(grid, x, y, *side))
                grid->f[i] += coupling(problem, x, y, *side) *
                              problem->boundary((x + side->dx) / n, (y + side->dy) / n);
    }
}

static void coarsen_mask(const struct transfer *transfer)
{
    struct grid *coarse = transfer->coarse;
    FOR_EACH_CELL (x, y, coarse->box)
        coarse->inside[grid_index(coarse, x, y)] = true;
    mask_to_spare(transfer->fine);
    transfer_restrict(transfer);
    FOR_EACH_CELL (x, y, coarse->box)
        coarse->inside[grid_index(coarse, x, y)] = coarse->f[grid_index(coarse, x, y)] > 0.5;
    count_unknowns(coarse);
}

/* Nine colours, so that each of the nine cells around any cell has a different one. */
static int colour_of(int x, int y)
{
    return (x + 3) % 3 + y % 3 * 3;
}

/*
 * Applies R A P to a field that is 1 on the cells of one colour. Each coarse cell then holds its
 * link to the one neighbour of that colour. So the solver's own three operations build the coarse
 * operator, and it is exactly their product, whatever the coast looks like.
 */
static void probe(const struct transfer *transfer, int colour)
{
    struct grid *fine = transfer->fine, *coarse = transfer->coarse;
    FOR_EACH_CELL (x, y, coarse->box) {
        ptrdiff_t i = grid_index(coarse, x, y);
        coarse->u[i] = coarse->inside[i] && colour_of(x, y) == colour;
    }
    transfer_prolong(transfer);
    stencil_sweep(fine, stencil_residual, false); /* with f = 0 this is -A u */
    transfer_restrict(transfer);
    grid_clear(fine, fine->u);

    FOR_EACH_CELL (x, y, coarse->box)
        for (int link = 0; link < LINKS; link++)
            if (colour_of(x + link_offsets[link].dx, y + link_offsets[link].dy) == colour)
                coarse->a[link][grid_index(coarse, x, y)] = -coarse->f[grid_index(coarse, x, y)];
}

void operator_coarsen(const struct transfer *transfer)
{
    struct grid *coarse = transfer->coarse;
    coarsen_mask(transfer);
    for (int colour = 0; colour < 9; colour++)
        probe(transfer, colour);
    exchange_links(coarse);
    grid_clear(coarse, coarse->u);
    grid_clear(coarse, coarse->f);
}

static bool check_diagonal(const struct grid *grid, struct failure *failure)
{
    FOR_EACH_CELL (x, y, grid->box) {
        ptrdiff_t i = grid_index(grid, x, y);
        double diagonal = grid->a[LINK_CENTRE][i];
        if (grid->inside[i] && !(diagonal > 0 && isfinite(diagonal)))
            return failure_set(
                failure,
                "the diagonal is %g at cell (%d, %d) of level %d, and Jacobi divides by it; "
                "give the cell a positive conductivity, or leave it out of the domain",
                diagonal, x, y, grid->layout.level);
    }
    return true;
}

static double row_magnitude(const struct grid *grid, ptrdiff_t i)
{
    double sum = grid->a[LINK_CENTRE][i];
    for (int link = LINK_EAST; link < LINKS && grid->a[link]; link++) {
        ptrdiff_t step = link_offsets[link].dy * grid->stride + link_offsets[link].dx;
        sum += fabs(grid->a[link][i]) + fabs(grid->a[link][i - step]);
    }
    return sum;
}

bool operator_weigh(struct grid *grid, enum scaling scaling, struct failure *failure)
{
    if (!team_agree(check_diagonal(grid, failure), grid->comm, failure))
        return false;
    const double *diagonal = grid->a[LINK_CENTRE];
    double largest = scaling == SCALING_GLOBAL ? grid_norms(grid, diagonal).infinity : 0;
    FOR_EACH_CELL (x, y, grid->box) {
        ptrdiff_t i = grid_index(grid, x, y);
        /*
         * Half a row's magnitude is its diagonal, except where a coarse cell straddles a coast.
         * There it can be more, and dividing by the diagonal alone could make Jacobi diverge.
         */
        if (grid->inside[i])
            grid->weight[i] =
                damping / fmax(fmax(diagonal[i], largest), row_magnitude(grid, i) / 2);
    }
    return true;
}
