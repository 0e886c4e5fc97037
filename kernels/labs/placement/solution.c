#include "task.h"

/* The ranks of a host share its cpus out among themselves. */
int choose_cpus(const int *cpus, int count, int *mine)
{
    MPI_Comm host;
    int place, neighbours;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &place);
    MPI_Comm_size(host, &neighbours);
    MPI_Comm_free(&host);

    int first = count * place / neighbours, end = count * (place + 1) / neighbours;
    int threads = end > first ? end - first : 1; /* with more ranks than cpus, some must share */
    for (int i = 0; i < threads; i++)
        mine[i] = cpus[first + i];
    return threads;
}
