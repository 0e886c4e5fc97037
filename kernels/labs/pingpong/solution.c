#include "task.h"

enum { TRIPS = 10 };

/* Only a reply tells rank 0 that its message has arrived. */
double message_time(char *buffer, int bytes)
{
    double start = MPI_Wtime();
    for (int trip = 0; trip < TRIPS; trip++) {
        if (rank == 0) {
            MPI_Send(buffer, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
            MPI_Recv(buffer, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Send(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
        }
    }
    return (MPI_Wtime() - start) / (2 * TRIPS);
}
