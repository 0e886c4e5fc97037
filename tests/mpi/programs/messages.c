/* Point-to-point traffic of known sizes, in every way that MPI offers. For 4 ranks. */
#include "scene.h"

#include <stdint.h>

#define NEXT     ((rank + 1) % size)
#define PREVIOUS ((rank + size - 1) % size)

enum { ROOM = 1 << 17 };

static char out[ROOM], in[8][ROOM];

static void wildcards(void)
{
    if (rank > 0)
        MPI_Send(out, 100 * rank, MPI_BYTE, 0, rank, WORLD);
    for (int i = 1; rank == 0 && i < size; i++)
        MPI_Recv(in, ROOM, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
}

static void send_modes(void)
{
    static char attached[4096];
    MPI_Request requests[8];
    MPI_Buffer_attach(attached, sizeof attached);
    for (int i = 0; i < 5; i++)
        MPI_Irecv(in[i], ROOM, MPI_BYTE, PREVIOUS, i, WORLD, &requests[i]);
    MPI_Barrier(WORLD);
    MPI_Ssend(out, 1, MPI_INT, NEXT, 0, WORLD);
    MPI_Bsend(out, 2, MPI_INT, NEXT, 1, WORLD);
    MPI_Rsend(out, 3, MPI_INT, NEXT, 2, WORLD);
    MPI_Issend(out, 4, MPI_INT, NEXT, 3, WORLD, &requests[5]);
    MPI_Ibsend(out, 0, MPI_INT, NEXT, 4, WORLD, &requests[6]);
    requests[7] = MPI_REQUEST_NULL;
    MPI_Waitall(8, requests, MPI_STATUSES_IGNORE);
    MPI_Buffer_detach(&(void *){0}, &(int){0});
}

/* The type has gaps, absolute addresses and, by the time that the message arrives, no handle. */
static void derived(void)
{
    MPI_Datatype strided, absolute;
    MPI_Aint address;
    MPI_Request request;
    MPI_Type_vector(5, 2, 7, MPI_DOUBLE, &strided);
    MPI_Get_address(out, &address);
    MPI_Type_create_struct(1, (int[]){3}, &address, &strided, &absolute);
    MPI_Type_commit(&strided);
    MPI_Type_commit(&absolute);
    MPI_Irecv(in, 10, strided, MPI_ANY_SOURCE, 0, WORLD, &request);
    MPI_Type_free(&strided);
    MPI_Send(MPI_BOTTOM, 1, absolute, NEXT, 0, WORLD);
    MPI_Type_free(&absolute);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Recv_init(in, ROOM, MPI_BYTE, MPI_ANY_SOURCE, 5, WORLD, &requests[0]);
    MPI_Send_init(out, 50, MPI_BYTE, NEXT, 5, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE); /* inactive */
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void abandoned(void)
{
    MPI_Request request;
    MPI_Status status;
    int flag = 0;
    MPI_Irecv(in, ROOM, MPI_BYTE, PREVIOUS, 6, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &flag);
    CHECK(flag);
    MPI_Barrier(WORLD);

    MPI_Isend(out, 60, MPI_BYTE, NEXT, 6, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Recv(in, ROOM, MPI_BYTE, PREVIOUS, 6, WORLD, MPI_STATUS_IGNORE);
}

static void freed_receive(void)
{
    MPI_Request request;
    MPI_Irecv(in, ROOM, MPI_BYTE, PREVIOUS, 7, WORLD, &request);
    MPI_Send(out, 70, MPI_BYTE, NEXT, 7, WORLD);
    for (int flag = 0; !flag;)
        MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

static void nobody(void)
{
    MPI_Request requests[3];
    MPI_Message message;
    MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Isend(out, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(in, 9, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in, 9, MPI_INT, &message, &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Waitall(0, NULL, MPI_STATUSES_IGNORE);
}

static void exchanges(void)
{
    int value = rank, above = rank + 1 < size ? rank + 1 : MPI_PROC_NULL;
    MPI_Sendrecv(out, 10, MPI_BYTE, above, 8, in, ROOM, MPI_BYTE, rank ? rank - 1 : MPI_PROC_NULL,
                 8, WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv_replace(&value, 1, MPI_INT, NEXT, 9, MPI_ANY_SOURCE, 9, WORLD, MPI_STATUS_IGNORE);
    CHECK(value == PREVIOUS);
}

static void probes(void)
{
    MPI_Request requests[4];
    MPI_Message message;
    for (int i = 0; i < 3; i++)
        MPI_Isend(out, 11 * (i + 1), MPI_BYTE, NEXT, 10, WORLD, &requests[i]);
    MPI_Probe(MPI_ANY_SOURCE, 10, WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(in[0], ROOM, MPI_BYTE, PREVIOUS, 10, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(MPI_ANY_SOURCE, 10, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in[1], ROOM, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    for (int flag = 0; !flag; pause_ms(1))
        MPI_Improbe(PREVIOUS, 10, WORLD, &flag, &message, MPI_STATUS_IGNORE);
    MPI_Imrecv(in[2], ROOM, MPI_BYTE, &message, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

/* Each communicator is freed while a receive on it is open, and the next gets its handle. */
static void reordered(void)
{
    for (int turn = 0; turn < 2; turn++) {
        MPI_Comm comm;
        MPI_Request request;
        int own;
        MPI_Comm_split(WORLD, 0, turn ? -rank : rank * 3 % 4 ^ 2, &comm);
        MPI_Comm_set_name(comm, turn ? "reversed" : "shuffled");
        MPI_Comm_rank(comm, &own);
        MPI_Irecv(in, ROOM, MPI_BYTE, MPI_ANY_SOURCE, 0, comm, &request);
        MPI_Send(out, turn ? 1000 : 1, MPI_BYTE, (own + 1) % size, 0, comm);
        MPI_Comm_free(&comm);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

static void between_groups(void)
{
    MPI_Comm half, inter;
    MPI_Comm_split(WORLD, rank % 2, rank, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &inter);
    MPI_Comm_set_name(inter, "bridge");
    MPI_Sendrecv(out, 13, MPI_BYTE, 1 - rank / 2, 0, in, ROOM, MPI_BYTE, MPI_ANY_SOURCE, 0, inter,
                 MPI_STATUS_IGNORE);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&half);
}

/* Completes some of `count` requests in one of six ways. Returns how many. */
static int complete_some(unsigned way, int count, MPI_Request *requests, MPI_Status *statuses)
{
    int flag = 1, done = 1, indices[16], open = 0;
    MPI_Status *status = statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : statuses;
    for (int i = 0; i < count; i++)
        open += requests[i] != MPI_REQUEST_NULL;
    if (way == 0)
        MPI_Waitany(count, requests, indices, status);
    else if (way == 1)
        MPI_Testany(count, requests, indices, &flag, status);
    else if (way == 2)
        MPI_Waitsome(count, requests, &done, indices, statuses);
    else if (way == 3)
        MPI_Testsome(count, requests, &done, indices, statuses);
    else if (way == 4)
        MPI_Testall(count, requests, &flag, statuses);
    else
        MPI_Waitall(count, requests, statuses);
    return !flag ? 0 : way >= 4 ? open : done;
}

/* All ranks draw the same numbers. Each prints what it sent, for the test to compare. */
static void random_traffic(void)
{
    long sent[4] = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 60; round++) {
        MPI_Request requests[16];
        MPI_Status statuses[16];
        seed = seed * 6364136223846793005U + 1442695040888963407U;
        unsigned draw = (unsigned)(seed >> 33), count = 1 + draw % 8;
        for (unsigned i = 0; i < count; i++) {
            int shift = (int)((draw >> 2 * i) % 4), to = (rank + shift) % size;
            int tag = 8 * round + (int)i, bytes = (int)((draw >> i) % (1U << 2 * (i + 1)));
            int from = draw >> 20 >> i & 1 ? MPI_ANY_SOURCE : (rank + size - shift) % size;
            MPI_Irecv(in[i], ROOM, MPI_BYTE, from, tag, WORLD, &requests[2 * i]);
            MPI_Isend(out, bytes, MPI_BYTE, to, tag, WORLD, &requests[2 * i + 1]);
            sent[to] += bytes;
        }
        for (int open = 2 * (int)count, done; open > 0; open -= done) {
            done = complete_some(round % 6, 2 * (int)count, requests,
                                 round / 6 % 2 ? statuses : MPI_STATUSES_IGNORE);
            if (done == 0)
                pause_ms(1);
        }
    }
    printf("sent %d %ld %ld %ld %ld\n", rank, sent[0], sent[1], sent[2], sent[3]);
}

#if MPI_VERSION >= 4
static void large_counts(void)
{
    MPI_Request request;
    MPI_Irecv_c(in, ROOM, MPI_BYTE, PREVIOUS, 11, WORLD, &request);
    MPI_Send_c(out, 14, MPI_BYTE, NEXT, 11, WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Isendrecv(out, 15, MPI_BYTE, NEXT, 12, in, 15, MPI_BYTE, PREVIOUS, 12, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void partitioned(void)
{
    MPI_Request requests[2];
    MPI_Precv_init(in, 4, 5, MPI_INT, PREVIOUS, 13, WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Psend_init(out, 4, 5, MPI_INT, NEXT, 13, WORLD, MPI_INFO_NULL, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Pready_range(0, 3, requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}
#endif

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        SCENE(wildcards),
        SCENE(send_modes),
        SCENE(derived),
        SCENE(persistent),
        SCENE(abandoned),
        SCENE(freed_receive),
        SCENE(nobody),
        SCENE(exchanges),
        SCENE(probes),
        SCENE(reordered),
        SCENE(between_groups),
        SCENE(random_traffic),
#if MPI_VERSION >= 4
        SCENE(large_counts),
        SCENE(partitioned),
#endif
        {0}
    };
    return play(scenes, MPI_THREAD_SINGLE, argc, argv);
}
