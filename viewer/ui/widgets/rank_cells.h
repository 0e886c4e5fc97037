/* Cells that lists of ranks, threads and hosts share. */
#pragma once

#include "profile/doing.h"
#include "profile/ranks.h"
#include "ui/widgets/list.h"

void rank_cell_doing(struct pen pen, const struct doing *doing);

/* A meter of the time in MPI with its percentage, for a row that starts as a `struct rank`. */
void rank_cell_mpi(struct profile *profile, struct pen pen, const void *row);

/* As in "+38%". */
struct short_text rank_cell_excess(double fraction);
