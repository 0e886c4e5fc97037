/*
 * Slow jobs and their healthy twins: `planted NAME [healthy]`. Work is sleeping or spinning until a
 * time, and the ranks note on the host's clock when each enters each step, so rank 0 can print as
 * JSON what the waits and efficiencies truly were, however the machine treated them.
 */
#include <mpi.h>
#include <mpitop.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define MS 1e-3
#define US 1e-6

enum { MOST_STEPS = 8000, MOST_RANKS = 8, LARGE = 1 << 18 };

static int rank, size, step;
static int slow_ranks[MOST_STEPS];
static bool faulty;
static char buffer[2][LARGE];

/* The steps of a rank: when it was done with its work, and so began to communicate. */
static struct account {
    double begin, end, worked;
    double ready[MOST_STEPS];
} mine, all[MOST_RANKS];

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void spin(double seconds)
{
    for (double until = now() + seconds; now() < until;)
        ;
}

static void work(const char *region, double seconds)
{
    double begin = now();
    mpitop_begin(region);
    if (seconds >= MS)
        nanosleep(&(struct timespec){0, (long)(seconds * 1e9)}, NULL);
    else
        spin(seconds);
    mpitop_end(region);
    mine.ready[step] = now();
    mine.worked += mine.ready[step] - begin;
}

/* All ranks work for a time, and under the fault `slow` works as long again. */
static void work_unevenly(int slow, double seconds)
{
    slow_ranks[step] = slow;
    if (faulty && rank == slow)
        work("extra", seconds);
    work("usual", seconds);
}

static void reduce(void)
{
    double value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void transfer(int from, int to, int bytes)
{
    if (rank == from && bytes == LARGE)
        MPI_Ssend(buffer[0], bytes, MPI_BYTE, to, 0, MPI_COMM_WORLD);
    else if (rank == from)
        MPI_Send(buffer[0], bytes, MPI_BYTE, to, 0, MPI_COMM_WORLD);
    else if (rank == to)
        MPI_Recv(buffer[1], bytes, MPI_BYTE, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void imbalance(void)
{
    work_unevenly(1, 40 * MS);
    reduce();
}

static void moving(void)
{
    work_unevenly(step % size, 40 * MS);
    reduce();
}

static void late_sender(void)
{
    work_unevenly(1, 40 * MS);
    transfer(1, 0, 8);
}

static void short_waits(void)
{
    work_unevenly(1, 50 * US);
    transfer(1, 0, 8);
}

static void late_receiver(void)
{
    work_unevenly(1, 40 * MS);
    transfer(0, 1, LARGE);
}

static void late_root(void)
{
    work_unevenly(1, 40 * MS);
    MPI_Bcast(buffer[0], 8, MPI_BYTE, 1, MPI_COMM_WORLD);
}

static void early_root(void)
{
    work_unevenly(1, 40 * MS);
    MPI_Reduce(buffer[0], buffer[1], 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
}

static void waitall(void)
{
    enum { MESSAGES = 4 };
    MPI_Request requests[MESSAGES];
    MPI_Status statuses[MESSAGES];
    work_unevenly(1, 40 * MS);
    for (int i = 0; i < MESSAGES; i++) {
        if (rank == 0)
            MPI_Irecv(&buffer[1][i], 1, MPI_BYTE, 1, i, MPI_COMM_WORLD, &requests[i]);
        else
            MPI_Isend(buffer[0], 1, MPI_BYTE, 0, i, MPI_COMM_WORLD, &requests[i]);
    }
    MPI_Waitall(MESSAGES, requests, statuses);
}

/* The healthy twin polls as well, but between pieces of its work. */
static void polling(void)
{
    int found = 0;
    for (int piece = 0; piece < 4; piece++) {
        work_unevenly(1, 10 * MS);
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    }
    while (faulty && rank == 0 && !found)
        MPI_Iprobe(1, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
    transfer(1, 0, 8);
}

/* Rank 1 is late for rank 0 only because rank 2 is late for it. */
static void chain(void)
{
    work_unevenly(2, 40 * MS);
    transfer(2, 1, 8);
    transfer(1, 0, 8);
}

/* Each needs the other's message before it works, or in the healthy twin only afterwards. */
static void turns(void)
{
    if (!faulty)
        work("usual", 40 * MS);
    for (int turn = 0; turn < size; turn++) {
        if (faulty && rank == turn)
            work("usual", 40 * MS);
        transfer(turn, (turn + 1) % size, 8);
    }
}

static void small_messages(void)
{
    enum { VALUES = 1 << 15 };
    work("usual", 20 * MS);
    for (int i = 0; i < (faulty ? 4 * VALUES : 1); i++)
        transfer(1, 0, faulty ? 1 : 4 * VALUES);
}

static void leak(void)
{
    static char *volatile block;
    enum { BLOCK = 2 << 20 };
    block = malloc(BLOCK);
    if (block)
        memset(block, 1, BLOCK);
    if (!faulty)
        free(block);
    work("usual", 50 * MS);
    reduce();
}

static void busy(void)
{
    for (int piece = 0; piece < 100; piece++)
        work("usual", 500 * US);
    reduce();
}

static const struct scenario {
    const char *name;
    void (*run)(void);
    int steps;
} scenarios[] = {
    {"imbalance", imbalance, 10},
    {"moving", moving, 10},
    {"late_sender", late_sender, 10},
    {"short_waits", short_waits, MOST_STEPS},
    {"late_receiver", late_receiver, 10},
    {"late_root", late_root, 10},
    {"early_root", early_root, 10},
    {"waitall", waitall, 10},
    {"polling", polling, 10},
    {"chain", chain, 10},
    {"turns", turns, 10},
    {"small_messages", small_messages, 12},
    {"leak", leak, 44},
    {"busy", busy, 10},
};

/*
 * The ranks waited at least until the slow one was ready, and at most while they did not work. On
 * a quiet machine the two agree.
 */
static void print_truth(const struct scenario *scenario)
{
    double waited = 0, begin = all[0].begin, end = 0, most = 0, sum = 0;
    for (int i = 0; i < scenario->steps; i++) {
        for (int r = 0; r < size; r++) {
            double early = all[slow_ranks[i]].ready[i] - all[r].ready[i];
            waited += early > 0 ? early : 0;
        }
    }
    for (int r = 0; r < size; r++) {
        begin = all[r].begin < begin ? all[r].begin : begin;
        end = all[r].end > end ? all[r].end : end;
        most = all[r].worked > most ? all[r].worked : most;
        sum += all[r].worked;
    }
    printf("{\"waited\": %f, \"idle\": %f, \"load_balance\": %f, \"communication\": %f}\n",
           scenario->run == turns ? sum * (size - 1) : waited, size * (end - begin) - sum,
           sum / size / most, most / (end - begin));
}

int main(int argc, char **argv)
{
    const struct scenario *scenario = NULL;
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            scenario = &scenarios[i];
    if (!scenario)
        return 2;
    faulty = argc == 2;

    MPI_Init(&argc, &argv);
    mine.begin = now();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > MOST_RANKS)
        MPI_Abort(MPI_COMM_WORLD, 2);
    for (step = 0; step < scenario->steps; step++)
        scenario->run();
    mine.end = now();
    MPI_Gather(&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    if (rank == 0)
        print_truth(scenario);
    return 0;
}
