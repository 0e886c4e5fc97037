#include "reduce/counter.h"

#include <stdatomic.h>

#include "reduce/team.h"

static bool is_one_node(MPI_Comm comm)
{
    MPI_Comm node;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    bool all = team_size(node) == team_size(comm);
    MPI_Comm_free(&node);
    return all;
}

struct counter counter_create(MPI_Comm comm)
{
    struct counter counter = {.comm = comm};
    MPI_Aint size = sizeof(uint64_t);
    void *mine;
    if (is_one_node(comm)) {
        int unit;
        MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, comm, &mine, &counter.window);
        MPI_Win_shared_query(counter.window, 0, &size, &unit, &counter.shared);
    } else {
        MPI_Win_allocate(size, 1, MPI_INFO_NULL, comm, &mine, &counter.window);
        counter.must_serve = team_rank(comm) == 0;
    }
    MPI_Win_lock_all(MPI_MODE_NOCHECK, counter.window);
    counter_reset(&counter);
    return counter;
}

static uint64_t update_remotely(const struct counter *counter, MPI_Op operation, uint64_t operand)
{
    uint64_t before;
    MPI_Fetch_and_op(&operand, &before, MPI_UINT64_T, 0, 0, operation, counter->window);
    MPI_Win_flush(0, counter->window);
    return before;
}

uint64_t counter_draw(const struct counter *counter)
{
    return counter->shared ? atomic_fetch_add(counter->shared, 1)
                           : update_remotely(counter, MPI_SUM, 1);
}

void counter_serve(const struct counter *counter)
{
    int found;
    if (counter->must_serve)
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, counter->comm, &found, MPI_STATUS_IGNORE);
}

void counter_reset(const struct counter *counter)
{
    MPI_Barrier(counter->comm);
    if (team_rank(counter->comm) == 0) {
        if (counter->shared)
            atomic_store(counter->shared, 0);
        else
            update_remotely(counter, MPI_REPLACE, 0);
    }
    MPI_Barrier(counter->comm);
}

void counter_free(struct counter *counter)
{
    MPI_Win_unlock_all(counter->window);
    MPI_Win_free(&counter->window);
}
