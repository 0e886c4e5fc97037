#include "reduce/counter.h"

#include "reduce/team.h"

static uint64_t update(const struct counter *counter, MPI_Op operation, uint64_t operand)
{
    uint64_t before;
    MPI_Fetch_and_op(&operand, &before, MPI_UINT64_T, 0, 0, operation, counter->window);
    MPI_Win_flush(0, counter->window);
    return before;
}

struct counter counter_create(MPI_Comm comm)
{
    struct counter counter = {.comm = comm};
    uint64_t *value;
    MPI_Win_allocate(sizeof *value, sizeof *value, MPI_INFO_NULL, comm, &value, &counter.window);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, counter.window);
    counter_reset(&counter);
    return counter;
}

uint64_t counter_draw(const struct counter *counter)
{
    return update(counter, MPI_SUM, 1);
}

void counter_reset(const struct counter *counter)
{
    MPI_Barrier(counter->comm);
    if (team_rank(counter->comm) == 0)
        update(counter, MPI_REPLACE, 0);
    MPI_Barrier(counter->comm);
}

void counter_free(struct counter *counter)
{
    MPI_Win_unlock_all(counter->window);
    MPI_Win_free(&counter->window);
}
