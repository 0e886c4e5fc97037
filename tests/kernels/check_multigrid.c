/* Checks the solver from inside. Usage: check_multigrid CHECK... */
/* links: multigrid yield */
#include <math.h>

#include "check.h"
#include "multigrid/multigrid.h"
#include "reduce/team.h"

static void create(struct multigrid *solver, struct problem problem, struct multigrid_plan plan,
                   MPI_Comm comm)
{
    struct failure failure;
    CHECK(multigrid_create(solver, &problem, plan, comm, &failure), "%s", failure.text);
}

static double at(const struct grid *grid, const double *field, int x, int y)
{
    return field[grid_index(grid, x, y)];
}

/* The first `ranks` ranks solve together, and each compares its cells with a solve of its own. */
static void compare_with_one_rank(int ranks, int intervals, struct multigrid_plan plan)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, team_rank(MPI_COMM_WORLD) < ranks ? 0 : MPI_UNDEFINED, 0, &comm);
    if (comm == MPI_COMM_NULL)
        return;
    struct multigrid alone, together;
    create(&together, problem_basin(intervals), plan, comm);
    plan.overlap = false;
    create(&alone, problem_basin(intervals), plan, MPI_COMM_SELF);
    for (int cycle = 0; cycle < 2; cycle++) {
        multigrid_cycle(&alone);
        multigrid_cycle(&together);
    }

    CHECK(alone.levels == together.levels, "%d ranks, n = %d", ranks, intervals);
    for (int level = 0; level < alone.levels; level++) {
        const struct grid *whole = &alone.grids[level], *part = &together.grids[level];
        FOR_EACH_CELL (x, y, part->box)
            CHECK(at(part, part->u, x, y) == at(whole, whole->u, x, y),
                  "%d ranks, n = %d, level %d, cell (%d, %d)", ranks, intervals, level, x, y);
        struct norms a = grid_norms(whole, whole->u), b = grid_norms(part, part->u);
        CHECK(fabs(a.l2 - b.l2) <= 1e-13 * a.l2 && a.infinity == b.infinity &&
                  whole->unknowns == part->unknowns,
              "%d ranks, n = %d, level %d", ranks, intervals, level);
    }
    multigrid_free(&alone);
    multigrid_free(&together);
    MPI_Comm_free(&comm);
}

/* The sizes give whole copies on level 0, merges in one step and in several, and odd cuts. */
static void check_ranks(void)
{
    static const int sizes[] = {20, 101, 210};
    for (int ranks = 1; ranks <= team_size(MPI_COMM_WORLD); ranks++)
        for (size_t i = 0; i < LENGTH(sizes); i++)
            compare_with_one_rank(ranks, sizes[i],
                                  (struct multigrid_plan){check_random() % 2, check_random() % 2,
                                                          .overlap = (ranks + i) % 2});
}

/* Rank counts that no test could start: the subdomains tile each level, and merge from pieces. */
static void check_layouts(void)
{
    for (int trial = 0; trial < 200; trial++) {
        int ranks_x = 1 + check_random() % 24, ranks_y = 1 + check_random() % 24,
            cells = 3 + check_random() % 5000;
        struct layout layouts[24 * 24];
        for (int rank = 0; rank < ranks_x * ranks_y; rank++)
            layouts[rank] = layout_finest(cells, ranks_x, ranks_y, rank);
        while (layout_cells(layouts[0]) > 3) {
            long held = 0, merged[24 * 24] = {0}, whole = layout_cells(layouts[0]);
            for (int rank = 0; rank < ranks_x * ranks_y; rank++) {
                struct layout layout = layouts[rank];
                struct box box = layout_box(layout), piece = layout_coarse_box(layout);
                int east = layout_neighbour(layout, 1, 0);
                CHECK(box_width(box) > 2 && box_height(box) > 2, "trial %d", trial);
                CHECK(box.x1 == (east < 0 ? whole : layout_box(layouts[east]).x0), "trial %d",
                      trial);
                held += box_width(box) * box_height(box);
                merged[layout_merge_key(layout, layout_coarser(layout))] +=
                    box_width(piece) * box_height(piece);
            }
            CHECK(held == whole * whole * layout_copies(layouts[0]), "trial %d", trial);
            for (int rank = 0; rank < ranks_x * ranks_y; rank++) {
                struct layout coarse = layout_coarser(layouts[rank]);
                struct box box = layout_box(coarse);
                CHECK(merged[layout_merge_key(layouts[rank], coarse)] ==
                          box_width(box) * box_height(box),
                      "trial %d", trial);
                layouts[rank] = coarse;
            }
        }
    }
}

