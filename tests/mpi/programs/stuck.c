/*
 * Jobs that hang, that only seem to, or that end badly: `stuck NAME`. Those that seem to are held
 * until the file "go" exists. Tests find source lines by the comments at their ends.
 */
#include <mpi.h>

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGE = 1 << 20 };

static int rank, size, next;
static char buffer[2][LARGE];
static MPI_Status statuses[4];
static _Thread_local volatile int last; /* keeps calls from becoming jumps, which have no line */

static void hold(void)
{
    for (int i = 0; i < 3000 && access("go", F_OK) != 0; i++)
        usleep(20000);
}

static void receive(int from, int tag)
{
    last = MPI_Recv(buffer[1], LARGE, MPI_BYTE, from, tag, MPI_COMM_WORLD, statuses); /* recv */
}

static void send_to(int to, int tag, int bytes)
{
    last = MPI_Send(buffer[0], bytes, MPI_BYTE, to, tag, MPI_COMM_WORLD); /* send */
}

static void barrier(void)
{
    last = MPI_Barrier(MPI_COMM_WORLD); /* barrier */
}

static void head_to_head(void)
{
    send_to(next, 0, LARGE);
    receive(next, 0);
}

static void receive_cycle(void)
{
    receive(next, 0);
    send_to((rank + size - 1) % size, 0, 1);
}

static void wait_cycle(void)
{
    MPI_Request request;
    MPI_Irecv(buffer[1], 1, MPI_BYTE, next, 0, MPI_COMM_WORLD, &request);
    last = MPI_Wait(&request, MPI_STATUS_IGNORE); /* wait */
    send_to(next, 0, 1);
}

/* The first exchange is right; the second has the wrong tag. */
static void waitall_cycle(void)
{
    MPI_Request requests[4];
    for (int i = 0; i < 2; i++) {
        MPI_Irecv(&buffer[1][i], 1, MPI_BYTE, next, i, MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(buffer[0], 1, MPI_BYTE, next, 2 * i, MPI_COMM_WORLD, &requests[2 + i]);
    }
    last = MPI_Waitall(4, requests, statuses); /* waitall */
}

static void wrong_tag(void)
{
    if (rank == 0)
        send_to(1, 7, LARGE);
    else
        receive(0, 8);
}

static void mismatch(void)
{
    if (rank == 0)
        barrier();
    else
        last = MPI_Allreduce(&rank, &next, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* allreduce */
}

static void finalized(void)
{
    if (rank == 0)
        receive(1, 0);
}

static void long_phase(void)
{
    if (rank == 1)
        hold();
    barrier();
}

/* Ranks 0 and 1 seem to wait for each other, but rank 2 will release rank 0. */
static void any_source(void)
{
    if (rank == 2) {
        hold();
        send_to(0, 0, 1);
    } else {
        receive(rank == 0 ? MPI_ANY_SOURCE : 0, 0);
    }
    if (rank == 0)
        send_to(1, 0, 1);
}

static void *send_later(void *unused)
{
    hold();
    send_to(next, 0, 1);
    return unused;
}

/* The ranks do wait for each other, but each has a thread that will send. */
static void other_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, send_later, NULL);
    receive(next, 0);
    pthread_join(thread, NULL);
}

static void slow_operation(void *in, void *inout, int *count, MPI_Datatype *type)
{
    (void)in, (void)inout, (void)count, (void)type;
    hold();
}

/* Rank 1 has done its part and waits for rank 0, which is still busy inside the reduction. */
static void slow_reduction(void)
{
    MPI_Op operation;
    MPI_Op_create(slow_operation, 1, &operation);
    MPI_Reduce(buffer[0], buffer[1], 1, MPI_INT, operation, 0, MPI_COMM_WORLD);
    if (rank == 0)
        send_to(1, 0, 1);
    else
        receive(0, 0);
}

/* Gives rank 0 the time to be seen in the barrier. */
static void end_badly(void (*how)(void))
{
    barrier();
    if (rank == 1) {
        usleep(500000);
        how();
    }
    barrier();
}

static void call_abort(void)
{
    MPI_Abort(MPI_COMM_WORLD, 7);
}

static void call_exit(void)
{
    exit(3);
}

static void fault(void)
{
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

static const struct {
    const char *name;
    void (*run)(void);
} scenarios[] =
    {
        {"head_to_head", head_to_head},     {"receive_cycle", receive_cycle},
        {"wait_cycle", wait_cycle},         {"waitall_cycle", waitall_cycle},
        {"wrong_tag", wrong_tag},           {"mismatch", mismatch},
        {"finalized", finalized},           {"long_phase", long_phase},
        {"any_source", any_source},         {"other_thread", other_thread},
        {"slow_reduction", slow_reduction},
},
  endings[] = {{"abort", call_abort}, {"exit", call_exit}, {"crash", fault}};

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    int level = strcmp(name, "other_thread") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size;
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(name, scenarios[i].name) == 0)
            scenarios[i].run();
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        if (strcmp(name, endings[i].name) == 0)
            end_badly(endings[i].run);
    MPI_Finalize();
    return 0;
}
