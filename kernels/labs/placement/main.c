/* Ranks with OpenMP threads, each pinned to a cpu, that add up a list in short steps. */
#include "task.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>

enum { MOST_CPUS = 8, STEPS = 10, ITEMS = 840 };

static int usable_cpus(int cpus[MOST_CPUS])
{
    cpu_set_t set;
    sched_getaffinity(0, sizeof set, &set);
    int count = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE && count < MOST_CPUS; cpu++)
        if (CPU_ISSET(cpu, &set))
            cpus[count++] = cpu;
    return count;
}

/* Returns whether the ranks together have a thread on each cpu. */
static bool pin_threads(const int *cpus, int count, const int *mine, int threads)
{
#pragma omp parallel num_threads(threads)
    {
        cpu_set_t set;
        CPU_ZERO(&set);
        CPU_SET(mine[omp_get_thread_num()], &set);
        sched_setaffinity(0, sizeof set, &set);
    }
    int used[MOST_CPUS] = {0};
    for (int i = 0; i < count; i++)
        for (int thread = 0; thread < threads; thread++)
            used[i] += mine[thread] == cpus[i];
    MPI_Allreduce(MPI_IN_PLACE, used, MOST_CPUS, MPI_INT, MPI_SUM, MPI_COMM_WORLD);

    bool all = true;
    for (int i = 0; i < count; i++) {
        all &= used[i] > 0;
        if (rank == 0)
            printf("Threads on cpu %d: %d\n", cpus[i], used[i]);
    }
    return all;
}

static double item(int i)
{
    return course_work(course_value(i), 2000);
}

static double step(int threads)
{
    double sum = 0;
#pragma omp parallel num_threads(threads) reduction(+ : sum)
    {
        mpitop_begin("work");
#pragma omp for nowait
        for (int i = rank; i < ITEMS; i += ranks)
            sum += item(i);
        mpitop_end("work");
    }
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return sum;
}

int main(int argc, char **argv)
{
    course_begin(argc, argv);
    int cpus[MOST_CPUS], mine[MOST_CPUS], count = usable_cpus(cpus);
    int threads = choose_cpus(cpus, count, mine);
    if (threads < 1 || threads > count) {
        fprintf(stderr, "Rank %d chose %d of %d cpus\n", rank, threads, count);
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    bool all_used = pin_threads(cpus, count, mine, threads);

    double sum = 0, expected = 0;
    while (course_round())
        for (int k = 0; k < STEPS; k++)
            sum = step(threads);
    for (int i = 0; i < ITEMS; i++)
        expected += item(i);
    return course_end(all_used && sum == expected);
}
