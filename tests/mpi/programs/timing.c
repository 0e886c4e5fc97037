/* Known calls and known waits, for 2 ranks. Each rank prints the times that it saw itself. */
#include "scene.h"

enum { ROUNDS = 4, DELAY = 100, BURST = 200000, STANDSTILL = 1300 };

static int value;

static void late_sender(void)
{
    double waited = 0, worked = 0;
    for (int i = 0; i < ROUNDS; i++) {
        double start = MPI_Wtime();
        if (rank == 0) {
            MPI_Recv(&value, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE); /* site: receive */
            waited += MPI_Wtime() - start;
        } else {
            mpitop_begin("work");
            pause_ms(DELAY);
            mpitop_end("work");
            worked += MPI_Wtime() - start;
            MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
        }
    }
    printf("%s %f\n", rank == 0 ? "waited" : "worked", waited + worked);
}

/* The one long call, and the short one that ends it, are among very many others. */
static void needle(void)
{
    for (int i = 0; i < BURST; i++) {
        MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
        if (i != BURST / 2)
            continue;
        if (rank == 0)
            pause_ms(DELAY);
        MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, WORLD);
    }
}

/* Rank 0 waits in three ways while rank 1 sleeps, with another receive open all the time. */
static void standstill(void)
{
    MPI_Request aside, requests[2];
    if (rank == 1) {
        for (int tag = 1; tag <= 3; tag++) {
            pause_ms(tag == 1 ? STANDSTILL : STANDSTILL / 3);
            MPI_Send(&value, 1, MPI_INT, 0, tag, WORLD);
        }
        MPI_Send(&value, 1, MPI_INT, 0, 9, WORLD);
        return;
    }
    int values[2], index, flag = 0;
    MPI_Irecv(&values[0], 1, MPI_INT, 1, 9, WORLD, &aside);
    MPI_Recv(&value, 1, MPI_INT, 1, 1, WORLD, MPI_STATUS_IGNORE);
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 2, WORLD, &requests[0]);
    MPI_Irecv(&values[1], 1, MPI_INT, 1, 3, WORLD, &requests[1]);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    for (; !flag; pause_ms(1))
        MPI_Test(&requests[1], &flag, MPI_STATUS_IGNORE);
    MPI_Wait(&aside, MPI_STATUS_IGNORE);
}

static void nesting(void)
{
    char name[] = "outer";
    for (int i = 0; i < 3; i++) {
        mpitop_begin(name);
        mpitop_begin("inner");
        mpitop_begin("left open");
        MPI_Barrier(WORLD);
        mpitop_end("never begun");
        mpitop_end("inner");
        MPI_Bcast(&value, 1, MPI_INT, 0, WORLD);
        mpitop_end("outer");
    }
    mpitop_begin(NULL);
}

/* Calls as fast as they can be made, for longer than a trace has room. */
static void flood(void)
{
    for (int i = 0; i < 20 * BURST; i++)
        MPI_Send(&value, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {SCENE(late_sender), SCENE(needle), SCENE(standstill),
                                          SCENE(nesting),     SCENE(flood),  {0}};
    return play(scenes, MPI_THREAD_SINGLE, argc, argv);
}
