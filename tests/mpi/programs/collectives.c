/*
 * Collectives, one-sided calls and MPI-IO of known sizes, for 3 ranks. Whatever MPI ignores on a
 * rank is given as a null type or a pointer that must not be followed.
 */
#include "scene.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#if MPI_VERSION >= 4
#define PERSISTENT(name) MPI_##name##_init
#else
#define PERSISTENT(name) MPIX_##name##_init
#endif

/* Blocking, nonblocking, and persistent with two starts: four times the bytes. */
#define EVERY_WAY(name, iname, ...)                                                                \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        mpitop_begin(#name);                                                                       \
        MPI_##name(__VA_ARGS__);                                                                   \
        MPI_##iname(__VA_ARGS__, &request);                                                        \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                                                     \
        PERSISTENT(name)(__VA_ARGS__, MPI_INFO_NULL, &request);                                    \
        start_twice(&request);                                                                     \
        mpitop_end(#name);                                                                         \
    } while (0)

#define AT_ROOT(value, elsewhere) (rank == 1 ? (value) : (elsewhere))
#define INT                       MPI_INT
#define NO_TYPE                   MPI_DATATYPE_NULL

static int out[64], in[64];
static const int rising[] = {1, 2, 3, 4}, places[] = {0, 16, 32, 48};
static const int *volatile wild = (const int *)8;

static void start_twice(MPI_Request *request)
{
    for (int i = 0; i < 2; i++) {
        MPI_Start(request);
        MPI_Wait(request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(request);
}

static void rooted(void)
{
    MPI_Datatype type = AT_ROOT(INT, NO_TYPE);
    const int *counts = AT_ROOT(rising, wild), *offsets = AT_ROOT(places, wild);
    EVERY_WAY(Bcast, Ibcast, out, 5, INT, 1, WORLD);
    EVERY_WAY(Reduce, Ireduce, out, AT_ROOT(in, NULL), 5, INT, MPI_SUM, 1, WORLD);
    EVERY_WAY(Gather, Igather, out, 2, INT, in, 2, type, 1, WORLD);
    EVERY_WAY(Gatherv, Igatherv, out, rank + 1, INT, in, counts, offsets, type, 1, WORLD);
    EVERY_WAY(Scatter, Iscatter, out, 2, type, in, 2, INT, 1, WORLD);
    EVERY_WAY(Scatterv, Iscatterv, out, counts, offsets, type, in, rank + 1, INT, 1, WORLD);
}

static void unrooted(void)
{
    const int own[] = {rank + 1, rank + 1, rank + 1};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, INT};
    const MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};
    EVERY_WAY(Barrier, Ibarrier, WORLD);
    EVERY_WAY(Allreduce, Iallreduce, out, in, 5, INT, MPI_SUM, WORLD);
    EVERY_WAY(Scan, Iscan, out, in, 5, INT, MPI_SUM, WORLD);
    EVERY_WAY(Exscan, Iexscan, out, in, 5, INT, MPI_SUM, WORLD);
    EVERY_WAY(Reduce_scatter, Ireduce_scatter, out, in, rising, INT, MPI_SUM, WORLD);
    EVERY_WAY(Reduce_scatter_block, Ireduce_scatter_block, out, in, 2, INT, MPI_SUM, WORLD);
    EVERY_WAY(Allgather, Iallgather, out, 2, INT, in, 2, INT, WORLD);
    EVERY_WAY(Allgatherv, Iallgatherv, out, rank + 1, INT, in, rising, places, INT, WORLD);
    EVERY_WAY(Alltoall, Ialltoall, out, 2, INT, in, 2, INT, WORLD);
    EVERY_WAY(Alltoallv, Ialltoallv, out, rising, places, INT, in, own, places, INT, WORLD);
    EVERY_WAY(Alltoallw, Ialltoallw, out, rising, places, types, in, own, places, own_types, WORLD);
}

