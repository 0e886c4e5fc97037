/* The least that a portable profiler does: it reads the clock before and after each call. */
#include <mpi.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))

static long total;

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

EXPORT int MPI_Send(const void *buf, int count, MPI_Datatype datatype, int dest, int tag,
                    MPI_Comm comm)
{
    long start = now();
    int code = PMPI_Send(buf, count, datatype, dest, tag, comm);
    total += now() - start;
    return code;
}

EXPORT int MPI_Iprobe(int source, int tag, MPI_Comm comm, int *flag, MPI_Status *status)
{
    long start = now();
    int code = PMPI_Iprobe(source, tag, comm, flag, status);
    total += now() - start;
    return code;
}
