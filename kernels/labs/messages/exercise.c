#include "task.h"

void pass_column(double grid[ROWS][COLUMNS])
{
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    for (int row = 0; row < ROWS; row++)
        MPI_Sendrecv(&grid[row][COLUMNS - 1], 1, MPI_DOUBLE, next, 0, &grid[row][0], 1, MPI_DOUBLE,
                     previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
