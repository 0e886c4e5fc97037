/* links: MPI::mpich Threads::Threads */
/*
 * Prints the nanoseconds that one rank takes for each of some patterns of calls: the least of many
 * short batches, since noise only ever adds. Without arguments it only starts and ends MPI.
 */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH = 10000, BATCHES = 12, OPEN_REQUESTS = 10000, PACE = 500 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

#define SEND_TO_NOBODY MPI_Send(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
#define TEN_TIMES(x)   x x x x x x x x x x

static void send_null(void)
{
    for (int i = 0; i < BATCH; i++)
        SEND_TO_NOBODY
}

static void sites(void)
{
    for (int i = 0; i < BATCH; i += 1000) {
        TEN_TIMES(TEN_TIMES(TEN_TIMES(SEND_TO_NOBODY)))
    }
}

static void iprobe(void)
{
    for (int i = 0, flag; i < BATCH; i++)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
}

static void testany(void)
{
    MPI_Request request;
    int value, index, flag;
    MPI_Irecv(&value, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &request);
    for (int i = 0; i < BATCH; i++)
        MPI_Testany(1, &request, &index, &flag, MPI_STATUS_IGNORE);
    MPI_Send(&flag, 1, MPI_INT, 0, 1, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void allreduce(void)
{
    for (int i = 0, sum; i < BATCH; i++)
        MPI_Allreduce(&i, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void exchange(void)
{
    for (int i = 0, echo; i < BATCH; i++) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(&echo, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
        MPI_Isend(&i, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[1]);
        MPI_Waitall(2, requests, statuses);
    }
}

static void open_requests(void)
{
    static MPI_Request requests[2 * OPEN_REQUESTS];
    static MPI_Status statuses[2 * OPEN_REQUESTS];
    static int values[OPEN_REQUESTS], one = 1;
    for (int i = 0; i < OPEN_REQUESTS; i++)
        MPI_Irecv(&values[i], 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[i]);
    for (int i = 0; i < OPEN_REQUESTS; i++)
        MPI_Isend(&one, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[OPEN_REQUESTS + i]);
    MPI_Waitall(2 * OPEN_REQUESTS, requests, statuses);
}

static void ask_rank(void)
{
    for (int i = 0, rank; i < BATCH; i++)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
}

static void *send_beside(void *stop)
{
    while (!__atomic_load_n((int *)stop, __ATOMIC_RELAXED))
        send_null();
    return NULL;
}

static double least_time(void (*batch)(void))
{
    double least = 1e18;
    for (int i = 0; i < BATCHES; i++) {
        double start = now();
        batch();
        double time = (now() - start) / BATCH;
        least = time < least ? time : least;
    }
    return least;
}

static double time_two_threads(void)
{
    pthread_t thread;
    int stop = 0;
    pthread_create(&thread, NULL, send_beside, &stop);
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += least_time(send_null);
    __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
    return sum / 4;
}

/* Two million calls a second. Prints the share of a core that the process's other threads took. */
static void keep_pace(double seconds)
{
    struct timespec all[2], own[2];
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all[0]);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own[0]);
    double start = now();
    long calls = 0;
    for (int echo; (double)calls * PACE < seconds * 1e9; calls += 3) {
        MPI_Request request;
        MPI_Irecv(&echo, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Send(&calls, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        while (now() < start + (double)calls * PACE)
            continue;
    }
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &all[1]);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &own[1]);
    double others = (double)(all[1].tv_sec - all[0].tv_sec - own[1].tv_sec + own[0].tv_sec) * 1e9 +
                    (double)(all[1].tv_nsec - all[0].tv_nsec - own[1].tv_nsec + own[0].tv_nsec);
    printf("others %.5f\nrate %.0f\n", others / (now() - start),
           1e9 * (double)calls / (now() - start));
}

static const struct {
    const char *name;
    void (*batch)(void);
} patterns[] = {
    {"send", send_null},         {"iprobe", iprobe}, {"exchange", exchange},   {"rank", ask_rank},
    {"requests", open_requests}, {"sites", sites},   {"allreduce", allreduce}, {"testany", testany},
};

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    int threads = strcmp(mode, "threads") == 0, level;
    double start = now();
    MPI_Init_thread(&argc, &argv, threads ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &level);
    if (threads)
        printf("threads %.2f\n", time_two_threads());
    if (strcmp(mode, "pace") == 0)
        keep_pace(strtod(argv[2], NULL));
    for (int i = 1; i < argc; i++)
        for (size_t k = 0; k < sizeof patterns / sizeof *patterns; k++)
            if (strcmp(argv[i], patterns[k].name) == 0)
                printf("%s %.2f\n", argv[i], least_time(patterns[k].batch));
    MPI_Finalize();
    printf("lifetime %.0f\n", now() - start);
    return 0;
}
