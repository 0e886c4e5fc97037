#include "task.h"

/* Only the last, cheap step depends on the other ranks. */
void running_totals(double totals[ITEMS])
{
    double sum = 0, before = 0;
    for (int i = 0; i < ITEMS; i++) {
        sum += item(i);
        totals[i] = sum;
    }
    MPI_Exscan(&sum, &before, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < ITEMS && rank > 0; i++)
        totals[i] += before;
}
