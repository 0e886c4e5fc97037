#include "task.h"

/* Each rank prepares the blocks that it solves, so no part is left that only one rank does. */
double solve_all(int blocks)
{
    double mine = 0, sum;
    for (int block = rank; block < blocks; block += ranks)
        mine += solve(prepare(block));
    MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}
