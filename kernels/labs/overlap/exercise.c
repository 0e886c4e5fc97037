#include "task.h"

void sweep(strip u, strip next)
{
    halo_start(u);
    halo_finish();
    smooth(u, next, 1, ROWS);
}