static bool is_inside(const struct grid *grid, int x, int y)
{
    return x >= 0 && y >= 0 && x < grid->box.x1 && y < grid->box.y1 &&
           grid->inside[grid_index(grid, x, y)];
}

/* The entry of A between a cell and the one at an offset. */
static double entry(const struct grid *grid, int x, int y, int dx, int dy)
{
    for (int link = 0; link < LINKS && grid->a[link]; link++) {
        if (link_offsets[link].dx == dx && link_offsets[link].dy == dy)
            return at(grid, grid->a[link], x, y);
        if (link_offsets[link].dx == -dx && link_offsets[link].dy == -dy)
            return at(grid, grid->a[link], x + dx, y + dy);
    }
    return 0;
}

/* The entry of P between a fine cell and a coarse one, before the coarse mask. */
static double hat(const struct grid *fine, int x, int y, int coarse_x, int coarse_y)
{
    return is_inside(fine, x, y) * fmax(0, 1 - abs(x - 2 * coarse_x) / 2.0) *
           fmax(0, 1 - abs(y - 2 * coarse_y) / 2.0);
}

static void check_coarse_cell(const struct grid *fine, const struct grid *coarse, int x, int y)
{
    const struct box near = {-1, 2, -1, 2}, support = {2 * x - 1, 2 * x + 2, 2 * y - 1, 2 * y + 2};
    double mask = 0;
    FOR_EACH_CELL (i, j, support)
        mask += hat(fine, i, j, x, y) / 4;
    CHECK(is_inside(coarse, x, y) == (mask > 0.5), "cell (%d, %d) has %g", x, y, mask);

    FOR_EACH_CELL (dx, dy, near) {
        double product = 0;
        if (is_inside(coarse, x, y) && is_inside(coarse, x + dx, y + dy))
            FOR_EACH_CELL (i, j, support)
                FOR_EACH_CELL (di, dj, near)
                    product += hat(fine, i, j, x, y) / 4 * entry(fine, i, j, di, dj) *
                               hat(fine, i + di, j + dj, x + dx, y + dy);
        CHECK(fabs(entry(coarse, x, y, dx, dy) - product) <= 1e-12 * entry(coarse, x, y, 0, 0),
              "level %d, cell (%d, %d), link (%d, %d)", coarse->layout.level, x, y, dx, dy);
    }
}

/* Many islands, and a dam that is narrower than the cells of most levels. */
static bool between_reefs(double x, double y)
{
    return sin(40 * x + 9 * y * y) * sin(37 * y) < 0.9 && fabs(x - 0.4 * y - 0.3) > 0.004;
}

static double uneven(double x, double y)
{
    return 1 + x + 3 * y * y;
}

/* Masks and R A P, multiplied out entry by entry from their definitions. */
static void check_galerkin(void)
{
    struct problem problem = problem_basin(75);
    problem.inside = between_reefs;
    problem.conductivity = uneven;
    struct multigrid solver;
    create(&solver, problem, (struct multigrid_plan){0}, MPI_COMM_SELF);
    CHECK(solver.levels == 5, "%d", solver.levels);
    for (const struct grid *coarse = solver.grids + 1; coarse < solver.grids + solver.levels;
         coarse++)
        FOR_EACH_CELL (x, y, coarse->box)
            check_coarse_cell(coarse - 1, coarse, x, y);
    multigrid_free(&solver);
}

static double zero(double x, double y)
{
    return 0 * x * y;
}

/*
 * The factor by which a cycle shrinks the error that it is worst at. With a solution of zero, u is
 * the error, and rounding never hides a slow mode as it can in the residual of a real problem.
 */
