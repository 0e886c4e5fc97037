#include "task.h"

/* The receive is open while the send waits, so no rank depends on MPI buffering its message. */
void shift(const double *mine, double *theirs, int count)
{
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    MPI_Sendrecv(mine, count, MPI_DOUBLE, next, 0, theirs, count, MPI_DOUBLE, previous, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
