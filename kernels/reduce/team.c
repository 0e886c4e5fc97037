#include "reduce/team.h"

#include <limits.h>
#include <unistd.h>

bool team_all_ok(bool ok, MPI_Comm comm, struct failure *failure)
{
    int first_failed = ok ? INT_MAX : team_rank(comm);
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, comm);
    if (first_failed == INT_MAX)
        return true;
    MPI_Bcast(failure->text, sizeof failure->text, MPI_CHAR, first_failed, comm);
    return false;
}

bool team_has_memory(double bytes, MPI_Comm comm, struct failure *failure)
{
    MPI_Comm node;
    MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, node);
    MPI_Comm_free(&node);

    double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    bool ok = bytes <= installed ||
              failure_set(failure, "this size needs %.1f GB of memory on a node that has %.1f GB",
                          bytes / 1e9, installed / 1e9);
    return team_agree(ok, comm, failure);
}
