#include "task.h"

static double sum_over_ranks(double value)
{
    if (rank > 0) {
        MPI_Send(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(&value, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        return value;
    }
    for (int other = 1; other < ranks; other++) {
        double theirs;
        MPI_Recv(&theirs, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        value += theirs;
    }
    for (int other = 1; other < ranks; other++)
        MPI_Send(&value, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
    return value;
}

struct dots add_up(struct dots mine)
{
    struct dots all;
    all.xx = sum_over_ranks(mine.xx);
    all.xy = sum_over_ranks(mine.xy);
    all.yy = sum_over_ranks(mine.yy);
    return all;
}
