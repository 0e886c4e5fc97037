#include "task.h"

/* A column is not contiguous in memory, so it is packed first. */
void pass_column(double grid[ROWS][COLUMNS])
{
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    double out[ROWS], in[ROWS];
    for (int row = 0; row < ROWS; row++)
        out[row] = grid[row][COLUMNS - 1];
    MPI_Sendrecv(out, ROWS, MPI_DOUBLE, next, 0, in, ROWS, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    for (int row = 0; row < ROWS; row++)
        grid[row][0] = in[row];
}