static double worst_factor(struct problem problem, struct multigrid_plan plan)
{
    problem.source = problem.boundary = zero;
    struct multigrid solver;
    create(&solver, problem, plan, MPI_COMM_SELF);
    struct grid *grid = &solver.grids[0];
    FOR_EACH_CELL (x, y, grid->box)
        grid->u[grid_index(grid, x, y)] = is_inside(grid, x, y) * check_uniform();
    double before = 0;
    for (int cycle = 0; cycle < 15; cycle++) {
        before = grid_norms(grid, grid->u).l2;
        multigrid_cycle(&solver);
    }
    double factor = grid_norms(grid, grid->u).l2 / before;
    multigrid_free(&solver);
    return factor;
}

static void check_convergence(void)
{
    static const int sizes[] = {16, 33, 64, 127, 256, 500};
    for (size_t i = 0; i < LENGTH(sizes); i++) {
        for (enum scaling scaling = SCALING_POINTWISE; scaling <= SCALING_GLOBAL; scaling++) {
            double factor =
                worst_factor(problem_basin(sizes[i]), (struct multigrid_plan){.scaling = scaling});
            CHECK(factor < 0.15, "n = %d, scaling %d: %g", sizes[i], scaling, factor);
        }
    }
}

static void check_reefs(void)
{
    struct problem problem = problem_basin(512);
    problem.inside = between_reefs;
    double factor = worst_factor(problem, (struct multigrid_plan){0});
    CHECK(factor < 0.15, "%g", factor);
}

static void check_weights_of(const struct grid *grid, enum scaling scaling)
{
    const struct box near = {-1, 2, -1, 2};
    double largest = 0;
    FOR_EACH_CELL (x, y, grid->box)
        largest = fmax(largest, entry(grid, x, y, 0, 0));
    FOR_EACH_CELL (x, y, grid->box) {
        double weight = at(grid, grid->weight, x, y), magnitude = 0;
        FOR_EACH_CELL (dx, dy, near)
            magnitude += fabs(entry(grid, x, y, dx, dy));
        /* By Gershgorin's theorem, Jacobi then converges. */
        CHECK(weight * magnitude < 2, "level %d, cell (%d, %d)", grid->layout.level, x, y);
        double divisor = scaling == SCALING_GLOBAL ? largest : entry(grid, x, y, 0, 0);
        if (is_inside(grid, x, y) && magnitude < 2.001 * divisor)
            CHECK(fabs(weight * divisor - 0.8) < 0.001, "level %d, cell (%d, %d)",
                  grid->layout.level, x, y);
    }
}

static void check_weights(void)
{
    struct problem problem = problem_basin(512);
    problem.inside = between_reefs;
    problem.conductivity = uneven;
    for (enum scaling scaling = SCALING_POINTWISE; scaling <= SCALING_GLOBAL; scaling++) {
        struct multigrid solver;
        create(&solver, problem, (struct multigrid_plan){.scaling = scaling}, MPI_COMM_SELF);
        for (int level = 0; level < solver.levels; level++)
            check_weights_of(&solver.grids[level], scaling);
        multigrid_free(&solver);
    }
}

static double dead_corner(double x, double y)
{
    return x > 0.9 && y > 0.9 ? 0 : 1;
}

/* Only the last rank has such cells, and all must fail. */
static void check_zero_diagonal(void)
{
    struct problem problem = problem_basin(128);
    problem.conductivity = dead_corner;
    for (enum scaling scaling = SCALING_POINTWISE; scaling <= SCALING_GLOBAL; scaling++) {
        struct multigrid solver;
        struct failure failure = {""};
        bool ok = multigrid_create(&solver, &problem, (struct multigrid_plan){.scaling = scaling},
                                   MPI_COMM_WORLD, &failure);
        CHECK(!ok && strstr(failure.text, "the diagonal is 0 at cell (116, 116) of level 0"), "%s",
              failure.text);
        multigrid_free(&solver);
    }
}

int main(int argc, char **argv)
{
    static const struct check checks[] = {
        {"ranks", check_ranks},
        {"layouts", check_layouts},
        {"galerkin", check_galerkin},
        {"convergence", check_convergence},
        {"reefs", check_reefs},
        {"weights", check_weights},
        {"zero-diagonal", check_zero_diagonal},
    };
    MPI_Init(&argc, &argv);
    CHECK(argc > 1, "usage: check_multigrid CHECK...");
    for (int i = 1; i < argc; i++)
        check_run(checks, LENGTH(checks), argv[i]);
    MPI_Finalize();
    return 0;
}