static void in_place(void)
{
    const int twos[] = {2, 2, 2};
    int sum = rank;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, INT, MPI_SUM, WORLD);
    CHECK(sum == 3);
    MPI_Allgather(MPI_IN_PLACE, 99, NO_TYPE, in, 2, INT, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, wild, wild, NO_TYPE, in, twos, places, INT, WORLD);
    MPI_Gather(AT_ROOT(MPI_IN_PLACE, out), AT_ROOT(99, 2), AT_ROOT(NO_TYPE, INT), in, 2, INT, 1,
               WORLD);
    MPI_Scatter(out, 2, INT, AT_ROOT(MPI_IN_PLACE, in), AT_ROOT(99, 2), AT_ROOT(NO_TYPE, INT), 1,
                WORLD);
    MPI_Bcast(NULL, 0, INT, 1, WORLD);
}

/* A line, so its ends have one neighbour. */
static void neighbours(void)
{
    const int twos[] = {2, 2};
    const MPI_Aint offsets[] = {0, 64};
    const MPI_Datatype types[] = {INT, INT};
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, (int[]){3}, (int[]){0}, 0, &line);
    EVERY_WAY(Neighbor_allgather, Ineighbor_allgather, out, 2, INT, in, 2, INT, line);
    EVERY_WAY(Neighbor_allgatherv, Ineighbor_allgatherv, out, 2, INT, in, twos, places, INT, line);
    EVERY_WAY(Neighbor_alltoall, Ineighbor_alltoall, out, 2, INT, in, 2, INT, line);
    EVERY_WAY(Neighbor_alltoallv, Ineighbor_alltoallv, out, twos, places, INT, in, twos, places,
              INT, line);
    EVERY_WAY(Neighbor_alltoallw, Ineighbor_alltoallw, out, twos, offsets, types, in, twos, offsets,
              types, line);
    MPI_Comm_free(&line);
}

/* Rank 1 is the root, rank 0 its idle companion, and rank 2 the other group. */
static void between_groups(void)
{
    MPI_Comm part, inter, copy;
    MPI_Request request;
    MPI_Comm_split(WORLD, rank / 2, rank, &part);
    MPI_Intercomm_create(part, 0, WORLD, rank < 2 ? 2 : 0, 0, &inter);
    MPI_Comm_idup(inter, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    int root = (int[]){MPI_PROC_NULL, MPI_ROOT, 1}[rank];
    MPI_Bcast(out, 5, INT, root, copy);
    MPI_Gatherv(out, 1, rank == 2 ? INT : NO_TYPE, in, AT_ROOT(rising, wild), AT_ROOT(places, wild),
                AT_ROOT(INT, NO_TYPE), root, copy);
    MPI_Allgather(out, 1, INT, in, 1, INT, copy);
    MPI_Comm_free(&copy);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&part);
}

static void one_sided(void)
{
    MPI_Comm reversed;
    MPI_Win window;
    MPI_Request request;
    int *memory, target = (size - rank) % size; /* the world's previous rank */
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, reversed, &memory, &window);
    MPI_Comm_free(&reversed);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, INT, target, 0, 1, INT, window);
    MPI_Put(&rank, 1, INT, MPI_PROC_NULL, 0, 1, INT, window);
    MPI_Accumulate(out, 2, INT, target, 8, 2, INT, MPI_SUM, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    CHECK(memory[0] == (rank + 1) % size);
    MPI_Win_lock(MPI_LOCK_SHARED, target, 0, window);
    MPI_Rget(in, 3, INT, target, 0, 3, INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Get_accumulate(NULL, 0, INT, in, 4, INT, target, 0, 4, INT, MPI_NO_OP, window);
    MPI_Fetch_and_op(out, in + 8, INT, target, 16, MPI_SUM, window);
    MPI_Win_unlock(target, window);
    MPI_Win_free(&window);
}

static void files(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "./data.bin", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 40 * rank, out, 10, INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 40 * rank, out, 5, INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_read_at(file, 100, in, 50, INT, MPI_STATUS_IGNORE); /* ends after 20 bytes */
    MPI_File_read_all_begin(file, in, 3, INT);
    MPI_File_read_all_end(file, in, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        SCENE(rooted),         SCENE(unrooted),  SCENE(in_place), SCENE(neighbours),
        SCENE(between_groups), SCENE(one_sided), SCENE(files),    {0}};
    return play(scenes, MPI_THREAD_SINGLE, argc, argv);
}
