/* The sum of (x - y)^p over an array in tiles, where the power p rises from tile to tile. */
#include "task.h"

#include <math.h>
#include <stdatomic.h>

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

static atomic_int *counter; /* in memory that the ranks share */

int next_ticket(void)
{
    return atomic_fetch_add(counter, 1);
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
    MPI_Win window;
    MPI_Aint size = rank == 0 ? sizeof *counter : 0;
    int unit = 1;
    MPI_Win_allocate_shared(size, unit, MPI_INFO_NULL, MPI_COMM_WORLD, &counter, &window);
    MPI_Win_shared_query(window, 0, &size, &unit, &counter);

    double sum = 0;
    while (course_round()) {
        if (rank == 0)
            atomic_store(counter, 0);
        MPI_Barrier(MPI_COMM_WORLD);
        sum = sum_tiles();
    }
    MPI_Win_free(&window);
    return course_end(verify(sum));
}
