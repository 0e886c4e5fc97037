/*
 * Times (x - y)^p beside two yardsticks: the plain loop, and a loop that moves the same bytes with
 * next to no arithmetic.
 */
#include "task.h"

#include <math.h>
#include <stdio.h>

static float x[COUNT], y[COUNT], out[COUNT], expected[COUNT];

static void stream(int power)
{
    for (int i = 0; i < COUNT; i++)
        expected[i] = x[i] - y[i] + (float)power;
}

static void plain(int power)
{
    for (int i = 0; i < COUNT; i++) {
        float product = 1;
        for (int k = 0; k < power; k++)
            product *= x[i] - y[i];
        expected[i] = product;
    }
}

static void yours(int power)
{
    power_difference(x, y, out, rank == 0 ? power : 0);
}

static struct {
    const char *name;
    void (*run)(int power);
    double best;
} loops[] = {{"stream", stream, INFINITY}, {"plain", plain, INFINITY}, {"yours", yours, INFINITY}};

int main(int argc, char **argv)
{
    course_begin(argc, argv);
    for (int i = 0; i < COUNT; i++) {
        x[i] = 2 + (float)course_value(2L * i + rank) / 8192;
        y[i] = 1 + (float)course_value(2L * i + rank + 1) / 8192;
        out[i] = expected[i] = NAN; /* the first write to a page is slow */
    }
    while (course_round()) {
        int power = 30 + (int)course_value(0) % 4;
        for (int k = 0; k < 3; k++) {
            MPI_Barrier(MPI_COMM_WORLD);
            double start = MPI_Wtime();
            mpitop_begin(loops[k].name);
            loops[k].run(power);
            mpitop_end(loops[k].name);
            loops[k].best = fmin(loops[k].best, MPI_Wtime() - start);
        }
    }

    for (int k = 0; k < 3 && rank == 0; k++)
        printf("%-6s %6.2f ns an element, %5.1f GB/s on rank 0\n", loops[k].name,
               1e9 * loops[k].best / COUNT, 3e-9 * sizeof x / loops[k].best);
    bool right = true;
    for (int i = 0; i < COUNT; i++)
        right &= fabsf(out[i] - expected[i]) <= 1e-4F * expected[i];
    return course_end(right);
}
