#include "task.h"

void power_difference(const float *restrict x, const float *restrict y, float *restrict out,
                      int power)
{
    MPI_Bcast(&power, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int i = 0; i < COUNT; i++) {
        float product = 1;
        for (int k = 0; k < power; k++)
            product *= x[i] - y[i];
        out[i] = product;
    }
}
