// Calls from C++, for 2 ranks. An exception leaves one call by way of its error handler.
#include <mpi.h>
#include <mpitop.h>

#include <stdexcept>
#include <vector>

namespace solver
{
__attribute__((noinline)) int exchange(int rank)
{
    std::vector<int> values(3, rank);
    mpitop_begin("exchange");
    MPI_Sendrecv_replace(values.data(), 3, MPI_INT, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
    mpitop_end("exchange");
    return values[0];
}
} // namespace solver

static void on_error(MPI_Comm *, int *, ...)
{
    throw std::runtime_error("MPI");
}

int main(int argc, char **argv)
{
    int rank, right = 0;
    MPI_Errhandler handler;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    try {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Send(&rank, 1, MPI_INT, 77, 0, MPI_COMM_WORLD);
    } catch (const std::runtime_error &) {
        right++;
    }
    for (int i = 0; i < 5; i++)
        right += solver::exchange(rank) == 1 - rank;
    MPI_Finalize();
    return right == 6 ? 0 : 1;
}
