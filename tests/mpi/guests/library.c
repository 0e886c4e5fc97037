/*
 * Built several ways: as a stand-in for an MPI that mpitop does not know, as a user's own profiler,
 * and as a solver library that calls MPI.
 */
#include <stdio.h>

#if defined(STRANGER)

int PMPI_Get_library_version(char *version, int *length)
{
    *length = sprintf(version, "Strange MPI 1.2");
    return 0;
}

int PMPI_Init(void)
{
    return 0;
}

long MPI_Init(long a, long b, long c, long d, long e, long f, long g, long h)
{
    return a + b + c + d + e + f + g + h;
}

#elif defined(PROFILER)

#include <mpi.h>

int MPI_Barrier(MPI_Comm comm)
{
    puts("profiler saw a barrier");
    return PMPI_Barrier(comm);
}

#else

#include <mpi.h>

int solve(void);

int solve(void)
{
    return MPI_Barrier(MPI_COMM_WORLD) == MPI_SUCCESS; /* site: solve */
}

#endif
