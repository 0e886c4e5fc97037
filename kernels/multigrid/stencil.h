/* The loops that apply the operator. They read u and write `spare`, and swap nothing. */
#pragma once

#include "multigrid/grid.h"

/* Works on a part of the subdomain. Cells on the subdomain's rim read the halo of u. */
typedef void stencil_loop(const struct grid *grid, struct box part);

/* spare = f - A u */
stencil_loop stencil_residual;

/* spare = u + weight * (f - A u): one step of damped Jacobi. */
stencil_loop stencil_jacobi;

/*
 * Exchanges the halo of u and runs a loop over the whole subdomain. With `overlap`, the interior is
 * computed while the messages travel, and the rim afterwards. The result is the same.
 */
void stencil_sweep(const struct grid *grid, stencil_loop *loop, bool overlap);
