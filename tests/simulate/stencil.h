/* What the simulated job's records and samples agree on. */
#pragma once

#include "simulate/simulate.h"

#define ORIGIN   (20 * MILLISECOND)
#define START_UP (30 * MILLISECOND) /* the length of MPI_Init, and of MPI_Finalize */

enum { INIT = WIRE_FIRST_ID, IRECV, ISEND, WAITALL, ALLREDUCE, BCAST, WRITE, FINALIZE, TYPES };

/* Each function has a site of its own id, and MPI_Allreduce a second one. */
enum { SECOND_ALLREDUCE = TYPES, SITES };

enum { SOLVE = WIRE_FIRST_ID, SMOOTH, NORM, REGIONS };
enum { WORLD = WIRE_FIRST_ID };

/* Where the sample of an index ends; for -1, the entry into MPI_Init. */
int64_t stencil_sample_end(const struct simulation *simulation, uint32_t rank, int64_t index);
