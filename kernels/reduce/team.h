/*
 * The ranks of a communicator as a team that fails together. A rank that gives up alone leaves the
 * others waiting for ever in their next collective call, so every step that can fail on some ranks
 * ends in team_agree.
 */
#pragma once

#include <mpi.h>

#include "common/failure.h"

static inline int team_rank(MPI_Comm comm)
{
    int rank;
    MPI_Comm_rank(comm, &rank);
    return rank;
}

static inline int team_size(MPI_Comm comm)
{
    int size;
    MPI_Comm_size(comm, &size);
    return size;
}

/* Collective: true if all ranks are `ok`. If not, all get the failure of the lowest that is not. */
bool team_all_ok(bool ok, MPI_Comm comm, struct failure *failure);

/* The same, in a form that shows the reader, and static analysis, that true implies `ok`. */
static inline bool team_agree(bool ok, MPI_Comm comm, struct failure *failure)
{
    return team_all_ok(ok, comm, failure) && ok;
}

/*
 * Collective: checks that each node has the memory for the `bytes` that its ranks are about to
 * allocate. Linux grants more than it has, and kills a process when the pages are touched.
 */
bool team_has_memory(double bytes, MPI_Comm comm, struct failure *failure);
