#include "multigrid/stencil.h"

#include "common/compiler.h"
#include "multigrid/halo.h"

/* Inlined with constant flags, so each use is a loop without branches. */
INLINE void apply(const struct grid *grid, struct box part, bool corners, bool jacobi)
{
    const double *u = grid->u, *f = grid->f, *weight = grid->weight;
    const double *centre = grid->a[LINK_CENTRE], *east = grid->a[LINK_EAST],
                 *north = grid->a[LINK_NORTH];
    const double *northeast = grid->a[LINK_NORTHEAST], *northwest = grid->a[LINK_NORTHWEST];
    double *out = grid->spare;
    ptrdiff_t up = grid->stride;

    for (int y = part.y0; y < part.y1; y++) {
        ptrdiff_t begin = grid_index(grid, part.x0, y), end = grid_index(grid, part.x1, y);
#pragma omp simd
        for (ptrdiff_t i = begin; i < end; i++) {
            double au = centre[i] * u[i];
            au += east[i] * u[i + 1] + east[i - 1] * u[i - 1];
            au += north[i] * u[i + up] + north[i - up] * u[i - up];
            if (corners) {
                au += northeast[i] * u[i + up + 1] + northeast[i - up - 1] * u[i - up - 1];
                au += northwest[i] * u[i + up - 1] + northwest[i - up + 1] * u[i - up + 1];
            }
            out[i] = jacobi ? u[i] + weight[i] * (f[i] - au) : f[i] - au;
        }
    }
}

FOR_EACH_VECTOR_WIDTH
void stencil_residual(const struct grid *grid, struct box part)
{
    if (grid->a[LINK_NORTHEAST])
        apply(grid, part, true, false);
    else
        apply(grid, part, false, false);
}

FOR_EACH_VECTOR_WIDTH
void stencil_jacobi(const struct grid *grid, struct box part)
{
    if (grid->a[LINK_NORTHEAST])
        apply(grid, part, true, true);
    else
        apply(grid, part, false, true);
}

void stencil_sweep(const struct grid *grid, stencil_loop *loop, bool overlap)
{
    struct box all = grid->box, inner = {all.x0 + 1, all.x1 - 1, all.y0 + 1, all.y1 - 1};
    struct halo halo;
    halo_start(&halo, grid, grid->u);
    if (!overlap || halo.count == 0) {
        halo_finish(&halo);
        loop(grid, all);
        return;
    }
    loop(grid, inner);
    halo_finish(&halo);
    loop(grid, (struct box){all.x0, all.x1, all.y0, inner.y0});
    loop(grid, (struct box){all.x0, all.x1, inner.y1, all.y1});
    loop(grid, (struct box){all.x0, inner.x0, inner.y0, inner.y1});
    loop(grid, (struct box){inner.x1, all.x1, inner.y0, inner.y1});
}
