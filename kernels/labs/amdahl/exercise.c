#include "task.h"

double solve_all(int blocks)
{
    static double inputs[MOST_BLOCKS];
    if (rank == 0)
        for (int block = 0; block < blocks; block++)
            inputs[block] = prepare(block);
    MPI_Bcast(inputs, blocks, MPI_DOUBLE, 0, MPI_COMM_WORLD);

    double mine = 0, sum;
    for (int block = rank; block < blocks; block += ranks)
        mine += solve(inputs[block]);
    MPI_Allreduce(&mine, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}
