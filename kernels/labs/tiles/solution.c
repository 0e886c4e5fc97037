#include "task.h"

enum { TILE = 128 }; /* divides COUNT */

/* The inner loops run along a tile, so they use vectors, and the tile stays close to the core. */
void power_difference(const float *restrict x, const float *restrict y, float *restrict out,
                      int power)
{
    MPI_Bcast(&power, 1, MPI_INT, 0, MPI_COMM_WORLD);
    for (int first = 0; first < COUNT; first += TILE) {
        for (int i = first; i < first + TILE; i++)
            out[i] = 1;
        for (int k = 0; k < power; k++)
            for (int i = first; i < first + TILE; i++)
                out[i] *= x[i] - y[i];
    }
}
