/* The sum of (x - y)^p over an array in tiles, where the power p rises from tile to tile. */
#include "task.h"

#include <math.h>

enum { TILE = 1024 }; /* elements */

static double compute(int tile)
{
    int power = 2 + tile * tile * tile / 8192;
    double sum = 0;
    for (long i = (long)tile * TILE; i < (tile + 1L) * TILE; i++) {
        double x = 2 + course_value(2 * i) / 1e6, y = 1 + course_value(2 * i + 1) / 1e6;
        double product = 1;
        for (int k = 0; k < power; k++)
            product *= x - y;
        sum += product;
    }
    return sum;
}

double tile_sum(int tile)
{
    mpitop_begin("tile");
    double sum = compute(tile);
    mpitop_end("tile");
    return sum;
}

static void reset(MPI_Win counter)
{
    int zero = 0;
    if (rank == 0) {
        MPI_Accumulate(&zero, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_REPLACE, counter);
        MPI_Win_flush(0, counter);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static bool verify(double sum)
{
    double expected = 0;
    for (int tile = rank; tile < TILES; tile += ranks)
        expected += compute(tile);
    MPI_Allreduce(MPI_IN_PLACE, &expected, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return fabs(sum - expected) < 1e-12 * expected;
}

int main(int argc, char **argv)
{
    course_begin(argc, argv);
    int *memory;
    MPI_Win counter;
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &counter);
    MPI_Win_lock_all(0, counter);

    double sum = 0;
    while (course_round()) {
        reset(counter);
        sum = sum_tiles(counter);
    }
    MPI_Win_unlock_all(counter);
    MPI_Win_free(&counter);
    return course_end(verify(sum));
}
