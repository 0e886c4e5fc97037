#include "task.h"

/* Whoever is free takes the next tile, so nobody has to know what the tiles cost. */
double sum_tiles(void)
{
    double mine = 0, sum;
    for (int tile = next_ticket(); tile < TILES; tile = next_ticket())
        mine += tile_sum(tile);
    MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}
