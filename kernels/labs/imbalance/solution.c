#include "task.h"

static int next_tile(MPI_Win counter)
{
    int one = 1, tile;
    MPI_Fetch_and_op(&one, &tile, MPI_INT, 0, 0, MPI_SUM, counter);
    MPI_Win_flush(0, counter);
    return tile;
}

/* Whoever is free takes the next tile, so nobody has to know what the tiles cost. */
double sum_tiles(MPI_Win counter)
{
    double mine = 0, sum;
    for (int tile = next_tile(counter); tile < TILES; tile = next_tile(counter))
        mine += tile_sum(tile);
    MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}
