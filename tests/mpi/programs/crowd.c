/* Many threads, and more of everything than the agent has room for. */
#include "scene.h"

#include <pthread.h>

enum { THREADS = 4, MESSAGES = 1500, VISITORS = 300, MANY = 20000, OPEN = 100000 };

static void run_threads(void *(*body)(void *), int count)
{
    pthread_t threads[THREADS];
    for (long i = 0; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, body, (void *)i) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Each thread has its own tag and size, so a request that is taken for another's shows. */
static void *converse(void *number)
{
    int tag = (int)(long)number;
    char out[THREADS] = {0}, in[THREADS];
    mpitop_begin("converse");
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Request requests[2];
        MPI_Irecv(in, tag + 1, MPI_BYTE, rank, tag, WORLD, &requests[0]);
        MPI_Issend(out, tag + 1, MPI_BYTE, rank, tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        if (i % 100 == 0)
            pause_ms(20); /* so that several harvests fall among the calls */
    }
    mpitop_end("converse");
    return NULL;
}

static void together(void)
{
    run_threads(converse, THREADS);
}

static MPI_Request handed_over;

static void *complete(void *unused)
{
    MPI_Wait(&handed_over, MPI_STATUS_IGNORE);
    return unused;
}

/* Each request is completed by a thread that lives for just that. */
static void visitors(void)
{
    for (int i = 0, value; i < VISITORS; i++) {
        MPI_Irecv(&value, 1, MPI_INT, rank, 0, WORLD, &handed_over);
        MPI_Send(&i, 1, MPI_INT, rank, 0, WORLD);
        run_threads(complete, 1);
    }
}

static void *compute_and_rest(void *marked)
{
    if (marked) {
        mpitop_begin("marked");
        pause_ms(100);
        mpitop_end("marked");
        pause_ms(250); /* in the region's own sample, its time would pass for time on the cpu */
    }
    struct timespec used = {0};
    while (used.tv_nsec < 100000000)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    pause_ms(400);
    return NULL;
}

static void workers(void)
{
    run_threads(compute_and_rest, 2);
}

static void many_regions(void)
{
    for (int i = 0; i < MANY; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %d", i);
        mpitop_begin(name);
        MPI_Sendrecv_replace(&i, 1, MPI_INT, rank, i, rank, i, WORLD, MPI_STATUS_IGNORE);
        mpitop_end(name);
    }
}

static void many_communicators(void)
{
    for (int i = 0; i < MANY; i++) {
        MPI_Comm copy;
        MPI_Comm_dup(MPI_COMM_SELF, &copy);
        MPI_Sendrecv_replace(&i, 1, MPI_INT, 0, 0, 0, 0, copy, MPI_STATUS_IGNORE);
        MPI_Comm_free(&copy);
    }
}

static void many_requests(void)
{
    static MPI_Request requests[OPEN];
    static short values[OPEN];
    for (int i = 0; i < OPEN; i++)
        MPI_Irecv(&values[i], 2, MPI_BYTE, rank, 0, WORLD, &requests[i]);
    for (int i = 0; i < OPEN; i++)
        MPI_Send(&i, 1, MPI_BYTE, rank, 0, WORLD);
    MPI_Waitall(OPEN, requests, MPI_STATUSES_IGNORE);
}

static void peak_memory(void)
{
    char line[256];
    pause_ms(250);
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM", 5) == 0)
            fputs(line, stdout);
    fclose(status);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        SCENE(together),           SCENE(visitors),      SCENE(workers),     SCENE(many_regions),
        SCENE(many_communicators), SCENE(many_requests), SCENE(peak_memory), {0}};
    return play(scenes, MPI_THREAD_MULTIPLE, argc, argv);
}
