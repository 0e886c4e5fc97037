/*
 * Known messages, for traces and exports. Each of ROUNDS rounds, in the region "round", passes 40
 * bytes to the next rank with the round as its tag, then broadcasts on a communicator whose ranks
 * are reversed. Then the last rank is 300 ms late with a message for rank 0, on that communicator.
 * Further arguments are the names of regions to enter once.
 *
 * usage: relay ROUNDS [REGION...]
 */
#include "mpitop.h"

#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

enum { LATE_TAG = 30000 };

static void play_round(int round, int rank, int size, MPI_Comm reversed)
{
    int out[10] = {round}, in[100];
    MPI_Request requests[2];
    MPI_Status statuses[2];
    mpitop_begin("round");
    MPI_Irecv(in, 100, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(out, 10, MPI_INT, (rank + 1) % size, round % LATE_TAG, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
    MPI_Bcast(out, 1, MPI_INT, 0, reversed);
    mpitop_end("round");
}

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Comm reversed;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_split(MPI_COMM_WORLD, 0, size - rank, &reversed);
    MPI_Comm_set_name(reversed, "reversed");

    long rounds = strtol(argv[1], NULL, 10);
    for (int round = 0; round < rounds; round++)
        play_round(round, rank, size, reversed);
    for (int i = 2; i < argc; i++) {
        mpitop_begin(argv[i]);
        MPI_Barrier(MPI_COMM_WORLD);
        mpitop_end(argv[i]);
    }

    double value = 0;
    if (rank == size - 1 && size > 1) {
        usleep(300000);
        MPI_Send(&value, 1, MPI_DOUBLE, size - 1, LATE_TAG, reversed);
    } else if (rank == 0 && size > 1) {
        MPI_Recv(&value, 1, MPI_DOUBLE, 0, LATE_TAG, reversed, MPI_STATUS_IGNORE);
    }
    MPI_Comm_free(&reversed);
    return MPI_Finalize();
}
