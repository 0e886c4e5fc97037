/* Has more thread-local data than a thread's default stack holds, as OpenMP Fortran often does. */
#include <mpi.h>

_Thread_local char workspace[64 << 20];

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Bcast(workspace, 100, MPI_CHAR, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
