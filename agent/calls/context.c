#include "calls/context.h"

#include <stdlib.h>

#define UNKNOWN_CONTEXT                                                                            \
    {                                                                                              \
        .peers = &group_other, .members = &group_other, .id = WIRE_OTHER                           \
    }

struct context context_world = UNKNOWN_CONTEXT;

static struct context unknown = UNKNOWN_CONTEXT;
static struct table contexts = {.entry_size = sizeof(struct context)};
static MPI_Group world_group;
static bool has_world;

struct context *context_find(uint64_t handle)
{
    struct context *context = table_find(&contexts, handle).entry;
    return context ? context : &unknown;
}

void context_start(MPI_Group world)
{
    if (has_world) {
        REAL(Group_free)(&world);
        return;
    }
    world_group = world;
    has_world = true;
}

void context_stop(void)
{
    if (has_world)
        REAL(Group_free)(&world_group);
    has_world = false;
}

/* Frees the handle. */
static const struct group *translate(MPI_Group handle, int size)
{
    const struct group *group = &group_other;
    int *own = calloc(2 * (size_t)size + 1, sizeof *own);
    if (own && has_world) {
        int *world = own + size;
        for (int i = 0; i < size; i++)
            own[i] = i;
        REAL(Group_translate_ranks)(handle, size, own, world_group, world);
        for (int i = 0; i < size; i++)
            world[i] = world[i] < 0 ? WIRE_PEER_NONE : world[i];
        group = group_intern(world, size);
    }
    free(own);
    REAL(Group_free)(&handle);
    return group;
}

static void describe_groups(struct context *context, MPI_Comm comm)
{
    int inter = 0;
    MPI_Group group;
    REAL(Comm_test_inter)(comm, &inter);
    REAL(Comm_rank)(comm, &context->rank);
    REAL(Comm_size)(comm, &context->size);
    REAL(Comm_group)(comm, &group);
    context->peers = context->members = translate(group, context->size);
    context->peer_count = context->size;
    context->inter = inter;
    if (inter) {
        REAL(Comm_remote_size)(comm, &context->peer_count);
        REAL(Comm_remote_group)(comm, &group);
        context->peers = translate(group, context->peer_count);
    }
}

static void describe_topology(struct context *context, MPI_Comm comm)
{
    int topology = MPI_UNDEFINED, dimensions = 0, weighted;
    if (!context->inter)
        REAL(Topo_test)(comm, &topology);
    if (topology == MPI_DIST_GRAPH) {
        REAL(Dist_graph_neighbors_count)
        (comm, &context->sources, &context->destinations, &weighted);
    } else if (topology == MPI_GRAPH) {
        REAL(Graph_neighbors_count)(comm, context->rank, &context->sources);
        context->destinations = context->sources;
    } else if (topology == MPI_CART) {
        REAL(Cartdim_get)(comm, &dimensions);
        context->sources = context->destinations = 2 * dimensions;
    }
    for (int dimension = 0; dimension < dimensions && dimension < 32; dimension++) {
        int below, above;
        REAL(Cart_shift)(comm, dimension, 1, &below, &above);
        uint64_t edges = (below == MPI_PROC_NULL) | (above == MPI_PROC_NULL) << 1;
        context->absent |= edges << 2 * dimension;
    }
}

static struct context *install(uint64_t handle, struct context *context, uint64_t origin)
{
    /* The two sides of an intercommunicator see its groups the other way round. */
    uint64_t members = context->members->hash + (context->inter ? context->peers->hash : 0);
    context->identity = hash_add(members, origin ? origin : comm_occurrence(members));
    context->id =
        comm_add(context->identity, context->members, context->inter ? context->peers : NULL);
    context_remove(handle); /* in case a callback freed its last owner */
    struct context *kept = table_put(&contexts, handle, context, NEED_TOTALS);
    return kept ? kept : &unknown;
}

struct context *context_add(MPI_Comm comm, uint64_t origin)
{
    if (comm == MPI_COMM_NULL)
        return &unknown;
    struct context context = {0};
    describe_groups(&context, comm);
    describe_topology(&context, comm);
    return install(HANDLE(comm), &context, origin);
}

void context_add_predefined(void)
{
    context_world = *context_add(MPI_COMM_WORLD, HANDLE(1));
    comm_rename(context_world.id, "MPI_COMM_WORLD");
    comm_rename(context_add(MPI_COMM_SELF, HANDLE(2))->id, "MPI_COMM_SELF");
    MPI_Comm parent = MPI_COMM_NULL;
    REAL(Comm_get_parent)(&parent);
    comm_rename(context_add(parent, HANDLE(3))->id, "MPI_COMM_PARENT");
}

void context_copy(uint64_t handle, const struct context *parent, uint64_t origin, const char *name)
{
    struct context context = {.peers = parent->peers,
                              .members = parent->members,
                              .rank = parent->rank,
                              .size = parent->size,
                              .peer_count = parent->peer_count,
                              .sources = parent->sources,
                              .destinations = parent->destinations,
                              .absent = parent->absent,
                              .inter = parent->inter};
    comm_rename(install(handle, &context, origin)->id, name);
}

void context_remove(uint64_t handle)
{
    struct slot slot = table_find(&contexts, handle);
    if (slot.key)
        table_remove(slot);
}
