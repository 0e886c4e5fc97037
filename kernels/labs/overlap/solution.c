#include "task.h"

/* Only the two outer rows read the halo. */
void sweep(strip u, strip next)
{
    halo_start(u);
    smooth(u, next, 2, ROWS - 1);
    halo_finish();
    smooth(u, next, 1, 1);
    smooth(u, next, ROWS, ROWS);
}
