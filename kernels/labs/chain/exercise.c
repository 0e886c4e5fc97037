#include "task.h"

void running_totals(double totals[ITEMS])
{
    double sum = 0;
    if (rank > 0)
        MPI_Recv(&sum, 1, MPI_DOUBLE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < ITEMS; i++) {
        sum += item(i);
        totals[i] = sum;
    }
    if (rank < ranks - 1)
        MPI_Send(&sum, 1, MPI_DOUBLE, rank + 1, 0, MPI_COMM_WORLD);
}
