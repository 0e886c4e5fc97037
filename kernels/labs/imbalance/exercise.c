#include "task.h"

double sum_tiles(void)
{
    double mine = 0, sum;
    for (int tile = TILES * rank / ranks; tile < TILES * (rank + 1) / ranks; tile++)
        mine += tile_sum(tile);
    MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}
