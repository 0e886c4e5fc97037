#pragma once

#include "course.h"

enum { TILES = 256 };

/* The sum of (x - y)^p over one tile. Any rank can compute any tile, but p differs among them. */
double tile_sum(int tile);

/*
 * Returns the sum of all tiles on every rank. `counter` is a window with one int, on rank 0, for
 * those who want it. It is 0 at the call, and open to all ranks through MPI_Win_lock_all.
 */
double sum_tiles(MPI_Win counter);
