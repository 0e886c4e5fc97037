#include "task.h"

int choose_cpus(const int *cpus, int count, int *mine)
{
    for (int i = 0; i < count; i++)
        mine[i] = cpus[i];
    return count;
}
