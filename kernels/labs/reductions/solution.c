#include "task.h"

/* Three numbers travel as quickly as one. */
struct dots add_up(struct dots mine)
{
    double sums[] = {mine.xx, mine.xy, mine.yy};
    MPI_Allreduce(MPI_IN_PLACE, sums, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    return (struct dots){sums[0], sums[1], sums[2]};
}
