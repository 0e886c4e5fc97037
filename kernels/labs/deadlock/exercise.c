#include "task.h"

void shift(const double *mine, double *theirs, int count)
{
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    MPI_Send(mine, count, MPI_DOUBLE, next, 0, MPI_COMM_WORLD);
    MPI_Recv(theirs, count, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
