/*
 * The finest level of a multigrid cycle: Jacobi sweeps over a grid in strips. The coarsest level is
 * too small to share, so between sweeps the ranks take turns at the work that stands for it.
 */
#include "task.h"

enum { SWEEPS = 32 };

static strip grids[2], expected[2];
static MPI_Request requests[4];

void halo_start(strip u)
{
    int above = (rank + ranks - 1) % ranks, below = (rank + 1) % ranks;
    mpitop_begin("halo");
    MPI_Irecv(u[0], WIDTH, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(u[ROWS + 1], WIDTH, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(u[ROWS], WIDTH, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(u[1], WIDTH, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[3]);
}

void halo_finish(void)
{
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    mpitop_end("halo");
}

void smooth(strip u, strip next, int first, int last)
{
    mpitop_begin("smooth");
    for (int i = first; i <= last; i++)
        for (int j = 1; j < WIDTH - 1; j++)
            next[i][j] = 0.2 * (u[i][j] + u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]);
    mpitop_end("smooth");
}

static void plain_sweep(strip u, strip next)
{
    halo_start(u);
    halo_finish();
    smooth(u, next, 1, ROWS);
}

static void cycle(strip u[2], void (*one_sweep)(strip, strip))
{
    for (int i = 1; i <= ROWS; i++)
        for (int j = 1; j < WIDTH - 1; j++)
            u[0][i][j] = course_value(((long)rank * ROWS + i) * WIDTH + j);
    for (int k = 0; k < SWEEPS; k++) {
        if (k % ranks == rank) {
            mpitop_begin("coarse");
            course_work(k, 200000);
            mpitop_end("coarse");
        }
        one_sweep(u[k % 2], u[1 - k % 2]);
    }
}

int main(int argc, char **argv)
{
    course_begin(argc, argv);
    while (course_round())
        cycle(grids, sweep);

    cycle(expected, plain_sweep);
    bool right = true;
    for (int i = 1; i <= ROWS; i++)
        for (int j = 0; j < WIDTH; j++)
            right &= grids[0][i][j] == expected[0][i][j];
    return course_end(right);
}
